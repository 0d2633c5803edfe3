"""Finds the next piece of text, and decides whether it is complete."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import regex

Match = regex.Match[str]
Reader = Callable[[Match], str]
Kind = Literal["text", "block", "break"]

LOOKBEHIND = 64
"""How many characters before its own a rule may look at. The text starts after a newline."""


class Rule(NamedTuple):
    """One kind of piece: what it can start with, what it looks like, and how it is read.

    Every repetition in `pattern` has an upper bound, which bounds the text that can be held.
    In a lookbehind, a repetition must not directly follow a literal of several characters: `regex`
    then reports a partial match wherever the text ends, and the rule stalls. A test watches for it.
    """

    first: str
    pattern: str
    read: Reader
    kind: Kind = "text"
    """A "block" marks its line as a heading or an item. A "break" reads as milliseconds."""


class Rules(list[Rule]):
    """Rules in the order of their definition. The first that matches wins."""

    def of(self, first: str, pattern: str, kind: Kind = "text") -> Callable[[Reader], Reader]:
        def define(read: Reader) -> Reader:
            self.append(Rule(first, pattern, read, kind))
            return read

        return define

    def fixed(self, first: str, pattern: str, spoken: str, kind: Kind = "text") -> None:
        self.append(Rule(first, pattern, lambda _: spoken, kind))

    def table(self, readings: dict[str, str], pattern: str = "{}") -> None:
        """A rule for the keys of `readings`. `pattern` can put conditions around them."""
        first, keys = first_of(readings), pattern.replace("{}", any_of(readings))
        self.append(Rule(first, keys, lambda match: readings[match[0]]))


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits."""
    return f"(?:{'|'.join(map(regex.escape, sorted(words, key=len, reverse=True)))})"


def first_of(words: Iterable[str]) -> str:
    return any_of({word[0] for word in words})


def before(match: Match) -> str:
    """The text that a reader may look back on."""
    return match.string[max(match.start() - LOOKBEHIND, 0) : match.start()]


def _compile(pattern: str) -> regex.Pattern[str]:
    """Digits of other scripts stay as written. Some are too new for `int` to know."""
    return regex.compile(pattern.replace(r"\d", "[0-9０-９]"), regex.V1)


class Choice:
    """The rules that can start with some character, as one pattern."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        choice = "|".join(f"(?:{rule.pattern})(?P<rule{i}>)" for i, rule in enumerate(rules))
        compiled = _compile(choice)  # An empty group ends each rule, to tell which one matched.
        self._piece = compiled.match
        self._markers = [compiled.groupindex[f"rule{i}"] for i in range(len(rules))]
        # This never matches, but it reports a partial match if the search for a piece ran into
        # the end of the text. That is exactly when later text could change the outcome, so no
        # rule has to say when to wait.
        self.undecided = _compile(f"(?>{choice})(*FAIL)").match

    def read(self, text: str, start: int) -> tuple[int, str, Kind]:
        """Return the end of the piece at `start`, its spoken form and its kind."""
        match = self._piece(text, start)
        assert match
        rule = self._rules[match.group(*self._markers).index("")]
        return match.end(), rule.read(match), rule.kind


class Scanner:
    """The last of `rules` must match any character, and read it as written."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [(_compile(rule.first).match, rule) for rule in rules]
        self.choice_for = lru_cache(maxsize=8192)(self._choice_for)

    def _choice_for(self, character: str) -> Choice | None:
        """None if only the last rule applies, as for most Chinese characters and for spaces."""
        rules = tuple(rule for starts_with, rule in self._rules if starts_with(character))
        return _compiled(rules) if len(rules) > 1 else None


_compiled = cache(Choice)
