"""What the tests of forced aligners share."""

from pathlib import Path

import numpy as np

from observer.training.screening import Audio

WAV2VEC2 = "facebook/wav2vec2-base-960h"


def stand_in_qwen_aligner(folder, monkeypatch):
    """Make `folder` a model for the stand-in of qwen-asr, which workers will now import."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("stand_ins")))
    folder.mkdir()
    (folder / "config.json").write_text('{"model_type": "qwen3_asr"}')
    return folder


def hum(seconds, silence_after=0.0, rate=16_000):
    """Sound that stands in for speech."""
    tone = 0.3 * np.sin(2 * np.pi * 200 * np.arange(round(seconds * rate)) / rate)
    return Audio(np.pad(tone, (0, round(silence_after * rate))).astype(np.float32), rate)
