"""Decodes a recording in any format that FFmpeg knows, a block at a time."""

from collections.abc import Iterator
from itertools import chain, groupby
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
    seconds = 0.0
    try:
        with path.open("rb") as file, av.open(file, "r", options=_NO_OTHER_FILES) as container:
            if not container.streams.audio:
                raise AudioError(f"{path} has no audio")
            for block in _as_float_blocks(container.decode(audio=0)):
                seconds += block.samples / block.sample_rate
                yield block.to_ndarray().mean(axis=0, dtype=np.float32), block.sample_rate
    except av.FFmpegError as error:
        problem = f"it is damaged after {seconds:.0f} s" if seconds else error.strerror
        raise AudioError(f"cannot decode {path}: {problem}") from error


def _as_float_blocks(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Files that were joined end to end can change their rate or their channels on the way."""
    first_rate = None
    for (rate, *_), run in groupby(frames, key=_form_of):
        first_rate = first_rate or rate
        resampler = av.AudioResampler("fltp", rate=first_rate, frame_size=_BLOCK_SAMPLES)
        for frame in chain(run, [None]):  # None flushes the resampler.
            yield from resampler.resample(frame)


def _form_of(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.sample_rate, frame.layout.name, frame.format.name
