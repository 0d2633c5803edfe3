"""A baseline that needs no tokens: wav2vec2 on a sliding window of the audio, aligned by CTC."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray

from bench.paper import alignment
from bench.paper.methods import Baseline
from bench.paper.speech import Recording
from observer.audio.mimi import FRAME_SAMPLES, SAMPLE_RATE
from observer.labels import is_syllable
from observer.training.aligners.ctc import CtcModel
from observer.training.screening import Audio

_MODEL = "facebook/wav2vec2-base-960h"
_STEPS_PER_FRAME = 4
_LOOKAHEAD = 4  # Frames.

_STEPS_USED = (1 + _LOOKAHEAD) * _STEPS_PER_FRAME - 1
"""A step is 20 ms but reads 25, so a window has no output for its last step."""

_NOT_LETTERS = ("|", "'")
"""The model writes spaces and apostrophes. They have no labels, so they count as the blank."""

_PINYIN_IN_ENGLISH = {
    "ian": "ien",
    "ong": "ung",
    "ai": "i",
    "ao": "ow",
    "ch": "ch",
    "ei": "ay",
    "iu": "io",
    "ui": "way",
    "zh": "j",
    "c": "ts",
    "q": "ch",
    "v": "u",
    "x": "sh",
    "z": "ds",
}
"""The model knows only English, so pinyin is spelled as that would be. Longer parts come first."""

_PINYIN_PART = re.compile("|".join(_PINYIN_IN_ENGLISH))


@cache
def _wav2vec2() -> CtcModel:
    return CtcModel(_MODEL, dtype=torch.bfloat16)


class WaveformCtc(Baseline):
    """The window moves on by one frame at a time, so every frame has the whole lookahead."""

    lookahead = _LOOKAHEAD
    choices: ClassVar[Mapping[str, Sequence[float]]] = {
        "delay_steps": (2, -2, -1, 0, 1, 3, 4, 5, 6, 8),
        **alignment.CHOICES,
    }

    def __init__(self, window_frames: int) -> None:
        """The window's length includes the lookahead."""
        self._window_frames = window_frames
        self._recognizer = _wav2vec2()
        self.model = self._recognizer.network

    @torch.inference_mode()
    def evidence(self, utterance: Recording) -> NDArray[np.float32]:
        """[frames, steps, vocabulary]"""
        audio = F.pad(utterance.samples, (0, _LOOKAHEAD * FRAME_SAMPLES)).numpy()
        windows = []
        for frame in range(len(utterance.tokens)):
            end = frame + 1 + _LOOKAHEAD
            start = max(end - self._window_frames, 0)
            windows.append(self._recognize(audio[start * FRAME_SAMPLES : end * FRAME_SAMPLES]))
        return torch.stack(windows).numpy()

    def positions(
        self, utterance: Recording, evidence: NDArray[np.float32], **settings: Any
    ) -> list[int]:
        """A Chinese character has several letters, and begins at the first."""
        symbols = []
        position_by_count = [0]
        for position, name in enumerate(utterance.labels.names, start=1):
            spelling = self._recognizer.spell(_letters(name))
            symbols += spelling
            position_by_count += [position] * len(spelling)
        counts = alignment.symbols_begun(evidence, symbols, _STEPS_PER_FRAME, **settings)
        return [position_by_count[count] for count in counts]

    def _recognize(self, window: NDArray[np.float32]) -> torch.Tensor:
        """[steps, vocabulary]: the log posteriors of the window's frame and of its lookahead."""
        log_posteriors = self._recognizer.emissions(Audio(window, SAMPLE_RATE)).log_probs
        log_posteriors = log_posteriors[-_STEPS_USED:]
        blanks = [alignment.BLANK, *(self._recognizer.vocab[symbol] for symbol in _NOT_LETTERS)]
        log_posteriors[:, alignment.BLANK] = log_posteriors[:, blanks].logsumexp(dim=1)
        return log_posteriors


def _letters(label_name: str) -> str:
    if is_syllable(label_name):
        return _PINYIN_PART.sub(lambda part: _PINYIN_IN_ENGLISH[part[0]], label_name)
    return label_name.removeprefix("en:")
