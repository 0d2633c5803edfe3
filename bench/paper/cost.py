"""CPU time for each 80 ms frame of one stream, on one thread."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from bench.paper.cache import cached
from bench.paper.speech import Recording
from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_encoder

_REPEATS = 3


def ms_per_frame(
    path: Path, cpu_seconds: Callable[[Recording], float], recordings: Sequence[Recording]
) -> float:
    """The median of a few passes over the recordings."""

    def measure() -> float:
        seconds = [sum(map(cpu_seconds, recordings)) for _ in range(_REPEATS)]
        return 1000 * float(np.median(seconds)) / sum(len(each.tokens) for each in recordings)

    return cached(path, measure)


@torch.inference_mode()
def mimi_cpu_seconds(recording: Recording) -> float:
    """In bfloat16, as wav2vec2 is. Larger chunks would cost less, but add to the lookahead."""
    encoder = mimi_encoder(torch.device("cpu"), torch.bfloat16)
    state = encoder.new_state(slots=1, max_chunk_frames=1)
    started = time.process_time()
    for frame in recording.samples.bfloat16().split(mimi.FRAME_SAMPLES):
        encoder(frame, state, 0)
    return time.process_time() - started
