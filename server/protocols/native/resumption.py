"""The sessions that a new socket may take up, by their tokens."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from server.config import ServerSettings
from server.errors import Refusal
from server.protocols.native.turn import Turn

_SHORTEST_TOKEN = 16


class _Entry(NamedTuple):
    turn: Turn
    let_go: Callable[[], object]
    """Takes the turn from its socket, which may not know yet that it is dead, or from its timer."""


class Resumables:
    def __init__(self, settings: ServerSettings) -> None:
        self._settings = settings
        self._entries: dict[str, _Entry] = {}
        self._parked: dict[Turn, None] = {}  # The oldest first; at most `max_connections`.

    def check_new(self, token: str) -> None:
        if len(token) < _SHORTEST_TOKEN:
            message = f"a resume token has at least {_SHORTEST_TOKEN} characters"
            raise Refusal("invalid_resume_token", message)
        if token in self._entries and not self._entries[token].turn.session.has_ended:
            raise Refusal("invalid_resume_token", "another session has this resume token")

    def find(self, token: str) -> Turn:
        if token not in self._entries:
            message = "no session has this token, or it has expired (server.resume_seconds)"
            raise Refusal("invalid_resume_token", message)
        return self._entries[token].turn

    def hold(self, turn: Turn, let_go: Callable[[], object]) -> None:
        assert turn.token
        if before := self._entries.get(turn.token):
            self._parked.pop(before.turn, None)
            before.let_go()
        self._entries[turn.token] = _Entry(turn, let_go)

    def park(self, turn: Turn) -> None:
        """Its socket has gone. It keeps its slot for a while, and makes no speech."""
        if not self._holds(turn):
            turn.session.cancel("disconnected")
            return
        assert turn.token
        timer = asyncio.get_running_loop().call_later(
            self._settings.resume_seconds, self.drop, turn
        )
        self._entries[turn.token], self._parked[turn] = _Entry(turn, timer.cancel), None
        if len(self._parked) > self._settings.max_connections:
            self.drop(next(iter(self._parked)))

    def drop(self, turn: Turn) -> None:
        turn.session.cancel("disconnected")
        if turn.token and self._holds(turn):
            entry = self._entries.pop(turn.token)
            if turn in self._parked:
                del self._parked[turn]
                entry.let_go()

    def _holds(self, turn: Turn) -> bool:
        return turn.token in self._entries and self._entries[turn.token].turn is turn
