"""Follows with a local head, which takes for granted that the speech says the text."""

from collections.abc import Iterator, Sequence

import torch

from observer.models.head import Head
from observer.streaming import Observer
from observer.tracking.follower import Match
from observer.tracking.transcript import Transcript

_SLOT = 0
_MIN_CAPACITY = 1024  # Labels.
_PADDING = -1


class LocalFollower:
    """It runs the server's observer, whose positions are final as soon as they are made."""

    def __init__(self, head: Head, transcript: Transcript, tokens: Sequence[int]) -> None:
        self._head = head
        self._transcript = transcript
        self._tokens = tokens
        self._codes: list[int] = []
        self._num_final_codes = 0
        self._capacity = _MIN_CAPACITY
        self._observer = self._new_observer()
        self._steps_made = 0
        self._position = 0.0

    def settle(self, is_audio_whole: bool) -> Iterator[Match]:
        self._update_labels()
        lookahead = self._observer.lookahead
        num_steps = len(self._tokens) + (lookahead if is_audio_whole else 0)
        while self._steps_made < num_steps and not self._needs_more_text():
            position = self._step(self._steps_made)
            frame = self._steps_made - lookahead
            self._steps_made += 1
            if frame >= 0:
                start = int(self._position)
                self._position = max(position, self._position)
                yield Match(frame, start, [self._position])

    def guess(self) -> list[Match]:
        return []

    def _needs_more_text(self) -> bool:
        return not self._transcript.is_whole and self._position >= len(self._codes)

    def _step(self, index: int) -> float:
        token = self._tokens[index] if index < len(self._tokens) else _PADDING
        return self._observer.step(torch.tensor([_SLOT]), torch.tensor([token]))[0, 0].item()

    def _update_labels(self) -> None:
        labels = self._transcript.labels
        new_codes = self._head.codes(labels, start=self._num_final_codes)
        if new_codes == self._codes[self._num_final_codes :]:
            return
        self._codes = self._codes[: self._num_final_codes] + new_codes
        self._num_final_codes = self._transcript.num_final_labels
        if len(labels) <= self._capacity:
            self._observer.set_labels(_SLOT, self._codes)
            return
        # An observer's size is fixed. One of twice the size hears the speech so far again.
        self._capacity = 2 * len(labels)
        self._observer = self._new_observer()
        for index in range(self._steps_made):
            self._step(index)

    def _new_observer(self) -> Observer:
        observer = Observer(self._head.model, 1, self._capacity, torch.device("cpu"))
        observer.reset(_SLOT)
        observer.set_labels(_SLOT, self._codes)
        return observer
