"""The client's player, which must never run dry or hear nothing for long.

The frameworks take a word's time to run on the wall clock from the first audio, and give up on a
context that sends nothing for seconds. So one that waits for text sends silence, and counts it.
"""

import math
from bisect import bisect_left, bisect_right

from server.session.playhead import Playhead

_HOLD_SECONDS = 0.3
"""Audio waits for the times of its words only while the player has more than this in hand."""

_SILENCE_SECONDS = 0.04
_LONGEST_LULL = 2.0
"""Seconds between messages. Pipecat gives up after 3."""


class Player:
    def __init__(self, sample_rate: int, now: float) -> None:
        self._rate, self._playhead, self._fed_at = sample_rate, Playhead(), now
        self._speech = 0  # The session's samples so far.
        self._pauses, self._paused = [-1], [0]  # Where silence went in, and all of it up to there.

    @property
    def speech_due(self) -> float:
        return min(self._playhead.runs_dry_at - _HOLD_SECONDS, self._fed_at + _LONGEST_LULL)

    @property
    def silence_due(self) -> float:
        latest, runs_dry_at = self._fed_at + _LONGEST_LULL, self._playhead.runs_dry_at
        return latest if runs_dry_at == -math.inf else min(runs_dry_at - _SILENCE_SECONDS, latest)

    def add_speech(self, samples: int, now: float) -> None:
        self._speech += samples
        self._feed(samples, now)

    def add_silence(self, now: float) -> int:
        """Return its length in samples."""
        samples = round(_SILENCE_SECONDS * self._rate)
        if self._pauses[-1] != self._speech:
            self._pauses.append(self._speech)
            self._paused.append(self._paused[-1])
        self._paused[-1] += samples
        self._feed(samples, now)
        return samples

    def seconds(self, start: int, end: int) -> tuple[float, float]:
        """When a span of the session's samples is played."""
        start += self._paused[bisect_right(self._pauses, start) - 1]
        end += self._paused[bisect_left(self._pauses, end) - 1]
        return round(start / self._rate, 3), round(max(start, end) / self._rate, 3)

    def _feed(self, samples: int, now: float) -> None:
        self._playhead.send(samples / self._rate, now)
        self._fed_at = now
