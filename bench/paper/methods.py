"""What the tables need of a method, and the two ways in which a method can be run."""

import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from observer.corpus import Utterance, text_cursor
from observer.evaluation.metrics import Cursors, score
from observer.evaluation.replay import replay
from observer.models.head import Head
from observer.streaming import Observer

Settings = Mapping[str, float]


class Method(ABC):
    model: nn.Module
    lookahead: int  # Frames.

    @abstractmethod
    def cursors(self, utterances: Sequence[Utterance]) -> Cursors: ...

    @abstractmethod
    def cpu_seconds(self, utterance: Utterance) -> float:
        """What it takes to follow this one utterance, a frame at a time."""


class ProductHead(Method):
    """A local or a belief head, run by the observer that the server uses."""

    def __init__(self, head: Head) -> None:
        self.model = head.model
        self.lookahead = head.model.lookahead
        self._head = head

    def cursors(self, utterances: Sequence[Utterance]) -> Cursors:
        return [trajectory.cursor for trajectory in replay(self._head, utterances)]

    @torch.inference_mode()
    def cpu_seconds(self, utterance: Utterance) -> float:
        observer = Observer(self._head.model, 1, len(utterance.labels), torch.device("cpu"))
        slots = torch.tensor([0])
        seconds = []
        for _ in range(2):  # The first pass warms up the traces, as a server's first session does.
            started = time.process_time()
            observer.reset(0)
            observer.set_labels(0, self._head.codes(utterance.labels))
            for token in utterance.tokens:
                observer.step(slots, torch.tensor([token])).tolist()
            seconds.append(time.process_time() - started)
        return seconds[-1]


class Baseline(Method):
    """A network gives evidence for each frame, and a decoder turns that into positions.

    The two are apart so that the decoder can be tuned without running the network again.
    """

    choices: ClassVar[Mapping[str, Sequence[float]]]
    """The values that tuning tries for each of the decoder's settings. It starts from the first."""

    settings: Mapping[str, Settings]
    """By language: the values that tuning chose."""

    @abstractmethod
    def evidence(self, utterance: Utterance) -> NDArray[np.float32]:
        """[frames, ...]. A frame's evidence depends on no input beyond its lookahead."""

    @abstractmethod
    def positions(self, utterance: Utterance, evidence: Any, **settings: Any) -> Sequence[int]:
        """[frames], in labels. A frame's position depends on no later frame's evidence."""

    def cursors(self, utterances: Sequence[Utterance]) -> Cursors:
        return [
            self._cursor(each, self.evidence(each), self.settings[each.language])
            for each in utterances
        ]

    def cpu_seconds(self, utterance: Utterance) -> float:
        started = time.process_time()
        self.cursors([utterance])
        return time.process_time() - started

    def tune(self, utterances: Sequence[Utterance]) -> tuple[Settings, float]:
        """Improve one setting at a time, until none gains. Return the settings and their MAE."""
        all_evidence = [self.evidence(each) for each in utterances]

        def error(settings: Settings) -> float:
            pairs = zip(utterances, all_evidence, strict=True)
            cursors = [self._cursor(each, evidence, settings) for each, evidence in pairs]
            return score(utterances, cursors).mae

        best = {name: values[0] for name, values in self.choices.items()}
        best_error = error(best)
        previous = None
        while best != previous:
            previous = best
            for name, values in self.choices.items():
                for candidate in [best | {name: value} for value in values if value != best[name]]:
                    candidate_error = error(candidate)
                    if candidate_error < best_error:
                        best = candidate
                        best_error = candidate_error
        return best, best_error

    def _cursor(self, utterance: Utterance, evidence: Any, settings: Settings) -> NDArray[np.intp]:
        return text_cursor(utterance.labels, self.positions(utterance, evidence, **settings))
