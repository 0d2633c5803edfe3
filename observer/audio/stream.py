"""Turns one stream of audio, at any rate and in chunks of any size, into Mimi's tokens."""

import numpy as np
import soxr
import torch
from numpy.typing import ArrayLike, NDArray

from observer.audio import mimi

_CHUNK_FRAMES = 24
"""Mimi is fastest on about this much at once."""

# Mimi's tokens depend on loudness, and heads have learned them at an ordinary level. So audio whose
# recent peaks are below _MIN_PEAK is raised to that.
_MIN_PEAK = 0.2
_MAX_GAIN = 40
_PEAK_DECAY_PER_FRAME = 0.99  # About 1 dB a second.

_BLOCK_SAMPLES = 65_536
"""A long array is resampled so much at a time, to bound the memory."""

_MAX_OVERSHOOT = 16
"""Floats a little past full scale are clipped. Those far past it are PCM that was never scaled."""

_MAX_CHANNELS = 8
_SAMPLE_RATES = range(1_000, 768_001)


class TokenStream:
    """Audio is encoded when a whole chunk has gathered, or when its tokens are asked for."""

    def __init__(self, encoder: mimi.Encoder) -> None:
        self.seconds = 0.0  # Of all the audio so far.
        self._encoder = encoder
        self._state = encoder.new_state(slots=1, max_chunk_frames=_CHUNK_FRAMES)
        self._sample_rate = mimi.SAMPLE_RATE
        self._resampler = self._new_resampler()
        self._buffered = np.zeros(0, np.float32)  # At Mimi's rate, starting on a frame.
        self._recent_peak = 0.0
        self._tokens: list[int] = []

    def add(self, samples: ArrayLike, sample_rate: int) -> None:
        mono = _as_mono_floats(samples)
        if sample_rate not in _SAMPLE_RATES:
            raise ValueError(f"the sample rate is in Hz, from 1,000 to 768,000: got {sample_rate}")
        if sample_rate != self._sample_rate:
            self._empty_resampler()
            self._sample_rate = sample_rate
            self._resampler = self._new_resampler()
        self.seconds += len(mono) / sample_rate
        for block in np.split(mono, range(_BLOCK_SAMPLES, len(mono), _BLOCK_SAMPLES)):
            self._buffered = np.append(self._buffered, self._resampler.resample_chunk(block))
            self._encode(min_frames=_CHUNK_FRAMES)

    def end(self) -> None:
        """Silence fills the last frame."""
        self._empty_resampler()
        self._buffered = np.pad(self._buffered, (0, -len(self._buffered) % mimi.FRAME_SAMPLES))

    def take_tokens(self) -> list[int]:
        """Those of the whole frames since the last call."""
        self._encode(min_frames=1)
        tokens = self._tokens
        self._tokens = []
        return tokens

    def _encode(self, min_frames: int) -> None:
        while (frames := len(self._buffered) // mimi.FRAME_SAMPLES) >= min_frames:
            size = min(frames, _CHUNK_FRAMES) * mimi.FRAME_SAMPLES
            audio, self._buffered = np.split(self._buffered, [size])
            for frame in audio.reshape(-1, mimi.FRAME_SAMPLES):
                frame *= self._gain_for(frame)
            self._tokens += self._encoder(torch.from_numpy(audio), self._state, 0).tolist()

    def _gain_for(self, frame: NDArray[np.float32]) -> float:
        peak = float(np.abs(frame).max())
        self._recent_peak = max(peak, self._recent_peak * _PEAK_DECAY_PER_FRAME)
        return max(_MIN_PEAK / max(self._recent_peak, _MIN_PEAK / _MAX_GAIN), 1)

    def _empty_resampler(self) -> None:
        rest = self._resampler.resample_chunk(np.zeros(0, np.float32), last=True)
        self._buffered = np.append(self._buffered, rest)

    def _new_resampler(self) -> soxr.ResampleStream:
        return soxr.ResampleStream(self._sample_rate, mimi.SAMPLE_RATE, num_channels=1)


def _as_mono_floats(samples: ArrayLike) -> NDArray[np.float32]:
    """[samples] or [samples, channels], as floats or as signed PCM -> [samples] from -1 to 1."""
    array = np.asarray(samples)
    if array.dtype.name in ("int16", "int32"):
        array = array / np.float32(-np.iinfo(array.dtype).min)
    elif array.dtype.kind != "f":
        given = array.dtype.name if array.ndim else type(samples).__name__
        raise TypeError(f"audio is an array of floats, int16 or int32: got {given}")
    if array.ndim == 2 and 0 < array.shape[1] <= _MAX_CHANNELS:
        array = array.mean(axis=1)
    elif array.ndim == 2 and len(array) == 1:  # Mono, as torchaudio has it.
        array = array[0]
    if array.ndim != 1:
        raise ValueError(f"audio has the shape [samples] or [samples, channels]: got {array.shape}")
    if not np.abs(array).max(initial=0) <= _MAX_OVERSHOOT:
        raise ValueError("the audio has samples that are not finite, or far beyond -1 to 1")
    return array.astype(np.float32, copy=False).clip(-1, 1)
