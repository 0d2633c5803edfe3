"""Flite, a synthesizer that no head has been trained on, and the means to track its speech."""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
import torch

from observer import Tracker
from observer.training.screening import Audio
from server.calibration.tokenizers import MimiTokenizer
from tests.support import judges


@cache
def flite_speech(text, voice="slt"):
    """The samples and their rate, which is 16 kHz for every voice but "kal"."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "speech.wav"
        subprocess.run(["flite", "-voice", voice, "-t", text, "-o", path], check=True)
        return soundfile.read(path, dtype="float32")


def tracking(text, **options):
    """A tracker that has all of its text."""
    tracker = Tracker(**options)
    tracker.add_text(text)
    tracker.end_text()
    return tracker


def tokens_in(samples, rate):
    return MimiTokenizer(torch.device("cpu"))(Audio(samples, rate))


def onset_errors(starts, text, samples, rate):
    """Each start less wav2vec2's, in seconds. `starts` has one for each word between spaces."""
    piece_ends, onsets, _ = judges.piece_times(soxr.resample(samples, rate, judges.RATE), text).T
    word_offsets = np.cumsum([0] + [len(word) + 1 for word in text.split(" ")[:-1]])
    first_pieces = np.searchsorted(piece_ends, word_offsets, side="right")
    return np.array(starts, float) - onsets[first_pieces] / judges.RATE
