"""Downloads Mimi's weights."""

from dataclasses import replace
from functools import cache

import torch

from observer.audio import mimi
from observer.hub import fetch, safetensors_file
from observer.layers.weights import Weights

REVISION = "89091b3e466eb6a9d11e537bf26b144f194978f7"
"""Heads and corpora hold the tokens of these weights, and would mean nothing with others."""

_FILE = "model.safetensors"


def mimi_weights(device: torch.device) -> Weights:
    folder = fetch(mimi.CODEC, [_FILE], REVISION)
    return Weights(safetensors_file(folder / _FILE), device)


@cache
def mimi_encoder(device: torch.device, dtype: torch.dtype) -> mimi.Encoder:
    """An encoder holds only weights, so all the backbones on a device share one."""
    weights = mimi_weights(device)
    return mimi.Encoder(replace(weights, dtype=dtype, cache_dtype=dtype, convolution_dtype=dtype))
