"""One context: a session, told as chunks and timestamps."""

import math
from base64 import b64encode
from collections import deque
from typing import Any

import numpy as np

from observer.timing.marks import Mark
from observer.timing.word_map import PlannedPiece
from observer.timing.words import WordTime, WordTimer
from server.errors import Refusal
from server.protocols.cartesia import replies
from server.protocols.cartesia.player import Player
from server.protocols.cartesia.replies import Reply
from server.protocols.cartesia.requests import GenerationRequest
from server.protocols.cartesia.spacing import SentenceSpacing
from server.protocols.transport import Wake
from server.session.events import Anchor, AudioChunk, Ended, Event, Flushed, Notice
from server.session.request import SessionRequest
from server.session.service import Service

_MAX_PENDING_FLUSHES = 4096


class Context:
    """Its first request fixes the voice and the format. Pass that request to `receive` too."""

    def __init__(
        self,
        id: str,
        request: GenerationRequest,
        service: Service,
        wake: Wake,
        now: float,
        is_queued: bool = False,
    ) -> None:
        voice = request.choose_voice(service)
        self._format = request.output_format.audio_format
        session_request = SessionRequest(
            "cartesia",
            voice.styled(whole_text=not request.continues),
            self._format,
            paced=request.continues,
            session_id=id,
            normalize=request.normalize,
            is_queued=is_queued,
        )
        self.id = id
        self.session = service.open_session(session_request, wake)
        self.warnings = voice.warnings
        self.failure: Refusal | None = None
        self.deadline = now
        self._unsent_warnings = list(voice.warnings)
        self._wants_timestamps = request.add_timestamps
        self._min_buffer_seconds = service.settings.session.doubtful_idle_ms / 1000
        self._word_timer = WordTimer(
            self.session.sample_at, self._format.sample_rate, keeps_hidden_text=True
        )
        self._player = Player(self._format.sample_rate, now)
        self._spacing = SentenceSpacing()
        self._replies: list[Reply] = []
        # Audio that waits for the times of its words. The session's lead bounds it.
        self._held_audio: deque[AudioChunk] = deque()
        self._buffer_expires_at = math.inf
        # For each flush that awaits its `flush_done`, the length of the text before it.
        self._pending_flushes: deque[int] = deque()
        self._flush_id = 0

    def receive(self, request: GenerationRequest, now: float) -> None:
        if request.transcript:
            self._add_text(request.transcript, request.max_buffer_delay_ms / 1000, now)
        if request.flush:
            if len(self._pending_flushes) >= _MAX_PENDING_FLUSHES:
                message = f"{_MAX_PENDING_FLUSHES} flushes are waiting already"
                raise Refusal("invalid_request", message)
            self._pending_flushes.append(self.session.text_length)
            self.session.flush()
        if not request.continues:
            self.session.end_text()

    def poll(self, now: float) -> list[Reply]:
        if now >= self._buffer_expires_at:
            self._buffer_expires_at = math.inf
            self.session.flush()
        for event in self.session.poll(now):
            self._handle(event, now)
        self._send_audio_that_is_due(now)
        audio_due_at = self._keep_player_supplied(now)
        self.deadline = min(self.session.deadline, self._buffer_expires_at, audio_due_at)
        ready = self._replies
        self._replies = []
        return ready

    def _add_text(self, text: str, buffer_seconds: float, now: float) -> None:
        self.session.add_text(self._spacing.restore(text, is_unbuffered=not buffer_seconds), now)
        self._buffer_expires_at = now + max(buffer_seconds, self._min_buffer_seconds)
        if self._spacing.is_ready_to_speak:
            self.session.flush()

    def _handle(self, event: Event, now: float) -> None:
        match event:
            case PlannedPiece() if self._wants_timestamps:
                self._word_timer.add(event)
            case Anchor():
                self._send_timestamps(self._word_timer.take(event.sample, event.is_final))
            case AudioChunk():
                self._held_audio.append(event)
            case Flushed():
                self._send_timestamps(self._word_timer.take(event.sample, is_at_rest=True))
                self._send_all_audio(now)
                self._answer_flushes(event.length)
            case Notice():
                self._unsent_warnings.append(event.message)
            case Mark():
                pass  # Cartesia's protocol has no such message.
            case Ended("completed"):
                sample = self.session.samples_sent
                self._send_timestamps(self._word_timer.take(sample, is_at_rest=True, is_over=True))
                self._send_all_audio(now)
                if not self.session.samples_sent:  # LiveKit calls a turn with no audio a failure.
                    self._send_silence(now)
                self._reply(replies.done(self.id))
            case Ended(_, detail, code):
                self._send_all_audio(now)
                self.failure = Refusal(code, detail)
                self._reply(replies.error(self.id, self.failure))

    def _send_timestamps(self, times: list[WordTime]) -> None:
        if not times:
            return
        words = [time.text for time in times]
        expects_text = not self.session.is_text_complete
        is_last_word_so_far = self._word_timer.has_timed_all(self.session.text_length)
        if expects_text and is_last_word_so_far and self._spacing.last_word_keeps_space:
            words[-1] += " "
        spans = [self._player.span_in_seconds(time.start, time.end) for time in times]
        timestamps = {
            "words": words,
            "start": [start for start, _ in spans],
            "end": [end for _, end in spans],
        }
        self._send("timestamps", word_timestamps=timestamps)

    def _send_audio_that_is_due(self, now: float) -> None:
        """LiveKit attaches timestamps to the next audio, so audio waits for them while it can."""
        while self._held_audio:
            is_timed = self._held_audio[0].end <= self._word_timer.timed_through
            if self._wants_timestamps and not is_timed and now < self._player.speech_due_at:
                return
            self._send_speech(self._held_audio.popleft(), now)

    def _send_all_audio(self, now: float) -> None:
        while self._held_audio:
            self._send_speech(self._held_audio.popleft(), now)

    def _answer_flushes(self, spoken_length: int) -> None:
        while self._pending_flushes and self._pending_flushes[0] <= spoken_length:
            self._pending_flushes.popleft()
            self._send("flush_done", flush_done=True)
            self._flush_id += 1

    def _keep_player_supplied(self, now: float) -> float:
        """Send silence while the session waits for text. Return when audio is next due."""
        if self._held_audio:
            return self._player.speech_due_at
        if self.session.has_ended or not self.session.is_waiting_for_text:
            return math.inf
        while now >= self._player.silence_due_at:
            self._send_silence(now)
        return self._player.silence_due_at

    def _send_speech(self, chunk: AudioChunk, now: float) -> None:
        self._player.add_speech(chunk.end - chunk.start, now)
        self._send_chunk(chunk.data)

    def _send_silence(self, now: float) -> None:
        samples = self._player.add_silence(now)
        self._send_chunk(self._format.encode(np.zeros(samples, np.float32)))

    def _send_chunk(self, audio: bytes) -> None:
        self._send("chunk", data=b64encode(audio).decode(), step_time=0)

    def _send(self, type: str, **fields: Any) -> None:
        self._reply(replies.partial_result(type, self.id, flush_id=self._flush_id, **fields))

    def _reply(self, reply: Reply) -> None:
        # A warning rides on the next message, because Pipecat takes an unknown type for an error.
        if self._unsent_warnings:
            reply["warning"] = "; ".join(self._unsent_warnings)
            self._unsent_warnings.clear()
        self._replies.append(reply)
