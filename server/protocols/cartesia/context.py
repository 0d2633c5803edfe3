"""One context: a session, as the chunks and timestamps that the frameworks can keep time by.

They take a word's time to run on the wall clock from the first audio, and give up on a context that
is silent for seconds. So a context that waits for text keeps its player supplied with silence.
"""

import math
from base64 import b64encode
from bisect import bisect_left, bisect_right
from collections import deque
from typing import Any

import numpy as np
import orjson
import regex

from server.errors import Refusal
from server.protocols.carrier import Wake
from server.protocols.cartesia.requests import Generation
from server.protocols.cartesia.words import Stamp, Words
from server.protocols.http import status_of
from server.service import Service
from server.session.events import Anchor, AudioChunk, Ended, Event, Flushed
from server.session.playhead import Playhead
from server.session.timeline import Planned

_HOLD_SECONDS = 0.3
"""Audio waits for the times of its words only while the player has more than this in hand."""

_SILENCE_SECONDS = 0.04
_LONGEST_LULL = 2.0
"""Seconds between messages. Pipecat gives up after 3."""

_MOST_FLUSHES = 4096

_BARE_NUMBER = regex.compile(r"\s*\S*\d\.")  # A token, which "14" may follow.
_COMPLETE = regex.compile(r"\s|[.!?…;。！？；][^\p{L}\p{N}]*", regex.REVERSE)
_LOST_SPACE = regex.compile(r"[\p{Ll}\d][.!?][\p{Pe}\p{Pf}\"]?\0[\p{Ps}\p{Pi}\"]?\p{Lu}")


def message(type: str, context_id: str, status: int = 206, **fields: Any) -> str:
    body = {"type": type, "context_id": context_id, "status_code": status, "done": type == "done"}
    return orjson.dumps(body | fields).decode()


def error(context_id: str, code: str, text: str) -> str:
    """It is not `done`, or LiveKit would take it for success."""
    fields = {"error_code": code, "title": code, "message": text, "error": text}
    return message("error", context_id, status_of(code), **fields)


class Context:
    def __init__(self, request: Generation, service: Service, wake: Wake, now: float) -> None:
        voice, self._format = service.voices.resolve(request.wanted), request.output_format.audio
        voice = voice.styled(whole_text=not request.goes_on)
        self.session = service.open(voice, self._format, request.goes_on, wake, {})
        self.deadline = now
        self._id, self._wants_times = request.context_id, request.add_timestamps
        self._least_delay = service.settings.session.doubtful_idle_ms / 1000
        self._words = Words(self.session.timeline, self._format.sample_rate)
        self._held: deque[AudioChunk | Flushed] = deque()  # No more than the session's lead.
        self._out: list[str] = []
        self._player, self._sent_at = Playhead(), now
        self._sent = 0  # Of the session's samples.
        self._pauses, self._paused = [-1], [0]  # Where silence went in, and all of it so far.
        self._tail, self._owes_space, self._flush_at = "", False, math.inf
        self._flushes: deque[int] = deque()  # The text's length at each that awaits its answer.
        self._flush_id = 1

    def receive(self, request: Generation, now: float) -> None:
        script, text = self.session.script, request.transcript
        if script.is_closed:
            if text.strip():
                raise Refusal("input_already_complete", "text came after continue: false")
            return
        if text:
            self._write(text, request.max_buffer_delay_ms / 1000, now)
        if request.flush:
            if len(self._flushes) >= _MOST_FLUSHES:
                raise Refusal("invalid_request", f"{_MOST_FLUSHES} flushes are waiting already")
            self._flushes.append(script.length)
            script.flush()
        if not request.goes_on:
            script.close()

    def poll(self, now: float) -> list[str]:
        if now >= self._flush_at:
            self._flush_at = math.inf
            self.session.script.flush()
        for event in self.session.poll(now):
            self._take(event, now)
        self._release(now)
        self.deadline = min(self.session.deadline, self._flush_at, self._keep_time(now))
        out, self._out = self._out, []
        return out

    def _write(self, text: str, delay: float, now: float) -> None:
        """Pipecat sends sentences without the spaces between them, mostly asking for no delay."""
        if _LOST_SPACE.search(f"{self._tail}\0{text[:2]}"):
            text = f" {text}"
        is_complete = (
            not delay and _COMPLETE.match(end := text[-16:]) and not _BARE_NUMBER.fullmatch(end)
        )
        self._owes_space = bool(is_complete) and text[-2:] == f"{text.rstrip()[-1:]} "
        if is_complete and text[-1].isascii() and not text[-1].isspace():
            text += " "
        self.session.add_text(text, now)
        self._tail = text[-3:] if " " in text or not delay else ""
        self._flush_at = now + max(delay, self._least_delay)
        if is_complete:
            self.session.script.flush()

    def _take(self, event: Event, now: float) -> None:
        match event:
            case Planned() if self._wants_times:
                self._words.add(event)
            case Anchor():
                self._stamp(self._words.take(event.sample, event.is_final))
            case AudioChunk():
                self._held.append(event)
            case Flushed():
                self._stamp(self._words.take(event.sample, is_at_rest=True))
                self._held.append(event)
            case Ended("completed"):
                self._release(now)
                self._out.append(message("done", self._id, 200))
            case Ended(_, detail, code):
                self._release(now)
                self._out.append(error(self._id, code, detail))

    def _stamp(self, stamps: list[Stamp]) -> None:
        if stamps:
            words, starts, ends = zip(*stamps, strict=True)
            script = self.session.script
            if self._owes_space and not script.is_closed and self._words.has_given(script.length):
                # LiveKit drops the space after a sentence if it has yet to send the next one.
                words = (*words[:-1], f"{words[-1]} ")
            starts = tuple(self._seconds(each, bisect_right(self._pauses, each)) for each in starts)
            ends = tuple(self._seconds(each, bisect_left(self._pauses, each)) for each in ends)
            times = {"words": words, "start": starts, "end": list(map(max, starts, ends))}
            self._out.append(message("timestamps", self._id, word_timestamps=times))

    def _seconds(self, sample: int, pauses: int) -> float:
        return round((sample + self._paused[pauses - 1]) / self._format.sample_rate, 3)

    def _release(self, now: float) -> None:
        may_hold = self._wants_times and not self.session.has_ended
        while self._held:
            if isinstance(first := self._held[0], Flushed):
                self._answer_flushes(first.length)
            elif may_hold and first.end > self._words.timed_through and now < self._holds_until:
                return
            else:
                self._send_audio(first.data, first.end - first.start, now)
                self._sent = first.end
            self._held.popleft()

    @property
    def _holds_until(self) -> float:
        return min(self._player.runs_dry_at - _HOLD_SECONDS, self._sent_at + _LONGEST_LULL)

    def _answer_flushes(self, length: int) -> None:
        while self._flushes and self._flushes[0] <= length:
            self._flushes.popleft()
            self._out.append(
                message("flush_done", self._id, flush_done=True, flush_id=self._flush_id)
            )
            self._flush_id += 1

    def _keep_time(self, now: float) -> float:
        """Send silence if it is due. Return when audio is next due."""
        if self._held:
            return self._holds_until
        if self.session.has_ended or not self.session.delivery.lacked_text:
            return math.inf
        while now >= (due := self._silence_due):
            samples = round(_SILENCE_SECONDS * self._format.sample_rate)
            self._send_audio(self._format.encode(np.zeros(samples, np.float32)), samples, now)
            if self._pauses[-1] != self._sent:
                self._pauses.append(self._sent)
                self._paused.append(self._paused[-1])
            self._paused[-1] += samples
        return due

    @property
    def _silence_due(self) -> float:
        latest, runs_dry_at = self._sent_at + _LONGEST_LULL, self._player.runs_dry_at
        return latest if runs_dry_at == -math.inf else min(runs_dry_at - _SILENCE_SECONDS, latest)

    def _send_audio(self, data: bytes, samples: int, now: float) -> None:
        text = b64encode(data).decode()
        self._out.append(
            message("chunk", self._id, data=text, step_time=0, flush_id=self._flush_id)
        )
        self._player.send(samples / self._format.sample_rate, now)
        self._sent_at = now
