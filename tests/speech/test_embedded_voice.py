"""The parts of the embedded voice, and the head that ships for it."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from piper import PiperConfig
from transformers import MimiModel

from bench import robustness
from bench.texts import ENGLISH_REPLIES, ENGLISH_WITH_NUMBERS
from observer.corpus import read_corpus
from observer.evaluation import all_cursors, score
from observer.replay import replay
from server.backbones.base import Sampling, Style
from server.backbones.piper import mimi
from server.backbones.piper.backbone import PiperBackbone
from server.backbones.piper.vits import Vits
from server.backbones.piper.voices import find_voice
from server.calibration.recorder import record, segments_of
from server.heads import shipped_head
from server.voices import Voice
from tests.qwen.driving import advance, joined, start

NAME = "en_US-ljspeech-medium"
STYLE = Style(NAME, "en", Sampling(seed=0))
CORPORA = Path(__file__).parents[3] / "shared" / "corpus"


@pytest.fixture(scope="module")
def backbone():
    return PiperBackbone(NAME, torch.device("cpu"), slots=2)


@pytest.fixture(scope="module")
def head():
    return shipped_head(mimi.CODEC)


@pytest.fixture(scope="module")
def replies(backbone):
    texts = ENGLISH_REPLIES[:4] + ENGLISH_WITH_NUMBERS
    segments = (each for text in texts for each in segments_of(text, "en", backbone.info))
    return list(record(backbone, Voice(f"piper:{NAME}", STYLE), segments))


def test_rendering_in_stretches_equals_rendering_at_once():
    path = find_voice(NAME)
    vits = Vits(path, PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_text())), 2)
    whole, plan = (
        vits.plan([1, 0, *[20, 0, 59, 0, 24, 0] * 12, 2], np.random.default_rng(0)) for _ in "ab"
    )
    stretches = [vits.render(plan, at, at + 23) for at in range(0, plan.columns, 23)]
    np.testing.assert_allclose(
        np.concatenate(stretches), vits.render(whole, 0, whole.columns), atol=1e-4
    )


@torch.no_grad()
def test_streamed_tokens_equal_mimis_own(backbone):
    start(backbone, 1, STYLE, ENGLISH_REPLIES[8])
    tokens, audio = joined(advance(backbone, 1, 1000)[:-1])
    expected = MimiModel.from_pretrained(mimi.CODEC).encode(audio[None, None], num_quantizers=1)
    assert tokens == expected.audio_codes[0, 0].tolist()


def test_the_shipped_head_follows_assistant_speech(head, replies):
    errors = {
        name: score(replies, found).mae
        for name, found in all_cursors(replies, replay(head, replies)).items()
    }
    assert errors["hindsight"] <= errors["live"] < 0.33
    assert (
        sum(map(torch.numel, head.model.parameters())) <= 2_200_000 and len(head.about.voices) == 3
    )


def test_ten_minutes_end_without_drift(head, replies):
    assert robustness.drift(head, replies).max() < 0.6


@pytest.mark.parametrize("fault", robustness.FAULTS)
def test_the_cursor_recovers_within_a_second(head, replies, fault):
    right, noticed = robustness.recovery(head, replies[:14], fault)
    assert right >= 0.8 and noticed >= 0.5


def test_text_without_known_labels_does_not_derail_the_cursor(head, replies):
    def disguised(utterance):
        start, end, *_ = utterance.units[len(utterance.units) // 2]
        text = utterance.text[:start] + "ж" * (end - start) + utterance.text[end:]
        return type(utterance)(**utterance.model_dump() | {"text": text})

    foreign = list(map(disguised, replies))
    assert score(foreign, [each.cursor for each in replay(head, foreign)]).mae < 0.6


@pytest.mark.skipif(not CORPORA.exists(), reason="the recorded corpora are not at hand")
def test_the_guard_raises_no_false_alarm_on_recorded_speech(head):
    assert robustness.alarms(head, read_corpus(sorted(CORPORA.glob("en.*.gz")))) == {}
