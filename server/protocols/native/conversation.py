"""One socket's state: requests in, frames out. It carries one session at a time."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from server.backbones.base import Sampling
from server.errors import Refusal
from server.protocols.native import replies, requests
from server.protocols.native.capabilities import capabilities
from server.protocols.native.sequence import PlaybackReports, TextSequence
from server.service import Service
from server.session.events import Ended
from server.session.output import AudioFormat
from server.session.session import Session
from server.voices import Voice


@dataclass
class _Turn:
    """A session. It outlives its `done`, as playback does, until the next `start`."""

    session: Session
    transcriber: replies.Transcriber
    texts: TextSequence = field(default_factory=TextSequence)
    playback: PlaybackReports = field(default_factory=PlaybackReports)


class Conversation:
    def __init__(self, service: Service, wake: Callable[[], object]) -> None:
        self.outbox: deque[replies.Frame] = deque()
        self.must_close = False
        self._service, self._wake = service, wake
        self._turn: _Turn | None = None

    def patience(self, now: float) -> float | None:
        return self._turn.session.patience(now) if self._turn else None

    def poll(self, now: float) -> None:
        if self._turn is None:
            return
        transcriber = self._turn.transcriber
        for event in self._turn.session.poll(now):
            self.outbox += transcriber.write(event, now)
            if isinstance(event, Ended) and event.outcome == "error":
                self.must_close = not transcriber.keeps_socket

    def start(self, request: requests.Start, voice: Voice, now: float) -> None:
        if self._turn and not self._turn.session.has_ended:
            raise Refusal("session_active", "this socket's session has not ended")
        config, is_oneshot = request.config, isinstance(request, requests.Oneshot)
        mode = "full_text" if is_oneshot and config.input_mode == "auto" else config.input_mode
        style = replace(
            voice.style,
            sampling=Sampling(**config.sampling.model_dump()),
            whole_text=mode in ("full_text", "long_segment"),
        )
        format = AudioFormat(config.audio.encoding, config.audio.sample_rate)
        paced = not is_oneshot and config.output_policy.config.delivery == "guarded"
        session = self._service.open(
            voice._replace(style=style), format, paced, self._wake, config.lexicon
        )
        transcriber = replies.Transcriber(request.session_id, config, session, now)
        self._turn = _Turn(session, transcriber)
        self.outbox.append(transcriber.start(input_mode=mode, task_type=self._service.info.task))
        for warning in voice.warnings:
            self.outbox.append(replies.event("warning", request.session_id, {}, message=warning))
        if isinstance(request, requests.Oneshot):
            self.receive(requests.Text(text=request.text), now)
            self.receive(requests.End(), now)

    def receive(self, request: requests.Request, now: float) -> None:
        if isinstance(request, requests.GetCapabilities):
            found = capabilities(self._service)
            self._reply("capabilities", capabilities=found, websocket_connection_reusable=True)
            return
        if (turn := self._turn) is None:
            raise Refusal("session_not_started", "send start first")
        match request:
            case requests.Text():
                self._text(turn, request, now)
            case requests.Flush():
                turn.session.script.flush()
            case requests.End():
                self._end(turn, request)
            case requests.Cancel():
                turn.session.stop(Ended("cancelled", request.reason))
            case requests.Interrupt():
                self._interrupt(turn, request, now)
            case requests.PlaybackProgress(played_through_sample=played):
                if turn.playback.accept(
                    played, request.buffered_through_sample, turn.session.output.sent
                ):
                    turn.session.report_playback(played, now)

    def refuse(self, refusal: Refusal, session_id: str | None = None) -> None:
        kind = refusal.kind if isinstance(refusal, requests.Malformed) else None
        if kind is requests.PlaybackProgress or refusal.code == "invalid_playback_progress":
            code = "invalid_playback_progress"
            self._reply("playback_progress_error", code=code, message=str(refusal))
            return
        keeps_socket = kind is requests.Interrupt  # The client still needs its answer.
        if self._turn and not self._turn.session.has_ended:
            self._turn.transcriber.keeps_socket = keeps_socket
            self._turn.session.stop(Ended("error", str(refusal), refusal.code))
            return
        if session_id is None:
            session_id = self._turn.transcriber.session_id if self._turn else ""
        self.outbox.append(replies.error(session_id, refusal.code, str(refusal), keeps_socket, {}))
        self.must_close = not keeps_socket

    def hang_up(self) -> None:
        if self._turn:
            self._turn.session.stop(Ended("cancelled", "disconnected"))

    def _text(self, turn: _Turn, request: requests.Text, now: float) -> None:
        if turn.session.has_ended:
            raise Refusal("session_terminal", "the session has ended; send start")
        if is_new := turn.texts.add(request.text, request.seq_no):
            turn.session.add_text(request.text, now)
        if request.seq_no:
            self._reply("text_ack", through_seq=len(turn.texts), duplicate=not is_new)

    def _end(self, turn: _Turn, request: requests.End) -> None:
        is_first = turn.texts.complete(request.final_seq_no)
        turn.session.script.close()
        if turn.texts.is_numbered and not turn.session.has_ended:
            self._reply("input_ack", final_seq_no=len(turn.texts), duplicate=not is_first)

    def _interrupt(self, turn: _Turn, request: requests.Interrupt, now: float) -> None:
        session, given = turn.session, request.played_through_sample
        played = session.estimate_playback(now) if given is None else int(given)
        played = min(played, session.output.sent)
        self.outbox.append(replies.heard(session.heard(played), played, estimated=given is None))
        session.stop(Ended("cancelled", "interrupted"))

    def _reply(self, type: str, **fields: object) -> None:
        self.outbox.append(replies.message(type, **fields))
