"""Where the client's player is, as far as the server can tell."""

import math


class Playhead:
    """Models a player that starts at once and stalls when it runs out. Times are in seconds."""

    def __init__(self) -> None:
        self._sent = 0.0
        self._origin = -math.inf  # When the audio would have had to start, had it never stalled.

    def position(self, now: float) -> float:
        return min(now - self._origin, self._sent)

    def send(self, seconds: float, now: float) -> bool:
        """Note that audio goes out. Return whether the player had run dry waiting for it."""
        stalled = self._sent > 0 and now - self._origin > self._sent
        self.report(self.position(now), now)
        self._sent += seconds
        return stalled

    def report(self, played: float, now: float) -> None:
        self._origin = now - played
