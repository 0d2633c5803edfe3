"""Chooses and loads the backbone that the settings ask for."""

import logging
from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from server.backbones.base import Backbone, Reference
from server.backbones.layers.linear import HAS_NARROW_KERNELS
from server.backbones.qwen3.checkpoint import find_checkpoint, load_checkpoint
from server.config import ModelSettings
from server.errors import SetupError

log = logging.getLogger(__name__)

Cloner = Callable[[NDArray[np.float32], str], Reference]

EMBEDDED_VOICE = "piper:en_US-ljspeech-medium"
_PUBLISHED_MODEL = "x-square-robot/X2Streaming-TTS-1.7B"


def find_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    index = int(name.partition(":")[2] or 0)
    if index >= torch.cuda.device_count():
        raise SetupError(f"torch finds no device {name}: check the driver, or choose cpu")
    return torch.device("cuda", index)


def load_backbone(settings: ModelSettings) -> Backbone:
    name, device = settings.name, find_device(settings.device)
    on_cuda = device.type == "cuda"
    if on_cuda:
        torch.cuda.set_device(device)
    if name == "auto":
        name = _PUBLISHED_MODEL if on_cuda else EMBEDDED_VOICE
        why = "it matches the released head" if on_cuda else "it keeps real time without a GPU"
        log.info("model auto is %s on %s: %s", name, device, why)
    try:
        if name.startswith("piper:"):
            # Imported here so that piper-tts, which is GPL, is loaded by its own backbone alone.
            from server.backbones.piper.backbone import PiperBackbone

            return PiperBackbone(name.removeprefix("piper:"), device, settings.max_sessions or 16)
        precision = "bfloat16" if settings.precision == "auto" else settings.precision
        if precision == "int8" and (on_cuda or not HAS_NARROW_KERNELS):
            raise SetupError("int8 is for x86 CPUs: set model.precision to auto")
        log.info("loading %s on %s in %s", name, device, precision)
        slots = settings.max_sessions or (64 if on_cuda else 8)
        return load_checkpoint(name, device, precision, slots)
    except SetupError:
        raise
    except torch.OutOfMemoryError as error:
        raise SetupError(f"{name} does not fit on {device}: lower model.max_sessions") from error
    except Exception as error:  # Damaged files fail in many ways, with one remedy.
        problem = f"{type(error).__name__}: {error}"
        raise SetupError(f"cannot load {name} ({problem}): download it again") from error


def load_cloner(backbone: Backbone) -> Cloner | None:
    if backbone.info.task != "voice_clone":
        return None
    from server.backbones.qwen3 import cloning  # Importing qwen-tts takes seconds.

    return cloning.Cloner(find_checkpoint(backbone.info.name))
