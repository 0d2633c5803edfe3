import numpy as np
import pytest

from observer.corpus import Utterance
from observer.evaluation.metrics import score
from tests.observer.synthetic import utterances


def test_the_metrics_follow_the_paper():
    units = [(0, 2, 0.0, 0.32), (3, 4, 0.4, 0.5)]
    utterance = Utterance(voice="", codec="", frame_ms=80, text="ab c", tokens=[0] * 6, units=units)
    assert utterance.reference().tolist() == [1, 1, 2, 2, 2, 4]
    scores = score([utterance], [np.array([1, 1, 1, 1, 2, 4])])
    assert scores.mae == pytest.approx(2 / 6)
    assert scores.onset_accuracy == pytest.approx(2 / 3)


def test_an_onset_may_be_80_ms_late_at_any_frame_period():
    (utterance,) = utterances(1, frame_ms=40)
    reference = utterance.reference()
    assert score([utterance], [np.r_[0, 0, reference[:-2]]]).onset_accuracy == 1
    assert score([utterance], [np.r_[0, 0, 0, reference[:-3]]]).onset_accuracy == 0
