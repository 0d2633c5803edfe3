"""The corpora have no audio, so some of their texts are spoken again by the same voices."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import ConfigDict, Field

from bench.paper.cache import cached
from bench.shipped_head.clips import Clip
from bench.shipped_head.encoding import ClipEncoder
from bench.shipped_head.speaking import Reading, Speaker
from observer.audio.mimi import FRAME_SAMPLES, SAMPLE_RATE
from observer.corpus import Utterance
from tests.support.kokoro_folder import kokoro_folder


class Recording(Utterance):
    """An utterance with the audio that its tokens were encoded from."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    samples: torch.Tensor = Field(repr=False)  # [frames * FRAME_SAMPLES], at Mimi's rate.


class Recorder:
    def __init__(self, folder: Path, kokoro: Path | None) -> None:
        self._folder = folder
        self._kokoro = kokoro

    def record(self, name: str, utterances: Sequence[Utterance]) -> list[Recording]:
        def make() -> list[dict[str, Any]]:
            rng = np.random.default_rng(0)
            return [self._record(each, rng).model_dump() for each in utterances]

        path = self._folder / f"{name}.{len(utterances)}.pt"
        return [Recording(**fields) for fields in cached(path, make)]

    def _record(self, utterance: Utterance, rng: np.random.Generator) -> Recording:
        reading = Reading("test", utterance.voice, utterance.language, seconds=0)
        clip = _with_lead_of(utterance, self._speaker.synthesize(reading, utterance.text, rng))
        encoded = self._encoder.utterance(clip)
        return Recording(**encoded.model_dump(), samples=torch.from_numpy(clip.audio))

    @cached_property
    def _speaker(self) -> Speaker:
        return Speaker(self._folder, self._kokoro or kokoro_folder(), seed=0)

    @cached_property
    def _encoder(self) -> ClipEncoder:
        return ClipEncoder()


def _with_lead_of(original: Utterance, clip: Clip) -> Clip:
    """Our Kokoro trims the silence before a sentence, but the corpus that models learn has it."""
    lead_seconds = max(original.units[0][2] - clip.units[0][2], 0)
    audio = np.pad(clip.audio, (round(lead_seconds * SAMPLE_RATE), 0))
    audio = np.pad(audio, (0, -len(audio) % FRAME_SAMPLES))
    units = [
        (start, end, onset + lead_seconds, ending + lead_seconds)
        for start, end, onset, ending in clip.units
    ]
    return Clip(clip.voice, clip.language, clip.text, units, audio)
