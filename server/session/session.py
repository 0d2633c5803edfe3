"""The core under every protocol: it takes messages and the time, and returns events."""

import logging
import math
from collections.abc import Callable

from observer.timing.marks import Marks
from observer.timing.subtitles import Cue, cues
from observer.timing.timeline import Timeline
from observer.timing.word_map import PlannedPiece
from server.errors import Refusal
from server.metrics import Metrics
from server.session.accounting import SessionAccount
from server.session.delivery import Delivery
from server.session.events import Ended, Event, Interruption
from server.session.model_pool import SlotLease
from server.session.output import Output
from server.session.request import SessionRequest
from server.session.speech.synthesis import Synthesis
from server.session.speech.voice_router import VoiceRouter
from server.session.text.piece_queue import PieceQueue
from server.session.text.script_filter import ScriptFilter
from server.session.text.segment_queue import SegmentQueue
from server.settings import SessionSettings
from tnplan import TNPlan
from tnplan.detection import UNKNOWN

log = logging.getLogger(__name__)


class Session:
    """Call `poll` after any other call, when the engine wakes the session, and at `deadline`.

    Times are in seconds on the monotonic clock, and samples are counted at the client's rate.
    """

    def __init__(
        self,
        request: SessionRequest,
        router: VoiceRouter,
        slot: SlotLease,
        script_filter: ScriptFilter,
        settings: SessionSettings,
        metrics: Metrics,
        now: float,
    ) -> None:
        self.has_ended = False
        self.deadline = now
        self.text_length = 0  # In code points.
        self._request = request
        self._settings = settings
        self._slot = slot
        self._fragments: list[str] = []
        self._last_text_at = now
        self._last_engine_wait_at = now
        self._account = SessionAccount(request, metrics)

        rules = router.text_rules
        language = rules.language if request.normalize else UNKNOWN
        plan = TNPlan(language, request.lexicon, rules.candidates)
        self._timeline = Timeline()
        self._marks = Marks(self._timeline)
        pieces = PieceQueue(plan, settings, request.previous_text)
        self._queue = SegmentQueue(pieces, rules, script_filter, settings, self._timeline)
        self._output = Output(request.format, rules.sample_rate)
        self._delivery = Delivery(self._output, request.paced, metrics)
        self._synthesis = Synthesis(
            self._queue,
            self._timeline,
            self._marks,
            self._delivery,
            slot,
            router,
            script_filter,
            settings.max_lead_seconds,
            metrics,
        )

    # Text in.

    @property
    def is_text_complete(self) -> bool:
        return self._queue.is_closed

    def add_text(self, text: str, now: float) -> None:
        """Text that is refused, or comes after the end, is not spoken but counts as unheard."""
        if self.text_length + len(text) <= 2 * self._settings.max_text_length:
            self._fragments.append(text)
            self.text_length += len(text)
        if self.has_ended:
            return
        self._queue.add(text, now)
        self._last_text_at = now
        if self._delivery.first_text_at is None:
            self._delivery.first_text_at = now

    def flush(self) -> None:
        """Speak all of the text so far, without waiting for more."""
        self._queue.flush()

    def end_text(self) -> None:
        self._queue.close()

    # Events out.

    @property
    def samples_sent(self) -> int:
        return self._output.samples_sent

    @property
    def first_audio_seconds(self) -> float | None:
        """From the first text to the first audio."""
        return self._delivery.first_audio_seconds

    @property
    def is_waiting_for_text(self) -> bool:
        """Whether speech has run out of text since the last audio."""
        return self._delivery.lacked_text

    def wake_with(self, wake: Callable[[], object]) -> None:
        self._slot.channel.wake = wake

    def poll(self, now: float) -> list[Event]:
        try:
            if not self.has_ended:
                self._advance(now)
        except Refusal as refusal:
            self.fail(refusal)
        except Exception as error:
            log.exception("a session failed")
            self.fail(Refusal("engine_error", f"the session failed ({type(error).__name__})"))
        return self._delivery.take_events()

    # Playback, and what was heard. All of these work after the end too.

    @property
    def quiet_at(self) -> float:
        """When text last came, or when playback ends if that is later."""
        return max(self._last_text_at, self._delivery.playhead.runs_dry_at)

    def report_playback(self, sample: int, now: float) -> None:
        playhead = self._delivery.playhead
        is_known_to_be_over = sample >= self.samples_sent and playhead.runs_dry_at <= now
        if not is_known_to_be_over:
            playhead.report(sample / self._output.format.sample_rate, now)

    def estimate_playback(self, now: float) -> int:
        return round(self._delivery.playhead.position(now) * self._output.format.sample_rate)

    def heard(self, played: int) -> Interruption:
        """What a listener has heard after `played` samples."""
        played = min(played, self.samples_sent)
        text = self._timeline.heard("".join(self._fragments), played)
        return Interruption(text, self._marks.names_passed(played), self._synthesis.estimate.basis)

    def sample_at(self, position: float) -> float:
        """Where speech reached a position in the spoken text, or infinity if it has yet to."""
        return self._timeline.sample_at(position)

    def subtitle_cues(self) -> list[Cue]:
        return cues(self._timeline, self.samples_sent, self._output.format.sample_rate)

    # The end.

    def cancel(self, reason: str) -> None:
        self._end(Ended("cancelled", reason))

    def fail(self, refusal: Refusal) -> None:
        self._end(Ended("error", str(refusal), refusal.code))

    def confirm_delivery(self) -> None:
        """The speech of a session that has completed has reached the client whole."""
        self._close_account(Ended("completed"))

    def _end(self, ending: Ended) -> None:
        """Finishing, cancelling and failing all release the slot here."""
        if not self.has_ended:
            self.has_ended = True
            self.deadline = math.inf
            self._slot.release()
            self._delivery.send(ending)
        if ending.outcome != "completed" or not self._request.confirms_delivery:
            self._close_account(ending)

    def _close_account(self, ending: Ended) -> None:
        if not self._account.is_closed:
            self._account.close(ending, self.text_length, self._delivery)

    def _advance(self, now: float) -> None:
        self._synthesis.receive_reports(now)
        self._queue.advance(now)
        for event in self._queue.take_events():
            self._delivery.send(event)
            if isinstance(event, PlannedPiece):
                self._marks.add(event)
        synthesis_deadline = self._synthesis.advance(now)
        if self._queue.is_finished:
            self._synthesis.complete()
            self._end(Ended("completed"))
            return
        self._check_audio_limit()
        if self._synthesis.is_waiting_for_engine:
            self._last_engine_wait_at = now
        self.deadline = min(self._queue.deadline, synthesis_deadline, self._check_idleness(now))

    def _check_audio_limit(self) -> None:
        limit = self._settings.max_audio_seconds
        if self._output.seconds_sent > limit:
            message = f"a session makes at most {limit:g} seconds (session.max_audio_seconds)"
            raise Refusal("audio_too_long", message)

    def _check_idleness(self, now: float) -> float:
        """Return when the session will have been idle for too long."""
        audio_until = self.quiet_at if self._request.paced else self._delivery.last_audio_at
        limit = self._settings.max_idle_seconds
        idle_at = max(audio_until, self._last_text_at, self._last_engine_wait_at) + limit
        if now >= idle_at:
            message = f"no text or speech for {limit:g} seconds (session.max_idle_seconds)"
            raise Refusal("idle_timeout", message)
        return idle_at
