"""Checks that a method uses no input beyond the lookahead that it claims."""

from collections.abc import Sequence

import numpy as np
import torch

from bench.paper.methods import Method
from bench.paper.speech import Recording
from observer.audio.mimi import FRAME_SAMPLES, TOKENS

_NOISE_FRAMES = 2


def assert_online(method: Method, recording: Recording, cuts: Sequence[int]) -> None:
    """The cursor before each cut must stay the same when what follows the lookahead is noise."""
    rng = np.random.default_rng(0)
    variants = [_with_noise_after(recording, cut + method.lookahead, rng) for cut in cuts]
    original, *cursors = method.cursors([recording, *variants])
    for cut, cursor in zip(cuts, cursors, strict=True):
        assert np.array_equal(cursor[:cut], original[:cut]), (
            f"the cursor before frame {cut} depends on more than {method.lookahead} frames ahead"
        )


def _with_noise_after(recording: Recording, frames: int, rng: np.random.Generator) -> Recording:
    noise = torch.from_numpy(rng.uniform(-1, 1, _NOISE_FRAMES * FRAME_SAMPLES)).float()
    tokens = recording.tokens[:frames] + rng.integers(TOKENS, size=_NOISE_FRAMES).tolist()
    audio = torch.cat([recording.samples[: frames * FRAME_SAMPLES], noise])
    return recording.model_copy(update={"tokens": tokens, "samples": audio})
