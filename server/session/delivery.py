"""A session's outgoing events, in the order that a client may rely on."""

import math
from collections import deque

import numpy as np
from numpy.typing import NDArray

from server.metrics import Metrics
from server.session.events import Anchor, Event, Flushed, SegmentEnd
from server.session.output import Output
from server.session.playhead import Playhead


class Delivery:
    """Holds back whatever speaks of a sample until that sample has gone out."""

    def __init__(self, output: Output, paced: bool, metrics: Metrics) -> None:
        self.events: list[Event] = []
        self.playhead = Playhead()
        self.first_text_at: float | None = None
        self.first_audio_seconds: float | None = None
        self.last_audio_at = -math.inf
        self.lacked_text = False  # Since the last audio. A gap is then the client's doing.
        self._output, self._paced, self._metrics = output, paced, metrics
        self._waiting: deque[Anchor | SegmentEnd | Flushed] = deque()

    def send_audio(self, audio: NDArray[np.float32], is_last_for_now: bool, now: float) -> None:
        if (chunk := self._output.write(audio, drain=is_last_for_now)) is None:
            return
        self.events.append(chunk)
        self.last_audio_at = now
        if self.first_audio_seconds is None and self.first_text_at is not None:
            self.first_audio_seconds = now - self.first_text_at
            self._metrics.first_audio.observe(self.first_audio_seconds)
        seconds = (chunk.end - chunk.start) / self._output.format.sample_rate
        lead = self.playhead.runs_dry_at - now
        if chunk.start and self._paced and not self.lacked_text:
            self._metrics.playback_lead.observe(max(lead, 0))
            if lead < 0:
                self._metrics.underruns.inc()
        self.playhead.send(seconds, now)
        self.lacked_text = False
        self._release()

    def send_after_audio(self, event: Anchor | SegmentEnd | Flushed) -> None:
        self._waiting.append(event)
        self._release()

    def _release(self) -> None:
        while self._waiting and self._waiting[0].sample <= self._output.sent:
            self.events.append(event := self._waiting.popleft())
            if isinstance(event, Anchor):
                self._metrics.anchors[event.estimate.basis].inc()
