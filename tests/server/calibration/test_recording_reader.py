import numpy as np
import pytest
import soundfile

from observer.training.recordings import Recording
from observer.training.screening import Unusable
from server.calibration.recording_reader import RecordingReader

RATE = 16_000


def test_parts_are_exact_in_any_order(tmp_path):
    samples = np.random.default_rng(0).uniform(-1, 1, 30 * RATE).astype(np.float32)
    path = tmp_path / "talk.wav"
    soundfile.write(path, samples, RATE, subtype="FLOAT")
    reader = RecordingReader()
    # They overlap, lie inside one another, leap ahead, pass the end, and go back.
    for offset, duration in (0, 9), (3, 1), (3, 7), (21, 2), (28, 5), (29, 1), (1, 2):
        audio = reader.read(Recording("here", path, "Text.", offset=offset, duration=duration))
        assert np.array_equal(audio.samples, samples[offset * RATE : (offset + duration) * RATE])
    with pytest.raises(Unusable, match="empty"):
        reader.read(Recording("here", path, "Text.", offset=30))


def test_a_name_that_is_too_long_is_only_missing(tmp_path):
    with pytest.raises(Unusable, match="missing"):
        RecordingReader().read(Recording("here", tmp_path / ("a" * 300), "Text."))
