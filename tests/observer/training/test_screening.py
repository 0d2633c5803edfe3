import pytest

from observer.training.screening import Unusable, check_pace, check_units
from tests.support.aligners import hum

TEXT = "Go to the station"
SPANS = [(0, 2), (3, 5), (6, 9), (10, 17)]


def units_at(times):
    return [(*span, *seconds) for span, seconds in zip(SPANS, times, strict=True)]


@pytest.mark.parametrize(
    ("audio", "text", "reason"),
    [
        (hum(0, silence_after=1), TEXT, "silent"),
        (hum(0.2, silence_after=3), TEXT, "too long for the audio"),
        (hum(0.3), "我们明天去火车站", "too long for the audio"),
        (hum(5), TEXT, "too short for the audio"),
    ],
)
def test_only_the_sound_counts_towards_the_pace(audio, text, reason):
    check_pace(hum(1.2, silence_after=5), text)
    with pytest.raises(Unusable, match=reason):
        check_pace(audio, text)


@pytest.mark.parametrize(
    ("times", "reason"),
    [
        ([(0, 0.4), (0.2, 0.6), (0.6, 1), (1, 2)], "out of order"),
        ([(0, 0.4), (0.4, 0.6), (0.6, 1), (1, 9)], "outside the audio"),
        ([(0, 0.4), (0.4, 0.6), (0.6, 1), (1, float("nan"))], "out of order"),
        ([(0, 1), (1, 1), (1, 1), (1, 2)], "no time"),
        ([(0, 1.7), (1.7, 1.8), (1.8, 1.9), (1.9, 2)], "too much time"),
        ([(0, 1), (1, 1.5), (1.5, 2), (2.5, 3)], "in silence"),
        ([(0, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 1)], "no word accounts for"),
    ],
)
def test_times_must_fit_the_sound(times, reason):
    audio = hum(2, silence_after=1)
    check_units(audio, TEXT, units_at([(0.08, 0.4), (0.4, 0.4), (0.4, 1), (1, 2.08)]))
    with pytest.raises(Unusable, match=reason):
        check_units(audio, TEXT, units_at(times))
