"""Utterances as padded tensors for training."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from observer.corpus import Utterance


class Example(NamedTuple):
    tokens: Tensor  # [frames]
    labels: Tensor  # [M] ids
    position: Tensor  # [frames] The reference label, plus how far through it the frame ends.
    sounding: Tensor  # [frames] The id of the label being spoken; the blank in a pause.

    @classmethod
    def of(cls, utterance: Utterance, ids: list[int]) -> "Example":
        reached, now = utterance.reference, np.arange(len(utterance.tokens)) + 1
        onset, end = np.vstack([[-1, 0], utterance.label_times])[reached].T
        through = np.clip((now - onset) / np.maximum(end - onset, 1e-3), 0, 1)
        return cls(
            torch.tensor(utterance.tokens),
            torch.tensor(ids, dtype=torch.long),
            torch.tensor(reached + 0.2 + 0.6 * through, dtype=torch.float32),
            torch.tensor(np.array([0, *ids])[reached] * (end > now - 1)),
        )


class Batch(NamedTuple):
    tokens: Tensor  # [rows, frames], padded with -1.
    labels: Tensor
    position: Tensor
    sounding: Tensor
    counts: Tensor  # [rows] Labels in each row.

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "Batch":
        tokens, labels, position, sounding = map(list, zip(*examples, strict=True))
        return cls(
            pad_sequence(tokens, batch_first=True, padding_value=-1),
            pad_sequence(labels, batch_first=True),
            pad_sequence(position, batch_first=True),
            pad_sequence(sounding, batch_first=True),
            torch.tensor([len(row) for row in labels]),
        )


def epoch(examples: Sequence[Example], size: int, rng: random.Random) -> list[list[Example]]:
    """Batches in random order, each of about one length, so that little of it is padding."""
    ordered = sorted(examples, key=lambda example: len(example.tokens) * rng.uniform(0.95, 1.05))
    batches = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    rng.shuffle(batches)
    return batches
