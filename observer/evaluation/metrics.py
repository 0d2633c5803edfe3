"""Scores text cursors against a corpus's reference onsets."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from observer.corpus import Utterance, text_cursor
from observer.ema import SpeakingRate
from observer.evaluation.replay import Trajectory

Cursors = Sequence[NDArray[np.intp]]
"""For each utterance, the text cursor at each frame."""

_ONSET_TOLERANCE_MS = 80


class Scores(NamedTuple):
    mae: float
    """Characters between cursor and reference: the mean over frames, then over utterances."""
    onset_accuracy: float
    """The share of labels first reached within 80 ms of their reference frame."""


def score(utterances: Sequence[Utterance], cursors: Cursors) -> Scores:
    mean_errors = []
    onsets_on_time = []
    for utterance, cursor in zip(utterances, cursors, strict=True):
        reference = utterance.reference()
        mean_errors.append(abs(cursor - reference).mean())

        # For each label, the first frame at which a cursor has passed it.
        onset_frames = np.searchsorted(cursor, utterance.labels.ends)
        reference_frames = np.searchsorted(reference, utterance.labels.ends)
        is_reached = onset_frames < len(cursor)
        tolerance = max(round(_ONSET_TOLERANCE_MS / utterance.frame_ms), 1)  # In frames.
        onsets_on_time += list(is_reached & (abs(onset_frames - reference_frames) <= tolerance))
    return Scores(float(np.mean(mean_errors)), float(np.mean(onsets_on_time)))


def all_cursors(
    utterances: Sequence[Utterance], trajectories: Sequence[Trajectory]
) -> dict[str, Cursors]:
    """The cursors of each estimator: "live", "hindsight" if the head has it, and "ema"."""
    cursors: dict[str, Cursors] = {"live": [each.cursor for each in trajectories]}
    if trajectories[0].head.about.matcher == "belief":
        cursors["hindsight"] = [each.hindsight() for each in trajectories]
    cursors["ema"] = ema_cursors(utterances)
    return cursors


def ema_cursors(utterances: Sequence[Utterance]) -> Cursors:
    """What ema gives when it meets the utterances in order, learning as a server does."""
    rates: dict[str, SpeakingRate] = defaultdict(SpeakingRate)
    cursors = []
    for utterance in utterances:
        rate = rates[utterance.voice]
        frame_ends = utterance.frame_end_seconds().tolist()
        offsets = [rate.offset(utterance.text, seconds) for seconds in frame_ends]
        positions = np.searchsorted(utterance.labels.ends, offsets, side="right")
        cursors.append(text_cursor(utterance.labels, positions))
        rate.learn(utterance.text, frame_ends[-1])
    return cursors
