"""The streaming interface."""

from collections.abc import Sequence
from sys import maxsize
from typing import NamedTuple

from tnplan.joining import Joiner
from tnplan.languages import RuleSelector
from tnplan.lexicon import UNDECIDED, Lexicon
from tnplan.scanner import FIRST_CHINESE, LAST_CHINESE, LOOKBEHIND, Choice, Kind, key_at
from tnplan.view.hidden import REST_OF_LINE
from tnplan.view.output import Edit
from tnplan.view.stream import View

LONGEST_HOLD = 400
"""No more text than this is ever held: a piece is then read as if the text ended there."""


class Piece(NamedTuple):
    """A half-open span of the input, in code points, and what is said for it."""

    start: int
    end: int
    spoken: str
    pause_ms: int = 0
    """Silence that a `<break>` asks for."""
    visible: str | None = None
    """Its text without tags, entities and wraps, if it was written with any."""
    is_hidden: bool = False
    """Whether it is part of something that no reader sees, such as a `<think>` block."""


_new_tuple = tuple.__new__
"""Makes a `Piece` of all its fields in half the time that calling the class takes."""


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
        self._view = View(self._lexicon.tags if self._lexicon else ())
        self._joiner = Joiner()
        self._held = ""  # As it was written.
        self._released = 0  # The offset in the input at which that starts.
        self._text = "\n"  # Of the view: a little released text for context, then what is held.
        self._held_from = 1  # Index into _text.
        self._text_offset = -1  # Position of _text[0] in the view.
        self._in_code = False

    @property
    def held(self) -> str:
        """The text that has not been released yet."""
        return self._held

    @property
    def held_visible(self) -> str:
        """The same as a reader would see it, except for unfinished markup at its end."""
        return self._text[self._held_from :] + self._view.held

    @property
    def is_in_hidden_text(self) -> bool:
        """Whether the text so far ends inside something such as a `<think>` block."""
        return self._view.block is not None

    @property
    def is_in_unclosed_block(self) -> bool:
        """The same, except on a hidden line such as a link's definition, which needs no closing."""
        return self._view.block not in (None, REST_OF_LINE)

    def feed(self, text: str) -> list[Piece]:
        """Take the next fragment, and return the pieces that no later text can change."""
        pieces: list[Piece] = []
        taken = 0
        while taken < len(text):
            # Stopping where the hold is full makes that happen alike however the text is cut.
            part = text[taken : taken + LONGEST_HOLD - len(self._held)]
            taken += len(part)
            self._held += part
            self._text += self._view.feed(part)
            is_full = len(self._held) == LONGEST_HOLD
            self._release(pieces, certain_before=self._released + is_full)
        return pieces

    def finish(self) -> list[Piece]:
        """Return whatever is still held. Text fed afterwards continues at the next offset."""
        pieces: list[Piece] = []
        if self._held:
            if self._view.held:
                self._text += self._view.feed("", is_final=True)
            self._release(pieces, certain_before=maxsize)
        return pieces

    def _release(self, pieces: list[Piece], certain_before: int) -> None:
        """A piece that starts before the offset `certain_before` waits for no more text."""
        text = self._text
        start = self._held_from
        offset = self._released  # Of `start`, in the input.
        edits = self._view.edits
        rules = self._rules
        join = self._joiner.join
        lexicon = self._lexicon
        next_edit = self._next_edit() if edits or self._view.held else maxsize
        while True:
            if next_edit == start and edits and not edits[0].visible_length:
                offset = self._release_silent(edits.popleft(), offset, pieces)
                next_edit = self._next_edit()
                continue
            key = key_at(text, start)
            if key is None:
                break
            choice = rules.scanner[key[0]]
            if choice.plain_length and key.end() <= next_edit and lexicon is None:
                end = start + choice.plain_length
                visible = text[start:end]
                spoken = join(visible, visible, "plain")
            else:
                found = self._read(key[0], choice, start, next_edit, offset < certain_before)
                if found is None:
                    break
                end, reading, kind = found
                visible = text[start:end]
                if end > next_edit:
                    pieces.append(self._edited_piece(offset, end, visible, reading, kind))
                    offset = pieces[-1].end
                    next_edit = self._next_edit()
                    rules.add(visible)
                    start = end
                    continue
                spoken = join(reading, visible, kind)
            piece_end = offset + end - start
            pieces.append(_new_tuple(Piece, (offset, piece_end, spoken, 0, None, False)))
            rules.add(visible)
            start = end
            offset = piece_end
            if FIRST_CHINESE <= spoken <= LAST_CHINESE and choice.plain_length and lexicon is None:
                end = rules.end_of_plain_chinese(text, start, next_edit)
                for character in text[start:end]:
                    pieces.append(
                        _new_tuple(Piece, (offset, offset + 1, character, 0, None, False))
                    )
                    offset += 1
                start = end
        if offset > self._released:
            self._forget_before(start, offset)

    def _next_edit(self) -> int:
        """The index in `_text` from which the view differs from what was written, or may yet."""
        view = self._view
        if view.edits:
            return view.edits[0].position - self._text_offset
        return len(self._text) if view.held else maxsize

    def _read(
        self, key: str, choice: Choice, start: int, next_edit: int, is_certain: bool
    ) -> tuple[int, str, Kind] | None:
        """The end, reading and kind of the piece at `start`, unless later text could change it."""
        text = self._text
        if self._lexicon and (entry := self._lexicon.find(text, start, is_certain)):
            return None if entry is UNDECIDED else (*entry, "text")
        if start < next_edit <= start + len(key) and self._is_word_before_markup(start, next_edit):
            return next_edit, text[start:next_edit], "plain"
        if is_certain and start + len(key) == len(text):
            choice = self._rules.scanner.at_end(key)
        return choice.read(text, start, is_certain, self._in_code)

    def _is_word_before_markup(self, start: int, end: int) -> bool:
        """A plain word or a stop does not wait to learn what the tag or line end after it is."""
        view = self._view
        is_markup = view.edits[0].kind != "text" if view.edits else view.held[0] in "<*\r\n"
        word = self._text[start:end]
        if not is_markup or not (word in (".", "!") or (word.isascii() and word.isalpha())):
            return False
        scanner = self._rules.scanner
        return all(scanner[word + after].plain_length == len(word) for after in " \n<*")

    def _release_silent(self, edit: Edit, offset: int, pieces: list[Piece]) -> int:
        """For written text that leaves nothing in the view. Return the offset after it."""
        end = offset + edit.written_length
        if edit.kind == "hidden":
            # Any longer piece would have to be held, or would depend on how the text was cut.
            pieces += [Piece(at, at + 1, "", 0, "", True) for at in range(offset, end)]
        else:
            pieces.append(Piece(offset, end, self._joiner.join("", "", edit.kind), visible=""))
        return end

    def _edited_piece(self, offset: int, end: int, visible: str, spoken: str, kind: str) -> Piece:
        """It takes in every edit that starts before the index `end`."""
        edits = self._view.edits
        taken = []
        while edits and edits[0].position - self._text_offset < end:
            taken.append(edits.popleft())
        self._in_code = taken[-1].in_code
        left_out = sum(edit.written_length - edit.visible_length for edit in taken)
        piece_end = offset + len(visible) + left_out
        edit = taken[0]
        if len(visible) == 1 and edit.kind not in ("text", "markup"):
            kind = edit.kind
        if kind == "control":
            spoken = self._joiner.join(" " if edit.pause_ms is not None else "", visible, kind)
            return Piece(offset, piece_end, spoken, edit.pause_ms or 0)
        spoken = self._joiner.join(spoken, visible, kind)
        written = self._held[offset - self._released : piece_end - self._released]
        changed = None if written == visible else visible
        return Piece(offset, piece_end, spoken, 0, changed, is_hidden=kind == "hidden")

    def _forget_before(self, start: int, offset: int) -> None:
        self._held = self._held[offset - self._released :]
        self._released = offset
        dropped = start - LOOKBEHIND
        if dropped > 0:
            self._text = self._text[dropped:]
            self._text_offset += dropped
            start = LOOKBEHIND
        self._held_from = start
