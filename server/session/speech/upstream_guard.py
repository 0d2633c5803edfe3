"""Notices an upstream whose answer is in good order, but whose speech stops short or runs on.

An upstream that gives only a waveform may pause or hold a note as it likes, and its cursor is
seldom validated. So only faults far beyond doubt count, and only on a cursor that has kept a firm
hold of the speech.
"""

import numpy as np
from numpy.typing import NDArray

from observer.labels import Labels
from server.engine.messages import Observation
from server.session.speech.guard import first_unreached_word, has_run_on

# Up to where it stopped, the cursor must have passed this many labels with this mean confidence.
# The shipped head has about 0.85 on speech of the text, and below 0.7 on other speech or tones.
_MIN_LABELS = 6
_MIN_CONFIDENCE = 0.75

_EXTRA_RUN_ON_SECONDS = 1.6
"""How much longer than a local model it may go on after its last word."""

_MIN_SPOKEN_SHARE = 0.7
"""It has stopped short if both the cursor and the time taken cover less of the text than this."""

# Speech that has come to its end dies away, to under 1% of its peak. Speech that is cut off seldom
# does. That is the only sign of a broken answer if its end is marked by closing the connection.
_TAIL_SECONDS = 0.02
_MAX_TAIL_SHARE = 0.02


class UpstreamGuard:
    def __init__(self, labels: Labels, frame_seconds: float, sample_rate: int) -> None:
        self._labels = labels
        self._frame_seconds = frame_seconds
        self._frames = 0
        self._confidence_sum = 0.0
        self._position = 0
        # As they were when the cursor last moved:
        self._moved_at_frame = 0
        self._mean_confidence = 0.0
        self._peak = 0.0
        self._tail = np.zeros(round(_TAIL_SECONDS * sample_rate), np.float32)  # The last levels.

    def add_audio(self, audio: NDArray[np.float32]) -> None:
        """Zeros are left out, because the pause that the server adds is made of them."""
        levels = np.abs(audio[audio != 0])
        self._peak = float(levels.max(initial=self._peak))
        self._tail = np.concatenate([self._tail, levels])[-len(self._tail) :]

    def observe(self, observation: Observation) -> None:
        if observation.frames <= 0:  # The head is still waiting for its lookahead.
            return
        self._frames += 1
        self._confidence_sum += observation.confidence
        if int(observation.position) > self._position:
            self._position = int(observation.position)
            self._moved_at_frame = self._frames
            self._mean_confidence = self._confidence_sum / self._frames

    @property
    def has_run_on(self) -> bool:
        if not self._is_sure or self._position < len(self._labels):
            return False
        seconds_at_end = (self._frames - self._moved_at_frame) * self._frame_seconds
        return has_run_on(self._labels, seconds_at_end - _EXTRA_RUN_ON_SECONDS)

    def first_dropped_word(self, offset_by_time: int) -> int | None:
        """Where the text starts that finished speech has left out.

        The cursor alone is not believed. The speech must also be too short, or end abruptly.
        """
        offset = first_unreached_word(self._labels, self._position)
        if offset is None or not self._is_sure:
            return None
        is_short = max(offset, offset_by_time) < _MIN_SPOKEN_SHARE * len(self._labels.text)
        ends_abruptly = self._tail.max() > _MAX_TAIL_SHARE * self._peak
        return offset if is_short or ends_abruptly else None

    @property
    def _is_sure(self) -> bool:
        return self._position >= _MIN_LABELS and self._mean_confidence >= _MIN_CONFIDENCE
