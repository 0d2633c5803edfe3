"""Replays recorded tokens through the serving observer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from observer.corpus import Utterance
from observer.errors import HeadError
from observer.head import Head
from observer.streaming import Observer

_BATCH_LABELS = 16_384
"""Rows times the most labels in a row, which is what a batch's memory goes by."""


class Trajectory(NamedTuple):
    """A value for each frame."""

    position: NDArray[np.float32]
    confidence: NDArray[np.float32]

    @property
    def reached(self) -> NDArray[np.intp]:
        """The label cursor: the furthest label so far."""
        return np.maximum.accumulate(self.position.astype(np.intp))


def text_cursor(utterance: Utterance, reached: NDArray[np.intp]) -> NDArray[np.intp]:
    """Label cursors as offsets in the text."""
    return np.array([0, *utterance.labels.ends])[reached]


def replay(head: Head, utterances: Sequence[Utterance]) -> list[Trajectory]:
    head.check_codec(utterances[0].codec, utterances[0].frame_ms)
    if (top := max(max(each.tokens) for each in utterances)) >= head.model.trunk.tokens:
        raise HeadError(f"the head knows {head.model.trunk.tokens} tokens, not token {top}")
    found: dict[int, Trajectory] = {}
    for batch in _batches(utterances):
        found.update(zip(batch, _replay(head, [utterances[i] for i in batch]), strict=True))
    return [found[index] for index in range(len(utterances))]


def _batches(utterances: Sequence[Utterance]) -> Iterator[list[int]]:
    order = sorted(range(len(utterances)), key=lambda index: -len(utterances[index].labels))
    while order:
        rows = max(_BATCH_LABELS // (len(utterances[order[0]].labels) + 64), 1)
        yield order[:rows]
        order = order[rows:]


@torch.no_grad()
def _replay(head: Head, batch: list[Utterance]) -> list[Trajectory]:
    observer = Observer(head.model, len(batch), len(batch[0].labels), torch.device("cpu"))
    late = observer.lookahead
    tokens = torch.full((max(len(each.tokens) for each in batch) + late, len(batch)), -1)
    for slot, utterance in enumerate(batch):
        observer.reset(slot)
        observer.set_labels(slot, head.ids(utterance.labels.names))
        tokens[: len(utterance.tokens), slot] = torch.tensor(utterance.tokens)
    slots = torch.arange(len(batch))
    readings = torch.stack([observer.step(slots, frame) for frame in tokens])[late:].numpy()
    return [Trajectory(*readings[: len(each.tokens), slot].T) for slot, each in enumerate(batch)]
