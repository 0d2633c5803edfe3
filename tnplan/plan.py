"""The streaming interface."""

from collections.abc import Sequence
from typing import NamedTuple

from tnplan.languages import RuleSelector
from tnplan.lexicon import UNDECIDED, Lexicon
from tnplan.scanner import LOOKBEHIND, Kind, key_at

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
    gives readings that go before all rules. With "auto", `candidates` may narrow down the
    languages that the text can be in, the likeliest first.
    """

    def __init__(
        self,
        language: str = "auto",
        lexicon: dict[str, str] | None = None,
        candidates: Sequence[str] = (),
    ) -> None:
        self._rules = RuleSelector(language, candidates)
        self._lexicon = Lexicon(lexicon) if lexicon else None
        self._text = "\n"  # A little released text for context, then what is held.
        self._held_from = 1  # Index into _text.
        self._offset = -1  # Position of _text[0] in the input.
        self._last_said = "\n"  # The last character that was spoken.
        self._rewrote_last = False  # Whether the last piece was read other than as written.
        self._in_block = False  # Whether this line is a heading, a list item or a table row.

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
        text = self._text
        start = self._held_from
        # No later text can change a piece that starts before this index.
        certain_before = len(text) if everything else len(text) - LONGEST_HOLD
        while start < len(text):
            found = self._next(text, start, certain=start < certain_before)
            if found is None:
                break
            end, spoken, kind = found
            written = text[start:end]
            pause_ms = 0
            if kind == "break":
                pause_ms = int(spoken)
                spoken = " "
                self._last_said = " "
            else:
                spoken = self._join_to_previous(spoken, written, kind)
            pieces.append(Piece(self._offset + start, self._offset + end, spoken, pause_ms))
            self._rules.add(written)
            start = end
        dropped = max(start - LOOKBEHIND, 0)
        self._text = text[dropped:]
        self._held_from = start - dropped
        self._offset += dropped
        return pieces

    def _next(self, text: str, start: int, certain: bool) -> tuple[int, str, Kind] | None:
        """The end, reading and kind of the piece at `start`, unless later text could change it."""
        if self._lexicon and (entry := self._lexicon.find(text, start, certain)):
            return None if entry is UNDECIDED else (*entry, "text")
        key = key_at(text, start)
        assert key
        choice = self._rules.scanner[key[0]]
        if choice.plain_length:
            end = start + choice.plain_length
            return end, text[start:end], "plain"
        return choice.read(text, start, certain, in_code=False)

    def _join_to_previous(self, spoken: str, written: str, kind: Kind) -> str:
        """Add the space that makes "A4" into "A four", and the stop that ends a list item."""
        is_rewritten = spoken != written
        if spoken == "\n":
            if self._in_block and self._last_said.isalnum():
                spoken = ".\n"
            self._in_block = False
        elif is_rewritten or self._rewrote_last:
            would_run_together = _is_spaced(self._last_said) and _is_spaced(spoken[:1])
            if would_run_together:
                spoken = " " + spoken
        if kind == "block":
            self._in_block = True
        if spoken:
            self._last_said = spoken[-1]
        self._rewrote_last = is_rewritten
        return spoken


def _is_spaced(character: str) -> bool:
    """Whether this is a digit, or a letter of a script that puts spaces between words."""
    return character.islower() or character.isupper() or character.isdigit()
