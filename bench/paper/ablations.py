"""Each function takes one part out of a new local head, before it is trained."""

import torch
from torch import nn

from observer.models.local import LocalHead


def remove_text_encoder(model: LocalHead) -> None:
    """A label's key is then its own embedding, which says nothing of the labels before it."""
    _silence(model.text_conv)


def remove_labels(model: LocalHead) -> None:
    """The other reading of "no text encoder": the matcher knows only how long the text is."""
    _silence(model.text_conv)
    _silence(model.wk)


def remove_position_features(model: LocalHead) -> None:
    """The matcher no longer sees the position's fraction, the dwell or the recent pace."""
    _silence(model.wl)


def remove_backward_and_skip_offsets(model: LocalHead) -> None:
    """A frame can only stay, or move on by one label."""
    is_kept = torch.isin(model.offsets, torch.tensor([0, 1]))
    model.offsets = model.offsets[is_kept]
    model.off_emb = nn.Embedding.from_pretrained(model.off_emb.weight[is_kept], freeze=False)
    model.off_bias = nn.Parameter(model.off_bias[is_kept])


def _silence(layer: nn.Module) -> None:
    """The layer gives zeros, and training leaves it so."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    layer.requires_grad_(False)
