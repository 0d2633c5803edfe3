"""The belief head's losses: its belief at the reference, live and in hindsight; doubt; content."""

import torch
import torch.nn.functional as F
from torch import Tensor

from observer.batches import BROKEN, Batch
from observer.belief import JUMPS, BeliefHead, unpack, update, update_backward, weigh

_CONTENT_WEIGHT = 0.3


def belief_loss(model: BeliefHead, batch: Batch) -> Tensor:
    (rows, frames), real = batch.tokens.shape, batch.tokens >= 0
    h = model.listen(batch.tokens)
    # Live rows, then hindsight rows, share one forward pass over all positions.
    outputs = torch.cat([model.live(h[:, :frames]), model.look_back(h)])
    doubt, queries = unpack(outputs)
    # Doubt learns to rise where speech breaks, and is made to, so that jumps learn only real pace.
    broken = batch.sounding == BROKEN
    breaks = broken.repeat(2, 1).float()
    alarm = F.binary_cross_entropy_with_logits(outputs[..., 0], breaks)
    doubt = doubt.maximum(breaks[..., None])
    scores = (queries.flatten(1, 2) @ torch.cat(model.read(batch.labels)).mT).unflatten(
        1, (-1, JUMPS)
    )
    places = torch.arange(scores.shape[3])
    valid = (places <= batch.counts[:, None]).float()

    belief, both_valid, forward = (places == 0).float().expand(2 * rows, -1), valid.repeat(2, 1), []
    steps = list(zip(doubt.unbind(1), weigh(scores).unbind(1), real.unbind(1), strict=True))
    for frame_doubt, weights, _ in steps:
        forward.append(belief := update(belief, frame_doubt, weights, both_valid))
    later, backward = valid, []
    for frame_doubt, weights, is_real in reversed(steps):
        backward.append(later)
        earlier = update_backward(later, frame_doubt[rows:], weights[rows:], valid)
        later = earlier.where(is_real[:, None], valid)
    live, filtered = torch.stack(forward, dim=1).chunk(2)
    smoothed = F.normalize(filtered * torch.stack(backward[::-1], dim=1), p=1, dim=2, eps=1e-30)

    reference, sound = batch.position.long()[..., None], real & ~broken
    at_reference = torch.cat([each.gather(2, reference)[sound] for each in (live, smoothed)])
    content = F.cross_entropy(model.trunk.out(h[:, :frames][sound]), batch.sounding[sound])
    return -2 * (at_reference + 1e-8).log().mean() + alarm + _CONTENT_WEIGHT * content
