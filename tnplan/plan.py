"""The streaming interface."""

from typing import NamedTuple

from tnplan.languages import language_after, scanner_for
from tnplan.scanner import LOOKBEHIND


class Piece(NamedTuple):
    """A half-open span of the input, in code points, and what is said for it."""

    start: int
    end: int
    spoken: str


class TNPlan:
    """Turns fragments of text into pieces that tile it and never change.

    `language` is "en", "zh" or "auto". Text in any other language is spoken as written.
    """

    def __init__(self, language: str = "auto") -> None:
        self._detects = language == "auto"
        self._language = "en" if self._detects else language
        self._text = ""  # A little released text for context, then what is held.
        self._held_from = 0  # Index into _text.
        self._offset = 0  # Position of _text[0] in the input.
        self._ends_in_word = False
        self._rewrote_last = False

    @property
    def held(self) -> str:
        """The text that has not been released yet."""
        return self._text[self._held_from :]

    def feed(self, text: str) -> list[Piece]:
        """Take the next fragment, and return the pieces that no later text can change."""
        self._text += text
        return self._release(everything=False)

    def finish(self) -> list[Piece]:
        """Return whatever is still held. Text fed afterwards continues at the next offset."""
        return self._release(everything=True)

    def _release(self, everything: bool) -> list[Piece]:
        pieces = []
        text, start = self._text, self._held_from
        while start < len(text):
            scanner = scanner_for(self._language, self._detects)
            if not everything and scanner.is_undecided(text, start):
                break
            end, spoken = scanner.read(text, start)
            written = text[start:end]
            spoken = self._kept_apart(spoken, rewritten=spoken != written)
            pieces.append(Piece(self._offset + start, self._offset + end, spoken))
            if self._detects:
                self._language = language_after(written, self._language)
            start = end
        dropped = max(start - LOOKBEHIND, 0)
        self._text, self._held_from = text[dropped:], start - dropped
        self._offset += dropped
        return pieces

    def _kept_apart(self, spoken: str, rewritten: bool) -> str:
        """Keep a reading from fusing with its neighbour: "A4" is "A four"."""
        if not spoken:
            self._rewrote_last = True
            return spoken
        fuses = self._ends_in_word and _is_spaced_letter(spoken[0])
        space = " " if fuses and (rewritten or self._rewrote_last) else ""
        self._ends_in_word, self._rewrote_last = _is_spaced_letter(spoken[-1]), rewritten
        return space + spoken


def _is_spaced_letter(character: str) -> bool:
    return character.islower() or character.isupper() or character.isdigit()
