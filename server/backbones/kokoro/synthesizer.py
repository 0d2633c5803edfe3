"""Kokoro as a `Synthesizer`."""

import json
from collections.abc import Generator
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch

from server.backbones.base import SegmentSizes, Style
from server.backbones.kokoro import english, files
from server.backbones.kokoro.passages import MAX_PHONEMES
from server.backbones.kokoro.phonemes import spell
from server.backbones.kokoro.planner import SAMPLE_RATE, Plan, Planner
from server.backbones.kokoro.vocoder import Vocoder
from server.backbones.kokoro.waveform import KokoroWaveform
from server.backbones.waveform.synthesizer import waveform_model_info

_VOICE_SIZE = 256


class Kokoro:
    def __init__(
        self, name: str, folder: Path, threads: int, dtype: torch.dtype = torch.float32
    ) -> None:
        """`dtype` is the vocoder's."""
        self._voices = {
            speaker: np.fromfile(file, np.float32).reshape(MAX_PHONEMES, 1, _VOICE_SIZE)
            for speaker, file in files.voice_files(folder).items()
        }
        languages = {speaker: files.LANGUAGE_BY_INITIAL[speaker[0]] for speaker in self._voices}
        self.sample_rate = SAMPLE_RATE
        self.info = waveform_model_info(
            name=name,
            family=files.NAME,
            voices={speaker: files.PREFIX + speaker for speaker in self._voices},
            speaker_languages=languages,
            languages=["en", "zh"],
            scripts=["Latin", "Han"],
            segments=SegmentSizes(sentence=0, clause=40, limit=220),
            faster_choices="a Piper voice, more CPU cores, or fewer other programs on them",
            controls_speed=True,
            has_durations=True,
        )
        vocabulary = json.loads((folder / files.TOKENIZER_FILE).read_bytes())["model"]["vocab"]
        model = onnx.load(folder / files.MODEL_FILE)
        self._vocoder = Vocoder(model, dtype)
        self._planner = Planner(model, vocabulary, threads)
        spell("你好, you", english.AMERICAN)  # Dictionaries load when they are first used.

    def synthesize(self, text: str, style: Style, random: np.random.Generator) -> KokoroWaveform:
        accent = english.BRITISH if style.speaker.startswith("b") else english.AMERICAN
        return KokoroWaveform(spell(text, accent), partial(self._plan, style), self._vocoder)

    def _plan(self, style: Style, phonemes: str) -> Generator[None, None, Plan]:
        voice = self._voices[style.speaker][len(phonemes) - 1]  # It has a row for each length.
        return self._planner.plan(phonemes, voice, style.speed)
