"""What Prometheus sees. No label ever holds anything that a client sent."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from server import __version__
from server.errors import SERVER_FAULTS

# Histogram buckets, in seconds.
_WAITS = (0.005, 0.01, 0.02, 0.04, 0.08, 0.12, 0.16, 0.2, 0.25, 0.35, 0.5, 1, 2, 5)
_LEADS = (0, 0.08, 0.16, 0.32, 0.5, 1, 1.5, 2, 2.5, 3, 5)
_STEPS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 1)

_PREFIX = "nativecursor_"
_BASES = ["native_cursor_v1", "model_durations_v1", "ema_frame_ratio_v1"]
_OUTCOMES = [
    "completed",
    "cancelled",
    "unreachable",
    "timeout",
    "rate_limited",
    "server_error",
    "refused",
    "cut_off",
    "bad_audio",
]


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        build = Info(f"{_PREFIX}build", "The server's version", registry=self.registry)
        build.info({"version": __version__})

        # Speed.
        self.first_audio = self._histogram(
            "time_to_first_audio_seconds", "From a session's first text to its first audio", _WAITS
        )
        self.engine_step = self._histogram("engine_step_seconds", "One step of a batch", _STEPS)
        self.observer_step = self._histogram(
            "observer_step_seconds", "The observer's part, unless a CUDA graph holds it", _STEPS
        )
        self.playback_lead = self._histogram(
            "playback_lead_seconds", "The audio that a player had left when more was sent", _LEADS
        )
        self.underruns = self._counter("underruns", "Times that a player ran out with text left")

        # Capacity.
        self.active_sessions = self._gauge("active_sessions", "Sessions that hold a slot")
        self.max_sessions = self._gauge("max_sessions", "The limit on sessions now in force")
        self.engine_load = self._gauge(
            "engine_load", "The share of the engine's time that the active sessions need"
        )
        self.ready = self._gauge("ready", "1 if new sessions are taken")
        self.connections = self._gauge("connections", "Open sockets and API requests")
        self.tasks = self._gauge("tasks", "Tasks on the event loop")
        self.refusals = self._counter(
            "refusals",
            "Callers turned away",
            reason=["max_sessions", "max_connections", "unauthorized", "origin_not_allowed"],
        )

        # Work done.
        self.sessions = self._counter("sessions", "Sessions ended", outcome=[], code=[])
        for outcome in "completed", "cancelled":
            self.sessions.labels(outcome, "")
        for code in SERVER_FAULTS:
            self.sessions.labels("error", code)
        self.resumes = self._counter("resumes", "Sessions taken up on a new socket")
        self.characters = self._counter("characters", "Code points of text in sessions that ended")
        self.audio_seconds = self._counter("audio_seconds", "Audio sent in sessions that ended")

        # Upstream servers.
        self.upstream_requests = self._counter(
            "upstream_requests", "Requests for speech, each retry included", outcome=_OUTCOMES
        )
        self.upstream_first_audio = self._histogram(
            "upstream_first_audio_seconds", "From a request for speech to its first audio", _WAITS
        )

        # The cursor.
        anchors = self._counter("anchors", "Anchors sent", basis=_BASES)
        self.anchors = {basis: anchors.labels(basis) for basis in _BASES}
        self.fallbacks = self._counter(
            "fallbacks",
            "Falls from native to ema",
            reason=["head_load", "observer_fault", "stalled"],
        )
        self.guard_events = self._counter(
            "guard_events",
            "Segments in which the model misbehaved",
            kind=["runaway", "loop", "silence", "length", "early_stop"],
        )

    def _histogram(self, name: str, about: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(_PREFIX + name, about, buckets=buckets, registry=self.registry)

    def _gauge(self, name: str, about: str) -> Gauge:
        return Gauge(_PREFIX + name, about, registry=self.registry)

    def _counter(self, name: str, about: str, **labels: list[str]) -> Counter:
        """Each value that is listed for a label starts at zero, so that `rate` sees it rise."""
        counter = Counter(_PREFIX + name, about, list(labels), registry=self.registry)
        for values in labels.values():
            for value in values:
                counter.labels(value)
        return counter
