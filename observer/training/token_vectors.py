"""Vectors for the tokens of a codec that does not give its own.

Tokens that sound alike come before and after the same other tokens. Vectors that say so let a rare
token learn from its common neighbours, much as a codebook does. They need no word times.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from observer.corpus import Utterance

_WIDTH = 48
_SPARE_DIRECTIONS = 16  # A randomized SVD is least accurate in the last directions that it finds.
_REACH_MS = 80


def vectors_from_context(utterances: Sequence[Utterance], num_tokens: int) -> Tensor | None:
    """[tokens, width], or None if there are too few tokens to need it.

    A token that the utterances lack has zeros.
    """
    num_directions = _WIDTH + _SPARE_DIRECTIONS
    if num_tokens <= num_directions:
        return None
    pairs, counts = _token_context_pairs(utterances, num_tokens).unique(dim=1, return_counts=True)
    if len(counts) <= num_directions:
        return None

    # Common tokens are in many pairs by chance, so each count is scaled by its two totals.
    token_totals, context_totals = (side.bincount(counts.float())[side] + 1 for side in pairs)
    strengths = (counts / (token_totals * context_totals).sqrt()).sqrt()
    shape = (num_tokens, 2 * num_tokens)
    matrix = torch.sparse_coo_tensor(pairs, strengths, shape, check_invariants=True).coalesce()
    directions, sizes, _ = torch.svd_lowrank(matrix, num_directions, niter=4)

    # The first direction says only how common a token is.
    vectors = (directions * sizes)[:, 1 : _WIDTH + 1]
    is_seen = pairs[0].bincount(minlength=num_tokens) > 0
    return F.normalize(vectors, dim=1) * is_seen[:, None]


def _token_context_pairs(utterances: Sequence[Utterance], num_tokens: int) -> Tensor:
    """[2, pairs]. A context is a token shortly before, or `num_tokens` plus one shortly after."""
    reach = max(round(_REACH_MS / utterances[0].frame_ms), 1)  # In frames.
    pairs = []
    for utterance in utterances:
        tokens = torch.tensor(utterance.tokens)
        for distance in range(1, reach + 1):
            earlier = tokens[:-distance]
            later = tokens[distance:]
            pairs.append(torch.stack([later, earlier]))
            pairs.append(torch.stack([earlier, num_tokens + later]))
    return torch.cat(pairs, dim=1)
