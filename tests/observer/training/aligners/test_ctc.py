import numpy as np
import pytest
import torch

from observer.training.aligners.base import AlignerError
from observer.training.aligners.loading import load_aligner
from observer.training.screening import Audio, Unusable
from server.backbones.base import Sampling, Style
from server.backbones.loading import load_backbone
from server.calibration.recorder import speak
from server.settings import ModelSettings
from server.voices.catalog import Voice
from tests.support.aligners import WAV2VEC2

CPU = torch.device("cpu")
TEXTS = ["We walked to the market, and bought forty-two apples.", "Don’t close the café yet."]


@pytest.fixture(scope="module")
def aligner():
    return load_aligner(WAV2VEC2, CPU)


@pytest.fixture(scope="module")
def speech():
    """Each text's utterance, with Piper's own word times, and its audio."""
    piper = load_backbone(ModelSettings(device="cpu", max_sessions=1))
    voice = Voice("piper", Style("en_US-ljspeech-medium", "en", Sampling(seed=0)))
    with torch.inference_mode():
        return list(speak(piper, voice, TEXTS))


def test_its_times_are_close_to_the_synthesizers_own(aligner, speech):
    errors = []
    for utterance, audio in speech:
        units = np.array(aligner.align(audio, utterance.text, "en"))
        reference = np.array(utterance.units)
        assert units[:, :2].tolist() == reference[:, :2].tolist()
        errors += (units - reference)[:, 2:].tolist()
    assert np.abs(errors).max() < 0.15
    onset_bias, end_bias = np.mean(errors, axis=0)
    assert abs(onset_bias) < 0.03
    assert abs(end_bias) < 0.03  # The spikes by themselves end 60 ms early.


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Nobody has seen my umbrella.", "does not match"),
        ("Don’t close.", "does not match"),
        ("Don’t close the little green café yet.", "does not match"),
        ("Don’t close the café yet. " * 9, "too long for the audio"),
        ("Don’t close the 咖啡 yet.", "cannot spell"),
        ("...", "cannot spell"),
    ],
)
def test_a_text_that_is_not_what_was_said_gets_no_times(aligner, speech, text, reason):
    _, audio = speech[1]
    with pytest.raises(Unusable, match=reason):
        aligner.align(audio, text, "en")


@pytest.mark.parametrize("num_samples", [10, 8000])
def test_silence_gets_no_times(aligner, num_samples):
    with pytest.raises(Unusable):
        aligner.align(Audio(np.zeros(num_samples, np.float32), 16_000), "Hello.", "en")


def test_a_script_that_the_model_lacks_is_an_error_unless_it_is_rare(aligner):
    aligner.check_texts([*TEXTS, "Say 你好."], "en")
    with pytest.raises(AlignerError, match=r"lacks the script of 2 of the 3 texts .*CYRILLIC"):
        aligner.check_texts(["Привет.", "Да, OK.", "OK."], "ru")


def test_what_is_not_a_ctc_model_is_an_error(tmp_path):
    with pytest.raises(AlignerError, match="not a folder or a hub name"):
        load_aligner("./nowhere", CPU)
    with pytest.raises(AlignerError, match=r"config\.json is missing"):
        load_aligner(str(tmp_path), CPU)
    (tmp_path / "config.json").write_text('{"model_type": "whisper"}')
    with pytest.raises(AlignerError, match="as a CTC model"):
        load_aligner(str(tmp_path), CPU)
