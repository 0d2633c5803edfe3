"""Where the client's player is, as far as the server can tell."""

import math


class Playhead:
    """Models a player that starts at once and stalls when it runs out. Times are in seconds."""

    def __init__(self) -> None:
        self._sent = 0.0
        self._origin = -math.inf  # When the audio would have had to start, had it never stalled.

    @property
    def runs_dry_at(self) -> float:
        return self._origin + self._sent

    def position(self, now: float) -> float:
        return min(now - self._origin, self._sent)

    def send(self, seconds: float, now: float) -> None:
        self.report(self.position(now), now)
        self._sent += seconds

    def report(self, played: float, now: float) -> None:
        self._origin = now - played
