"""A baseline that reads the position out of cross-attention from tokens to labels."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from bench.paper.encoders import Encoders
from bench.paper.methods import Baseline
from observer.corpus import Utterance
from observer.models.belief import BeliefHead
from observer.models.head import Head
from observer.training.batches import PADDING, Batch

_CONTENT_WEIGHT = 0.3
_FREQUENCIES = 300 ** -torch.linspace(0, 1, 16)  # Radians for each frame or label.
_WHOLE_TEXT = 1000  # Labels.


def _sinusoids(indices: Tensor) -> Tensor:
    angles = indices[:, None] * _FREQUENCIES
    return torch.cat([angles.sin(), angles.cos()], dim=1)


class CrossAttentionNetwork(Encoders):
    """Queries and keys know their own index, which tells a word from its repetition."""

    def __init__(self, head: BeliefHead) -> None:
        super().__init__(head)
        key_size = self.wk.out_features
        self.frame_index = nn.Linear(2 * len(_FREQUENCIES), self.width)
        self.label_index = nn.Linear(2 * len(_FREQUENCIES), key_size)
        self.query = nn.Sequential(
            nn.Linear(self.width, 2 * self.width), nn.GELU(), nn.Linear(2 * self.width, key_size)
        )

    def keys(self, label_codes: Tensor) -> Tensor:
        """[rows, labels] -> [rows, positions, key size]"""
        keys = torch.cat(self.encode_labels(label_codes), dim=2)
        return keys + self.label_index(_sinusoids(torch.arange(keys.shape[1])))

    def attention_logits(self, features: Tensor, frames: Tensor, keys: Tensor) -> Tensor:
        """Features [rows, frames, width] at the indices `frames` -> [rows, frames, positions]."""
        queries = self.query(features + self.frame_index(_sinusoids(frames)))
        return queries @ keys.mT / keys.shape[2] ** 0.5


def cross_attention_loss(model: CrossAttentionNetwork, batch: Batch) -> Tensor:
    """Attention is on the reference position, and the features predict the frame's label."""
    is_real = batch.tokens != PADDING
    features = model.features(batch.tokens)
    frames = torch.arange(features.shape[1])
    logits = model.attention_logits(features, frames, model.keys(batch.label_codes))
    in_text = torch.arange(logits.shape[2]) <= batch.label_counts[:, None, None]
    logits = logits.where(in_text, -torch.inf)

    position_loss = F.cross_entropy(logits[is_real], batch.positions[is_real].long())
    label_logits = model.trunk.out(features[is_real])
    content_loss = F.cross_entropy(label_logits, batch.frame_label_ids[is_real])
    return position_loss + _CONTENT_WEIGHT * content_loss


class CrossAttention(Baseline):
    """A cursor never retreats, so one stray glance ahead would be final.

    The usual remedy is to attend only to a window around the last position. Tuning sizes it.
    """

    choices: ClassVar[Mapping[str, Sequence[float]]] = {
        "labels_ahead": (6, 1, 2, 3, 4, 5, 8, 12, 20, _WHOLE_TEXT),
        "labels_behind": (2, 0, 1, 4, 8, _WHOLE_TEXT),
        "quantile": (0.5, 0.1, 0.2, 0.3, 0.4, 0.6),
        "sharpness": (1, 0.2, 0.35, 0.5, 0.7, 1.5, 2),
    }

    def __init__(self, head: Head) -> None:
        self.model = head.model
        self.lookahead = head.model.lookahead
        self._head = head

    @torch.inference_mode()
    def evidence(self, utterance: Utterance) -> NDArray[np.float32]:
        """[frames, positions]"""
        keys = self.model.keys(torch.tensor([self._head.codes(utterance.labels)]))
        logits = [
            self.model.attention_logits(features[None], torch.tensor([frame]), keys)[0, 0]
            for frame, features in enumerate(self.model.stream_features(utterance.tokens))
        ]
        return torch.stack(logits).numpy()

    def positions(
        self,
        utterance: Utterance,
        evidence: NDArray[np.float32],
        labels_ahead: int,
        labels_behind: int,
        quantile: float,
        sharpness: float,
    ) -> list[int]:
        position = 0
        positions = []
        for logits in evidence:
            start = max(position - labels_behind, 0)
            window = logits[start : position + labels_ahead + 1]
            cumulative = np.exp(sharpness * (window - window.max())).cumsum()
            position = start + int(np.searchsorted(cumulative, quantile * cumulative[-1]))
            positions.append(position)
        return positions
