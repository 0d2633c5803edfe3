"""What a session tells whichever protocol carries it."""

from typing import Literal, NamedTuple

from observer.timing.marks import Mark
from observer.timing.timeline import Heard
from observer.timing.word_map import Cursor, PlannedPiece
from server.engine.messages import Observation
from server.voices.loaded_model import CursorSource

NATIVE = "native_cursor_v1"
DURATIONS = "model_durations_v1"
EMA = "ema_frame_ratio_v1"

Quality = Literal["aligned", "unvalidated", "rough"]


class AudioChunk(NamedTuple):
    """The samples from `start` up to `end`, counted at the client's sample rate."""

    start: int
    end: int
    data: bytes


class Estimate(NamedTuple):
    """How a place in the text was found."""

    basis: str
    quality: Quality
    observation: Observation | None = None


DURATIONS_ESTIMATE = Estimate(DURATIONS, "aligned")
ROUGH_ESTIMATE = Estimate(EMA, "rough")


def estimate_from(source: CursorSource, language: str) -> Estimate:
    """What a source will claim for a text in this language."""
    if source.head:
        is_validated = language in source.head.validated_languages
        return Estimate(NATIVE, "aligned" if is_validated else "unvalidated")
    return DURATIONS_ESTIMATE if source.uses_durations else ROUGH_ESTIMATE


class Anchor(NamedTuple):
    """Once playback reaches `sample`, the text up to `cursor` has been spoken."""

    sample: int
    cursor: Cursor
    estimate: Estimate
    segment: int
    segment_progress: float
    """From 0 to 1."""
    is_final: bool


class SegmentEnd(NamedTuple):
    sample: int
    segment: int
    reason: str


class Flushed(NamedTuple):
    """All of the text before a flush has been spoken: `length` code points."""

    sample: int
    length: int


class Notice(NamedTuple):
    """A warning for the client. The session goes on, and the message never quotes its text."""

    code: str
    message: str


class Ended(NamedTuple):
    """The last event. `detail` is the reason for a cancellation, or the message of an error."""

    outcome: Literal["completed", "cancelled", "error"]
    detail: str = ""
    code: str = ""


Event = PlannedPiece | AudioChunk | Anchor | SegmentEnd | Flushed | Mark | Notice | Ended


class Interruption(NamedTuple):
    """The answer to a listener who has stopped playback."""

    text: Heard
    marks: list[str]
    """The names of those that playback had passed."""
    basis: str
