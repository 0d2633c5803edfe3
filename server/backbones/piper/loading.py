"""Loads a Piper voice as the settings ask, and chooses what they leave open."""

import torch

from observer.audio.precision import fastest_dtype
from server.backbones.piper.voices import PREFIX, find_voice
from server.backbones.waveform.backbone import WaveformBackbone
from server.settings import ModelSettings

_DEFAULT_SLOTS = 24


def load(name: str, device: torch.device, settings: ModelSettings) -> WaveformBackbone:
    # Imported here so that piper-tts, which is GPL, is loaded only when it is to speak.
    from server.backbones.piper.synthesizer import Piper

    dtype = fastest_dtype(settings.precision)
    synthesizer = Piper(find_voice(name.removeprefix(PREFIX)), torch.get_num_threads(), dtype)
    return WaveformBackbone(synthesizer, device, settings.max_sessions or _DEFAULT_SLOTS, dtype)
