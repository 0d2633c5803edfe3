"""What the engine expects of a backbone: a model that turns spoken text into frames.

A frame is one codebook-0 token together with its audio.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from observer.default_heads import DefaultHead

if TYPE_CHECKING:  # The Qwen step imports this module on hosts that have no Prometheus client.
    from server.metrics import Metrics

NO_AUDIO = torch.zeros(0)


class ObserveTokens(Protocol):
    """The observer, as a backbone sees it that makes it part of its own step."""

    def __call__(self, slots: Tensor, tokens: Tensor) -> Tensor:
        """Slots [rows] and their new tokens [rows] -> a position and a confidence: [rows, 2].

        Padding rows use the extra slot at index `Backbone.slots`.
        """

    def prepare_check(self, slots: Sequence[int]) -> None:
        """Put these slots in a fixed state, so that two ways of running them can be compared."""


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
    family: str
    """The first part of its voices' ids, such as "piper"."""
    codec: str
    tokens: int
    """The size of the vocabulary that codebook-0 tokens come from."""
    sample_rate: int
    frame_samples: int
    voices: Mapping[str, str]
    """Each speaker name, the default first, and the id that heads and corpora know it by."""
    languages: Sequence[str]
    scripts: Sequence[str] | None
    """The Unicode scripts that it can speak, or None for any."""
    segments: SegmentSizes
    speaker_languages: Mapping[str, str] = field(default_factory=dict)
    """Each speaker's own language, in a model whose speakers have one each."""
    default_head: DefaultHead | None = None
    task: Task = "custom_voice"
    follows_instructions: bool = False
    controls_speed: bool = False
    """Whether it follows `Style.speed` itself. If not, the session stretches its audio."""
    has_durations: bool = False
    """Whether its steps have a `text_offset`, for a style that asks for one."""
    autoregressive: bool = False
    """Whether it decides for itself when to stop, and so may loop, run on or stop early."""
    depends_on_thread_count: bool = False
    """Whether a seed repeats its speech only if every step has the same number of threads."""
    batches: bool = True
    """Whether sessions share the cost of a step, or each adds its own in full."""
    is_remote: bool = False
    """Whether another server speaks. Its speech may cost money, and may stop short or run on."""
    codebook: Tensor | None = field(default=None, compare=False, repr=False)
    """[tokens, width]: the codec's vector for each token, if a remote server has sent them."""
    faster_choices: str = ""
    """What to tell an operator whose machine cannot keep real time with it."""
    runtime: Mapping[str, str] = field(default_factory=dict)
    """How it is being run, for `/v1/capabilities`. This is final once `capture` has returned."""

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


Cloner = Callable[[NDArray[np.float32], str], Reference]
"""Takes a recording at the model's sample rate, and its transcript if there is one."""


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
    speed: float = 1.0
    """From 0.5 to 2. Only a model that `controls_speed` is given any other than 1."""
    wants_durations: bool = False
    """Whether the model's own durations are to place its frames. No head then reads its tokens,
    so it need not make any."""


class Step(NamedTuple):
    """What one step did for one slot: it made a frame, or it ended the segment."""

    slot: int
    token: int
    """The frame's codebook-0 token. At the end, the model's end token, or -1 if it has none."""
    audio: Tensor
    """[samples]: whole frames, on the CPU. A slot that is not urgent may get several at once."""
    end: Literal["eos", "length"] | None = None
    observation: Sequence[float] = ()
    """The observer's position and confidence after this token, if the step included it."""
    text_offset: float | None = None
    """By the model's own durations: how many characters of the segment have begun by the end of
    this frame. A word's letters share its duration evenly."""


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

    def capture(self, observe: ObserveTokens | None) -> bool:
        """Prepare the fastest step. Return whether it now calls `observe` by itself."""

    def open(self, slot: int, style: Style) -> None:
        """Give a slot a new style, whatever it held. A session may do so between its segments."""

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

    def word_times(self, slot: int) -> list[Unit] | None:
        """The model's own word times for the segment that just ended, if it has any."""


@runtime_checkable
class NetworkBackbone(Backbone, Protocol):
    """A backbone whose speech comes over a network, for which the engine must never wait.

    No method blocks. A slot that is waiting yields no step.
    """

    def report_to(self, metrics: "Metrics") -> None:
        """Count its requests there."""

    def wake_with(self, slot: int, wake: Callable[[], object]) -> None:
        """Have `wake` called, from another thread, whenever the slot may have stopped waiting."""

    def is_waiting(self, slot: int) -> bool:
        """Whether a ready slot has nothing to give, neither a step nor early audio."""

    def take_early_audio(self, slot: int, max_frames: int) -> NDArray[np.float32]:
        """[samples] of the next frames, which can be played before their tokens are made.

        There may be none. The steps that follow hold whole frames, and so repeat these samples.
        """

    def prefetch(self, slot: int, text: str, style: Style) -> None:
        """Start on the segment that is likely to come next."""

    def close(self, slot: int) -> None:
        """End all of the slot's requests."""
