"""The streaming interface."""

from typing import NamedTuple

from tnplan.languages import Language
from tnplan.lexicon import UNDECIDED, Lexicon
from tnplan.scanner import LOOKBEHIND, Kind

LONGEST_HOLD = 400
"""No rule looks further ahead than this, so no more text than this is ever held."""


class Piece(NamedTuple):
    """A half-open span of the input, in code points, and what is said for it."""

    start: int
    end: int
    spoken: str
    pause_ms: int = 0
    """Silence that a `<break>` asks for."""


class TNPlan:
    """Turns fragments of text into pieces that tile it and never change.

    `language` is "en", "zh" or "auto". In any other language only markup is taken out. `lexicon`
    gives readings that go before all rules.
    """

    def __init__(self, language: str = "auto", lexicon: dict[str, str] | None = None) -> None:
        self._language = Language(language)
        self._lexicon = Lexicon(lexicon) if lexicon else None
        self._text = "\n"  # A little released text for context, then what is held.
        self._held_from = 1  # Index into _text.
        self._offset = -1  # Position of _text[0] in the input.
        self._last_said = "\n"  # The last character that was spoken.
        self._rewrote_last = self._in_block = False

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
        text, start, offset = self._text, self._held_from, self._offset
        certain = len(text) if everything else len(text) - LONGEST_HOLD
        while start < len(text) and (found := self._next(text, start, start < certain)):
            end, spoken, kind = found
            written = text[start:end]
            if kind == "break":
                pieces.append(Piece(offset + start, offset + end, " ", pause_ms=int(spoken)))
                self._last_said = " "
            else:
                pieces.append(Piece(offset + start, offset + end, self._fit(spoken, written, kind)))
            if self._language.can_change and written != " ":
                self._language.note(written)
            start = end
        dropped = max(start - LOOKBEHIND, 0)
        self._text, self._held_from = text[dropped:], start - dropped
        self._offset += dropped
        return pieces

    def _next(self, text: str, start: int, certain: bool) -> tuple[int, str, Kind] | None:
        """The end, reading and kind of the piece at `start`, unless later text could change it."""
        if self._lexicon and (entry := self._lexicon.find(text, start, certain)):
            return None if entry is UNDECIDED else (*entry, "text")
        choice = self._language.scanner.choice_for(text[start])
        if choice is None:
            return start + 1, text[start], "text"
        if certain or not choice.undecided(text, start, partial=True):
            return choice.read(text, start)
        return None

    def _fit(self, spoken: str, written: str, kind: Kind) -> str:
        """Make a reading sit well after the last: "A4" is "A four", and an item ends in a stop."""
        rewritten = spoken != written
        if spoken == "\n":
            spoken = ".\n" if self._in_block and self._last_said.isalnum() else spoken
            self._in_block = False
        elif (rewritten or self._rewrote_last) and _is_spaced(spoken[:1]):
            spoken = " " + spoken if _is_spaced(self._last_said) else spoken
        self._in_block |= kind == "block"
        self._last_said, self._rewrote_last = spoken[-1:] or self._last_said, rewritten
        return spoken


def _is_spaced(character: str) -> bool:
    return character.islower() or character.isupper() or character.isdigit()
