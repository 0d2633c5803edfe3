"""The model's audio in the format that the client asked for."""

import io
from typing import Literal, NamedTuple

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from server.session.events import AudioChunk

Encoding = Literal["pcm_f32", "pcm_s16le", "pcm_mulaw", "pcm_alaw"]
SampleRate = Literal[8_000, 16_000, 22_050, 24_000, 44_100, 48_000]


class AudioFormat(NamedTuple):
    encoding: Encoding = "pcm_f32"
    sample_rate: int = 24_000

    def encode(self, audio: NDArray[np.float32]) -> bytes:
        if self.encoding == "pcm_f32":
            return audio.astype("<f4", copy=False).tobytes()
        samples = np.rint(audio * 32767).astype("<i2")
        if self.encoding == "pcm_s16le":
            return samples.tobytes()
        law, file = "ULAW" if self.encoding == "pcm_mulaw" else "ALAW", io.BytesIO()
        soundfile.write(file, samples, self.sample_rate, law, format="RAW")
        return file.getvalue()


class Output:
    def __init__(self, format: AudioFormat, model_rate: int) -> None:
        self.format = format
        self.sent = 0  # Samples.
        self._model_rate, self._taken = model_rate, 0
        self._resampler = None
        if format.sample_rate != model_rate:
            self._resampler = soxr.ResampleStream(model_rate, format.sample_rate, 1)

    def delivered(self, samples: int) -> int:
        """What so many of the model's samples come to."""
        return samples * self.format.sample_rate // self._model_rate

    def write(self, audio: NDArray[np.float32], drain: bool) -> AudioChunk | None:
        """A resampler keeps some milliseconds back, until it is told to `drain`."""
        self._taken += len(audio)
        if self._resampler:
            audio = self._resampler.resample_chunk(audio, last=drain).clip(-1, 1)
            if drain:  # It rounds its count each time, which must not add up to a drift.
                self._resampler.clear()
                audio = np.append(audio, audio[-1:])[: self.delivered(self._taken) - self.sent]
        if not len(audio):
            return None
        start, self.sent = self.sent, self.sent + len(audio)
        return AudioChunk(start, self.sent, self.format.encode(audio))
