"""Finds the next piece of text, and decides whether it is complete."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, Protocol

import regex

from tnplan.outlines import SHAPE_OF_DIGITS, outline_of

Kind = Literal["text", "plain", "block", "heading", "paragraph"]

LOOKBEHIND = 160
"""How many characters before its own a rule may look at. The text starts after a newline."""

_MAX_REMEMBERED_KEYS = 30_000

key_at = re.compile(
    r"[A-Za-z]{1,24}.?|[ \n\u4e00-\u9fff]|.[0-9,.:/\-]{0,11}[ ]?.?", re.DOTALL
).match
"""Matches the text that rules are chosen by: a word or a number, with a little of what follows."""


class Match:
    """What a rule matched. A group that the rule lacks is None, so rules can share a reader."""

    __slots__ = ("_match", "_names")

    def __init__(self, match: regex.Match[str], names: frozenset[str | int]) -> None:
        self._match = match
        self._names = names

    def __getitem__(self, name: str | int) -> str | Any:
        return self._match[name] if name in self._names else None

    def group(self, *names: str) -> tuple[str | Any, ...]:
        return tuple([self[name] for name in names])

    def captures(self, name: str) -> list[str]:
        return self._match.captures(name) if name in self._names else []

    def start(self, name: str | int = 0) -> int:
        return self._match.start(name)

    def end(self, name: str | int = 0) -> int:
        return self._match.end(name)

    def span(self, name: str | int = 0) -> tuple[int, int]:
        return self._match.span(name)

    @property
    def string(self) -> str:
        return self._match.string


def before(match: Match) -> str:
    """The text before a match, as far back as it is the same however the input was cut."""
    start = match.start()
    return match.string[max(start - LOOKBEHIND, 0) : start]


Reader = Callable[[Match], str]
"""Gives the spoken form of what a rule matched."""


class Condition(Protocol):
    """Something about the text before a piece that a pattern cannot tell, or not quickly."""

    def holds(self, text: str, start: int, in_code: bool) -> bool: ...


class Rule(NamedTuple):
    """One kind of piece: what it can start with, what it looks like, and how it is read.

    Every repetition in `pattern` has an upper bound, which bounds the text that can be held.
    In a lookbehind, a repetition must not directly follow a literal of several characters: `regex`
    then reports a partial match wherever the text ends, and the rule stalls. A test watches for it.
    """

    first: str
    """A pattern for the first character, so that most rules need not be compiled at all.
    It does not tell one digit from another."""
    pattern: str
    read: Reader
    kind: Kind = "text"
    """A "plain" piece is read as written, whatever came before. A "block" marks its line as an
    item or a row, and a "heading" as a heading. A "paragraph" ends one."""
    after: Condition | None = None
    """The rule applies only where this holds,"""
    unless: Condition | None = None
    """and where this does not."""


class Rules(list[Rule]):
    """Rules in the order of their definition. The first that matches wins."""

    def of(
        self,
        first: str,
        pattern: str,
        kind: Kind = "text",
        after: Condition | None = None,
        unless: Condition | None = None,
    ) -> Callable[[Reader], Reader]:
        """Decorates a reader. Of several stacked on one reader, the lowest is defined first."""

        def define(read: Reader) -> Reader:
            self.append(Rule(first, pattern, read, kind, after, unless))
            return read

        return define

    def fixed(
        self,
        first: str,
        pattern: str,
        spoken: str,
        kind: Kind = "text",
        after: Condition | None = None,
        unless: Condition | None = None,
    ) -> None:
        """A rule that always reads the same."""
        self.of(first, pattern, kind, after, unless)(lambda _: spoken)

    def table(
        self,
        readings: dict[str, str],
        pattern: str = "{}",
        after: Condition | None = None,
        unless: Condition | None = None,
    ) -> None:
        """A rule for the keys of `readings`. `pattern` has {} where a key stands."""
        pattern = pattern.replace("{}", any_of(readings))
        define = self.of(first_of(readings), pattern, after=after, unless=unless)
        define(lambda match: readings[match[0]])


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits.

    Words share their common beginnings in it, because alternatives are tried one by one.
    """
    endings_by_first: dict[str, list[str]] = defaultdict(list)
    may_be_empty = False
    for word in sorted(set(words)):
        if word:
            endings_by_first[word[0]].append(word[1:])
        else:
            may_be_empty = True
    branches = [
        regex.escape(first + endings[0])
        if len(endings) == 1
        else regex.escape(first) + any_of(endings)
        for first, endings in endings_by_first.items()
    ]
    if may_be_empty:
        branches.append("")
    return f"(?:{'|'.join(branches)})"


def first_of(words: Iterable[str]) -> str:
    """A pattern for the first character of any of `words`."""
    return any_of({word[0] for word in words})


@cache
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """In a rule, a digit is ASCII or full-width. Some others are too new for `int` to know."""
    return regex.compile(pattern.replace(r"\d", "[0-9０-９]"), regex.V1, cache_pattern=False)


class _CompiledRule:
    """Compiling is slow, so each pattern is compiled when it is first needed."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.is_conditional = rule.after is not None or rule.unless is not None

    @cached_property
    def first(self) -> regex.Pattern[str]:
        return compile_pattern(self.rule.first)

    @cached_property
    def outline(self) -> regex.Pattern[str]:
        return compile_pattern(outline_of(self.rule.pattern))

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        return compile_pattern(self.rule.pattern)

    @cached_property
    def group_names(self) -> frozenset[str | int]:
        return frozenset([*self.pattern.groupindex, *range(self.pattern.groups + 1)])

    @cached_property
    def undecided(self) -> regex.Pattern[str]:
        """This never matches, but reports a partial match if the rule ran into the end of the text.

        That is exactly when later text could change the outcome, so no rule says when to wait.
        """
        return compile_pattern(f"(?>{self.rule.pattern})(*FAIL)")

    def applies(self, text: str, start: int, in_code: bool) -> bool:
        after = self.rule.after
        unless = self.rule.unless
        if after is not None and not after.holds(text, start, in_code):
            return False
        return unless is None or not unless.holds(text, start, in_code)


class Choice:
    """The rules that may fit some key."""

    def __init__(self, rules: Sequence[_CompiledRule], plain_length: int) -> None:
        self.rules = rules
        self.plain_length = plain_length
        """If the key alone shows that so many characters are read as written. Otherwise 0."""

    def read(
        self, text: str, start: int, is_certain: bool, in_code: bool
    ) -> tuple[int, str, Kind] | None:
        """The end of the piece at `start`, its spoken form and its kind.

        Unless `is_certain` says that later text cannot change the answer, there may be none yet.
        """
        may_grow = not is_certain
        for compiled in self.rules:
            # The arguments are the text, its bounds, `concurrent` and `partial`.
            match = compiled.pattern.match(text, start, None, False, may_grow)
            if match is None:
                continue
            if compiled.is_conditional and not compiled.applies(text, start, in_code):
                continue
            if may_grow and (
                match.partial or compiled.undecided.match(text, start, None, False, True)
            ):
                return None
            rule = compiled.rule
            return match.end(), rule.read(Match(match, compiled.group_names)), rule.kind
        raise AssertionError("the last rule matches any character")


class Scanner(dict[str, Choice]):
    """Gives the choice for each key of `key_at`, and remembers it.

    The last of `rules` must match any character, and read it as written.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [_CompiledRule(rule) for rule in rules]

    def __missing__(self, key: str) -> Choice:
        shape = key.translate(SHAPE_OF_DIGITS)
        if shape != key:
            return self[shape]
        if len(self) >= _MAX_REMEMBERED_KEYS:
            self.clear()
        wider = self[key[:-1]].rules if len(key) > 1 else self._rules_starting_with(key)
        rules = tuple(each for each in wider if each.outline.match(key, partial=True))
        choice = self[key] = _shared_choice(rules, _plain_length(rules[0], key))
        return choice

    def _rules_starting_with(self, character: str) -> list[_CompiledRule]:
        characters = "0123456789" if character == "0" else character
        return [each for each in self._rules if any(map(each.first.match, characters))]

    def compile_for(self, characters: str) -> None:
        """Compile now all the rules that can start with one of these."""
        for character in characters:
            for compiled in self[character].rules:
                _ = compiled.pattern, compiled.undecided


def _plain_length(first_choice: _CompiledRule, key: str) -> int:
    if first_choice.rule.kind != "plain" or first_choice.undecided.match(key, partial=True):
        return 0
    match = first_choice.pattern.match(key)
    return match.end() if match else 0


_shared_choice = cache(Choice)
"""Most keys have the same few rules."""
