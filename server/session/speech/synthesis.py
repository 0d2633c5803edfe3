"""The speech side of a session: it has the engine speak one segment after another."""

import math
from dataclasses import replace
from itertools import islice

import numpy as np

from observer.timing.marks import Mark, Marks
from observer.timing.timeline import Timeline
from server.engine.messages import (
    NO_BUDGET,
    AbandonSegment,
    BeginSegment,
    EarlyAudio,
    FrameBudget,
    Prefetch,
    Progress,
    Starved,
)
from server.errors import Refusal
from server.metrics import Metrics
from server.session.delivery import Delivery
from server.session.events import Anchor, Flushed, SegmentEnd, estimate_from
from server.session.model_pool import SlotLease
from server.session.speech.attempt import Attempt, Shortfall
from server.session.speech.voice_router import VoiceRouter
from server.session.text.script_filter import ScriptFilter
from server.session.text.segment import Segment
from server.session.text.segment_queue import MAX_SEGMENTS_AHEAD, SegmentQueue

_SILENCE_CHUNK_SECONDS = 0.08

_GRANTS_PER_LEAD = 4.5
"""How often the frame budget is topped up in `max_lead_seconds`. Each time costs a poll."""


class Synthesis:
    def __init__(
        self,
        queue: SegmentQueue,
        timeline: Timeline,
        marks: Marks,
        delivery: Delivery,
        slot: SlotLease,
        router: VoiceRouter,
        script_filter: ScriptFilter,
        max_lead_seconds: float,
        metrics: Metrics,
    ) -> None:
        language = router.first_language
        first_source = router.assign(Segment(0, language=language)).cursor_source
        self.estimate = estimate_from(first_source, language)  # How the latest place was found.
        self._queue = queue
        self._timeline = timeline
        self._marks = marks
        self._delivery = delivery
        self._slot = slot
        self._router = router
        self._script_filter = script_filter
        self._sample_rate = router.text_rules.sample_rate
        self._max_lead_seconds = max_lead_seconds
        self._stride_seconds = max_lead_seconds / _GRANTS_PER_LEAD
        self._metrics = metrics
        self._attempt: Attempt | None = None
        self._attempt_number = 0  # Of the one under way, or else of the next.
        self._attempt_start = 0  # In samples at the model's rate.
        self._budget = NO_BUDGET
        self._prefetched: Segment | None = None

    @property
    def is_waiting_for_engine(self) -> bool:
        """Whether the engine has all that it needs to make another frame."""
        attempt = self._attempt
        if attempt is None or not attempt.segment.is_whole:
            return False
        return attempt.frames_made < self._budget.frames

    def receive_reports(self, now: float) -> None:
        reports = self._slot.channel.reports
        while reports:
            report = reports.popleft()
            if isinstance(report, Progress):
                # A report with an earlier number was already on its way when its attempt was cut.
                if self._attempt and report.attempt == self._attempt_number:
                    self._deliver(self._attempt, report, now)
            elif isinstance(report, EarlyAudio):
                if self._attempt and report.attempt == self._attempt_number:
                    self._delivery.send_audio(self._attempt.take_early(report.audio), False, now)
            elif isinstance(report, Starved):
                self._delivery.lacked_text = True
            elif isinstance(report, Refusal):
                raise report
            else:
                raise Refusal("engine_error", f"synthesis failed ({type(report).__name__})")

    def advance(self, now: float) -> float:
        """Work on the first segment. Return when to be called next, if no report comes first."""
        self._announce_flush()
        if not self._queue.segments:
            self._delivery.lacked_text = True
            return self._send_trailing_marks(now)
        segment = self._queue.segments[0]
        if self._router.needs_whole_segment and not segment.is_whole:
            self._delivery.lacked_text = True
        elif not segment.silence:
            self._supply_engine(segment, now)
        elif not self._is_far_ahead(now):
            self._deliver_silence(segment, now)
            return now
        self._prefetch()
        return now + self._stride_seconds if self._delivery.paced else math.inf

    def complete(self) -> None:
        """Send the last anchor, which passes all of the text."""
        self._send_marks(self._marks.take_through(math.inf, self._sample_after(0)))
        last_attempt = max(self._attempt_number - 1, 0)
        self._anchor(self._sample_after(0), math.inf, last_attempt, share=1, is_final=True)

    def _supply_engine(self, segment: Segment, now: float) -> None:
        attempt = self._attempt or self._begin_attempt(segment)
        text = attempt.unsent_text()
        if text:
            self._slot.send(text)
        budget = self._budget_for(attempt, now)
        gained_seconds = (budget.frames - self._budget.frames) * attempt.played_frame_seconds
        is_small_change = 0 <= gained_seconds < self._stride_seconds - attempt.played_frame_seconds
        playback_changed = (budget.plays_at is None) != (self._budget.plays_at is None)
        if playback_changed or not is_small_change:
            self._budget = budget
            self._slot.send(budget)

    def _prefetch(self) -> None:
        """Have a remote model start on the next segment, so that no gap opens before it."""
        model = self._slot.model
        if model is None or not model.info.is_remote:
            return
        upcoming = islice(self._queue.segments, 1, MAX_SEGMENTS_AHEAD + 1)
        segment = next((each for each in upcoming if each.text), None)
        if segment and segment.is_whole and segment is not self._prefetched:
            self._prefetched = segment
            assignment = self._router.assign(segment)
            if assignment.model is model:
                self._slot.send(Prefetch(segment.text, assignment.style))

    def _begin_attempt(self, segment: Segment) -> Attempt:
        assignment = self._router.assign(segment)
        has_spoken = self._attempt_number > 0
        self._slot.switch_to(assignment.model, assignment.style, has_spoken)
        if self._router.needs_whole_segment:
            # The text has what any of the voices can speak, which may be more than this one can.
            scripts = assignment.model.info.scripts
            segment.text, notice = self._script_filter.apply(segment.text, scripts)
            if notice:
                self._delivery.send(notice)
        self._attempt = Attempt(segment, assignment, self._metrics)
        self._timeline.offer_revision(self._attempt.positions_in_hindsight)
        self._budget = NO_BUDGET
        head = assignment.cursor_source.head
        self._slot.send(BeginSegment(self._attempt_number, head.number if head else None))
        return self._attempt

    def _budget_for(self, attempt: Attempt, now: float) -> FrameBudget:
        """Stay at most `max_lead_seconds` ahead of playback, or if unpaced, of delivery."""
        playhead = self._delivery.playhead
        # This is negative while the player is still in earlier segments.
        seconds_played = playhead.position(now) - self._attempt_start / self._sample_rate
        if self._delivery.paced:
            seconds_consumed = seconds_played
        else:
            seconds_consumed = attempt.frames_delivered * attempt.played_frame_seconds
        frames = int((seconds_consumed + self._max_lead_seconds) / attempt.played_frame_seconds)
        plays_at = now - seconds_played if playhead.runs_dry_at > now else None
        return FrameBudget(frames, plays_at, attempt.tempo)

    def _is_far_ahead(self, now: float) -> bool:
        seconds_made = self._attempt_start / self._sample_rate
        lead_seconds = seconds_made - self._delivery.playhead.position(now)
        return self._delivery.paced and lead_seconds > self._max_lead_seconds

    def _deliver_silence(self, segment: Segment, now: float) -> None:
        """Deliver the next part of a break."""
        self._send_marks(self._marks.take_through(segment.start, self._sample_after(0)))
        samples = min(segment.silence, round(_SILENCE_CHUNK_SECONDS * self._sample_rate))
        segment.silence -= samples
        self._attempt_start += samples
        if not segment.silence:
            self._queue.pass_segment()
        is_last_for_now = not self._queue.segments
        self._delivery.send_audio(np.zeros(samples, np.float32), is_last_for_now, now)
        self._anchor(self._sample_after(0), 0, self._attempt_number, share=0)
        self._announce_flush()

    def _deliver(self, attempt: Attempt, progress: Progress, now: float) -> None:
        audio, places = attempt.advance(progress)
        segments = self._queue.segments
        if attempt.is_over:
            next_is_ready = len(segments) > 1 and segments[1].is_whole
            self._delivery.send_audio(audio, not next_is_ready, now)
        elif len(audio):
            self._delivery.send_audio(audio, False, now)
        segment = attempt.segment
        for frames, offset, estimate in places:
            self.estimate = estimate
            position = segment.start + offset
            share = offset / len(segment.text)
            self._anchor(self._sample_after(frames), position, self._attempt_number, share)
        if attempt.is_over:
            self._conclude(attempt)

    def _conclude(self, attempt: Attempt) -> None:
        segment = attempt.segment
        shortfall = attempt.finish()
        reason = "early_stop" if attempt.end == "eos" and shortfall else str(attempt.end)
        if reason != "eos":
            self._metrics.guard_events.labels(reason).inc()
            self._slot.send(AbandonSegment())
        self._attempt_start += attempt.samples_in(attempt.frames_delivered)
        end_sample = self._sample_after(0)
        self._delivery.send_after_audio(SegmentEnd(end_sample, self._attempt_number, reason))
        if shortfall:
            self._retry_or_give_up(segment, shortfall)
        else:
            end = segment.start + len(segment.text)
            self._anchor(end_sample, end, self._attempt_number, share=1, is_final=True)
            self._queue.pass_segment()
            self._announce_flush()
        self._attempt = None
        self._attempt_number += 1

    def _retry_or_give_up(self, segment: Segment, shortfall: Shortfall) -> None:
        start = segment.start + shortfall.offset
        if not shortfall.is_exact:
            self._timeline.retract_to(start)
        if segment.is_retry or not shortfall.can_retry:
            # What was heard is a prefix of the text. Going on would put the lost words in it.
            message = "the model did not finish a sentence, and the text from there on is unheard"
            raise Refusal("speech_incomplete", message)
        rest = segment.text[shortfall.offset :]
        self._queue.segments[0] = replace(segment, start=start, text=rest, is_retry=True)

    def _announce_flush(self) -> None:
        length = self._queue.take_flushed_length()
        if length is not None:
            self._delivery.send_after_audio(Flushed(self._sample_after(0), length))

    def _anchor(
        self, sample: int, position: float, segment: int, share: float, is_final: bool = False
    ) -> None:
        cursor = self._timeline.record(sample, position)
        anchor = Anchor(sample, cursor, self.estimate, segment, share, is_final)
        self._delivery.send_after_audio(anchor)
        if self._marks.has_pending and position < math.inf:
            self._send_marks(self._marks.take_reached())

    def _send_trailing_marks(self, now: float) -> float:
        """Marks after the last word wait for the next one only while more text is coming.

        Return when to be called again.
        """
        if not self._marks.has_pending:
            return math.inf
        if now < self._queue.idle_at:
            return self._queue.idle_at
        self._send_marks(self._marks.take_through(math.inf, self._sample_after(0)))
        return math.inf

    def _send_marks(self, marks: list[Mark]) -> None:
        for mark in marks:
            self._delivery.send_after_audio(mark)

    def _sample_after(self, frames: int) -> int:
        """The client's sample at which the attempt under way has so many frames."""
        samples = self._attempt.samples_in(frames) if self._attempt else 0
        return self._delivery.output.to_client_samples(self._attempt_start + samples)
