"""What a rule is: a pattern for one kind of piece, and a reader that says it."""

from collections.abc import Callable, Collection
from typing import Any, Literal, NamedTuple, Protocol, runtime_checkable

import regex

from tnplan.scanner.patterns import any_of, first_of

Kind = Literal["text", "plain", "block", "heading", "paragraph"]

LOOKBEHIND = 160
"""How many characters before its own a rule may look at. The text starts after a newline."""


class Match:
    """What a rule matched. A group that the rule lacks is None, so rules can share a reader."""

    __slots__ = ("_end", "_match", "_names")

    def __init__(self, match: regex.Match[str], end: int, names: frozenset[str | int]) -> None:
        self._match = match  # It is empty, because the rule is matched as a lookahead.
        self._end = end
        self._names = names

    def __getitem__(self, name: str | int) -> str | Any:
        match = self._match
        if name in self._names:
            return match[name]
        return None if name else match.string[match.pos : self._end]

    def group(self, *names: str) -> tuple[str | Any, ...]:
        if len(names) > 1 and self._names.issuperset(names):
            return self._match.group(*names)
        return tuple([self[name] for name in names])

    def captures(self, name: str) -> list[str]:
        return self._match.captures(name) if name in self._names else []

    def start(self, name: str | int = 0) -> int:
        return self._match.start(name)

    def end(self, name: str | int = 0) -> int:
        return self._match.end(name) if name else self._end

    def span(self, name: str | int = 0) -> tuple[int, int]:
        return self.start(name), self.end(name)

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


@runtime_checkable
class WordCondition(Protocol):
    """A condition that needs one of its words. All of them share one search for words."""

    words: frozenset[str]

    def words_before(self, text: str, start: int) -> Collection[str]: ...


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
    followed_by: str = ""
    """A lookahead for after the match. It lets a rule serve twice, and be compiled only once."""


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
