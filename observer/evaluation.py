"""Scores label cursors against a corpus's reference onsets."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from observer.corpus import Utterance
from observer.ema import SpeakingRate
from observer.replay import text_cursor

Cursors = Sequence[NDArray[np.intp]]
"""For each utterance, the furthest label at each frame."""


class Scores(NamedTuple):
    mae: float
    """Characters between cursor and reference: the mean over frames, then over utterances."""
    onset_accuracy: float
    """The share of labels first reached within a frame of their reference frame."""


def score(utterances: Sequence[Utterance], cursors: Cursors) -> Scores:
    errors, hits = [], []
    for utterance, reached in zip(utterances, cursors, strict=True):
        reference = utterance.reference
        errors.append(abs(text_cursor(utterance, reached) - text_cursor(utterance, reference)))
        labels = np.arange(1, len(utterance.labels) + 1)
        found, wanted = np.searchsorted(reached, labels), np.searchsorted(reference, labels)
        hits += list((abs(found - wanted) <= 1) & (found < len(reached)))
    return Scores(float(np.mean([error.mean() for error in errors])), float(np.mean(hits)))


def ema_cursors(utterances: Sequence[Utterance]) -> Cursors:
    """What ema gives when it meets the utterances in order, learning as a server does."""
    rates: dict[str, SpeakingRate] = defaultdict(SpeakingRate)
    cursors = []
    for utterance in utterances:
        rate = rates[utterance.voice]
        times = np.arange(1, len(utterance.tokens) + 1) * utterance.frame_ms / 1000
        offsets = [rate.offset(utterance.text, seconds) for seconds in times.tolist()]
        cursors.append(np.searchsorted(utterance.labels.ends, offsets, side="right"))
        rate.learn(utterance.text, float(times[-1]))
    return cursors
