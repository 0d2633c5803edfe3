"""What the engine expects of a model that speaks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

import torch
from torch import Tensor

NO_AUDIO = torch.zeros(0)

Listener = Callable[[Tensor, Tensor], Tensor]
"""Takes slots and their new tokens, and gives two numbers for each. Slot `slots` is padding."""

Task = Literal["custom_voice", "voice_design", "voice_clone"]

LANGUAGE_NAMES = {
    "zh": "chinese",
    "en": "english",
    "de": "german",
    "it": "italian",
    "pt": "portuguese",
    "es": "spanish",
    "ja": "japanese",
    "ko": "korean",
    "fr": "french",
    "ru": "russian",
}


class SegmentSizes(NamedTuple):
    """How long a segment grows before each kind of boundary ends it.

    Sizes are in bytes of UTF-8, which follow speaking time fairly well in most scripts.
    """

    sentence: int
    clause: int
    limit: int


@dataclass(frozen=True)
class ModelInfo:
    name: str
    codec: str
    tokens: int
    """The size of the vocabulary that codebook-0 tokens come from."""
    sample_rate: int
    frame_samples: int
    voices: Mapping[str, str]
    """Each speaker name, the default first, and the name that heads and corpora know it by."""
    languages: Sequence[str]
    scripts: Sequence[str] | None
    """The Unicode scripts that it can speak, or None for any."""
    segments: SegmentSizes
    task: Task = "custom_voice"
    follows_instructions: bool = False
    improvises: bool = False
    """Whether it decides for itself when to stop, and so may loop, run on or stop early."""
    batches: bool = True
    """Whether sessions share the cost of a step, or each adds its own in full."""

    @property
    def frame_seconds(self) -> float:
        return self.frame_samples / self.sample_rate


@dataclass(frozen=True)
class Sampling:
    """None means the model's own default, and for `seed` a fresh one."""

    temperature: float | None = None
    top_k: int | None = None
    top_p: float | None = None
    repetition_penalty: float | None = None
    seed: int | None = None


@dataclass(frozen=True, eq=False)
class Reference:
    """A recording of a voice to clone, as its encoders describe it."""

    x_vector: Tensor
    codes: Tensor | None = None
    """[frames, codebooks], if the model is to carry on from the recording itself."""
    text: str = ""


@dataclass(frozen=True)
class Style:
    """How one session is spoken."""

    speaker: str
    language: str = "auto"
    sampling: Sampling = field(default_factory=Sampling)
    whole_text: bool = False
    """Whether the model reads all of a segment first, or starts on its first words."""
    instruct: str = ""
    reference: Reference | None = None


class Step(NamedTuple):
    """What one step did for one slot: it made a frame, or it ended the segment."""

    slot: int
    token: int
    """The frame's codebook-0 token. At the end, the model's end token, or -1 if it has none."""
    audio: Tensor
    """Whole frames on the CPU. A slot that is not urgent may get several at once, later."""
    end: Literal["eos", "length"] | None = None
    heard: Sequence[float] = ()
    """What the captured listener made of the token."""


class SlotFault(Exception):
    """Raised from a fault in a step that touched one slot alone."""

    def __init__(self, slot: int) -> None:
        self.slot = slot


Unit = tuple[int, int, float, float]
"""A word's span in the text, then its onset and end in seconds."""


class Backbone(Protocol):
    """Speaks one segment at a time in each of its slots. One thread calls it."""

    info: ModelInfo
    device: torch.device
    slots: int

    def capture(self, listener: Listener | None) -> bool:
        """Record the step as CUDA graphs, `listener` included. Return whether that was done."""

    def open(self, slot: int, style: Style) -> None:
        """Give a slot to a new session, whatever it held."""

    def begin(self, slot: int) -> None:
        """Start a segment, abandoning any that is under way."""

    def feed(self, slot: int, text: str, last: bool) -> None:
        """Add spoken text to the segment. `last` says that it is whole."""

    def is_ready(self, slot: int) -> bool:
        """Whether there is enough text for another step."""

    def step(self, slots: Sequence[int], urgent: int) -> list[Step]:
        """Work on ready slots, the nearest to running out of audio first.

        The first `urgent` of them need their audio at once. Not every slot need yield a step.
        """

    def reference(self, slot: int) -> list[Unit] | None:
        """The model's own word times for the segment that just ended, if it has any."""
