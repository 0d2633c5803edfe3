"""What a model has to provide if all that it gives is a waveform.

To add such a model, implement `Synthesizer` and hand it to `WaveformBackbone`.
"""

from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from observer.audio import mimi
from observer.default_heads import SHIPPED_HEAD
from server.backbones.base import ModelInfo, Style, Unit

Samples = NDArray[np.float32]
"""Mono audio, with full scale at 1."""


waveform_model_info = partial(
    ModelInfo,
    codec=mimi.CODEC,
    tokens=mimi.TOKENS,
    sample_rate=mimi.SAMPLE_RATE,
    frame_samples=mimi.FRAME_SAMPLES,
    default_head=SHIPPED_HEAD,
    batches=False,
    depends_on_thread_count=True,
)
"""Makes a `ModelInfo`, with the fields filled in that follow from Mimi making the tokens."""


class Waveform(Protocol):
    """The speech of one segment. It may be computed only as it is read."""

    @property
    def finished(self) -> bool:
        """Whether all of it has been read."""

    def read(self, seconds: float) -> Samples:
        """The next audio. `seconds` is how much is wanted, but more or less will do.

        Other sessions wait during a call. So a slow model does one stage of its work in each, and
        returns no samples until it has some.
        """

    def word_times(self) -> list[Unit] | None:
        """The model's own times for the words of the text, if it has any.

        Before it has finished, they reach at least as far as the audio that has been read.
        """


class Synthesizer(Protocol):
    """Speaks a segment once all of its text is known. One thread calls it."""

    info: ModelInfo
    """From `waveform_model_info`."""
    sample_rate: int
    """Of its own audio, in Hz."""

    def synthesize(self, text: str, style: Style, random: np.random.Generator) -> Waveform:
        """Start to speak. All chance comes from `random`, so that a seed repeats its speech."""
