"""The codecs' own vectors for their codebook-0 tokens, from which a head learns much faster."""

import logging

import torch
from torch import Tensor

from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_weights
from server.backbones.qwen3 import backbone as qwen3
from server.backbones.qwen3.checkpoint import first_codebook

log = logging.getLogger(__name__)


def codebook_of(codec: str, checkpoint: str | None) -> Tensor | None:
    """[tokens, width]. Qwen's is read from `checkpoint`, a folder or a hub name."""
    if codec == mimi.CODEC:
        return mimi.codebook(mimi_weights(torch.device("cpu")))
    if codec == qwen3.CODEC and checkpoint:
        return first_codebook(checkpoint)
    hint = "; name its checkpoint with --model" if codec == qwen3.CODEC else ""
    log.warning("no codebook vectors for %r, so the head will need more data%s", codec, hint)
    return None
