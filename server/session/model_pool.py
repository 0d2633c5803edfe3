"""The server's models on their one engine, and which of them has room for another session."""

import time
from collections.abc import Callable

from server.backbones.base import Style
from server.engine import admission
from server.engine.channel import Channel
from server.engine.engine import Engine
from server.engine.messages import CloseSlot, Command, OpenSlot
from server.errors import Refusal
from server.metrics import Metrics
from server.voices.loaded_model import LoadedModel


class ModelPool:
    def __init__(self, max_sessions: int | None, metrics: Metrics) -> None:
        """`max_sessions` is for all models together. Without it, the limits follow the load."""
        self.engine = Engine()
        self.models: list[LoadedModel] = []  # A voice's `model` is an index into this.
        self._max_sessions = max_sessions
        self._metrics = metrics

    @property
    def active_sessions(self) -> int:
        return sum(model.runner.active_sessions for model in self.models)

    @property
    def load(self) -> float:
        return admission.load_of([model.runner for model in self.models], time.monotonic())

    def max_sessions(self, model: LoadedModel) -> int:
        """How many sessions there would be in all, if this model took all that it now may."""
        runner = model.runner
        others = [other.runner for other in self.models if other is not model]
        sessions_elsewhere = sum(other.active_sessions for other in others)
        if self._max_sessions:
            return min(sessions_elsewhere + runner.slots, self._max_sessions)
        if model.info.batches:
            return sessions_elsewhere + runner.slots
        return sessions_elsewhere + admission.sessions_in_real_time(
            runner, others, time.monotonic()
        )

    def check_room(self, model: LoadedModel) -> None:
        limit = self.max_sessions(model)
        if self.active_sessions >= limit:
            raise self.busy(limit)

    def busy(self, sessions: int) -> Refusal:
        self._metrics.refusals.labels("max_sessions").inc()
        message = f"busy: all {sessions} sessions are in use (model.max_sessions)"
        return Refusal("max_sessions", message)


class SlotLease:
    """The one slot that a session holds. It moves when a segment needs another model."""

    def __init__(self, pool: ModelPool, wake: Callable[[], object]) -> None:
        """It holds no slot until `switch_to` is first called."""
        self.channel = Channel(slot=-1, send=lambda command: None, wake=wake)
        self._pool = pool
        self.model: LoadedModel | None = None
        self._style: Style | None = None

    def send(self, command: Command) -> None:
        self.channel.send(command)

    def switch_to(self, model: LoadedModel, style: Style, has_spoken: bool) -> None:
        """For use between segments. A session that has spoken needs only a free slot."""
        if model is not self.model:
            self.release()
            if not has_spoken:
                self._pool.check_room(model)
            elif not model.runner.free_slots:
                raise self._pool.busy(model.runner.slots)
            self.channel = self._pool.engine.open(model.runner, OpenSlot(style), self.channel.wake)
        elif style != self._style:
            self.send(OpenSlot(style))
        self.model = model
        self._style = style

    def release(self) -> None:
        if self.model:
            self.model = None
            self.send(CloseSlot())
