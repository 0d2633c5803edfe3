"""A session's outgoing events, in the order that a client may rely on."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from observer.timing.marks import Mark
from server.metrics import Metrics
from server.session.events import Anchor, AudioChunk, Event, Flushed, Notice, SegmentEnd
from server.session.output import Output
from server.session.playhead import Playhead


class Delivery:
    """Holds back any event that speaks of a sample until that sample has gone out."""

    def __init__(self, output: Output, paced: bool, metrics: Metrics) -> None:
        self.output = output
        self.playhead = Playhead()
        self.first_text_at: float | None = None
        self.first_audio_seconds: float | None = None
        self.warnings: list[str] = []
        self.last_audio_at = -math.inf
        self.lacked_text = False  # Since the last audio. A gap is then the client's doing.
        self.paced = paced
        self._metrics = metrics
        self._ready: list[Event] = []
        self._waiting: deque[Anchor | SegmentEnd | Flushed | Mark] = deque()

    def take_events(self) -> list[Event]:
        events = self._ready
        self._ready = []
        return events

    def send(self, event: Event) -> None:
        self._ready.append(event)
        if isinstance(event, Notice):
            self.warnings.append(event.message)

    def send_after_audio(self, event: Anchor | SegmentEnd | Flushed | Mark) -> None:
        self._waiting.append(event)
        self._release()

    def send_audio(self, audio: NDArray[np.float32], is_last_for_now: bool, now: float) -> None:
        chunk = self.output.write(audio, drain=is_last_for_now)
        if chunk is None:
            return
        self._ready.append(chunk)
        self._measure(chunk, now)
        self.playhead.send((chunk.end - chunk.start) / self.output.format.sample_rate, now)
        self.last_audio_at = now
        self.lacked_text = False
        self._release()

    def _measure(self, chunk: AudioChunk, now: float) -> None:
        if chunk.start == 0:
            if self.first_text_at is not None:
                self.first_audio_seconds = now - self.first_text_at
                self._metrics.first_audio.observe(self.first_audio_seconds)
        elif self.paced and not self.lacked_text:
            lead_seconds = self.playhead.runs_dry_at - now
            self._metrics.playback_lead.observe(max(lead_seconds, 0))
            if lead_seconds < 0:
                self._metrics.underruns.inc()

    def _release(self) -> None:
        while self._waiting and self._waiting[0].sample <= self.output.samples_sent:
            event = self._waiting.popleft()
            self._ready.append(event)
            if isinstance(event, Anchor):
                self._metrics.anchors[event.estimate.basis].inc()
