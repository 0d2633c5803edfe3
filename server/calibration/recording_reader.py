"""Decodes the audio that a transcript is for, which may be one part of a long file."""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from observer.audio.files import read_audio_blocks
from observer.errors import AudioError
from observer.training.recordings import Recording
from observer.training.screening import MAX_SECONDS, Audio, Unusable


class RecordingReader:
    """The last file stays open, so that parts which are read in order are decoded only once."""

    def __init__(self) -> None:
        self._file: _OpenFile | None = None

    def read(self, recording: Recording) -> Audio:
        if not os.path.isfile(recording.audio):  # Unlike Path's, this takes any length of name.
            raise Unusable("the audio file is missing")
        file = self._file
        if file is None or file.path != recording.audio or file.offset > recording.offset:
            file = self._file = _OpenFile(recording.audio)
        # Decoding stops as soon as the recording has proved too long.
        seconds = min(recording.duration or np.inf, MAX_SECONDS + 1)
        try:
            audio = file.read(recording.offset, seconds)
        except AudioError as error:
            self._file = None
            raise Unusable("the audio file cannot be decoded") from error
        if audio is None:
            raise Unusable("the audio is empty")
        if audio.seconds > MAX_SECONDS:
            raise Unusable(f"the audio is longer than {MAX_SECONDS} s, so cut it into sentences")
        if not np.isfinite(audio.samples).all():
            raise Unusable("the audio file cannot be decoded")
        return audio


class _Block(NamedTuple):
    start: int
    """Its place in the file, in samples."""
    samples: NDArray[np.float32]


class _OpenFile:
    """Parts may overlap, but none may begin before the one that was read last."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0.0  # Of the last part, in seconds.
        self._undecoded: Iterator[tuple[NDArray[np.float32], int]] = read_audio_blocks(path)
        self._blocks: deque[_Block] = deque()  # What has been decoded from `offset` on.
        self._num_decoded = 0  # In samples.
        self._rate = 0  # In Hz. It is known once a block has been decoded.

    def read(self, offset: float, seconds: float) -> Audio | None:
        """None if the file has no audio there."""
        self.offset = offset
        if not self._rate and not self._decode_block():
            return None
        start = round(offset * self._rate)
        end = start + round(seconds * self._rate)
        self._forget_before(start)
        while self._num_decoded < end and self._decode_block():
            self._forget_before(start)
        if not self._blocks:
            return None
        first = self._blocks[0].start
        samples = np.concatenate([block.samples for block in self._blocks])
        part = samples[start - first : end - first]
        return Audio(part, self._rate) if len(part) else None

    def _decode_block(self) -> bool:
        """Return False at the end of the file."""
        decoded = next(self._undecoded, None)
        if decoded is None:
            return False
        samples, self._rate = decoded
        self._blocks.append(_Block(self._num_decoded, samples))
        self._num_decoded += len(samples)
        return True

    def _forget_before(self, sample: int) -> None:
        while self._blocks and self._blocks[0].start + len(self._blocks[0].samples) <= sample:
            self._blocks.popleft()
