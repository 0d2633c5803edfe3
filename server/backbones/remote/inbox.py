"""Holds one segment's speech between the network's thread and the engine's."""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from server.backbones.remote.decoding import NOTHING, Decoded

_MAX_EARLY_FRAMES = 8
"""How far audio may go ahead of its tokens. It lasts the listener while they are being made, even
if many sessions start at once. With more, an overloaded engine's cursor could fall far behind."""


class Inbox:
    """The request that fills it limits its size, to the most that the segment's text could take."""

    def __init__(self, frame_samples: int, has_tokens: bool) -> None:
        self.on_change: Callable[[], object] = lambda: None  # Called on the network's thread.
        self._frame_samples = frame_samples
        self._has_tokens = has_tokens
        self._lock = threading.Lock()
        self._audio = bytearray()  # Samples in float32, from the start of the next frame.
        self._tokens: list[int] = []
        self._frames_taken = 0
        self._early_samples = 0  # How many of those in `_audio` have been given out already.
        self._has_ended = False
        self._error: Exception | None = None

    # The network's side.

    def add(self, decoded: Decoded) -> None:
        with self._lock:
            self._audio += decoded.audio.tobytes()
            self._tokens += decoded.tokens
        self.on_change()

    def start_again(self) -> bool:
        """Empty it for another try. That is refused once any of it may have been heard."""
        with self._lock:
            if self._frames_taken or self._early_samples:
                return False
            self._audio.clear()
            self._tokens.clear()
            return True

    def end(self, error: Exception | None = None) -> None:
        with self._lock:
            self._error = error
            self._has_ended = True
        self.on_change()

    # The engine's side.

    @property
    def has_step(self) -> bool:
        """Whether `take_frames` has a frame, the end or an error to give."""
        return self._has_ended or self._samples >= self._frame_samples

    @property
    def has_early_audio(self) -> bool:
        if self._has_tokens:  # Then no frame waits for a token to be made.
            return False
        return self._early_samples < self._samples_within(_MAX_EARLY_FRAMES)

    def take_early_audio(self, max_frames: int) -> NDArray[np.float32]:
        """What has not been given out yet of the next `max_frames` frames."""
        with self._lock:
            start = self._early_samples
            end = self._samples_within(min(max_frames, _MAX_EARLY_FRAMES))
            if self._has_tokens or end <= start:
                return NOTHING.audio
            self._early_samples = end
            return self._read(start, end)

    def take_frames(self, max_frames: int) -> Decoded | None:
        """Whole frames, of which there may be none yet. At the end: None, or the error."""
        with self._lock:
            frames = min(self._samples // self._frame_samples, max_frames)
            if frames == 0 and self._error:
                raise self._error
            if frames == 0 and self._has_ended:
                return None
            decoded = Decoded(self._read(0, frames * self._frame_samples), self._tokens[:frames])
            del self._audio[: decoded.audio.nbytes]
            del self._tokens[:frames]
            self._frames_taken += frames
            self._early_samples = max(self._early_samples - len(decoded.audio), 0)
            return decoded

    def discard(self) -> None:
        """Free the audio now. A request's traceback may keep the inbox until a full collection."""
        with self._lock:
            self._audio.clear()

    @property
    def _samples(self) -> int:
        return len(self._audio) // NOTHING.audio.itemsize

    def _samples_within(self, frames: int) -> int:
        return min(self._samples, frames * self._frame_samples)

    def _read(self, start: int, end: int) -> NDArray[np.float32]:
        sample_bytes = NOTHING.audio.itemsize
        return np.frombuffer(self._audio[start * sample_bytes : end * sample_bytes], np.float32)
