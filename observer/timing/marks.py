"""Finds the sample for each `<mark name="…"/>`: where the word after it begins."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from observer.timing.timeline import Timeline
from observer.timing.word_map import PlannedPiece
from tnplan.markup import mark_name


class Mark(NamedTuple):
    """Playback reaches a `<mark>` at `sample`. `raw_offset` is where its tag starts."""

    sample: int
    name: str
    raw_offset: int


@dataclass
class _PendingMark:
    name: str
    raw_offset: int
    spoken_offset: int
    next_letter: int | None = None
    """The position at which the next word has begun, once there is such a word."""


class Marks:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._pending: deque[_PendingMark] = deque()
        self._placed: list[Mark] = []

    @property
    def has_pending(self) -> bool:
        return bool(self._pending)

    def add(self, piece: PlannedPiece) -> None:
        if piece.letters:
            for mark in reversed(self._pending):
                if mark.next_letter is not None:
                    break
                mark.next_letter = piece.letters[0]
        elif (name := mark_name(piece.written)) is not None:
            self._pending.append(_PendingMark(name, piece.start, piece.spoken_start))

    def take_reached(self) -> list[Mark]:
        """The marks whose next word has now begun."""
        reached = []
        while self._pending and self._pending[0].next_letter is not None:
            sample = self._timeline.onset_at(self._pending[0].next_letter)
            if sample == math.inf:
                break
            reached.append(self._place_first(int(sample)))
        return reached

    def take_through(self, spoken_offset: float, sample: int) -> list[Mark]:
        """The marks up to a place in the spoken text where no word follows, as before a break."""
        reached = []
        while self._pending and self._pending[0].spoken_offset <= spoken_offset:
            reached.append(self._place_first(sample))
        return reached

    def names_passed(self, played: int) -> list[str]:
        return [mark.name for mark in self._placed if mark.sample <= played]

    def _place_first(self, sample: int) -> Mark:
        pending = self._pending.popleft()
        earliest = self._placed[-1].sample if self._placed else 0
        self._placed.append(Mark(max(sample, earliest), pending.name, pending.raw_offset))
        return self._placed[-1]
