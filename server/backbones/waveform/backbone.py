"""The backbone for any `Synthesizer`: it takes the audio in growing chunks, and adds tokens."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat

import numpy as np
import torch
from torch import Tensor

from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_encoder
from server.backbones.base import NO_AUDIO, ObserveTokens, SlotFault, Step, Style, Unit
from server.backbones.waveform.framing import FrameReader
from server.backbones.waveform.pauses import pause_after
from server.backbones.waveform.synthesizer import Synthesizer, Waveform
from server.backbones.waveform.words import characters_begun

_FIRST_CHUNK_FRAMES = (2, 6, 12)
"""A segment starts with short chunks, so that its first audio is early."""

_LONG_CHUNK_FRAMES = 24
"""Longer chunks are cheaper, but a new session may have to wait for half of one."""

_NO_TOKEN = -1


@dataclass
class _Segment:
    text: str = ""
    text_is_whole: bool = False
    waveform: Waveform | None = None
    chunks: Iterator[list[Step]] | None = None
    """Does the work, a chunk at a time. It is made when the segment first has its turn."""
    unsent: deque[Step] = field(default_factory=deque)
    """What is left of the latest chunk."""


@dataclass
class _Session:
    style: Style
    random: np.random.Generator
    segment: _Segment = field(default_factory=_Segment)


def encoder_on(device: torch.device, cpu_dtype: torch.dtype) -> mimi.Encoder:
    return mimi_encoder(device, cpu_dtype if device.type == "cpu" else torch.float32)


class WaveformBackbone:
    """Mimi runs on `device`, and on a CPU in `dtype`. Where the synthesizer runs is its affair."""

    def __init__(
        self,
        synthesizer: Synthesizer,
        device: torch.device,
        slots: int,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.device = device
        self.slots = slots
        self.info = synthesizer.info
        self._synthesizer = synthesizer
        self._encoder = encoder_on(device, dtype)
        self._encoder_state = self._encoder.new_state(slots, _LONG_CHUNK_FRAMES)
        self._sessions: dict[int, _Session] = {}

    def capture(self, observe: ObserveTokens | None) -> bool:
        return False

    def open(self, slot: int, style: Style) -> None:
        self._sessions[slot] = _Session(style, np.random.default_rng(style.sampling.seed))

    def begin(self, slot: int) -> None:
        self._sessions[slot].segment = _Segment()

    def feed(self, slot: int, text: str, last: bool) -> None:
        segment = self._sessions[slot].segment
        segment.text += text
        segment.text_is_whole = last

    def is_ready(self, slot: int) -> bool:
        return self._sessions[slot].segment.text_is_whole

    def step(self, slots: Sequence[int], urgent: int) -> list[Step]:
        segments = [self._sessions[slot].segment for slot in slots]
        # A chunk takes tens of milliseconds, so one is made only for the most urgent slot.
        if not segments[0].unsent:
            try:
                self._make_chunk(slots[0], is_urgent=urgent > 0)
            except Exception as error:
                raise SlotFault(slots[0]) from error
        return [segment.unsent.popleft() for segment in segments if segment.unsent]

    def word_times(self, slot: int) -> list[Unit] | None:
        waveform = self._sessions[slot].segment.waveform
        assert waveform is not None
        return waveform.word_times()

    def _make_chunk(self, slot: int, is_urgent: bool) -> None:
        session = self._sessions[slot]
        segment = session.segment
        if segment.chunks is None:
            # Long chunks from the start take a quarter less time in all. But the sizes of chunks
            # change the last bit of a sample, so with a seed they must not depend on urgency.
            starts_short = is_urgent or session.style.sampling.seed is not None
            segment.chunks = self._speak(slot, session, starts_short)
        segment.unsent.extend(next(segment.chunks))

    def _speak(self, slot: int, session: _Session, starts_short: bool) -> Iterator[list[Step]]:
        """Yields the steps of each chunk, and then the step that ends the segment.

        It yields no steps wherever it can pause, as another session may by then be more urgent.
        """
        style = session.style
        text = session.segment.text
        waveform = self._synthesizer.synthesize(text, style, session.random)
        session.segment.waveform = waveform
        pause_seconds = pause_after(text) / style.speed
        reader = FrameReader(waveform, self._synthesizer.sample_rate, pause_seconds)
        self._encoder_state.clear(slot)
        frames_made = 0
        first_sizes = _FIRST_CHUNK_FRAMES if starts_short else ()
        for size in chain(first_sizes, repeat(_LONG_CHUNK_FRAMES)):
            for _ in reader.prepare(size):
                yield []
            frames = torch.from_numpy(reader.read(size))  # [frames, FRAME_SAMPLES]
            if len(frames) == 0:
                break
            if style.wants_durations:
                yield self._steps_with_offsets(slot, frames, waveform, frames_made)
            else:
                if len(frames) > max(_FIRST_CHUNK_FRAMES):
                    yield []
                yield self._steps_with_tokens(slot, frames)
            frames_made += len(frames)
        final_offset = len(text) if style.wants_durations else None
        yield [Step(slot, _NO_TOKEN, NO_AUDIO, end="eos", text_offset=final_offset)]

    def _steps_with_tokens(self, slot: int, frames: Tensor) -> list[Step]:
        tokens = self._encoder(frames.flatten(), self._encoder_state, slot).tolist()
        return [Step(slot, token, audio) for token, audio in zip(tokens, frames, strict=True)]

    def _steps_with_offsets(
        self, slot: int, frames: Tensor, waveform: Waveform, first_frame: int
    ) -> list[Step]:
        frame_ends = np.arange(first_frame, first_frame + len(frames), dtype=np.float64) + 1
        frame_ends *= self.info.frame_seconds
        offsets = characters_begun(waveform.word_times() or [], frame_ends).tolist()
        return [
            Step(slot, _NO_TOKEN, audio, text_offset=offset)
            for offset, audio in zip(offsets, frames, strict=True)
        ]
