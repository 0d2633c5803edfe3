"""Chooses the few rules that may fit the text at hand, and tries them in order."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache

import regex

from tnplan.scanner.outlines import SHAPE_OF_DIGITS, outline_of
from tnplan.scanner.patterns import compile_pattern, looks_past_the_end
from tnplan.scanner.rules import Kind, Match, Rule, WordCondition

FIRST_CHINESE = "\u4e00"
LAST_CHINESE = "\u9fff"

_MAX_REMEMBERED_KEYS = 60_000
_LONGEST_COMMON_NUMBER = 4
"""A longer key with digits in it is seldom met twice, so only its shape is remembered."""

key_at = re.compile(
    r"[A-Za-z]{1,24}.?|[ \n\u4e00-\u9fff]|.[0-9,.:/\-]{0,11}[ ]?(?:[A-Za-z]{2}|.?)", re.DOTALL
).match
"""Matches the text that rules are chosen by: a word or a number, with a little of what follows."""


class _CompiledRule:
    """Compiling is slow, so each pattern is compiled when it is first needed."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.is_conditional = rule.after is not None or rule.unless is not None
        after: object = rule.after
        self.cue: WordCondition | None = after if isinstance(after, WordCondition) else None

    @cached_property
    def first(self) -> regex.Pattern[str]:
        return compile_pattern(self.rule.first)

    @cached_property
    def outline(self) -> regex.Pattern[str]:
        rule = self.rule
        whole = f"(?:{rule.pattern}){rule.followed_by}" if rule.followed_by else rule.pattern
        return compile_pattern(outline_of(whole))

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        return compile_pattern(f"(?=(?:{self.rule.pattern})(?P<end_of_rule>))")

    @cached_property
    def followed_by(self) -> regex.Pattern[str] | None:
        return compile_pattern(self.rule.followed_by) if self.rule.followed_by else None

    @cached_property
    def group_names(self) -> frozenset[str | int]:
        return frozenset([*self.pattern.groupindex, *range(1, self.pattern.groups)])

    def applies(self, text: str, start: int, in_code: bool) -> bool:
        after = self.rule.after
        unless = self.rule.unless
        if after is not None and not after.holds(text, start, in_code):
            return False
        return unless is None or not unless.holds(text, start, in_code)

    def plain_length(self, key: str, ends_text: bool) -> int:
        """The length of what it reads as written, if the key alone shows that. Otherwise 0."""
        if self.rule.kind != "plain":
            return 0
        if not ends_text and looks_past_the_end(self.pattern, key, 0):
            return 0
        match = self.pattern.match(key)
        return match.end("end_of_rule") if match else 0


class Choice:
    """The rules that may fit some key."""

    def __init__(self, rules: Sequence[_CompiledRule], plain_length: int) -> None:
        self.rules = rules
        self._rules_without_cue = [each for each in rules if each.cue is None]
        self._cues = [each.cue for each in rules if each.cue is not None]
        self._cue_words = _union_of(tuple(cue.words for cue in self._cues))
        self._length_if_none_fits = plain_length
        self.plain_length = 0 if rules else plain_length
        """If the key alone shows that so many characters are read as written. Otherwise 0."""

    def read(
        self, text: str, start: int, is_certain: bool, in_code: bool
    ) -> tuple[int, str, Kind] | None:
        """The end of the piece at `start`, its spoken form and its kind.

        Unless `is_certain` says that later text cannot change the answer, there may be none yet.
        """
        may_grow = not is_certain
        rules = self.rules
        if len(self._cues) > 2:  # One search then costs less than trying their rules.
            words_before = self._cues[0].words_before(text, start)
            if self._cue_words.isdisjoint(words_before):
                rules = self._rules_without_cue
        for compiled in rules:
            # The arguments are the text, its bounds, `concurrent` and `partial`.
            match = compiled.pattern.match(text, start, None, False, may_grow)
            if match is None:
                continue
            if compiled.is_conditional and not compiled.applies(text, start, in_code):
                continue
            if may_grow and (match.partial or looks_past_the_end(compiled.pattern, text, start)):
                return None
            end = match.end("end_of_rule")
            if compiled.followed_by is not None:
                if may_grow and looks_past_the_end(compiled.followed_by, text, end):
                    return None
                if not compiled.followed_by.match(text, end):
                    continue
            rule = compiled.rule
            return end, rule.read(Match(match, end, compiled.group_names)), rule.kind
        end = start + self._length_if_none_fits
        return end, text[start:end], "plain"


class Scanner(dict[str, Choice]):
    """Gives the choice for each key of `key_at`, and remembers it.

    The last of `rules` must match any character, and read it as written.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [_CompiledRule(rule) for rule in rules]
        self._fitting: dict[str, tuple[_CompiledRule, ...]] = {}
        self.at_end = lru_cache(maxsize=4096)(self._choice_at_end)
        """The same for a key that the text ends with, which fewer rules fit."""

    @cached_property
    def plain_chinese(self) -> re.Pattern[str]:
        """Matches a run of Chinese characters with which only the last rule starts."""
        members = _chinese_except(compiled.first for compiled in self._rules[:-1])
        return re.compile(f"[{members}]+" if members else "(?!)")

    def __missing__(self, key: str) -> Choice:
        shape = key.translate(SHAPE_OF_DIGITS)
        if shape != key and len(key) > _LONGEST_COMMON_NUMBER:
            return self[shape]
        if len(self) + len(self._fitting) >= _MAX_REMEMBERED_KEYS:
            self._fitting.clear()
            self.clear()
        if shape == key:
            choice = _choice_among(self._rules_fitting(key), key, ends_text=False)
        else:
            choice = self[shape]
        self[key] = choice
        return choice

    def _choice_at_end(self, key: str) -> Choice:
        shape = key.translate(SHAPE_OF_DIGITS)
        if shape != key:
            return self.at_end(shape)
        rules = tuple(each for each in self._rules_fitting(key) if each.outline.match(key))
        return _choice_among(rules, key, ends_text=True)

    def _rules_fitting(self, shape: str) -> tuple[_CompiledRule, ...]:
        """Only those that fit its beginning need be asked, and they are remembered too."""
        rules = self._fitting.get(shape)
        if rules is None:
            wider = self._rules_fitting(shape[:-1]) if shape[1:] else self._rules_starting(shape)
            rules = tuple([each for each in wider if each.outline.match(shape, partial=True)])
            self._fitting[shape] = rules
        return rules

    def _rules_starting(self, character: str) -> tuple[_CompiledRule, ...]:
        if character >= FIRST_CHINESE and self.plain_chinese.match(character):
            return (self._rules[-1],)
        characters = "0123456789" if character == "0" else character
        return tuple(each for each in self._rules if any(map(each.first.match, characters)))

    def compile_for(self, characters: str) -> None:
        """Compile now all the rules that can start with one of these."""
        for character in characters.translate(SHAPE_OF_DIGITS):
            for compiled in self._rules_fitting(character):
                _ = compiled.pattern, compiled.followed_by


@lru_cache(maxsize=1024)
def _union_of(sets: tuple[frozenset[str], ...]) -> frozenset[str]:
    """Many choices have the same cues, and share one set of their words."""
    return frozenset().union(*sets)


def _chinese_except(firsts: Iterable[regex.Pattern[str]]) -> str:
    """The members of a set, as ranges."""
    taken = sorted({ord(each) for first in firsts for each in _chinese_among(first)})
    starts = [ord(FIRST_CHINESE), *(code + 1 for code in taken)]
    ends = [*(code - 1 for code in taken), ord(LAST_CHINESE)]
    ranges = zip(starts, ends, strict=True)
    return "".join(f"{chr(start)}-{chr(end)}" for start, end in ranges if start <= end)


@cache
def _chinese_among(first: regex.Pattern[str]) -> list[str]:
    return [match[0] for match in first.finditer(_all_chinese())]


@cache
def _all_chinese() -> str:
    return "".join(map(chr, range(ord(FIRST_CHINESE), ord(LAST_CHINESE) + 1)))


def _choice_among(rules: tuple[_CompiledRule, ...], key: str, ends_text: bool) -> Choice:
    """A plain rule whose match the key already shows is not tried, and nor is any after it."""
    for index, compiled in enumerate(rules):
        plain_length = compiled.plain_length(key, ends_text)
        if plain_length:
            return _shared_choice(rules[:index], plain_length)
    return _shared_choice(rules, 0)


_shared_choice = lru_cache(maxsize=4096)(Choice)
"""Most keys have the same few rules."""
