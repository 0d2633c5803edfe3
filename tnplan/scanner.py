"""Finds the next piece of text, and decides whether it is complete."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import regex

Match = regex.Match[str]

LOOKBEHIND = 32
"""How many characters before its own a rule may look at."""


class Rule(NamedTuple):
    """One kind of piece: what it looks like, and how it is read.

    Every repetition in `pattern` has an upper bound, which bounds the text that can be held.
    """

    pattern: str
    read: Callable[[Match], str]


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits."""
    return f"(?:{'|'.join(map(regex.escape, sorted(words, key=len, reverse=True)))})"


class Scanner:
    """Tries rules in order. The last one must match any character."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._markers = [f"rule{i}" for i in range(len(rules))]  # An empty group ends each rule.
        choice = "|".join(f"(?:{rule.pattern})(?P<rule{i}>)" for i, rule in enumerate(rules))
        self._piece = regex.compile(choice, regex.V1)
        # This never matches, but it reports a partial match if the search for a piece ran into
        # the end of the text. That is exactly when later text could change the outcome, so no
        # rule has to say when to wait.
        self._undecided = regex.compile(f"(?>{choice})(*FAIL)", regex.V1)

    def is_undecided(self, text: str, start: int) -> bool:
        return self._undecided.match(text, start, partial=True) is not None

    def read(self, text: str, start: int) -> tuple[int, str]:
        """Return the end of the piece at `start`, and its spoken form."""
        match = self._piece.match(text, start)
        assert match
        rule = self._rules[match.group(*self._markers).index("")]
        return match.end(), rule.read(match)
