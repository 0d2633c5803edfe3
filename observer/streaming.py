"""One head following many sessions at once, at a constant cost per frame."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor

from observer.encoders import TokenStream
from observer.local import POSITION, TRACK_SIZE, LocalHead


class Observer:
    """Each slot follows one segment. Frame t is read when token t + `lookahead` arrives."""

    def __init__(
        self, model: LocalHead, slots: int, most_labels: int, device: torch.device
    ) -> None:
        self.device, self.lookahead = device, model.trunk.lookahead
        self._model = copy.deepcopy(model).to(device)
        self._encoder = TokenStream(self._model.trunk, slots)
        width = self._model.wk.out_features
        self._keys = torch.zeros(slots, most_labels + 1, width, device=device)
        self._counts = torch.zeros(slots, dtype=torch.long, device=device)  # Labels so far.
        self._tracks = torch.zeros(slots, TRACK_SIZE, device=device)
        self._labels: dict[int, Sequence[int]] = {}

    def reset(self, slot: int) -> None:
        self._encoder.reset(slot)
        self._tracks[slot], self._labels[slot] = 0, []
        self.set_labels(slot, [])

    def set_labels(self, slot: int, labels: Sequence[int]) -> None:
        """Give all of the segment's label ids so far. Only those that changed are encoded."""
        pairs = zip(self._labels[slot], labels, strict=False)
        same = next((i for i, (a, b) in enumerate(pairs) if a != b), len(self._labels[slot]))
        first = max(same - self._model.text_conv.kernel_size[0], 0)
        ids = torch.tensor([labels[first:]], dtype=torch.long, device=self.device)
        row = same + 1 if same else 0
        self._keys[slot, row : len(labels) + 1] = self._model.keys(ids)[0, row - first :]
        self._counts[slot], self._labels[slot] = len(labels), labels

    def step(self, slots: Tensor, tokens: Tensor) -> Tensor:
        """Take a token for each slot. Return [rows, 2]: the position μ, and the confidence."""
        h, is_frame = self._encoder.step(slots, tokens)
        model, tracks, counts = self._model, self._tracks[slots], self._counts[slots]
        chances = model.score(model.wq(h), tracks, self._keys, slots, counts).softmax(dim=1)
        self._tracks[slots] = tracks = model.move(tracks, chances, counts) * is_frame[:, None]
        return torch.stack([tracks[:, POSITION], chances.amax(dim=1)], dim=1)
