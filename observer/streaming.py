"""One head following many sessions at once, at a constant cost per frame."""

import copy
import warnings
from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from observer.belief import BeliefHead
from observer.encoders import TokenStream
from observer.local import LocalHead

Model = LocalHead | BeliefHead


class Observer(nn.Module):
    """Each slot follows one segment. Frame t is read when token t + `lookahead` arrives."""

    def __init__(self, model: Model, slots: int, most_labels: int, device: torch.device) -> None:
        super().__init__()
        self.device, self.lookahead = device, model.lookahead
        self._model = copy.deepcopy(model).to(device)
        self._encoder = TokenStream(self._model.trunk, slots)
        key_size = self._keys_of([]).shape[1]
        self._keys = nn.Buffer(torch.zeros(slots, most_labels + 1, key_size, device=device))
        self._counts = nn.Buffer(torch.zeros(slots, dtype=torch.long, device=device))  # Of labels.
        self._tracks = nn.Buffer(self._model.first_track.repeat(slots, 1))  # Position first.
        self._labels: dict[int, Sequence[int]] = {}
        self._step: Callable[[Tensor, Tensor], Tensor] = self.forward
        if device.type == "cpu":
            # A step is a hundred tiny operations. A trace replays them without Python, in two
            # thirds of the time, and unlike torch.compile needs no compiler and no half minute.
            with warnings.catch_warnings(action="ignore"):
                example = torch.tensor([0]), torch.tensor([0])
                self._step = torch.jit.trace(self, example, check_trace=False).forward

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
        # Its optimizer would stall on each new batch size.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            return self._step(slots, tokens)

    def forward(self, slots: Tensor, tokens: Tensor) -> Tensor:
        h, seen = self._encoder(slots, self._model.known(tokens))
        before, counts = self._tracks.index_select(0, slots), self._counts.index_select(0, slots)
        after, confidence = self._model.advance(h, before, self._keys, slots, counts)
        tracks = after.where(seen >= self.lookahead, before)
        self._tracks.index_copy_(0, slots, tracks)
        return torch.stack([tracks[:, 0], confidence], dim=1)

    def _keys_of(self, labels: Sequence[int]) -> Tensor:
        return self._model.keys(torch.tensor([labels], dtype=torch.long, device=self.device))[0]
