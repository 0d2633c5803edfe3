"""How well each frame fits each position in a long text, by a belief head's odds."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from observer import word_shapes
from observer.models.belief import BeliefHead
from observer.models.encoders import CONTEXT_FRAMES
from observer.models.head import Head
from observer.models.lattice import split_projection
from observer.tracking.transcript import Transcript
from observer.tracking.viterbi import Scores
from observer.word_shapes import Gap

_BREAK_EVEN_PER_SECOND = 2.5
"""The log odds that speech must earn to count as this text.

With the shipped head, speech earns about 23 a second against its own text and -27 against another.
"""

_FREE_READING_COST_PER_SECOND = 6.0
"""The most that speech loses within a number or an acronym, which each speaker reads in their own
way, as long as it goes through that by the shortest few jumps."""
_FREE_READING_JUMPS = 3

_STEADY_SECONDS = 0.64
"""A token that makes up half of so long a stretch is silence, hum or noise."""


class FrameScores:
    """Neither the first frame nor the first position that is asked for may ever move back."""

    def __init__(self, head: Head, transcript: Transcript, tokens: Sequence[int]) -> None:
        assert isinstance(head.model, BeliefHead)
        self._head = head
        self._model = head.model
        self._transcript = transcript
        self._tokens = tokens
        self._break_even = _BREAK_EVEN_PER_SECOND * head.frame_seconds
        self._free_reading_score = -_FREE_READING_COST_PER_SECOND * head.frame_seconds
        self._steady_frames = max(round(_STEADY_SECONDS / head.frame_seconds), 4)
        self._queries = _RowCache(self._make_queries)
        self._keys = _RowCache(self._make_keys)

    def between(self, frames: range, positions: range) -> tuple[Scores, NDArray[np.int64]]:
        """The scores [frames, jumps, positions], and the `Gap` after each position's label."""
        final_frames = len(self._tokens) - self._model.lookahead
        final_positions = self._transcript.num_final_labels - self._model.label_context
        queries = self._queries.rows(frames, final_frames)  # [frames, jumps, key size]
        keys = self._keys.rows(positions, final_positions)  # [positions, key size]
        scores = (queries @ keys.T).sub_(self._break_even).numpy()

        gaps, is_free = self._facts_at(positions)
        short_jumps = scores[:, -_FREE_READING_JUMPS:]
        np.maximum(short_jumps, self._free_reading_score, out=short_jumps, where=is_free)

        # Every text has pauses, and some place that fits a steady sound. Were there any score for
        # staying at those, a long silence would draw the path to them.
        is_steady = np.array([self._is_steady(frame) for frame in frames])
        stays = scores[:, -1]
        np.minimum(stays, 0, out=stays, where=is_steady[:, None] | (gaps >= Gap.CLAUSE))
        if positions.start == 0:  # To wait for the first word costs nothing.
            stays[:, 0] = 0
        return scores, gaps

    def _is_steady(self, frame: int) -> bool:
        recent = self._tokens[max(frame + 1 - self._steady_frames, 0) : frame + 1]
        return 2 * recent.count(recent[-1]) >= self._steady_frames

    def _facts_at(self, positions: range) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """For each position's label: the gap after it, and whether it may be read otherwise."""
        start = max(positions.start - 1, 0)
        stop = positions.stop - 1
        gaps = list(map(word_shapes.gap_after, self._transcript.labels.shapes[start:stop]))
        is_free = self._transcript.may_be_read_otherwise(start, stop)
        if positions.start == 0:  # It has no label, and is like the end of a sentence.
            gaps.insert(0, Gap.SENTENCE)
            is_free.insert(0, False)
        return np.array(gaps), np.array(is_free)

    def _make_queries(self, frames: range) -> Tensor:
        first = max(frames.start - CONTEXT_FRAMES, 0)
        tokens = torch.tensor([self._tokens[first : frames.stop + self._model.lookahead]])
        features = self._model.encode_tokens(tokens)[0, frames.start - first : frames.stop - first]
        _, queries = split_projection(self._model.live(features))
        return queries

    def _make_keys(self, positions: range) -> Tensor:
        context = self._model.label_context
        first = max(positions.start - context - 1, 0)  # This stands in for position 0.
        codes = self._head.codes(self._transcript.labels, first, positions.stop + context)
        keys, _ = self._model.encode_labels(torch.tensor([codes], dtype=torch.long))
        return keys[0, positions.start - first : positions.stop - first]


class _RowCache:
    """Keeps the rows of a long table that lie ahead, so that each is made once it is final."""

    def __init__(self, make: Callable[[range], Tensor]) -> None:
        self._make = make
        self._start = 0
        self._rows = torch.zeros(0)

    def rows(self, wanted: range, num_final: int) -> Tensor:
        """Rows from `num_final` on may yet change, and are not kept."""
        self._rows = self._rows[wanted.start - self._start :]
        self._start = wanted.start
        missing = wanted[len(self._rows) :]
        if not missing:
            return self._rows[: len(wanted)]
        rows = torch.cat([self._rows, self._make(missing)])
        self._rows = rows[: max(num_final - wanted.start, 0)]
        return rows
