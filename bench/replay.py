"""A server whose backbone replays recorded tokens, in place of a GPU.

python -m bench.replay CORPUS [--slots 512]

TNPlan, the observer, the engine and the sockets are real. The audio is silence that carries the
time at which the backbone gave it out.
"""

import argparse
import random
import sys
import time
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from observer.audio import mimi
from observer.corpus import read_corpus
from observer.default_heads import SHIPPED_HEAD
from server.backbones.base import NO_AUDIO, ModelInfo, SegmentSizes, Step
from server.backbones.qwen3.decoder import LONGEST_CHUNK
from server.commands.serve import serve
from server.logs import start_logging
from server.settings import load_settings
from tests.support.launch import launched

FRAME_BYTES = 2 * mimi.FRAME_SAMPLES  # As 16-bit PCM.

# The time is written into a chunk's first two samples, 14 bits in each.
_TICKS_PER_SECOND = 10_000
_SAMPLE_RANGE = 1 << 14


def _now_in_ticks():
    return int(time.monotonic() * _TICKS_PER_SECOND) % _SAMPLE_RANGE**2


def delay_of(pcm_s16le):
    """Seconds since the backbone gave this audio out."""
    high, low = np.frombuffer(pcm_s16le, "<i2", 2).tolist()
    ticks = _now_in_ticks() - (high * _SAMPLE_RANGE + low)
    return ticks % _SAMPLE_RANGE**2 / _TICKS_PER_SECOND


def replaying(corpus, slots, step_ms, **environment):
    """Launch this server in a process of its own, as `launched` does the real one."""
    command = [sys.executable, "-m", "bench.replay", corpus, "--slots", slots, "--step-ms", step_ms]
    return launched(command=command, **environment)


@dataclass
class _Segment:
    text: str = ""
    tokens: deque | None = None
    """Those still to give, once the text is whole."""
    frames_owed: int = 0
    """Frames whose tokens have been given, but not their audio."""


class ReplayBackbone:
    """As Qwen's does, it gives a session with audio in hand several frames at once."""

    device = torch.device("cpu")

    def __init__(self, utterances, slots, step_seconds):
        self.slots = slots
        self._step_seconds = step_seconds
        self._tokens_by_text = {each.text.strip(): each.tokens for each in utterances}
        self._recordings = list(self._tokens_by_text.values())
        self._segments = {}
        self.info = ModelInfo(
            family="piper",
            default_head=SHIPPED_HEAD,
            name="replay",
            codec=mimi.CODEC,
            tokens=mimi.TOKENS,
            sample_rate=mimi.SAMPLE_RATE,
            frame_samples=mimi.FRAME_SAMPLES,
            voices={"replay": utterances[0].voice},
            languages=["en"],
            scripts=None,
            segments=SegmentSizes(sentence=0, clause=300, limit=400),
        )

    def capture(self, observe):
        return False

    def open(self, slot, style):
        pass

    def begin(self, slot):
        self._segments[slot] = _Segment()

    def feed(self, slot, text, last):
        segment = self._segments[slot]
        segment.text += text
        if last:
            recorded = self._tokens_by_text.get(segment.text.strip())
            segment.tokens = deque(recorded or random.choice(self._recordings))

    def is_ready(self, slot):
        return self._segments[slot].tokens is not None

    def step(self, slots, urgent):
        time.sleep(self._step_seconds)
        audio = torch.zeros(LONGEST_CHUNK, mimi.FRAME_SAMPLES)
        audio[0, :2] = torch.tensor(divmod(_now_in_ticks(), _SAMPLE_RANGE)) / 32767
        # chunks[n] is n frames of that audio.
        chunks = [NO_AUDIO, *(audio[:frames].flatten() for frames in range(1, LONGEST_CHUNK + 1))]
        return [self._step_slot(slot, row < urgent, chunks) for row, slot in enumerate(slots)]

    def word_times(self, slot):
        return None

    def _step_slot(self, slot, is_urgent, chunks):
        segment = self._segments[slot]
        if not segment.tokens:
            return Step(slot, -1, chunks[segment.frames_owed], "eos")
        segment.frames_owed += 1
        audio = NO_AUDIO
        if is_urgent or segment.frames_owed == LONGEST_CHUNK:
            audio = chunks[segment.frames_owed]
            segment.frames_owed = 0
        return Step(slot, segment.tokens.popleft(), audio)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--slots", type=int, default=512)
    parser.add_argument("--step-ms", type=float, default=0, help="what a GPU's step would take")
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    start_logging()
    torch.set_num_threads(1)
    backbone = ReplayBackbone(read_corpus([args.corpus]), args.slots, args.step_ms / 1000)
    serve(load_settings(None, server={"port": args.port}), lambda _: backbone)


if __name__ == "__main__":
    main()
