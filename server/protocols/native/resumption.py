"""The sessions that a new socket may take up, by their tokens."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from server.errors import Refusal
from server.protocols.native.turn import Turn

_SHORTEST_TOKEN = 16
_LEAST_ROOM = 32


@dataclass
class _Entry:
    turn: Turn
    let_go: Callable[[], object]
    """Takes the turn from its socket, which may not know yet that it is dead."""
    expiry: asyncio.TimerHandle | None = None


class Resumables:
    def __init__(self, grace_seconds: float) -> None:
        self._grace_seconds = grace_seconds
        self._entries: dict[str | None, _Entry] = {}  # The oldest first.

    def make_room(self, token: str, slots: int) -> None:
        """A session that has ended holds output but no slot, so those are kept to a like number."""
        if len(token) < _SHORTEST_TOKEN:
            message = f"a resume token has at least {_SHORTEST_TOKEN} characters"
            raise Refusal("invalid_resume_token", message)
        if entry := self._entries.get(token):
            if not entry.turn.session.has_ended:
                raise Refusal("invalid_resume_token", "another session has this resume token")
            self.drop(entry.turn)
        ended = [each.turn for each in self._entries.values() if each.turn.session.has_ended]
        for turn in ended[: -max(slots, _LEAST_ROOM)]:
            self.drop(turn)

    def find(self, token: str) -> Turn:
        if token not in self._entries:
            message = "no session has this token, or it has expired (server.resume_seconds)"
            raise Refusal("invalid_resume_token", message)
        return self._entries[token].turn

    def hold(self, turn: Turn, let_go: Callable[[], object]) -> None:
        if before := self._forget(turn):
            before.let_go()
        self._entries[turn.token] = _Entry(turn, let_go)

    def park(self, turn: Turn) -> None:
        """Its socket has gone. A resumable one keeps its slot a while, and makes no speech."""
        if entry := self._entry_of(turn):
            loop = asyncio.get_running_loop()
            entry.expiry = loop.call_later(self._grace_seconds, self.drop, turn)
        else:
            self.drop(turn)

    def drop(self, turn: Turn) -> None:
        self._forget(turn)
        turn.release()

    def _forget(self, turn: Turn) -> _Entry | None:
        if entry := self._entry_of(turn):
            del self._entries[turn.token]
            if entry.expiry:
                entry.expiry.cancel()
        return entry

    def _entry_of(self, turn: Turn) -> _Entry | None:
        entry = self._entries.get(turn.token)
        return entry if entry and entry.turn is turn else None
