"""The commands that a session sends to the engine, and the reports that come back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from server.backbones.base import Step, Style


class OpenSlot(NamedTuple):
    style: Style


class BeginSegment(NamedTuple):
    """Start a segment, in place of any that is under way."""

    attempt: int
    """A number that the reports on this segment will carry."""
    head: int | None = None
    """Which of the engine's heads follows the speech."""


class AppendText(NamedTuple):
    text: str
    labels: Sequence[int]
    """All of the segment's labels so far, as its head reads them."""
    last: bool
    """Whether the segment is now whole."""


class FrameBudget(NamedTuple):
    """Let the segment grow to `frames`. Nothing is made unasked, so no queue can swell."""

    frames: int
    plays_at: float | None
    """When the segment's first frame is played, on the monotonic clock. It is None while the
    listener waits for speech to start."""
    tempo: float = 1.0
    """How many times as fast as they are made the frames are played."""


NO_BUDGET = FrameBudget(0, None)


class AbandonSegment(NamedTuple):
    """No more of the segment is wanted, because it has been cut."""


class Prefetch(NamedTuple):
    """The segment that comes next, which a remote model can ask for ahead of its turn."""

    text: str
    style: Style


class AudioArrived(NamedTuple):
    """A remote model sends this for its own slot. All that it does is wake the engine."""


class CloseSlot(NamedTuple):
    pass


Command = (
    OpenSlot
    | BeginSegment
    | AppendText
    | FrameBudget
    | AbandonSegment
    | Prefetch
    | AudioArrived
    | CloseSlot
)


class Observation(NamedTuple):
    """The observer's view at the end of the segment's first `frames` frames."""

    frames: int
    position: float
    """How many of the segment's labels have begun."""
    confidence: float
    """From 0 to 1."""


class Progress(NamedTuple):
    attempt: int
    step: Step
    observation: Observation | None
    """None if no head follows the segment, or if its observer has failed."""


class EarlyAudio(NamedTuple):
    """The start of the next frames' audio, sent ahead of their tokens."""

    attempt: int
    audio: NDArray[np.float32]


class Starved(NamedTuple):
    """The segment cannot go on without more text."""


Report = Progress | EarlyAudio | Starved | Exception
