"""Encodes clips with Mimi: exactly for tests, and only as far as its features for training.

Mimi's encoder costs hundreds of times more than its last step, which turns features into tokens.
So training keeps the features, and makes other tokens from them each time (`variation.py`).
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from bench.shipped_head.acoustics import varied
from bench.shipped_head.clips import Clip, load_clip
from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_weights
from observer.corpus import Utterance
from observer.files import replacing

_CHUNK_FRAMES = 24


class Take(NamedTuple):
    """One version of a clip."""

    utterance: Utterance  # Its tokens are only a placeholder.
    features: Tensor  # [2 * frames, 512]


class ClipEncoder:
    def __init__(self) -> None:
        weights = mimi_weights(torch.device("cpu"))
        self._exact = mimi.Encoder(weights)
        self._exact_state = self._exact.new_state(1, _CHUNK_FRAMES)
        # In bfloat16 the encoder is twice as fast on recent CPUs, and few tokens change.
        narrow = torch.bfloat16
        self._narrow = mimi.Encoder(
            replace(weights, dtype=narrow, cache_dtype=narrow, convolution_dtype=narrow)
        )
        self._narrow_state = self._narrow.new_state(1, _CHUNK_FRAMES)

    @torch.no_grad()
    def utterance(self, clip: Clip) -> Utterance:
        """With the tokens that the server would make."""
        self._exact_state.clear(0)
        tokens = [self._exact(chunk, self._exact_state, 0) for chunk in _chunks(clip)]
        return clip.with_tokens(torch.cat(tokens).tolist())

    def takes(self, clip_path: Path, count: int, seed: int) -> list[Take]:
        """The clip as it is, and then varied. Each take is kept in a file beside the clip's."""
        takes = []
        for index in range(count):
            path = clip_path.with_suffix(f".take{index}")
            if not path.exists():
                clip = load_clip(clip_path)
                clip_seed = zlib.crc32(f"{clip.voice} {clip.text}".encode())
                rng = np.random.default_rng([seed, clip_seed, index])
                self._save_take(varied(clip, rng) if index else clip, path)
            takes.append(load_take(path))
        return takes

    @torch.no_grad()
    def _save_take(self, clip: Clip, path: Path) -> None:
        self._narrow_state.clear(0)
        features = [
            self._narrow.features(chunk.bfloat16(), self._narrow_state, 0)[0]
            for chunk in _chunks(clip)
        ]
        with replacing(path) as file:
            torch.save((clip.with_tokens([0]).model_dump(), torch.cat(features)), file)


def load_take(path: Path) -> Take:
    fields, features = torch.load(path)
    return Take(Utterance(**fields), features)


def _chunks(clip: Clip) -> Iterator[Tensor]:
    audio = F.pad(torch.from_numpy(clip.audio), (0, -len(clip.audio) % mimi.FRAME_SAMPLES))
    yield from audio.split(_CHUNK_FRAMES * mimi.FRAME_SAMPLES)
