"""One model's part of the engine: its slots, the batch that goes next, and the step itself."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Protocol

from server.backbones.base import Backbone, NetworkBackbone, SlotFault, Step
from server.engine.channel import Channel
from server.engine.load_meter import LoadMeter
from server.engine.messages import (
    NO_BUDGET,
    AbandonSegment,
    AppendText,
    AudioArrived,
    BeginSegment,
    CloseSlot,
    Command,
    EarlyAudio,
    FrameBudget,
    OpenSlot,
    Prefetch,
    Progress,
    Starved,
)
from server.engine.observers import ObserverPool
from server.errors import Refusal

log = logging.getLogger(__name__)

_URGENT_SECONDS = 0.6
"""A session with less audio than this buffered gets every frame as soon as it is made."""

_SAFE_SECONDS = 1.2
"""Where sessions take turns, none starts to speak while another has less than this buffered. A late
start is better than a stutter."""


class Histogram(Protocol):
    def observe(self, amount: float) -> None: ...


@dataclass
class _Job:
    """The segment that a slot is speaking."""

    channel: Channel
    attempt: int
    steps: int = 0
    budget: FrameBudget = NO_BUDGET
    is_starved: bool = False
    busy_seconds: float = 0
    """How much of the engine's time it has taken."""


class Batch(NamedTuple):
    jobs: list[_Job]
    """The nearest to running out of audio comes first."""
    urgent: int
    """How many of them need their audio at once."""
    buffered_seconds: float
    """How long the first one's listener can go on playing without another frame."""


class ModelRunner:
    """Only the engine's thread calls its methods."""

    def __init__(
        self,
        backbone: Backbone,
        observers: ObserverPool,
        step_time: Histogram,
        observer_time: Histogram,
    ) -> None:
        self.slots = backbone.slots
        self.free_slots = deque(range(backbone.slots))  # Sessions take and return them.
        self.observers = observers
        self.load_meter = LoadMeter()
        self._backbone = backbone
        self._remote = backbone if isinstance(backbone, NetworkBackbone) else None
        self._step_time = step_time
        self._observer_time = observer_time
        self._jobs: dict[int, _Job] = {}  # By slot.
        self._repeatable_slots: set[int] = set()  # Their sessions have a seed, or are greedy.
        can_join_step = bool(observers.observers) and observers.device == backbone.device
        is_captured = backbone.capture(observers if can_join_step else None)
        self.observes_in_step = is_captured and can_join_step

    @property
    def active_sessions(self) -> int:
        return self.slots - len(self.free_slots)

    def apply(self, channel: Channel, command: Command) -> None:
        with self._failing([channel]):
            slot = channel.slot
            job = self._jobs.get(slot)
            match command:
                case OpenSlot(style):
                    self._backbone.open(slot, style)
                    if self._remote:
                        self._remote.wake_with(slot, partial(channel.send, AudioArrived()))
                    self._repeatable_slots.discard(slot)
                    if style.sampling.seed is not None or style.sampling.temperature == 0:
                        self._repeatable_slots.add(slot)
                case BeginSegment(attempt, head):
                    self._backbone.begin(slot)
                    self.observers.begin(slot, head)
                    self._jobs[slot] = _Job(channel, attempt)
                case AppendText(text, labels, last) if job:
                    self._backbone.feed(slot, text, last)
                    self.observers.set_labels(slot, labels)
                case AbandonSegment() if job:
                    del self._jobs[slot]
                    if self._remote:
                        self._remote.begin(slot)  # This ends the segment's request.
                case FrameBudget() if job:
                    job.budget = command
                case Prefetch(text, style) if self._remote:
                    self._remote.prefetch(slot, text, style)
                case CloseSlot():
                    self._jobs.pop(slot, None)
                    if self._remote:
                        self._remote.close(slot)

    def next_batch(self, now: float) -> Batch | None:
        """The jobs that can go on, if any can."""
        jobs = sorted(self._ready_jobs(), key=lambda job: self._buffered_seconds(job, now))
        # An upstream may send no faster than real time, so its listeners may never be safe.
        if not self._backbone.info.batches and self._remote is None:
            playing = [job for job in jobs if job.steps or job.budget.plays_at is not None]
            if playing and self._buffered_seconds(playing[0], now) < _SAFE_SECONDS:
                jobs = playing
        if not jobs:
            return None
        urgent = sum(self._buffered_seconds(job, now) < _URGENT_SECONDS for job in jobs)
        return Batch(jobs, urgent, self._buffered_seconds(jobs[0], now))

    def must_be_repeatable(self, batch: Batch) -> bool:
        """Whether a seeded session's speech would change if this step had fewer threads."""
        if not self._backbone.info.depends_on_thread_count:
            return False
        slots = (job.channel.slot for job in batch.jobs)
        return not self._repeatable_slots.isdisjoint(slots)

    def step(self, batch: Batch) -> None:
        channels = [job.channel for job in batch.jobs]
        slots = [channel.slot for channel in channels]
        with self._failing(channels):
            if self._send_early_audio(batch.jobs):
                return
            started = time.monotonic()
            self.observers.prepare(slots)
            steps = self._backbone.step(slots, batch.urgent)
            steps = self._observe(steps)
            seconds = time.monotonic() - started
            self._step_time.observe(seconds)
            # A model that does not batch works only for the first job.
            worked_for = batch.jobs if self._backbone.info.batches else batch.jobs[:1]
            for job in worked_for:
                job.busy_seconds += seconds / len(worked_for)
            self._report(steps)

    def _send_early_audio(self, jobs: list[_Job]) -> bool:
        """Return whether there was any. Listeners then have it without waiting for a step."""
        if self._remote is None:
            return False
        has_sent = False
        for job in jobs:
            audio = self._remote.take_early_audio(job.channel.slot, job.budget.frames - job.steps)
            if len(audio):
                job.channel.report(EarlyAudio(job.attempt, audio))
                has_sent = True
        return has_sent

    def _ready_jobs(self) -> Iterator[_Job]:
        for slot, job in self._jobs.items():
            if not self._backbone.is_ready(slot):
                if not job.is_starved:
                    job.is_starved = True
                    job.channel.report(Starved())
            elif job.steps < job.budget.frames and not self._waits_for_network(slot):
                yield job

    def _waits_for_network(self, slot: int) -> bool:
        return self._remote is not None and self._remote.is_waiting(slot)

    def _buffered_seconds(self, job: _Job, now: float) -> float:
        seconds_made = job.steps * self._played_seconds_per_frame(job)
        if job.budget.plays_at is None:
            return seconds_made
        return job.budget.plays_at + seconds_made - now

    def _played_seconds_per_frame(self, job: _Job) -> float:
        return self._backbone.info.frame_seconds / job.budget.tempo

    def _observe(self, steps: list[Step]) -> list[Step]:
        if self.observes_in_step or not self.observers.follows_any([step.slot for step in steps]):
            return steps
        started = time.monotonic()
        steps = self.observers.observe(steps)
        self._observer_time.observe(time.monotonic() - started)
        return steps

    def _report(self, steps: list[Step]) -> None:
        for step in steps:
            job = self._jobs[step.slot]
            job.steps += 1
            job.is_starved = False
            if step.end:
                del self._jobs[step.slot]
                self._record_cost(job)
            observation = self.observers.observation_of(step, job.steps)
            job.channel.report(Progress(job.attempt, step, observation))

    def _record_cost(self, job: _Job) -> None:
        """Only whole segments count. The first frames of one cost several times what the rest do,
        so a run of interruptions would make the machine look slow."""
        speech_seconds = job.steps * self._played_seconds_per_frame(job)
        now = time.monotonic()
        self.load_meter.record(job.busy_seconds, speech_seconds, self.active_sessions, now)

    @contextmanager
    def _failing(self, channels: list[Channel]) -> Iterator[None]:
        """A fault ends the sessions that it touched, and no others."""
        try:
            yield
        except Exception as error:
            if isinstance(error, SlotFault):
                channels = [channel for channel in channels if channel.slot == error.slot]
                if isinstance(error.__cause__, Refusal):
                    error = error.__cause__
            if not isinstance(error, Refusal):
                log.exception("the engine failed for %d sessions", len(channels))
            for channel in channels:
                self._jobs.pop(channel.slot, None)
                channel.report(error)
