"""What a head has made of one attempt at a segment, and how far that can be trusted."""

from array import array
from collections.abc import Collection, Sequence

import numpy as np

from observer.labels import Labels
from observer.models.belief import BeliefHead
from observer.models.hindsight import hindsight
from observer.timing.listener import listener_lead
from server.engine.messages import Observation
from server.session.events import NATIVE, Estimate, Quality
from server.session.speech.guard import has_run_on
from server.voices.heads import HeadChoice

_MIN_MEAN_CONFIDENCE = 0.5

_STALL_SECONDS = 1.28
"""A local head that stands still through this much speech (16 frames) is lost for good."""


class NativeCursor:
    def __init__(self, choice: HeadChoice, frame_seconds: float) -> None:
        self.labels = Labels("", choice.head.alphabet)
        self.codes: list[int] = []  # The labels as the head reads them.
        self.furthest_position = 0.0
        self.can_read = True  # Whether the head has labels for this text.
        self.is_validated = False  # For this voice, in all of this text's languages.
        self.has_stalled = False
        self._choice = choice
        self._frame_seconds = frame_seconds
        self._can_recover = isinstance(choice.head.model, BeliefHead)
        self._frames_observed = 0
        self._confidence_sum = 0.0
        self._frames_standing = 0
        self._frames_at_last_label = 0
        self._positions = array("f")  # For each frame that it has placed.

    @property
    def is_following(self) -> bool:
        return self.can_read and not self.has_stalled

    @property
    def is_confident(self) -> bool:
        mean_confidence = self._confidence_sum / max(self._frames_observed, 1)
        return self.can_read and mean_confidence > _MIN_MEAN_CONFIDENCE

    @property
    def is_trusted(self) -> bool:
        """Whether speech may be cut or repeated on its word alone."""
        return self.is_validated and self.is_confident and not self.has_stalled

    @property
    def has_run_on(self) -> bool:
        return has_run_on(self.labels, self._frames_at_last_label * self._frame_seconds)

    def extend(self, text: str, languages: Collection[str]) -> None:
        """Take more of the segment's text. `languages` are those of all of it so far."""
        head = self._choice.head
        self.labels.extend(text)
        self.codes = head.codes(self.labels)
        known_labels = len(self.labels) - head.ids(self.labels).count(0)
        letters = sum(map(str.isalnum, self.labels.text))
        self.can_read = 2 * known_labels > letters and any(map(head.has_labels_for, languages))
        self.is_validated = self._choice.validated_languages.issuperset(languages)

    def observe(self, observation: Observation, is_speech: bool) -> None:
        if observation.frames <= 0:  # The head is still waiting for its lookahead.
            return
        self._frames_observed += 1
        self._confidence_sum += observation.confidence
        is_at_last_label = observation.position >= len(self.labels)
        self._frames_at_last_label = self._frames_at_last_label + 1 if is_at_last_label else 0
        if int(observation.position) > int(self.furthest_position) or self._is_near_end():
            self._frames_standing = 0
        elif is_speech:
            self._frames_standing += 1
        self.furthest_position = max(self.furthest_position, observation.position)
        if not self._can_recover:
            self.has_stalled = self._frames_standing >= round(_STALL_SECONDS / self._frame_seconds)

    def place(self, observation: Observation) -> tuple[float, Estimate]:
        """Put the next frame where the observation says. Return that offset in the text."""
        self._positions.append(observation.position)
        quality: Quality = "aligned" if self.is_validated else "unvalidated"
        return self.labels.offset(observation.position), Estimate(NATIVE, quality, observation)

    def offsets_in_hindsight(self, tokens: Sequence[int], frames: int) -> list[float]:
        """Better offsets for the first `frames` frames, if this cursor placed them all."""
        model = self._choice.head.model
        if not isinstance(model, BeliefHead) or not 0 < frames == len(self._positions):
            return []
        positions = hindsight(model, self.codes, list(tokens), self._positions.tolist())
        times = np.arange(len(positions))  # In frames.
        lead_seconds = [listener_lead(self.labels, position) for position in positions[:frames]]
        shifted = times[:frames] + np.array(lead_seconds) / self._frame_seconds
        positions_heard = np.maximum.accumulate(np.interp(shifted, times, positions, left=0))
        return [self.labels.offset(position) for position in positions_heard.tolist()]

    def _is_near_end(self) -> bool:
        """A cursor that waits at the end of the text has nowhere to go, and has not stalled."""
        return self.furthest_position >= len(self.labels) - 1
