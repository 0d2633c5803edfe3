"""The best path through a text, for speech that may leave the text and may skip parts of it.

A frame is either *on the text*, where it jumps 0 to 5 labels and earns a score, or *off* it, where
it earns nothing. Between two words a path may leave the text for free. To come back has a cost,
and to come back further on has a greater one. Scores and costs are natural logarithms of odds.

A *place* is an index into the stretch of text that is searched. Paths start at place 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from observer.models.lattice import NUM_JUMPS
from observer.word_shapes import Gap

Scores = NDArray[np.float32]

RETURN_COST = 3.0
_LONGEST_JUMP = NUM_JUMPS - 1


class SkipCost(NamedTuple):
    fixed: float
    per_label: float


class Run(NamedTuple):
    """Consecutive frames on the text."""

    first_frame: int
    start: int
    """The place before the first frame."""
    places: list[int]
    score: float
    skipped: int
    """How many labels it starts beyond the place where the path last was."""


class BestPath:
    def __init__(
        self,
        scores: Scores,  # [frames, jumps, places] For arriving at a place. The longest jump first.
        gaps: NDArray[np.int64],  # [places] The `Gap` after each place's label.
        starts_on_text: bool,
        skip_cost: SkipCost,
        is_last: bool = False,  # Whether both the speech and the text end here.
    ) -> None:
        num_frames, _, num_places = scores.shape
        is_between_words = gaps > Gap.NONE
        self._scores = scores
        self._skip_cost = skip_cost
        self._distance_costs = skip_cost.per_label * np.arange(num_places, dtype=np.float32)

        # [frames + 1, places]: the best total with which a path can be at a place before a frame.
        self._on_text = np.full((num_frames + 1, num_places), -np.inf, np.float32)
        self._off_text = self._on_text.copy()
        # The same for a path that spends that frame on the text, having paid for any return.
        # The columns on the left stand for the places before place 0.
        self._ready = np.full((num_frames, _LONGEST_JUMP + num_places), -np.inf, np.float32)
        if starts_on_text:
            self._on_text[0, 0] = 0
        if is_between_words[0]:
            self._off_text[0, 0] = 0

        self._fill_totals(np.where(is_between_words, 0, -np.inf).astype(np.float32))
        last_on_text = self._on_text[-1]
        last_off_text = self._off_text[-1]
        if is_last:  # Text that is left over has been skipped.
            owed = np.append(np.full(num_places - 1, skip_cost.fixed), 0)
            last_on_text = last_on_text - owed
            last_off_text = last_off_text - owed
        else:  # Speech seldom breaks off in a clause. Were that free, a faint last word would go.
            last_off_text = last_off_text - np.where(gaps < Gap.CLAUSE, skip_cost.fixed, 0)
        last_totals = np.maximum(last_on_text, last_off_text)
        last_place = int(last_totals.argmax())
        self.score = float(last_totals[last_place])
        self.runs = self._trace_back(last_place, last_on_text[last_place] >= self.score)

    def _fill_totals(self, word_end_mask: Scores) -> None:
        """`word_end_mask` is 0 between words, and minus infinity inside them."""
        skip_costs = self._distance_costs + self._skip_cost.fixed - word_end_mask
        # [frames, jumps, places]: a view of `_ready` at the place that each jump starts from.
        sources = sliding_window_view(self._ready, len(word_end_mask), axis=1)
        for frame, scores in enumerate(self._scores):
            off_text = self._off_text[frame]
            by_skip = np.maximum.accumulate(off_text + self._distance_costs) - skip_costs
            by_return = np.maximum(off_text - RETURN_COST, by_skip)
            self._ready[frame, _LONGEST_JUMP:] = np.maximum(self._on_text[frame], by_return)
            on_text = (sources[frame] + scores).max(axis=0)
            self._on_text[frame + 1] = on_text
            self._off_text[frame + 1] = np.maximum(off_text, on_text + word_end_mask)

    def _trace_back(self, place: int, is_on_text: bool) -> list[Run]:
        runs: list[Run] = []
        frame = len(self._scores)
        while frame > 0:
            if is_on_text:
                run = self._trace_run(frame, place)
                runs.append(run)
                frame = run.first_frame
                place = run.start - run.skipped
            else:
                frame -= 1
            is_on_text = self._on_text[frame, place] >= self._off_text[frame, place]
        return runs[::-1]

    def _trace_run(self, frame: int, place: int) -> Run:
        """The run that ends at `place` before `frame`."""
        final_total = self._on_text[frame, place]
        places = []
        while True:
            frame -= 1
            places.append(place)
            totals = self._ready[frame, place : place + NUM_JUMPS] + self._scores[frame, :, place]
            place -= _LONGEST_JUMP - int(totals.argmax())
            ready = self._ready[frame, _LONGEST_JUMP + place]
            if frame == 0 or ready > self._on_text[frame, place]:
                break

        off_text = self._off_text[frame, : place + 1]
        has_skipped = bool(ready > max(self._on_text[frame, place], off_text[-1] - RETURN_COST))
        origin = (off_text + self._distance_costs[: place + 1]).argmax() if has_skipped else place
        return Run(frame, place, places[::-1], float(final_total - ready), place - int(origin))
