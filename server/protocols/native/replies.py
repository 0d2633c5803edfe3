"""The server's messages. Every `meta` value is a string."""

from typing import Any

import orjson

from server.protocols.carrier import Frame
from server.protocols.native.requests import Config
from server.session.events import Anchor, AudioChunk, Ended, Event, Flushed, Heard, SegmentEnd
from server.session.session import Session
from server.session.timeline import Cursor, Planned

PROTOCOL = "tts-session-v2alpha1"


def message(type: str, **fields: Any) -> str:
    return orjson.dumps({"type": type, **fields}).decode()


def event(type: str, session_id: str, meta: dict[str, Any], **fields: Any) -> str:
    body = {"type": type, "session_id": session_id, "segment_id": -1, "text": "", "message": ""}
    return message("event", event=body | fields | {"meta": _strings(meta)})


def error(session_id: str, code: str, text: str, reusable: bool, meta: dict[str, Any]) -> str:
    meta |= {"code": code, "terminal_reason": "error", "websocket_connection_reusable": reusable}
    return event("error", session_id, meta, message=text)


def heard(answer: Heard, played: int, estimated: bool) -> str:
    return message(
        "heard",
        heard=answer.heard,
        partial=answer.partial,
        unheard=answer.unheard,
        raw_codepoint_end=len(answer.heard),
        progress_basis=answer.basis,
        played_through_sample=played,
        estimated=estimated,
    )


def _strings(meta: dict[str, Any]) -> dict[str, str]:
    return {key: _string(value) for key, value in meta.items()}


def _string(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:.6f}" if isinstance(value, float) else str(value)


class Transcriber:
    """Writes one session's events as frames."""

    def __init__(self, session_id: str, config: Config, session: Session, now: float) -> None:
        self.session_id = session_id
        self.keeps_socket = False  # After an error.
        self._config, self._session, self._started = config, session, now
        self._rate, self._audio = config.audio.sample_rate, config.audio.model_dump()
        self._chunks = self._anchors = self._tokens = 0
        self._sample, self._cursor = 0, Cursor()  # Where the last anchor ended.

    def start(self, **meta: str) -> str:
        meta |= {"protocol_version": PROTOCOL, "group_policy": self._config.group_policy}
        return event("start", self.session_id, meta, audio=self._audio)

    def write(self, happening: Event, now: float) -> list[Frame]:
        """An event, or a header and its audio, or nothing."""
        match happening:
            case AudioChunk():
                return [self._audio_header(happening), happening.data]
            case Anchor():
                return [self._anchor(happening)]
            case SegmentEnd(_, segment, reason):
                meta = {"eos_reason": reason}
                return [event("segment_end", self.session_id, meta, segment_id=segment)]
            case Ended():
                return [self._terminal(happening, now)]
            case Planned() if self._config.output_policy.emit_text_events:
                return [self._text_token(happening)]
            case Planned() | Flushed():
                return []

    def _text_token(self, piece: Planned) -> str:
        meta = {
            "token_idx": self._tokens,
            "raw_codepoint_start": piece.start,
            "raw_codepoint_end": piece.start + len(piece.written),
            "normalized_codepoint_start": piece.spoken_start,
            "normalized_codepoint_end": piece.spoken_start + len(piece.spoken),
        }
        self._tokens += 1
        return event("text_token", self.session_id, meta, text=piece.spoken)

    def _range(self, start: int, end: int) -> dict[str, Any]:
        return {
            "output_sample_start": start,
            "output_sample_end": end,
            "output_sample_rate": self._rate,
        }

    def _audio_header(self, chunk: AudioChunk) -> str:
        meta = self._range(chunk.start, chunk.end) | {"chunk_index": self._chunks}
        if not self._chunks:
            meta["first_audio_chunk"] = True
        self._chunks += 1
        audio = self._audio | {"meta": _strings(meta)}
        return message("audio_header", start_sample=chunk.start, end_sample=chunk.end, audio=audio)

    def _anchor(self, anchor: Anchor) -> str:
        before, cursor, estimate = self._cursor, anchor.cursor, anchor.estimate
        self._anchors += 1
        meta = self._range(self._sample, anchor.sample) | {
            "anchor_seq": self._anchors,
            "raw_codepoint_start": before.raw,
            "raw_codepoint_end": cursor.raw,
            "normalized_codepoint_start": before.spoken,
            "normalized_codepoint_end": cursor.spoken,
            "display_raw_position": float(cursor.display_raw),
            "display_normalized_position": float(cursor.display_spoken),
            "progress_basis": estimate.basis,
            "progress_quality": estimate.quality,
            "text_progress": float(anchor.segment_progress),
            "text_input_final": self._session.script.is_closed,
            "alignment_final": anchor.is_final,
        }
        if estimate.reading:
            meta["native_position"] = float(estimate.reading.position)
            meta["native_confidence"] = float(estimate.reading.confidence)
            meta["native_cursor"] = cursor.reached
        self._sample, self._cursor = anchor.sample, cursor
        return event("text_progress", self.session_id, meta, segment_id=anchor.segment)

    def _terminal(self, ending: Ended, now: float) -> str:
        timing = self._config.timing or self._config.timing_context
        meta = timing.extra | timing.model_dump(exclude={"extra"}, exclude_none=True)
        meta |= {
            "final_output_sample": self._session.output.sent,
            "output_sample_rate": self._rate,
            "audio_chunk_count": self._chunks,
            "server_total_latency_ms": (now - self._started) * 1000,
        }
        if (first_audio := self._session.delivery.first_audio_seconds) is not None:
            meta["server_ttft_raw_ms"] = first_audio * 1000
        if ending.outcome == "error":
            phase = (
                "synthesis" if ending.code in ("engine_error", "speech_incomplete") else "request"
            )
            meta |= {"error_type": ending.code, "error_phase": phase}
            return error(self.session_id, ending.code, ending.detail, self.keeps_socket, meta)
        if ending.outcome == "cancelled":
            meta["cancel_reason"] = ending.detail
        meta |= {"terminal_reason": ending.outcome, "websocket_connection_reusable": True}
        return event("done", self.session_id, meta)
