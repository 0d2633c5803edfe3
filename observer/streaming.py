"""One head following many sessions at once, at a constant cost per frame."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor

from observer.belief import BeliefHead
from observer.encoders import TokenStream
from observer.local import LocalHead

Model = LocalHead | BeliefHead


class Observer:
    """Each slot follows one segment. Frame t is read when token t + `lookahead` arrives."""

    def __init__(self, model: Model, slots: int, most_labels: int, device: torch.device) -> None:
        self.device, self.lookahead = device, model.lookahead
        self._model = copy.deepcopy(model).to(device)
        self._encoder = TokenStream(self._model.trunk, slots)
        key_size = self._keys_of([]).shape[1]
        self._keys = torch.zeros(slots, most_labels + 1, key_size, device=device)
        self._counts = torch.zeros(slots, dtype=torch.long, device=device)  # Labels so far.
        self._tracks = self._model.first_track.repeat(slots, 1)  # Column 0 is the position.
        self._labels: dict[int, Sequence[int]] = {}

    def reset(self, slot: int) -> None:
        self._encoder.reset(slot)
        self._tracks[slot], self._labels[slot] = self._model.first_track, []
        self.set_labels(slot, [])

    def set_labels(self, slot: int, labels: Sequence[int]) -> None:
        """Give all of the segment's labels so far. Only keys that can have changed are made."""
        pairs = zip(self._labels[slot], labels, strict=False)
        same = next((i for i, (a, b) in enumerate(pairs) if a != b), len(self._labels[slot]))
        reach = self._model.text_reach
        row, first = max(same + 1 - reach, 0) if same else 0, max(same - 2 * reach, 0)
        self._keys[slot, row : len(labels) + 1] = self._keys_of(labels[first:])[row - first :]
        self._counts[slot], self._labels[slot] = len(labels), labels

    def step(self, slots: Tensor, tokens: Tensor) -> Tensor:
        """Take a token for each slot. Return [rows, 2]: the position μ, and the confidence."""
        h, seen = self._encoder.step(slots, self._model.known(tokens))
        before, counts = self._tracks.index_select(0, slots), self._counts.index_select(0, slots)
        after, confidence = self._model.advance(h, before, self._keys, slots, counts)
        tracks = after.where(seen[:, None] >= self.lookahead, before)
        self._tracks.index_copy_(0, slots, tracks)
        return torch.stack([tracks[:, 0], confidence], dim=1)

    def _keys_of(self, labels: Sequence[int]) -> Tensor:
        return self._model.keys(torch.tensor([labels], dtype=torch.long, device=self.device))[0]
