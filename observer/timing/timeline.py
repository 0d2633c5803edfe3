"""Ties delivered samples to the client's text.

Anchors, word times, marks, subtitles and "what was heard" all come from here, so they cannot
disagree. The timeline is a list of *points*, each a sample with its position in the spoken text.
`word_map.py` turns a position into an offset in the client's text.
"""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from observer.timing.word_map import Cursor, PlannedPiece, WordMap
from tnplan import Piece
from tnplan.plain_text import PlainText

Revision = Callable[[], Sequence[float]]


class TimedWord(NamedTuple):
    start: int
    """With whatever opens it."""
    end: int
    first_sample: int
    last_sample: int
    """Where the cursor passes it, a little before it has died away."""
    was_skipped: bool
    has_own_stop: bool


@dataclass(frozen=True)
class Heard:
    """The client's text in three parts."""

    heard: str
    partial: str
    """The word or the expression that was being spoken."""
    unheard: str
    heard_plain: str
    """`heard` as a reader would see it, with no markup."""
    partial_spoken: str
    """The words of `partial`'s reading that were heard."""


class Timeline:
    def __init__(self) -> None:
        self.word_map = WordMap()
        self.plain_text = PlainText()
        # The points. Neither list ever falls.
        self._samples = array("q", [0])
        self._positions = array("d", [0])
        self._skips: list[int] = []  # The index of each point that speech came to by a skip.
        self._announced_position = 0.0  # The furthest that `record` has returned.
        self._revision_starts: list[int] = []  # The index of each revision's first point.
        self._pending_revisions: dict[int, Revision] = {}  # By that index.

    @property
    def num_points(self) -> int:
        return len(self._samples)

    @property
    def last_sample(self) -> int:
        return self._samples[-1]

    def add_context(self, piece: Piece, written: str) -> None:
        """Take a piece of the text before the session's own. Its offsets are negative."""
        self.word_map.add_context(piece, written)
        self.plain_text.add(piece, written)

    def add_piece(self, piece: Piece, written: str) -> PlannedPiece:
        self.plain_text.add(piece, written)
        return self.word_map.add(piece, written)

    def record(self, sample: int, position: float) -> Cursor:
        """Add a point. Return the cursor for its anchor, which is never behind an earlier one."""
        self._add_point(sample, position)
        self._announced_position = max(position, self._announced_position)
        return self.word_map.cursor(self._announced_position)

    def skip(self, sample: int, position: float) -> None:
        """At `sample`, speech passes over the text up to `position` without saying it."""
        self._add_point(sample, self._positions[-1])
        self._skips.append(self.num_points)
        self._add_point(sample, position)

    def rewind(self, num_points: int) -> None:
        """Forget all points after the first so many."""
        del self._samples[num_points:]
        del self._positions[num_points:]
        del self._skips[bisect_left(self._skips, num_points) :]

    def retract_to(self, position: float) -> None:
        """Speech turns out not to have gone past `position`, whatever the last points said."""
        for index in range(bisect_right(self._positions, position), len(self._positions)):
            self._positions[index] = position
        # One more point keeps a revision of the earlier ones below it too.
        self._add_point(self._samples[-1], self._positions[-1])

    def offer_revision(self, revision: Revision) -> None:
        """Offer better positions for the points that come next.

        They are asked for only when an answer depends on them, by which time later speech is known.
        """
        self._revision_starts.append(len(self._samples))
        self._pending_revisions[len(self._samples)] = revision

    def position_at(self, sample: int) -> float:
        """Between two points, speech is taken to move evenly."""
        next_point = bisect_right(self._samples, sample)
        revisions_begun = bisect_right(self._revision_starts, next_point)
        if revisions_begun:
            self._revise(self._revision_starts[revisions_begun - 1])
        if next_point == len(self._samples):
            return self._positions[-1]
        return _interpolate(sample, self._samples, self._positions, next_point)

    def sample_at(self, position: float) -> float:
        """Where speech reached `position`, or infinity if it has yet to."""
        next_point = bisect_left(self._positions, position)
        if next_point == len(self._positions):
            return math.inf
        return math.ceil(_interpolate(position, self._positions, self._samples, next_point))

    def onset_at(self, position: int) -> float:
        """Where the word began whose first letter ends at `position`, or infinity if it has yet to.

        The letters that begin between two points share that time, and the marks between words
        take none of it. So this is earlier than `sample_at`, by when the letter has surely begun.
        """
        next_point = bisect_left(self._positions, position)
        if next_point == len(self._positions):
            return math.inf
        start = self._samples[next_point - 1]
        end = self._samples[next_point]
        letters_begun = self._positions[next_point] - (position - 1)
        return start + (end - start) / (2 * letters_begun)

    def was_skipped(self, first_letter: int, last_letter: int) -> bool:
        """Whether speech skipped most of the letters that begin between these two positions."""
        positions = self._positions
        start = first_letter - 1.0
        first_skip = bisect_right(self._skips, start, key=lambda point: positions[point])
        skipped = 0.0
        for index in range(first_skip, len(self._skips)):
            point = self._skips[index]
            if positions[point - 1] >= last_letter:
                break
            overlap_start = max(math.floor(positions[point - 1]), start)
            overlap_end = min(positions[point], last_letter)
            skipped += overlap_end - overlap_start
        return skipped >= (last_letter - start) / 2

    def heard(self, text: str, played: int) -> Heard:
        """What a listener has heard of the client's text after `played` samples."""
        position = self.position_at(played)
        cursor = self.word_map.cursor(position)
        return Heard(
            heard=text[: cursor.raw],
            partial=text[cursor.raw : cursor.begun],
            unheard=text[cursor.begun :],
            heard_plain=self.plain_text.between(0, cursor.raw),
            partial_spoken=self.word_map.partly_spoken(position),
        )

    def timed_words(self) -> Iterator[TimedWord]:
        """The words that have passed."""
        for first_point in self._revision_starts:
            self._revise(first_point)
        for word in self.word_map.words:
            if word.letters_end <= self._positions[-1]:
                first_sample = int(self.sample_at(word.letters_start + 1))
                last_sample = int(self.sample_at(word.letters_end))
                was_skipped = self.was_skipped(word.letters_start + 1, word.letters_end)
                span = (word.before.raw, word.end)
                yield TimedWord(*span, first_sample, last_sample, was_skipped, word.has_own_stop)

    def _add_point(self, sample: int, position: float) -> None:
        self._samples.append(sample)
        self._positions.append(max(position, self._positions[-1]))

    def _revise(self, first_point: int) -> None:
        revision = self._pending_revisions.pop(first_point, None)
        if revision is None:
            return
        better = revision()
        end = first_point + len(better)
        floor = self._positions[first_point - 1]
        ceiling = self._positions[end] if end < len(self._positions) else math.inf
        bounded = (min(max(position, floor), ceiling) for position in better)
        self._positions[first_point:end] = array("d", bounded)


def _interpolate(x: float, xs: Sequence[float], ys: Sequence[float], after: int) -> float:
    """`x` lies between xs[after - 1] and xs[after]."""
    share = (x - xs[after - 1]) / (xs[after] - xs[after - 1])
    return ys[after - 1] + share * (ys[after] - ys[after - 1])
