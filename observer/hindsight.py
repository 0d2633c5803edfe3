"""Where speech was at each frame, given the tokens that came after it as well."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F

from observer.belief import BELIEF, BeliefHead
from observer.lattice import find_median, shifted, unpack, update, update_backward, weigh

_MOST_CHANGE = 3  # Labels.


@torch.inference_mode()
def hindsight(
    model: BeliefHead, codes: Sequence[int], tokens: Sequence[int], live: Sequence[float]
) -> list[float]:
    """A position for each token. `live` has the live ones, or the first of them; the search keeps
    to a window around those, so that its cost per frame is constant."""
    frames, count = len(tokens), len(codes)
    centres = torch.tensor([0, *live, *[live[-1] if live else 0] * frames])[: frames + 1].long()
    moves, wanted = centres.diff()[:, None, None], centres[1:, None] + model.window
    places = wanted.clamp(0, count)
    valid = (places == wanted).float()[:, None]
    keys = model.read(torch.tensor([codes], dtype=torch.long))[1][0]
    doubt, queries = unpack(model.look_back(model.listen(torch.tensor([tokens])))[0])
    weights = weigh(queries @ F.embedding(places, keys).mT)[:, None]
    steps = list(zip(moves, doubt[:, None], weights, valid, strict=True))

    belief, forward = model.first_track[None, BELIEF], []
    for move, *frame in steps:
        forward.append(belief := update(shifted(belief, move, model.window), *frame)[0])
    later, backward = valid[-1], []
    for move, *frame in reversed(steps):
        backward.append(later)
        later = shifted(update_backward(later, *frame), -move, model.window) + 1e-20
    both = torch.cat(forward) * torch.cat(backward[::-1])
    found = find_median(F.normalize(both, p=1, eps=1e-37))[:, 0] + wanted[:, 0]
    # The live position moves only on trust earned, so hindsight refines it and never overrules it.
    near = found.clamp(centres[1:] - _MOST_CHANGE, centres[1:] + _MOST_CHANGE + 1).clamp(0, count)
    return near.cummax(dim=0).values.tolist()  # Words said twice were heard the first time.
