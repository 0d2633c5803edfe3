"""Draws codes, each row with its own settings and its own random numbers."""

from typing import NamedTuple

import torch
from torch import Tensor


class Sampler(NamedTuple):
    """Settings are [rows, 1]. A `top_k` of 1 is greedy."""

    temperature: Tensor
    top_k: Tensor
    top_p: Tensor
    uniform: Tensor  # [rows, codebooks], drawn by the host, so that no row affects another.

    def draw(self, logits: Tensor, codebook: int) -> Tensor:
        ranked, codes = logits.float().sort(dim=1, descending=True, stable=True)
        beyond_k = torch.arange(ranked.shape[1], device=ranked.device) >= self.top_k
        chances = (ranked / self.temperature).masked_fill_(beyond_k, -torch.inf).softmax(dim=1)
        chances *= chances.cumsum(dim=1) - chances < self.top_p
        total = chances.cumsum(dim=1)
        rank = (total < total[:, -1:] * self.uniform[:, codebook, None]).sum(dim=1, keepdim=True)
        return codes.gather(1, rank)[:, 0]
