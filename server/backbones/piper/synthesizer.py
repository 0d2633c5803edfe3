"""A Piper voice as a `Synthesizer`."""

import json
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from piper import PiperConfig

from server.backbones.base import SegmentSizes, Style, Unit
from server.backbones.piper.phonemes import Phonemizer
from server.backbones.piper.vits import Plan, Vits
from server.backbones.piper.voices import PREFIX, scripts_of
from server.backbones.waveform.synthesizer import Samples, waveform_model_info
from server.backbones.waveform.words import find_words, time_words
from server.errors import SetupError

_TARGET_PEAK = 0.6  # Of full scale.
_LOUDNESS_TEXT = "How loud is this voice? A sentence of ordinary length will tell."
"""A voice that cannot read this is measured on as many of its own phonemes, drawn at random."""


class Piper:
    def __init__(self, path: Path, threads: int, dtype: torch.dtype = torch.float32) -> None:
        """`dtype` is the vocoder's."""
        config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
        name = PREFIX + path.stem
        if config.num_speakers > 1:
            self._speaker_ids = _speaker_ids(config)
            voices = {speaker: f"{name}/{speaker}" for speaker in self._speaker_ids}
        else:
            self._speaker_ids = {path.stem: 0}
            voices = {path.stem: name}
        language = config.espeak_voice.partition("-")[0]
        self.sample_rate = config.sample_rate
        self.info = waveform_model_info(
            name=name,
            family="piper",
            voices=voices,
            languages=["zh" if language == "cmn" else language],
            scripts=scripts_of(language),
            segments=SegmentSizes(sentence=0, clause=40, limit=220),
            faster_choices="more CPU cores, or fewer other programs on them",
            controls_speed=True,
            has_durations=True,
        )
        self._phonemizer = Phonemizer(config)
        self._loudness_ids = self._ids_to_measure(config)
        self._vits = Vits(path, config, threads, dtype)
        self._gains: dict[int, float] = {}  # By speaker id.
        self._default_speaker_id = next(iter(self._speaker_ids.values()))
        self._gain_of(self._default_speaker_id)

    def synthesize(self, text: str, style: Style, random: np.random.Generator) -> "PiperWaveform":
        speaker_id = self._speaker_ids.get(style.speaker, self._default_speaker_id)
        phonemes = self._phonemizer.phonemes(text)
        plan = self._vits.plan(self._phonemizer.ids(phonemes), random, speaker_id, style.speed)
        gain = self._gain_of(speaker_id)
        return PiperWaveform(text, phonemes, self._phonemizer, self._vits, plan, gain)

    def _ids_to_measure(self, config: PiperConfig) -> list[int]:
        try:
            phonemes = self._phonemizer.phonemes(_LOUDNESS_TEXT)
        except ImportError as error:
            raise SetupError(
                f"{self.info.name} reads text with {error.name}: "
                f"install piper-tts[{self.info.languages[0]}]"
            ) from error
        if len(phonemes) < len(_LOUDNESS_TEXT) // 2:
            letters = [phoneme for phoneme in config.phoneme_id_map if phoneme.isalpha()]
            phonemes = np.random.default_rng(0).choice(letters, len(_LOUDNESS_TEXT)).tolist()
        return self._phonemizer.ids(phonemes)

    def _gain_of(self, speaker_id: int) -> float:
        """Piper itself scales each finished sentence by its peak, but we send audio before that.

        A voice may have hundreds of speakers, so each is measured when it first speaks.
        """
        if speaker_id not in self._gains:
            plan = self._vits.plan(self._loudness_ids, np.random.default_rng(0), speaker_id)
            audio = self._vits.render(plan, 0, plan.columns)
            self._gains[speaker_id] = float(_TARGET_PEAK / np.abs(audio).max())
        return self._gains[speaker_id]


def _speaker_ids(config: PiperConfig) -> dict[str, int]:
    """By name, with the default first. A speaker that has no name is called by its number."""
    names = {speaker_id: name for name, speaker_id in config.speaker_id_map.items()}
    speaker_ids = [config.default_speaker_id, *range(config.num_speakers)]
    return {names.get(speaker_id, str(speaker_id)): speaker_id for speaker_id in speaker_ids}


class PiperWaveform:
    """The whole segment is planned at once, and rendered as it is read."""

    def __init__(
        self,
        text: str,
        phonemes: list[str],
        phonemizer: Phonemizer,
        vits: Vits,
        plan: Plan,
        gain: float,
    ) -> None:
        self._text = text
        self._phonemes = phonemes
        self._phonemizer = phonemizer
        self._vits = vits
        self._plan = plan
        self._gain = gain
        self._columns_read = 0

    @property
    def finished(self) -> bool:
        return self._columns_read >= self._plan.columns

    def read(self, seconds: float) -> Samples:
        start = self._columns_read
        self._columns_read += round(seconds / self._vits.column_seconds)
        return self._vits.render(self._plan, start, self._columns_read) * self._gain

    def word_times(self) -> list[Unit]:
        return self._word_times

    @cached_property
    def _word_times(self) -> list[Unit]:
        id_ends = np.cumsum(self._plan.durations * self._vits.column_seconds, dtype=float)
        onsets = np.append(0, id_ends)[self._phonemizer.first_ids(self._phonemes)]
        words = find_words(self._text, self._phonemes, self._phonemizer.phonemes)
        return time_words(words, onsets)
