"""Loads Kokoro as the settings ask, and chooses what they leave open."""

import torch

from observer.audio.precision import fastest_dtype
from server.backbones.kokoro.files import find_folder
from server.backbones.waveform.backbone import WaveformBackbone
from server.settings import ModelSettings

_DEFAULT_SLOTS = 4


def load(name: str, device: torch.device, settings: ModelSettings) -> WaveformBackbone:
    folder = find_folder(name)
    # Imported here so that espeak, which is GPL, is loaded only when it is to speak.
    from server.backbones.kokoro.synthesizer import Kokoro

    dtype = fastest_dtype(settings.precision)
    synthesizer = Kokoro(name, folder, torch.get_num_threads(), dtype)
    return WaveformBackbone(synthesizer, device, settings.max_sessions or _DEFAULT_SLOTS, dtype)
