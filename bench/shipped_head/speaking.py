"""Has the product's own synthesizers read lines into clips."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from bench.shipped_head.clips import Clip, load_clip, save_clip
from bench.shipped_head.texts import lines_for
from server.backbones.base import Style
from server.backbones.kokoro.synthesizer import Kokoro
from server.backbones.piper.synthesizer import Piper
from server.backbones.piper.voices import find_voice
from server.backbones.waveform.framing import FrameReader
from server.backbones.waveform.pauses import pause_after
from server.backbones.waveform.synthesizer import Synthesizer

_MAX_FRAMES = 1000
_MIN_CLIPS = 5


@dataclass(frozen=True)
class Reading:
    """So many seconds of one voice."""

    purpose: str
    """Either "train", or a kind of test. No test shares a line with training."""
    voice: str
    script: str
    """Which lines are read: "en", "zh", or "mixed" for Mandarin with English words."""
    seconds: float
    speeds: tuple[float, ...] = (1.0,)

    @property
    def language(self) -> str:
        return "en" if self.script == "en" else "zh"

    @property
    def name(self) -> str:
        return f"{self.purpose}/{self.voice.replace(':', '.')}.{self.script}"


class Speaker:
    def __init__(self, folder: Path, kokoro: Path, seed: int) -> None:
        self._folder = folder
        self._kokoro = kokoro
        self._seed = seed
        self._synthesizers: dict[str, Synthesizer] = {}

    def speak(self, reading: Reading) -> list[Path]:
        """The files of the reading's clips. Those that an earlier run left are kept."""
        reading_seed = zlib.crc32(f"{self._seed} {reading.name}".encode())
        lines = lines_for(reading.script, reading.purpose == "train", reading_seed)
        paths = []
        seconds = 0.0
        for index, text in enumerate(lines):
            if seconds >= reading.seconds and index >= _MIN_CLIPS:
                break
            path = self._folder / reading.name / f"{index:04}.pt"
            if not path.exists():
                rng = np.random.default_rng([reading_seed, index])
                save_clip(self.synthesize(reading, text, rng), path)
            seconds += load_clip(path).seconds
            paths.append(path)
        return paths

    def synthesize(self, reading: Reading, text: str, rng: np.random.Generator) -> Clip:
        family, _, speaker = reading.voice.partition(":")
        synthesizer = self._synthesizer(family, speaker)
        style = Style(speaker, reading.language, speed=float(rng.choice(reading.speeds)))
        waveform = synthesizer.synthesize(text, style, rng)
        reader = FrameReader(waveform, synthesizer.sample_rate, pause_after(text))
        audio = reader.read(_MAX_FRAMES).ravel()
        units = [tuple(unit) for unit in waveform.word_times()]
        return Clip(reading.voice, reading.language, text, units, audio)

    def _synthesizer(self, family: str, speaker: str) -> Synthesizer:
        """Piper has a model for each voice, and Kokoro one for all."""
        threads = torch.get_num_threads()
        if family == "piper":
            if speaker not in self._synthesizers:
                self._synthesizers[speaker] = Piper(find_voice(speaker), threads)
            return self._synthesizers[speaker]
        if family not in self._synthesizers:
            self._synthesizers[family] = Kokoro(family, self._kokoro, threads, torch.bfloat16)
        return self._synthesizers[family]
