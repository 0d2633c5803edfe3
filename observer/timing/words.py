"""The client's text as words with times: in order, as written, and leaving out only spaces."""

import copy
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import regex

from observer.timing.word_map import PlannedPiece

_LAST_LETTER_SECONDS = 0.2
"""The most that a word lasts after its last letter has begun."""

_UNSPACED_SCRIPT = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー]")
_WORD_OR_SPACE = regex.compile(r"\s+|\S+")


@dataclass
class _Word:
    """What stands between spaces. In Chinese and Japanese, it is a piece with its punctuation."""

    start: int
    """Its offset in the client's text."""
    text: str = ""
    letters: tuple[int, int] | None = None
    """The spoken positions at which its first and last letters begin, if it makes a sound."""
    is_whole: bool = False
    is_unspaced: bool = False
    only_opens: bool = True
    """Whether all of it so far belongs to a word that is still to come, as "1. **" does."""


class WordTime(NamedTuple):
    """A word, and its span in the session's samples."""

    text: str
    start: int
    end: int
    raw_offset: int
    """Where it starts in the client's text."""
    letters: tuple[int, int] | None = None
    """The spoken positions at which its first and last letters begin, if it makes a sound."""


class WordTimer:
    """Joins pieces into words, and gives out each word once speech has passed it."""

    def __init__(
        self, sample_at: Callable[[float], float], sample_rate: int, keeps_hidden_text: bool = False
    ) -> None:
        """`keeps_hidden_text` is for a client that matches the words against all that it sent."""
        self._keeps_hidden_text = keeps_hidden_text
        self.timed_through = 0  # No word that has yet to be given out starts before this sample.
        self._sample_at = sample_at
        self._last_letter_samples = round(_LAST_LETTER_SECONDS * sample_rate)
        self._untimed: deque[_Word] = deque()
        self._text_length = 0

    def copy(self) -> "WordTimer":
        """A timer from which words can be taken on trial, while this one keeps them."""
        timer = copy.copy(self)
        timer._untimed = self._untimed.copy()
        return timer

    def has_timed_all(self, text_length: int) -> bool:
        """Whether every word has been given out, of a text that is so long."""
        return not self._untimed and self._text_length == text_length

    def add(self, piece: PlannedPiece) -> None:
        self._text_length += len(piece.written)
        if not piece.is_hidden:
            self._add_visible(piece)
        elif self._keeps_hidden_text:
            for part in _WORD_OR_SPACE.finditer(piece.written):
                self._add_visible(piece._replace(start=piece.start + part.start(), written=part[0]))
        elif self._untimed:
            self._untimed[-1].is_whole = True

    def _add_visible(self, piece: PlannedPiece) -> None:
        is_unspaced = _UNSPACED_SCRIPT.search(piece.written) is not None
        if self._untimed and _ends_before(self._untimed[-1], piece, is_unspaced):
            self._untimed[-1].is_whole = True
        if not self._untimed or self._untimed[-1].is_whole:
            spaces = len(piece.written) - len(piece.written.lstrip())
            if spaces == len(piece.written):
                return
            self._untimed.append(_Word(piece.start + spaces, piece.written[spaces:]))
        else:
            self._untimed[-1].text += piece.written
        word = self._untimed[-1]
        word.only_opens &= piece.opens or piece.written.isspace()
        # A tag such as <br> and the stop of "that.It" part words that have no space between them.
        ends_word = piece.written[-1].isspace() or piece.spoken.endswith(("\n", ". "))
        word.is_whole = ends_word and not word.only_opens
        word.is_unspaced |= is_unspaced
        if piece.letters:
            first_letter = (word.letters or piece.letters)[0]
            word.letters = (first_letter, piece.letters[1])

    def take(self, sample: int, is_at_rest: bool, is_over: bool = False) -> list[WordTime]:
        """The words that are over, now that speech has been followed up to `sample`.

        Speech is at rest at the end of a segment or a flush, where no word is still sounding.
        """
        times = []
        while self._untimed and (self._untimed[0].is_whole or is_at_rest):
            if self._untimed[0].only_opens and not self._untimed[0].is_whole and not is_over:
                break
            time = self._time_first_word(sample, is_at_rest)
            if time is None:
                break
            times.append(time)
            self._untimed.popleft()
            self.timed_through = time.end
        if is_at_rest and not any(word.letters for word in self._untimed):
            self.timed_through = sample
        return times

    def _time_first_word(self, sample: int, is_at_rest: bool) -> WordTime | None:
        """Return None if the word is not over yet."""
        word = self._untimed[0]
        if word.letters is None:
            return WordTime(word.text.rstrip(), self.timed_through, self.timed_through, word.start)
        first_letter_at, last_letter_at = map(self._sample_at, word.letters)
        ends_by = min(last_letter_at + self._last_letter_samples, self._second_word_start())
        if last_letter_at == math.inf or (ends_by > sample and not is_at_rest):
            return None
        start = max(self.timed_through, int(first_letter_at))
        end = max(start, int(min(ends_by, sample)))
        return WordTime(word.text.rstrip(), start, end, word.start, word.letters)

    def _second_word_start(self) -> float:
        for word in islice(self._untimed, 1, None):
            if word.letters:
                return self._sample_at(word.letters[0])
        return math.inf


def _ends_before(word: _Word, piece: PlannedPiece, is_piece_unspaced: bool) -> bool:
    if word.only_opens:
        return "\n" in piece.written
    if piece.written[0].isspace():
        return True
    can_begin_word = piece.letters is not None or piece.opens
    return word.letters is not None and can_begin_word and (is_piece_unspaced or word.is_unspaced)
