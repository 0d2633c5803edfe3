"""A baseline that recognizes labels from tokens by CTC, and aligns them by a DP that may skip."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor, nn

from bench.paper import alignment
from bench.paper.encoders import Encoders
from bench.paper.methods import Baseline
from observer.corpus import Utterance
from observer.models.belief import BeliefHead
from observer.models.head import Head
from observer.training.batches import PADDING, Batch

# The published lookahead of 320 ms is shared between the network and the decoder.
NETWORK_LOOKAHEAD = 2  # Frames.
_DECODER_LOOKAHEAD = 2

_SEQUENCE_WEIGHT = 0.3

_STEPS_PER_FRAME = 2
"""English has about one letter in each frame, and CTC needs at least one step for each."""


class CtcNetwork(Encoders):
    """It never sees the text."""

    def __init__(self, head: BeliefHead) -> None:
        super().__init__(head)
        del self.bos, self.shape_emb, self.text_convs, self.wk
        self.upsample = nn.Linear(self.width, _STEPS_PER_FRAME * self.width)

    def label_codes(self, ids: list[int], shapes: list[int]) -> list[int]:
        return ids

    def log_posteriors(self, features: Tensor) -> Tensor:
        """[..., width] -> [..., steps, vocabulary]"""
        steps = F.gelu(self.upsample(features)).unflatten(-1, (_STEPS_PER_FRAME, self.width))
        return self.trunk.out(features[..., None, :] + steps).log_softmax(dim=-1)


def ctc_loss(model: CtcNetwork, batch: Batch) -> Tensor:
    """CTC alone is free to mark a label at any time, so it also gets the onsets, as the heads do.

    Each frame's last step must predict the label that is being spoken at the frame's end. So must
    its first step, if that label began in an earlier frame.
    """
    is_real = batch.tokens != PADDING
    log_posteriors = model.log_posteriors(model.features(batch.tokens))
    sequence_loss = F.ctc_loss(
        log_posteriors.flatten(1, 2).transpose(0, 1),
        batch.label_codes.clamp(min=0),
        input_lengths=is_real.sum(dim=1) * _STEPS_PER_FRAME,
        target_lengths=batch.label_counts,
        reduction="sum",
        zero_infinity=True,
    )

    begun = batch.positions.long()
    is_held = is_real & (begun == F.pad(begun, (1, 0))[:, :-1])
    is_supervised = torch.stack([is_held, is_real], dim=2)  # [rows, frames, steps]
    targets = batch.frame_label_ids[..., None].expand_as(is_supervised)
    onset_loss = F.nll_loss(log_posteriors[is_supervised], targets[is_supervised], reduction="sum")
    return (_SEQUENCE_WEIGHT * sequence_loss + onset_loss) / is_real.sum()


class CodecCtc(Baseline):
    choices: ClassVar[Mapping[str, Sequence[float]]] = {
        "delay_steps": (0, -1, 1, 2, 3),
        **alignment.CHOICES,
    }

    def __init__(self, head: Head) -> None:
        self.model = head.model
        self.lookahead = head.model.lookahead + _DECODER_LOOKAHEAD
        self._head = head

    @torch.inference_mode()
    def evidence(self, utterance: Utterance) -> NDArray[np.float32]:
        """[frames, steps, vocabulary]. Steps after the end favour no label."""
        features = self.model.stream_features(utterance.tokens)
        by_frame = torch.cat([self.model.log_posteriors(each) for each in features])
        padded = F.pad(by_frame, (0, 0, 0, 0, 0, _DECODER_LOOKAHEAD))
        views = [padded[ahead : ahead + len(by_frame)] for ahead in range(_DECODER_LOOKAHEAD + 1)]
        return torch.cat(views, dim=1).numpy()

    def positions(
        self, utterance: Utterance, evidence: NDArray[np.float32], **settings: Any
    ) -> list[int]:
        symbols = self._head.ids(utterance.labels)
        return alignment.symbols_begun(evidence, symbols, _STEPS_PER_FRAME, **settings)
