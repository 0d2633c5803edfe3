"""Ties the spoken text to the client's text: from a position in the one to a cursor in the other.

A *position* is a fractional offset in the spoken text, just after the letter that last began.
"""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import zip_longest
from operator import attrgetter
from typing import NamedTuple

import regex

from tnplan import Piece
from tnplan.characters import Character, characters_of
from tnplan.openers import Openers

_FIRST_TO_LAST_LETTER = regex.compile(r"[\p{L}\p{N}](?:.*[\p{L}\p{N}])?", regex.DOTALL)
_SPOKEN_WORD = regex.compile(r"\p{Han}|[[\p{L}\p{N}\p{M}'’]--\p{Han}]+", regex.V1)
_LETTERS_START = attrgetter("letters_start")


class Cursor(NamedTuple):
    raw: int = 0
    """The end of what has been spoken, in the client's text. It is never inside a word."""
    spoken: int = 0
    """The same place in the spoken text."""
    begun: int = 0
    """The end of the word that is being spoken, or `raw` between words."""
    reached: int = 0
    """Just after the latest letter that has begun. An expression such as "$5" counts whole."""
    display_raw: float = 0
    """This moves through a word, for highlighting."""
    display_spoken: float = 0


class PlannedPiece(NamedTuple):
    """A piece of the client's text whose reading is fixed."""

    start: int
    written: str
    spoken_start: int
    spoken: str
    letters: tuple[int, int] | None
    """The positions at which its first and its last letter have begun, if it makes a sound."""
    opens: bool
    """Whether it belongs to the word after it, as "(" or a list number does."""
    is_hidden: bool = False
    """Whether it is part of something that no reader sees, such as a `<think>` block."""


class _Offsets(NamedTuple):
    raw: int
    spoken: int


@dataclass(slots=True)
class Word:
    """A piece that makes a sound, or one character of a piece that is spelled out."""

    start: int
    end: int
    letters_start: int
    letters_end: int
    reading: str | None
    """Its spoken text from `letters_start` on, or None if it is read as written."""
    before: _Offsets
    """Where the cursor stands while it is spoken: before whatever opens it."""
    after: _Offsets
    """Where the cursor stands once it has passed: after its punctuation."""
    opens: bool = False
    has_own_stop: bool = False
    """Whether it ends in a full stop that is not spoken as one, as "Dr." does before a name."""


class WordMap:
    def __init__(self) -> None:
        self.words: list[Word] = []
        self.text_length = 0
        self._spoken_length = 0
        self._openers = Openers()
        self._opening: _Offsets | None = None  # The first opener since the last ordinary word.

    def add_context(self, piece: Piece, written: str) -> None:
        """Take a piece that comes before the text, and may have left a mark open."""
        self._openers.opens(piece, written)

    def add(self, piece: Piece, written: str) -> PlannedPiece:
        start = _Offsets(piece.start, self._spoken_length)
        self.text_length = piece.end
        self._spoken_length += len(piece.spoken)
        end = _Offsets(piece.end, self._spoken_length)
        opens = self._openers.opens(piece, written)
        if opens and self._opening is None:
            self._opening = start
        letters = _FIRST_TO_LAST_LETTER.search(piece.spoken)
        if letters is None:
            if not opens and not written.isspace() and not piece.is_hidden:
                self._attach_to_last_word(start, end)
            return PlannedPiece(
                piece.start, written, start.spoken, piece.spoken, None, opens, piece.is_hidden
            )

        is_read_as_written = piece.spoken.strip() == written
        word = Word(
            start=piece.start,
            end=piece.end,
            letters_start=start.spoken + letters.start(),
            letters_end=start.spoken + letters.end(),
            reading=None if is_read_as_written else letters[0],
            before=self._opening or start,
            after=end,
            opens=opens,
            has_own_stop=written.endswith(".") and not piece.spoken.endswith("."),
        )
        if not opens:
            self._opening = None
        characters = [] if is_read_as_written else characters_of(written, piece.spoken)
        self.words += _split(word, characters, start.spoken, written) if characters else [word]
        letters_begun = (word.letters_start + 1, word.letters_end)
        return PlannedPiece(piece.start, written, start.spoken, piece.spoken, letters_begun, opens)

    def cursor(self, position: float) -> Cursor:
        """At infinity, all of the text has passed, silent or not."""
        if position == math.inf:
            raw = self.text_length
            return Cursor(raw, self._spoken_length, raw, raw, raw, self._spoken_length)
        count = self._words_begun(position)
        if not count:
            return Cursor()
        word = self.words[count - 1]
        if position >= word.letters_end:
            raw, spoken = word.before if word.opens else word.after
            return Cursor(raw, spoken, word.after.raw, word.end, word.after.raw, position)
        letters_begun = position - word.letters_start
        share = letters_begun / (word.letters_end - word.letters_start)
        display = word.start + share * (word.end - word.start)
        reached = word.start + int(letters_begun) if word.reading is None else word.end
        return Cursor(*word.before, word.end, reached, display, position)

    def partly_spoken(self, position: float) -> str:
        """The whole words that have been said of the expression that `position` is inside."""
        count = self._words_begun(position)
        if not count:
            return ""
        word = self.words[count - 1]
        if position >= word.letters_end and not word.opens:
            return ""
        said = [_words_passed(word, position)]
        for earlier in reversed(self.words[max(count - 4, 0) : count - 1]):
            if earlier.before == word.before:  # A list number, or the "#" of "#12".
                said.insert(0, _words_passed(earlier, position))
        return " ".join(filter(None, said))

    def _words_begun(self, position: float) -> int:
        return bisect_right(self.words, position - 1, key=_LETTERS_START)

    def _attach_to_last_word(self, start: _Offsets, end: _Offsets) -> None:
        """Punctuation that directly follows a word passes with it."""
        if self.words and self.words[-1].after.raw == start.raw:
            self.words[-1].after = end


def _words_passed(word: Word, position: float) -> str:
    reading = word.reading or ""
    letters_begun = position - word.letters_start
    ends = (each.end() for each in _SPOKEN_WORD.finditer(reading) if each.end() <= letters_begun)
    return reading[: max(ends, default=0)]


def _split(whole: Word, characters: list[Character], spoken_start: int, written: str) -> list[Word]:
    """A word for each character. A dash goes with the one before, and a "(" with the next."""
    words = []
    before = whole.before
    for character, following in zip_longest(characters, characters[1:]):
        start = whole.start + character.offset
        letters_start = spoken_start + character.spoken_start
        letters_end = spoken_start + character.spoken_end
        word = Word(start, start + 1, letters_start, letters_end, None, before, whole.after)
        assert whole.reading
        reading_start = letters_start - whole.letters_start
        word.reading = whole.reading[reading_start : reading_start + letters_end - letters_start]
        words.append(word)
        if following:
            gap = written[character.offset + 1 : following.offset].partition("(")[0]
            word.after = _Offsets(word.end + len(gap.rstrip()), letters_end)
            before = _Offsets(word.end + len(gap), letters_end)
    return words
