"""Words that change how a later expression is read, as "PIN" does for "9044"."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from tnplan.scanner import LOOKBEHIND, Match, any_of, compile_pattern

_SENTENCE_END = re.compile(r"[\n。！？]|[.!?][\"'”’)]?[ ](?![a-z0-9#])")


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
        self._words = frozenset(word.lower() for word in words)
        _ALL_WORDS.update(self._words)
        _word_finder.cache_clear()
        _cue_words_in.cache_clear()

    def holds(self, text: str, start: int, in_code: bool = False) -> bool:
        recent = text[max(start - LOOKBEHIND, 0) : start]
        for word, end in _cue_words_in(recent):
            if word in self._words and self._reaches_over(recent[end:]):
                return True
        return False

    def precedes(self, match: Match) -> bool:
        """For a reader that chooses between readings."""
        return self.holds(match.string, match.start())

    def _reaches_over(self, gap: str) -> bool:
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
def _word_finder() -> re.Pattern[str]:
    """Finds the longest cue word that starts at each place, so that they may overlap."""
    latin = any_of(word for word in _ALL_WORDS if _is_latin(word[0]))
    others = any_of(word for word in _ALL_WORDS if not _is_latin(word[0]))
    return re.compile(rf"(?=((?<![a-z]){latin}|{others}))".replace("(?:)", "(?!)"))


@lru_cache(maxsize=1)  # Several rules ask about the same place in turn.
def _cue_words_in(text: str) -> list[tuple[str, int]]:
    """Each cue word in `text`, with its end."""
    lowered = text.replace("İ", "I").lower()  # The lower case of İ is two characters long.
    found = []
    for match in _word_finder().finditer(lowered):
        for word in _words_beginning(match[1]):
            end = match.start() + len(word)
            if not (_is_latin(word[-1]) and _is_latin(lowered[end : end + 1])):
                found.append((word, end))
    return found


def _words_beginning(longest: str) -> list[str]:
    """Such as "card" and "card number" for "card number"."""
    beginnings = (longest[:length] for length in range(1, len(longest) + 1))
    return [word for word in beginnings if word in _ALL_WORDS]


def _is_latin(character: str) -> bool:
    return "a" <= character <= "z"
