"""Varies clean, single sentences into what a cursor meets: other voices, long replies, faults."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from observer.training.batches import DISRUPTED, Example, Integers
from observer.word_shapes import NUM_SHAPES

_JOIN_PROBABILITY = 0.15

# To stand in for other voices, some tokens are swapped for one of their nearest in the codebook.
_SWAP_PROBABILITY = 0.1
_NUM_NEIGHBOURS = 8
_ROWS_AT_ONCE = 2048

_PACE_RANGE = (0.85, 1.25)
_SLIP_SECONDS = (0.2, 0.8)
_NOISE_SECONDS = (0.3, 2.0)
_MAX_BLANKED_LABELS = 15


class Augmenter:
    def __init__(
        self, num_tokens: int, codebook: Tensor | None, frame_ms: float, seed: int
    ) -> None:
        self._rng = np.random.default_rng(seed)
        self._frames_per_second = 1000 / frame_ms
        # [tokens, neighbours]. Without a codebook, a token's only neighbour is itself.
        self._neighbours = np.arange(num_tokens)[:, None]
        if codebook is not None:
            self._neighbours = _nearest_neighbours(codebook)

    def epoch(self, examples: Sequence[Example]) -> list[Example]:
        """Each example once, varied and in random order. Some are joined into longer ones."""
        joined: list[Example] = []
        for index in self._rng.permutation(len(examples)).tolist():
            if joined and self._chance(_JOIN_PROBABILITY):
                joined[-1] = _join(joined[-1], examples[index])
            else:
                joined.append(examples[index])
        return [self._vary(example) for example in joined]

    def _vary(self, example: Example) -> Example:
        for probability, change in (
            (0.1, self._change_pace),
            (0.05, self._skip),
            (0.05, self._repeat),
            (0.08, self._stop_early),
            (0.04, self._blank_labels),
            (0.06, self._add_noise),
        ):
            if self._chance(probability):
                example = change(example)
        return self._swap_tokens(example)

    def _swap_tokens(self, example: Example) -> Example:
        num_frames = len(example.tokens)
        choices = self._rng.integers(self._neighbours.shape[1], size=num_frames)
        neighbours = self._neighbours[example.tokens, choices]
        is_swapped = self._rng.random(num_frames) < _SWAP_PROBABILITY
        return example._replace(tokens=np.where(is_swapped, neighbours, example.tokens))

    def _change_pace(self, example: Example) -> Example:
        pace = self._rng.uniform(*_PACE_RANGE)
        times = np.arange(0, len(example.tokens) - 0.01, pace)  # In frames, short of the end.
        return example.select_frames(times.astype(int))

    def _skip(self, example: Example) -> Example:
        start, end = self._random_span(example, _SLIP_SECONDS)
        return _splice(example, leave_at=start, resume_at=end)

    def _repeat(self, example: Example) -> Example:
        start, end = self._random_span(example, _SLIP_SECONDS)
        return _splice(example, leave_at=end, resume_at=start)

    def _stop_early(self, example: Example) -> Example:
        num_frames = self._rng.integers(len(example.tokens)) + 1
        return example.select_frames(np.arange(num_frames))

    def _blank_labels(self, example: Example) -> Example:
        """Some labels keep only their shapes, as those do that the head has never seen."""
        codes = example.label_codes.copy()
        start = self._rng.integers(len(codes) + 1)
        length = self._rng.integers(1, _MAX_BLANKED_LABELS + 1)
        codes[start : start + length] %= NUM_SHAPES
        return example._replace(label_codes=codes)

    def _add_noise(self, example: Example) -> Example:
        """Speech either waits for the noise to end, or goes on beneath it."""
        start, end = self._random_span(example, _NOISE_SECONDS)
        noise = self._rng.integers(len(self._neighbours), size=end - start)
        frames: Integers = np.arange(len(example.tokens))
        if self._chance(0.5):
            waiting_frame = int(self._rng.integers(len(frames)))
            start = waiting_frame + 1
            frames = np.insert(frames, start, [waiting_frame] * len(noise))
        noisy = example.select_frames(frames)
        noisy.tokens[start : start + len(noise)] = noise
        noisy.frame_label_ids[start : start + len(noise)] = DISRUPTED
        return noisy

    def _random_span(self, example: Example, seconds: tuple[float, float]) -> tuple[int, int]:
        """The first frame and the end of a span that lasts between so many seconds."""
        start = int(self._rng.integers(len(example.tokens)))
        num_frames = max(round(self._rng.uniform(*seconds) * self._frames_per_second), 1)
        return start, min(start + num_frames, len(example.tokens))

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability


def _nearest_neighbours(codebook: Tensor) -> Integers:
    """[tokens, neighbours]. A large vocabulary's distances would not fit in memory all at once."""
    nearest = [
        torch.cdist(rows, codebook).topk(_NUM_NEIGHBOURS + 1, largest=False).indices
        for rows in codebook.split(_ROWS_AT_ONCE)
    ]
    return torch.cat(nearest)[:, 1:].numpy()  # The first is the token itself.


def _splice(example: Example, leave_at: int, resume_at: int) -> Example:
    """The frames before `leave_at`, and then those from `resume_at` on."""
    num_frames = len(example.tokens)
    if leave_at == 0 or resume_at >= num_frames:
        return example
    spliced = example.select_frames(np.r_[:leave_at, resume_at:num_frames])
    spliced.frame_label_ids[leave_at] = DISRUPTED
    return spliced


def _join(first: Example, second: Example) -> Example:
    return Example(
        tokens=np.r_[first.tokens, second.tokens],
        positions=np.r_[first.positions, second.positions + len(first.label_codes)],
        frame_label_ids=np.r_[first.frame_label_ids, second.frame_label_ids],
        label_codes=np.r_[first.label_codes, second.label_codes],
    )
