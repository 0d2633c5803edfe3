"""From the client's fragments to pieces whose reading is fixed, within the session's limits."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from server.errors import Refusal
from server.settings import SessionSettings
from tnplan import Piece, TNPlan
from tnplan.characters import characters_of
from tnplan.letters import has_han

_SLICE_LENGTH = 256
"""Characters that TNPlan gets at a time. Longer slices cost less, but hold up other sessions."""

_PIECES_PER_CALL = 400
_MAX_WAITING_PIECES = 4096
"""Normalization runs this far ahead of speech, so that text past a limit is refused early."""

_MAX_CONTEXT_LENGTH = 4000
"""Only so much of the previous text is read, as the first audio waits for that."""


class ReadyPiece(NamedTuple):
    """A piece of the previous text has negative offsets."""

    piece: Piece
    written: str


class Flush(NamedTuple):
    """Everything before this is to be spoken without waiting for more text."""

    text_length: int


class PieceQueue:
    def __init__(self, plan: TNPlan, settings: SessionSettings, previous_text: str = "") -> None:
        self.ready: deque[ReadyPiece | Flush] = deque()
        self._plan = plan
        self._settings = settings
        self._unread: deque[str | Flush] = deque()  # No more text than `max_text_length`.
        self._text_length = 0
        self._spoken_length = 0
        self._break_seconds = 0.0
        context = previous_text[-_MAX_CONTEXT_LENGTH:]
        self._context_length = len(context)
        self._add_slices(context)

    @property
    def is_empty(self) -> bool:
        """Whether nothing waits here, but for what TNPlan holds."""
        return not self.ready and not self._unread

    @property
    def held(self) -> str:
        """The text whose reading later text could still change, without its finished tags."""
        return self._plan.held_visible

    @property
    def is_in_hidden_text(self) -> bool:
        """Whether the text that has been read ends inside something such as a `<think>` block."""
        return self._plan.is_in_hidden_text

    @property
    def is_in_unclosed_block(self) -> bool:
        """The same, unless the end of the text would close it, as it does a link's definition."""
        return self._plan.is_in_unclosed_block

    def add(self, text: str) -> None:
        self._text_length += len(text)
        limit = self._settings.max_text_length
        if self._text_length > limit:
            message = f"a session takes at most {limit} characters (session.max_text_length)"
            raise Refusal("text_too_long", message)
        self._add_slices(text)

    def flush(self) -> None:
        flush = Flush(self._text_length)
        waiting = self._unread or self.ready
        if not waiting or waiting[-1] != flush:
            self._unread.append(flush)

    def normalize(self) -> None:
        """Make a bounded number of pieces ready."""
        pieces_left = min(_PIECES_PER_CALL, _MAX_WAITING_PIECES - len(self.ready))
        while self._unread and pieces_left > 0:
            held = self._plan.held
            unread = self._unread.popleft()
            if isinstance(unread, Flush):
                self._add_pieces(self._plan.finish(), held)
                self.ready.append(unread)
                pieces_left -= 1
            else:
                pieces = self._plan.feed(unread)
                self._add_pieces(pieces, held + unread)
                pieces_left -= len(pieces)

    def _add_slices(self, text: str) -> None:
        if self._unread and isinstance(self._unread[-1], str):
            text = f"{self._unread.pop()}{text}"
        self._unread += (text[at : at + _SLICE_LENGTH] for at in range(0, len(text), _SLICE_LENGTH))

    def _add_pieces(self, pieces: list[Piece], source: str) -> None:
        """`source` is the client's text from the first of the pieces on."""
        for piece in _with_hidden_text_joined(pieces):
            source_start = pieces[0].start
            written = source[piece.start - source_start : piece.end - source_start]
            if self._context_length:
                self.ready += _after_context(piece, written, self._context_length)
            else:
                self.ready.append(ReadyPiece(piece, written))
            self._spoken_length += len(piece.spoken)
            self._break_seconds += piece.pause_ms / 1000
        self._check_limits()

    def _check_limits(self) -> None:
        max_length = self._settings.max_spoken_length
        if self._spoken_length > max_length:
            message = (
                f"the text is read as over {max_length} characters (session.max_spoken_length)"
            )
            raise Refusal("spoken_text_too_long", message)
        max_seconds = self._settings.max_break_seconds
        if self._break_seconds > max_seconds:
            message = f"the breaks last over {max_seconds:g} seconds (session.max_break_seconds)"
            raise Refusal("audio_too_long", message)


def _with_hidden_text_joined(pieces: list[Piece]) -> Iterator[Piece]:
    """TNPlan gives hidden text a character at a time, which is more than a session needs."""
    for is_hidden, run in groupby(pieces, key=lambda piece: piece.is_hidden and not piece.spoken):
        if is_hidden:
            hidden = list(run)
            yield hidden[0]._replace(end=hidden[-1].end)
        else:
            yield from run


def _after_context(piece: Piece, written: str, context_length: int) -> list[ReadyPiece]:
    """The piece at the session's own offsets, in two parts if the text starts inside it."""
    start = piece.start - context_length
    end = piece.end - context_length
    if not start < 0 < end:
        return [ReadyPiece(piece._replace(start=start, end=end), written)]
    cut = -start
    context = piece._replace(start=start, end=0, pause_ms=0)
    if piece.spoken.strip():
        context = context._replace(visible=None)
        rest = Piece(0, end, _reading_from(cut, written, piece.spoken))
    else:
        rest = piece._replace(start=0, end=end, spoken="", visible="")
    return [ReadyPiece(context, written[:cut]), ReadyPiece(rest, written[cut:])]


def _reading_from(cut: int, written: str, spoken: str) -> str:
    """A code goes on where it stopped. The rest of any other expression is read by itself."""
    characters = characters_of(written, spoken)
    if characters:
        starts = (each.spoken_start for each in characters if each.offset >= cut)
        return spoken[next(starts, len(spoken)) :]
    if spoken.strip() == written:
        return written[cut:]
    plan = TNPlan("zh" if has_han(spoken) else "en")
    return "".join(piece.spoken for piece in plan.feed(written[cut:]) + plan.finish())
