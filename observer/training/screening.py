"""Keeps out of a corpus the utterances that would teach a head the wrong times.

These checks know only where there is sound, so they catch gross faults. It takes a recognizer to
notice one wrong word.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from observer.corpus import Unit
from observer.labels import Labels, is_syllable
from observer.models.trust import LETTERS_PER_SYLLABLE

MAX_SECONDS = 60
"""Training's memory grows with the square of an utterance's length."""

_SLICE_SECONDS = 0.02
_SOUND_THRESHOLD = 0.05  # Of the amplitude of the loud slices, which is 26 dB below them.
_SILENCE = 1e-4  # Of full scale.

# Speech has about 15 letters for each second of sound.
_MIN_LETTERS_PER_SECOND = 5
_MAX_LETTERS_PER_SECOND = 45
_SPARE_SECONDS = 1  # For a breath, or for one word that is drawn out.

_EDGE_SECONDS = 0.16  # How far an aligner may miss the edge of a word.
_MAX_UNTIMED_SECONDS = 0.5
_MAX_INSTANT_SHARE = 0.4


class Unusable(Exception):
    """An utterance has to be left out. The message is the reason, and never quotes its text."""


class Audio(NamedTuple):
    samples: NDArray[np.float32]  # [samples], mono.
    rate: int  # Hz

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate


def check_pace(audio: Audio, text: str) -> None:
    """Raise unless there is about as much sound as it takes to say the text."""
    sound_seconds = len(_times_of_sound(audio)) * _SLICE_SECONDS
    if sound_seconds == 0:
        raise Unusable("the audio is silent")
    letters = _count_letters(text)
    if sound_seconds < letters / _MAX_LETTERS_PER_SECOND:
        raise Unusable("the text is too long for the audio")
    if sound_seconds > _longest_seconds(letters):
        raise Unusable("the text is too short for the audio")


def check_units(audio: Audio, text: str, units: Sequence[Unit]) -> None:
    """Raise unless these word times could be those of the audio."""
    times = np.array([(onset, end) for _, _, onset, end in units])  # [words, 2]
    edges = np.r_[0, times.flatten(), audio.seconds + _EDGE_SECONDS]
    if not np.all(np.diff(edges) >= 0):
        raise Unusable("the aligner's times are out of order, or outside the audio")

    onsets, ends = times.T
    # A short word may well begin and end within one of the aligner's steps, but most words cannot.
    if np.mean(onsets == ends) > _MAX_INSTANT_SHARE:
        raise Unusable("the aligner gave many words no time")
    for start, end, onset_seconds, end_seconds in units:
        if end_seconds - onset_seconds > _longest_seconds(_count_letters(text[start:end])):
            raise Unusable("the aligner gave a word far too much time")

    sound = _times_of_sound(audio)[:, None]
    is_in_word = (onsets - _EDGE_SECONDS <= sound) & (sound <= ends + _EDGE_SECONDS)
    if not is_in_word.any(axis=0).all():
        raise Unusable("the aligner put a word in silence")
    if np.sum(~is_in_word.any(axis=1)) * _SLICE_SECONDS > _MAX_UNTIMED_SECONDS:
        raise Unusable("there is sound that no word accounts for")


def _times_of_sound(audio: Audio) -> NDArray[np.float64]:
    """The middle of each slice of the audio that is not quiet, in seconds."""
    slice_samples = round(_SLICE_SECONDS * audio.rate)
    padded = np.pad(audio.samples, (0, -len(audio.samples) % slice_samples))
    amplitudes = padded.reshape(-1, slice_samples).std(axis=1)
    threshold = max(_SOUND_THRESHOLD * np.percentile(amplitudes, 95), _SILENCE)
    return (np.flatnonzero(amplitudes > threshold) + 0.5) * slice_samples / audio.rate


def _count_letters(text: str) -> int:
    return sum(LETTERS_PER_SYLLABLE if is_syllable(name) else 1 for name in Labels(text).names)


def _longest_seconds(letters: int) -> float:
    return _SPARE_SECONDS + letters / _MIN_LETTERS_PER_SECOND
