"""Words that change how a later expression is read, as "PIN" does for "9044"."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache

from tnplan.scanner import LOOKBEHIND, Match, any_of, compile_pattern

_SENTENCE_END = re.compile(r"[\n。！？]|[.!?][\"'”’)]?[ ](?![a-z0-9#])|[a-z][.!?][A-Z][a-z]")
_LINK_TARGET = re.compile(r"\]\([^\s)]*\)")


class Cue:
    """Holds if one of `words` ends at most `within` characters before a piece, in its sentence.

    Words and phrases match whole and in any case. `between` is a pattern for all of the text from
    there to the piece. With it, or with `across_sentences`, the cue may be in an earlier sentence.
    """

    def __init__(
        self,
        words: Iterable[str],
        within: int = 40,
        between: str | None = None,
        across_sentences: bool = False,
    ) -> None:
        self._within = within
        self._between = between
        self._across_sentences = across_sentences
        self.words = frozenset(word.lower() for word in words)
        _ALL_WORDS.update(self.words)
        _forget_searches()

    def holds(self, text: str, start: int, in_code: bool = False) -> bool:
        ends = _cue_words_before(text, start)
        if self.words.isdisjoint(ends):
            return False
        found = self.words.intersection(ends)
        return any(self._reaches_over(text[end:start]) for word in found for end in ends[word])

    def words_before(self, text: str, start: int) -> Collection[str]:
        """The recent words of every cue."""
        return _cue_words_before(text, start)

    def precedes(self, match: Match) -> bool:
        """For a reader that chooses between readings."""
        return self.holds(match.string, match.start())

    def _reaches_over(self, gap: str) -> bool:
        if "](" in gap:
            gap = _LINK_TARGET.sub("", gap)
        if len(gap) > self._within:
            return False
        if self._between is not None:
            return compile_pattern(self._between).fullmatch(gap) is not None
        return self._across_sentences or _SENTENCE_END.search(gap) is None


class _InCode:
    def holds(self, text: str, start: int, in_code: bool) -> bool:
        return in_code


IN_CODE = _InCode()
"""Holds between backticks, and in a code block."""

_ALL_WORDS: set[str] = set()
"""Of every cue, so that one search serves them all."""


@cache
def _first_characters() -> frozenset[str]:
    return frozenset(first for word in _ALL_WORDS for first in (word[0], word[0].upper()))


@cache
def _latin_finder() -> re.Pattern[str]:
    """Finds the longest cue word after each character that is no letter."""
    latin = any_of(word for word in _ALL_WORDS if _is_latin(word[0]))
    return re.compile(rf"[^a-z](?=[a-z])(?=({latin}))")


@cache
def _other_words_by_first() -> dict[str, list[str]]:
    """Chinese words start with so many characters that a pattern would be slow to try them."""
    words = defaultdict(list)
    for word in _ALL_WORDS:
        if not _is_latin(word[0]):
            words[word[0]].append(word)
    return dict(words)


@lru_cache(maxsize=1)  # Several rules ask about the same place in turn.
def _cue_words_before(text: str, place: int) -> dict[str, list[int]]:
    """Each recent cue word, with the indices in `text` at which it ends. They may overlap."""
    first = max(place - LOOKBEHIND, 0)
    recent = text[first:place]
    if _first_characters().isdisjoint(recent):
        return {}
    # The lower case of İ is two characters long.
    lowered = " " + recent.replace("İ", "I").lower()
    places = [
        (word, match.start(1))
        for match in _latin_finder().finditer(lowered)
        for word in _words_beginning(match[1])
    ]
    other_words = _other_words_by_first()
    for character in other_words.keys() & lowered:
        for word in other_words[character]:
            if word in lowered:
                places += [(word, start) for start in _starts_of(word, lowered)]
    ends = defaultdict(list)
    for word, start in places:
        end = start + len(word)
        if not (_is_latin(word[-1]) and _is_latin(lowered[end : end + 1])):
            ends[word].append(first + end - 1)
    return ends


def _starts_of(word: str, text: str) -> Iterator[int]:
    start = text.find(word)
    while start >= 0:
        yield start
        start = text.find(word, start + 1)


@cache
def _words_beginning(longest: str) -> list[str]:
    """Such as "card" and "card number" for "card number"."""
    beginnings = (longest[:length] for length in range(1, len(longest) + 1))
    return [word for word in beginnings if word in _ALL_WORDS]


def _forget_searches() -> None:
    """For when a new cue has added words."""
    _first_characters.cache_clear()
    _latin_finder.cache_clear()
    _other_words_by_first.cache_clear()
    _words_beginning.cache_clear()
    _cue_words_before.cache_clear()


def _is_latin(character: str) -> bool:
    return "a" <= character <= "z"
