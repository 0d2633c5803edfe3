"""The model's audio in the format that the client asked for."""

from typing import Literal, NamedTuple

import numpy as np
import soxr
from numpy.typing import NDArray

from server.session.events import AudioChunk


class AudioFormat(NamedTuple):
    encoding: Literal["pcm_f32", "pcm_s16le"] = "pcm_f32"
    sample_rate: int = 24_000


class Output:
    def __init__(self, format: AudioFormat, model_rate: int) -> None:
        self.format = format
        self.sent = 0  # Samples.
        self._resampler = None
        if format.sample_rate != model_rate:
            self._resampler = soxr.ResampleStream(model_rate, format.sample_rate, 1)

    def write(self, audio: NDArray[np.float32], drain: bool) -> AudioChunk | None:
        """A resampler keeps a few milliseconds back, until it is told to `drain`."""
        if self._resampler:
            audio = self._resampler.resample_chunk(audio, last=drain).clip(-1, 1)
            if drain:
                self._resampler.clear()
        if not len(audio):
            return None
        is_float = self.format.encoding == "pcm_f32"
        samples = audio.astype("<f4") if is_float else np.rint(audio * 32767).astype("<i2")
        start, self.sent = self.sent, self.sent + len(samples)
        return AudioChunk(start, self.sent, samples.tobytes())
