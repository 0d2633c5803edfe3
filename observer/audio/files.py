"""Decodes a recording in any format that FFmpeg knows, a block at a time."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from observer.errors import AudioError

_BLOCK_SAMPLES = 65_536

_NO_OTHER_FILES = {"protocol_whitelist": "none"}
"""A playlist could otherwise make FFmpeg open the files and addresses that it names."""


def read_audio_blocks(path: Path) -> Iterator[tuple[NDArray[np.float32], int]]:
    """Mono samples with full scale at 1, and their rate in Hz, which is the same for each block."""
    try:
        with path.open("rb") as file, av.open(file, "r", options=_NO_OTHER_FILES) as container:
            if not container.streams.audio:
                raise AudioError(f"{path} has no audio")
            stream = container.streams.audio[0]
            to_floats = av.AudioResampler("fltp", frame_size=_BLOCK_SAMPLES)
            for frame in container.decode(stream):
                yield from map(_as_mono, to_floats.resample(frame))
            yield from map(_as_mono, to_floats.resample(None))
    except av.FFmpegError as error:
        raise AudioError(f"cannot decode {path}: {error.strerror}") from error


def _as_mono(frame: av.AudioFrame) -> tuple[NDArray[np.float32], int]:
    return frame.to_ndarray().mean(axis=0, dtype=np.float32), frame.sample_rate
