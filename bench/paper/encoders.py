"""The base of the two token baselines: our head's encoders, without its matcher."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from observer.models.belief import BeliefHead
from observer.models.encoders import StreamingTokenEncoder
from observer.training.batches import PADDING


class Encoders(BeliefHead):
    """With the same encoders, a baseline differs from our head only in how it finds a position."""

    def __init__(self, head: BeliefHead) -> None:
        """`head` is new, and gives the sizes and the first weights."""
        num_labels, self.width = head.trunk.out.weight.shape
        key_size = head.wk.out_features // 2
        super().__init__(head.tokens, num_labels, head.rate, head.lookahead, self.width, key_size)
        self.load_state_dict(head.state_dict())
        del self.live, self.late

    def features(self, tokens: Tensor) -> Tensor:
        """For training: tokens [rows, frames] -> features [rows, frames, width]."""
        return self.encode_tokens(tokens)[:, : tokens.shape[1]]

    def stream_features(self, tokens: Sequence[int]) -> Iterator[Tensor]:
        """The same features, [1, width] for each frame, made from one token at a time."""
        encoder = StreamingTokenEncoder(self.trunk, slots=1)
        slots = torch.tensor([0])
        padded = self.input_tokens(torch.tensor([*tokens, *[PADDING] * self.lookahead]))
        for index, token in enumerate(padded.split(1)):
            features, _ = encoder(slots, token)
            if index >= self.lookahead:
                yield self.norm(features)
