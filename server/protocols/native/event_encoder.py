"""Writes one session's events as the contract's frames."""

from observer.timing.marks import Mark
from observer.timing.word_map import PlannedPiece
from observer.timing.words import WordTime, WordTimer
from server.errors import SERVER_FAULTS, Refusal
from server.protocols.native import replies
from server.protocols.native.requests import Config
from server.protocols.transport import Frame
from server.session.events import (
    Anchor,
    AudioChunk,
    Ended,
    Event,
    Flushed,
    Notice,
    SegmentEnd,
)
from server.session.session import Session


class EventEncoder:
    def __init__(self, session_id: str, config: Config, session: Session, now: float) -> None:
        self.keeps_socket = False  # Whether an error leaves the socket reusable.
        self._session_id = session_id
        self._config = config
        self._session = session
        self._started_at = now
        self._sample_rate = str(config.audio.sample_rate)
        self._audio_format = config.audio.model_dump()
        self._chunks_sent = 0
        self._anchors_sent = 0
        self._pieces_sent = 0
        self._last_range_ends = ("0", "0", "0")  # The last anchor's samples, raw and spoken text.
        self._word_timer = None
        if config.output_policy.emit_word_events:
            self._word_timer = WordTimer(session.sample_at, config.audio.sample_rate)

    def start(self, input_mode: str, task: str) -> str:
        meta = {
            "input_mode": input_mode,
            "task_type": task,
            "protocol_version": replies.PROTOCOL,
            "group_policy": self._config.group_policy,
        }
        return replies.event("start", self._session_id, meta, audio=self._audio_format)

    def words_before(self, event: Event) -> list[str]:
        """A `word` event for each word that this event shows to be over, if they were asked for."""
        timer = self._word_timer
        if timer is None:
            return []
        times = []
        match event:
            case PlannedPiece():
                timer.add(event)
            case Anchor():
                times = timer.take(event.sample, is_at_rest=event.is_final)
            case Ended("completed"):
                times = timer.take(self._session.samples_sent, is_at_rest=True, is_over=True)
        return [self._word(time) for time in times]

    def encode(self, event: Event, now: float) -> list[Frame]:
        """One event, or a header and its audio, or nothing."""
        match event:
            case Anchor():
                return [self._anchor(event)]
            case AudioChunk():
                return [self._audio_header(event), event.data]
            case PlannedPiece() if self._config.output_policy.emit_text_events:
                return [self._text_token(event)]
            case PlannedPiece() | Flushed():
                return []
            case SegmentEnd(_, segment, reason):
                meta = {"eos_reason": reason}
                return [replies.event("segment_end", self._session_id, meta, segment_id=segment)]
            case Mark(sample, name, raw_offset):
                meta = {
                    "name": name,
                    "output_sample": str(sample),
                    "raw_codepoint": str(raw_offset),
                }
                return [replies.event("mark", self._session_id, meta)]
            case Notice(code, message):
                return [replies.warning(self._session_id, code, message)]
            case Ended():
                return [self._terminal(event, now)]

    def _word(self, time: WordTime) -> str:
        meta = {
            "raw_codepoint_start": time.raw_offset,
            "raw_codepoint_end": time.raw_offset + len(time.text),
            "output_sample_start": time.start,
            "output_sample_end": time.end,
        }
        return replies.event("word", self._session_id, replies.strings(meta), text=time.text)

    def _text_token(self, piece: PlannedPiece) -> str:
        meta = {
            "token_idx": self._pieces_sent,
            "raw_codepoint_start": piece.start,
            "raw_codepoint_end": piece.start + len(piece.written),
            "normalized_codepoint_start": piece.spoken_start,
            "normalized_codepoint_end": piece.spoken_start + len(piece.spoken),
        }
        self._pieces_sent += 1
        return replies.event(
            "text_token", self._session_id, replies.strings(meta), text=piece.spoken
        )

    # The next two run for every frame of every session, so they make their strings directly.

    def _audio_header(self, chunk: AudioChunk) -> str:
        meta = {
            "output_sample_start": str(chunk.start),
            "output_sample_end": str(chunk.end),
            "output_sample_rate": self._sample_rate,
            "chunk_index": str(self._chunks_sent),
        }
        if not self._chunks_sent:
            meta["first_audio_chunk"] = "true"
        self._chunks_sent += 1
        return replies.message(
            "audio_header",
            start_sample=chunk.start,
            end_sample=chunk.end,
            audio=self._audio_format | {"meta": meta},
        )

    def _anchor(self, anchor: Anchor) -> str:
        cursor = anchor.cursor
        sample_start, raw_start, spoken_start = self._last_range_ends
        self._last_range_ends = (str(anchor.sample), str(cursor.raw), str(cursor.spoken))
        sample_end, raw_end, spoken_end = self._last_range_ends
        self._anchors_sent += 1
        meta = {
            "anchor_seq": str(self._anchors_sent),
            "output_sample_start": sample_start,
            "output_sample_end": sample_end,
            "output_sample_rate": self._sample_rate,
            "raw_codepoint_start": raw_start,
            "raw_codepoint_end": raw_end,
            "normalized_codepoint_start": spoken_start,
            "normalized_codepoint_end": spoken_end,
            "display_raw_position": f"{cursor.display_raw:f}",
            "display_normalized_position": f"{cursor.display_spoken:f}",
            "progress_basis": anchor.estimate.basis,
            "progress_quality": anchor.estimate.quality,
            "text_progress": f"{anchor.segment_progress:f}",
            "text_input_final": "true" if self._session.is_text_complete else "false",
            "alignment_final": "true" if anchor.is_final else "false",
        }
        observation = anchor.estimate.observation
        if observation:
            meta["native_position"] = f"{observation.position:f}"
            meta["native_confidence"] = f"{observation.confidence:f}"
            meta["native_cursor"] = str(cursor.reached)
        return replies.event("text_progress", self._session_id, meta, segment_id=anchor.segment)

    def _terminal(self, ending: Ended, now: float) -> str:
        timing = self._config.timing or self._config.timing_context
        meta = timing.extra | timing.model_dump(exclude={"extra"}, exclude_none=True)
        meta["final_output_sample"] = self._session.samples_sent
        meta["output_sample_rate"] = self._sample_rate
        meta["audio_chunk_count"] = self._chunks_sent
        meta["server_total_latency_ms"] = (now - self._started_at) * 1000
        if self._session.first_audio_seconds is not None:
            meta["server_ttft_raw_ms"] = self._session.first_audio_seconds * 1000
        if ending.outcome == "error":
            meta["error_type"] = ending.code
            meta["error_phase"] = "synthesis" if ending.code in SERVER_FAULTS else "request"
            refusal = Refusal(ending.code, ending.detail)
            return replies.error(self._session_id, refusal, self.keeps_socket, meta)
        if ending.outcome == "cancelled":
            meta["cancel_reason"] = ending.detail
        meta["terminal_reason"] = ending.outcome
        meta["websocket_connection_reusable"] = True
        return replies.event("done", self._session_id, replies.strings(meta))
