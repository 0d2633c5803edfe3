"""Chooses the device and the backbone that the settings ask for. Each backbone loads itself."""

import logging
from collections.abc import Callable

import torch

from server.backbones.base import Backbone, Cloner
from server.backbones.cuda import NoGpu, UnusableGpu, check_gpu
from server.backbones.kokoro import loading as kokoro
from server.backbones.kokoro.files import is_kokoro
from server.backbones.piper import loading as piper
from server.backbones.piper import voices as piper_voices
from server.backbones.qwen3 import loading as qwen3
from server.backbones.remote import loading as remote
from server.errors import SetupError
from server.settings import REMOTE_PREFIX, ModelSettings, UpstreamSettings

log = logging.getLogger(__name__)


_Loader = Callable[[str, torch.device, ModelSettings], Backbone]


def find_device(name: str) -> torch.device:
    """`name` is auto, cpu, cuda or cuda:N. Only auto settles for the CPU if the GPU fails."""
    if name == "cpu":
        return torch.device("cpu")
    gpu = torch.device("cuda", int(name.partition(":")[2] or 0))
    try:
        check_gpu(gpu)
    except (NoGpu, UnusableGpu) as problem:
        if name != "auto":
            raise SetupError(f"cannot use device {name}: {problem} Or choose cpu.") from problem
        if isinstance(problem, UnusableGpu):
            log.warning(
                "using the CPU, where model auto is Piper and not Qwen3-TTS, "
                "because torch cannot use the GPU: %s",
                problem,
            )
        return torch.device("cpu")
    return gpu


def is_qwen(name: str) -> bool:
    """Whether a model's name stands for a Qwen3-TTS checkpoint, as any does that has no prefix."""
    has_prefix = name.startswith((piper_voices.PREFIX, REMOTE_PREFIX))
    return name != "auto" and not has_prefix and not is_kokoro(name)


def only_model_name(settings: ModelSettings) -> str:
    if len(settings.names) > 1:
        raise SetupError("this takes one model at a time: choose one with --model")
    return settings.names[0]


def load_backbone(settings: ModelSettings, upstream: UpstreamSettings | None = None) -> Backbone:
    device = find_device(settings.device)
    if device.type == "cuda":
        torch.cuda.set_device(device)
    name = only_model_name(settings)
    if name == "auto":
        name = _default_model(device)
    if name.startswith(REMOTE_PREFIX):  # The name may hold a password, so no message quotes it.
        return remote.load(name, device, settings, upstream or UpstreamSettings())
    if "://" in name:
        raise SetupError(f"another server is named as {REMOTE_PREFIX}<base URL>")
    if name.startswith(piper_voices.PREFIX):
        load: _Loader = piper.load
    elif is_kokoro(name):
        load = kokoro.load
    else:
        load = qwen3.load
    try:
        return load(name, device, settings)
    except SetupError:
        raise
    except Exception as error:  # Damaged files fail in many ways, with one remedy.
        problem = f"{type(error).__name__}: {error}"
        raise SetupError(f"cannot load {name} ({problem}): download it again") from error


def load_cloner(backbone: Backbone) -> Cloner | None:
    if backbone.info.task != "voice_clone":
        return None
    return qwen3.load_cloner(backbone.info.name)


def _default_model(device: torch.device) -> str:
    if device.type == "cuda":
        name = qwen3.DEFAULT_MODEL
        reason = "it matches the released head"
    else:
        name = piper_voices.DEFAULT_MODEL
        reason = "without a GPU it keeps many streams in real time, and Qwen3-TTS one at best"
    log.info("model auto is %s on %s: %s", name, device, reason)
    return name
