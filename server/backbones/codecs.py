"""The codecs' own vectors for their codebook-0 tokens, from which a head learns much faster."""

import logging

import torch
from torch import Tensor

from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_weights
from server.backbones.qwen3 import backbone as qwen3
from server.backbones.qwen3.checkpoint import first_codebook
from server.backbones.remote.loading import connect
from server.settings import REMOTE_PREFIX, load_settings

log = logging.getLogger(__name__)


def codebook_of(codec: str, checkpoint: str | None) -> Tensor | None:
    """[tokens, width]. For any codec but Mimi, it is read from the model named `checkpoint`."""
    if codec == mimi.CODEC:
        return mimi.codebook(mimi_weights(torch.device("cpu")))
    if codec == qwen3.CODEC and checkpoint:
        return first_codebook(checkpoint)
    if checkpoint and checkpoint.startswith(REMOTE_PREFIX):
        info = connect(checkpoint, load_settings(None).upstream).info
        if info.codec == codec and info.codebook is not None:
            return info.codebook
    hint = "; name its checkpoint with --model" if codec == qwen3.CODEC else ""
    log.warning("no codebook vectors for %r, so the head will need more data%s", codec, hint)
    return None
