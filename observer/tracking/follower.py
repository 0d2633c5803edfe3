"""What a tracker expects of the part that places frames in the text."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol


class Match(NamedTuple):
    """A run of frames that speaks a stretch of the text. Positions count labels."""

    first_frame: int
    start: int
    """The position before the first frame. Any text since the match before has been skipped."""
    positions: list[float]
    """The position at the end of each frame."""


class Follower(Protocol):
    """Reads a transcript and a list of tokens, both of which the tracker adds to."""

    def settle(self, is_audio_whole: bool) -> Iterator[Match]:
        """The next matches, as far as no later audio or text will change them."""

    def guess(self) -> list[Match]:
        """The matches that seem to follow the settled ones."""
