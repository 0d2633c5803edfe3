"""The backbone for an upstream. It has each segment downloaded, and steps through what has come."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from observer.audio import mimi
from server.backbones.base import NO_AUDIO, ObserveTokens, SlotFault, Step, Style, Unit
from server.backbones.remote.decoding import END_TOKEN, NOTHING
from server.backbones.remote.download import Download
from server.backbones.remote.inbox import Inbox
from server.backbones.remote.upstream import Upstream
from server.metrics import Metrics

_CHUNK_FRAMES = (6, 12)
"""The most frames in a segment's first chunk, and then in all others. Mimi takes less time for
each frame of a long chunk, but another session's first audio may have to wait for it."""


@dataclass
class _Segment:
    text: str = ""
    download: Download | None = None
    """It starts once the text is whole."""
    chunks_made: int = 0
    unsent: deque[Step] = field(default_factory=deque)
    """What is left of the latest chunk."""

    @property
    def inbox(self) -> Inbox:
        assert self.download
        return self.download.inbox

    @property
    def has_step(self) -> bool:
        return bool(self.unsent) or self.inbox.has_step


@dataclass
class _Session:
    style: Style
    segment: _Segment = field(default_factory=_Segment)
    ahead: Download | None = None
    wake: Callable[[], object] = lambda: None


class RemoteBackbone:
    """`encoder` makes the tokens, unless the upstream sends its own."""

    def __init__(
        self, upstream: Upstream, encoder: mimi.Encoder | None, device: torch.device, slots: int
    ) -> None:
        self.info = upstream.info
        self.device = device
        self.slots = slots
        self._upstream = upstream
        self._encoder = encoder
        if encoder:
            self._encoder_state = encoder.new_state(slots, max(_CHUNK_FRAMES))
        self._metrics = Metrics()
        self._sessions: dict[int, _Session] = {}

    def capture(self, observe: ObserveTokens | None) -> bool:
        """Warm the encoder on silence, which unlike speech costs the operator nothing."""
        if self._encoder:
            for frames in _CHUNK_FRAMES:
                self._encoder(torch.zeros(frames * mimi.FRAME_SAMPLES), self._encoder_state, 0)
        return False

    def report_to(self, metrics: Metrics) -> None:
        self._metrics = metrics

    def open(self, slot: int, style: Style) -> None:
        self._sessions.setdefault(slot, _Session(style)).style = style

    def wake_with(self, slot: int, wake: Callable[[], object]) -> None:
        self._sessions[slot].wake = wake

    def begin(self, slot: int) -> None:
        session = self._sessions[slot]
        _cancel(session.segment.download)
        session.segment = _Segment()

    def feed(self, slot: int, text: str, last: bool) -> None:
        session = self._sessions[slot]
        segment = session.segment
        segment.text += text
        if last:
            segment.download = self._download_for(session)
            segment.download.make_current()
            segment.inbox.on_change = session.wake

    def prefetch(self, slot: int, text: str, style: Style) -> None:
        session = self._sessions[slot]
        _cancel(session.ahead)
        current = session.segment.download
        session.ahead = Download(self._upstream, text, style, self._metrics, after=current)

    def close(self, slot: int) -> None:
        session = self._sessions.pop(slot, None)
        if session:
            _cancel(session.ahead)
            _cancel(session.segment.download)

    def is_ready(self, slot: int) -> bool:
        return self._sessions[slot].segment.download is not None

    def is_waiting(self, slot: int) -> bool:
        segment = self._sessions[slot].segment
        return not (segment.has_step or segment.inbox.has_early_audio)

    def take_early_audio(self, slot: int, max_frames: int) -> NDArray[np.float32]:
        segment = self._sessions[slot].segment
        return NOTHING.audio if segment.unsent else segment.inbox.take_early_audio(max_frames)

    def step(self, slots: Sequence[int], urgent: int) -> list[Step]:
        segments = {slot: self._sessions[slot].segment for slot in slots}
        able_slots = [slot for slot, segment in segments.items() if segment.has_step]
        # Mimi takes milliseconds for a chunk, so it makes one only for the most urgent slot.
        for slot in able_slots[:1] if self._encoder else able_slots:
            if not segments[slot].unsent:
                try:
                    self._make_chunk(slot, segments[slot])
                except Exception as error:
                    raise SlotFault(slot) from error
        return [segment.unsent.popleft() for segment in segments.values() if segment.unsent]

    def word_times(self, slot: int) -> list[Unit] | None:
        return None

    def _download_for(self, session: _Session) -> Download:
        """The one that was started ahead, unless this is the rest of a segment that was cut."""
        text = session.segment.text
        ahead = session.ahead
        if ahead and ahead.body == self._upstream.body_for(text, session.style):
            session.ahead = None
            return ahead
        return Download(self._upstream, text, session.style, self._metrics)

    def _make_chunk(self, slot: int, segment: _Segment) -> None:
        max_frames = _CHUNK_FRAMES[min(segment.chunks_made, len(_CHUNK_FRAMES) - 1)]
        decoded = segment.inbox.take_frames(max_frames)
        if decoded is None:
            segment.unsent.append(Step(slot, END_TOKEN, NO_AUDIO, end="eos"))
        elif len(decoded.audio):
            audio = torch.from_numpy(decoded.audio)
            tokens = decoded.tokens or self._encode(audio, slot, segment)
            frames = audio.view(-1, self.info.frame_samples)
            segment.unsent.extend(Step(slot, *each) for each in zip(tokens, frames, strict=True))
            segment.chunks_made += 1

    def _encode(self, audio: Tensor, slot: int, segment: _Segment) -> list[int]:
        assert self._encoder
        if segment.chunks_made == 0:
            self._encoder_state.clear(slot)
        return self._encoder(audio, self._encoder_state, slot).tolist()


def _cancel(download: Download | None) -> None:
    if download:
        download.cancel()
