"""The engine's loop: receive commands, choose slots, speak, observe, report."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Protocol

import numpy as np
import torch

from observer.streaming import Observer
from server.backbones.base import Backbone, SlotFault, Step
from server.engine.messages import (
    Allow,
    Begin,
    Close,
    Command,
    Open,
    Progress,
    Reading,
    Report,
    Say,
    Starved,
)
from server.engine.observers import Observers
from server.errors import Refusal

log = logging.getLogger(__name__)

_URGENT_SECONDS = 0.6
"""A session with less audio than this in hand gets every frame as soon as it is made."""

_SAFE_SECONDS = 1.2
"""Where sessions take turns, none starts to speak while another has less than this in hand: a late
start is better than a stutter."""


class Histogram(Protocol):
    def observe(self, amount: float) -> None: ...


@dataclass(eq=False)
class Stream:
    """A session's line to the engine. Only `send` and `reports` are for the session's thread."""

    slot: int
    send: Callable[[Command], None]
    wake: Callable[[], object]
    reports: deque[Report] = field(default_factory=deque)  # Bounded by what `Allow` has allowed.

    def report(self, report: Report) -> None:
        self.reports.append(report)
        if not isinstance(report, Progress) or report.step.audio.numel() or report.step.end:
            self.wake()


@dataclass
class _Job:
    """The segment that a stream is speaking."""

    stream: Stream
    segment: int
    steps: int = 0
    allowed: Allow = field(default_factory=lambda: Allow(0, None))
    starved: bool = False
    labels: Sequence[int] | None = None
    """News for the observer. Many fragments may come before a step needs it."""


class Engine:
    def __init__(
        self,
        backbone: Backbone,
        observers: Observers,
        step_time: Histogram,
        observer_time: Histogram,
    ) -> None:
        self._backbone, self._observers = backbone, observers
        self._step_time, self._observer_time = step_time, observer_time
        shares_device = observers.device == backbone.device
        captured = backbone.capture(observers.step if shares_device else None)
        self.observes_in_step = captured and shares_device
        self._commands: SimpleQueue[tuple[Stream, Command] | None] = SimpleQueue()
        self._free = deque(range(backbone.slots))
        self._jobs: dict[int, _Job] = {}
        self._followed: dict[int, Observer] = {}  # By slot.
        self.working_since = math.inf  # When the turn of the loop that is under way began.

    @property
    def sessions(self) -> int:
        return self._backbone.slots - len(self._free)

    def open(self, request: Open, wake: Callable[[], object]) -> Stream:
        """Take a free slot, until `Close` is sent. The engine's thread will call `wake`."""

        def send(command: Command) -> None:
            self._commands.put((stream, command))
            if isinstance(command, Close):  # The next owner's commands queue up behind this one.
                self._free.appendleft(stream.slot)

        stream = Stream(self._free.popleft(), send, wake)
        send(request)
        return stream

    def stop(self) -> None:
        self._commands.put(None)

    @torch.inference_mode()
    def run(self) -> None:
        batch: list[_Job] = []
        while self._receive(wait=not batch):
            if batch := self._choose():
                with self._failing([job.stream for job in batch]):
                    self._step(batch)

    def _receive(self, wait: bool) -> bool:
        """Apply the commands that have come. Return False once told to stop."""
        self.working_since = math.inf
        messages = [self._commands.get()] if wait else []
        self.working_since = time.monotonic()
        messages += [self._commands.get() for _ in range(self._commands.qsize())]
        for message in messages:
            if message is None:
                return False
            with self._failing([message[0]]):
                self._apply(*message)
        return True

    def _apply(self, stream: Stream, command: Command) -> None:
        slot, job = stream.slot, self._jobs.get(stream.slot)
        match command:
            case Open(style, head):
                self._backbone.open(slot, style)
                self._observers.assign(slot, head)
                if head is not None:
                    self._followed[slot] = self._observers.each[head]
            case Begin(segment):
                self._backbone.begin(slot)
                self._jobs[slot] = _Job(stream, segment)
            case Say(text, labels, last) if job:
                self._backbone.feed(slot, text, last)
                job.labels = labels
            case Allow() if job:
                job.allowed = command
            case Close():
                self._jobs.pop(slot, None)
                self._followed.pop(slot, None)

    def _choose(self) -> list[_Job]:
        """The jobs that can go on, the nearest to running out of audio first."""
        batch = []
        for slot, job in self._jobs.items():
            if not self._backbone.is_ready(slot):
                if not job.starved:
                    job.starved = True
                    job.stream.report(Starved())
            elif job.steps < job.allowed.frames:
                batch.append(job)
        batch.sort(key=self._seconds_in_hand)
        if not self._backbone.info.batches:
            playing = [job for job in batch if job.steps or job.allowed.plays_at is not None]
            if playing and self._seconds_in_hand(playing[0]) < _SAFE_SECONDS:
                return playing
        return batch

    def _seconds_in_hand(self, job: _Job) -> float:
        made = job.steps * self._backbone.info.frame_seconds
        if job.allowed.plays_at is None:
            return made
        return job.allowed.plays_at + made - self.working_since

    def _step(self, batch: list[_Job]) -> None:
        started = time.monotonic()
        self._brief_observers([job for job in batch if job.labels is not None])
        urgent = sum(self._seconds_in_hand(job) < _URGENT_SECONDS for job in batch)
        steps = self._backbone.step([job.stream.slot for job in batch], urgent)
        for step, heard in zip(steps, self._observe(steps), strict=True):
            job = self._jobs.pop(step.slot) if step.end else self._jobs[step.slot]
            job.steps += 1
            job.stream.report(Progress(job.segment, step, self._reading(job, heard)))
            job.starved = False
        self._step_time.observe(time.monotonic() - started)

    def _observe(self, steps: list[Step]) -> list[Sequence[float]]:
        heard: list[Sequence[float]] = [step.heard for step in steps]
        slots = [step.slot for step in steps]
        if not self.observes_in_step and not self._followed.keys().isdisjoint(slots):
            started = time.monotonic()
            with self._dropping_to_ema(slots):
                rows = np.array([slots, [step.token for step in steps]], np.int64)
                inputs = (torch.from_numpy(row).to(self._observers.device) for row in rows)
                heard = self._observers.step(*inputs).tolist()
            self._observer_time.observe(time.monotonic() - started)
        return heard

    def _reading(self, job: _Job, heard: Sequence[float]) -> Reading | None:
        if observer := self._followed.get(job.stream.slot):
            if all(map(math.isfinite, heard)):
                return Reading(job.steps - observer.lookahead, *heard)
            log.error("the observer lost its numbers; its session goes on with ema")
            del self._followed[job.stream.slot]
        return None

    def _brief_observers(self, jobs: list[_Job]) -> None:
        for observer in self._observers.each:
            own = {j.stream.slot: j for j in jobs if self._followed.get(j.stream.slot) is observer}
            if beginning := [slot for slot, job in own.items() if not job.steps]:
                with self._dropping_to_ema(beginning):
                    observer.reset(*beginning)
            for slot, job in own.items():
                with self._dropping_to_ema([slot]):
                    observer.set_labels(slot, job.labels or ())
        for job in jobs:
            job.labels = None

    @contextmanager
    def _dropping_to_ema(self, slots: list[int]) -> Iterator[None]:
        try:
            yield
        except Exception:
            log.exception("the observer failed; its sessions go on with ema")
            for slot in slots:
                self._followed.pop(slot, None)

    @contextmanager
    def _failing(self, streams: list[Stream]) -> Iterator[None]:
        """A fault ends the sessions that it touched, and no others."""
        try:
            yield
        except Exception as error:
            if isinstance(error, SlotFault):
                streams = [stream for stream in streams if stream.slot == error.slot]
            if not isinstance(error, Refusal):
                log.exception("the engine failed for %d sessions", len(streams))
            for stream in streams:
                self._jobs.pop(stream.slot, None)
                stream.report(error)
