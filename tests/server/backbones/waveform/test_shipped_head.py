"""What the shipped head claims, and how it follows Kokoro. Piper's tests are beside Piper's."""

import pytest

from observer.corpus import Utterance
from observer.default_heads import SHIPPED_HEAD
from observer.evaluation.metrics import score
from observer.evaluation.replay import replay
from observer.labels import Labels, is_syllable
from observer.models.head import load_head
from server.backbones.base import Sampling, Style
from server.backbones.loading import load_backbone
from server.calibration.recorder import record
from server.calibration.sentences import built_in
from server.settings import ModelSettings
from server.voices.catalog import Voice
from tests.support.kokoro_folder import kokoro_model
from tests.support.texts import ENGLISH_REPLIES, MANDARIN_REPLIES


@pytest.fixture(scope="module")
def head():
    return load_head(SHIPPED_HEAD.locate(), SHIPPED_HEAD.sha256)


@pytest.fixture(scope="module")
def kokoro():
    return load_backbone(ModelSettings(name=kokoro_model(), device="cpu", max_sessions=1))


def test_it_is_small(head):
    assert head.path.stat().st_size < 8_000_000
    assert sum(parameter.numel() for parameter in head.model.parameters()) <= 2_200_000


def test_it_is_validated_for_both_languages_and_the_default_voices(head):
    assert head.about.languages == ["en", "zh"]
    assert set(head.about.voices) >= {
        "piper:en_US-ljspeech-medium",
        "piper:en_US-john-medium",
        "piper:en_GB-cori-high",
        "kokoro:af_heart",
        "kokoro:zf_xiaoxiao",
    }


def test_it_has_a_label_for_every_syllable_of_the_built_in_sentences(head):
    syllables = filter(is_syllable, Labels("".join(built_in("zh"))).names)
    assert set(syllables) <= set(head.about.vocab)


def test_a_corpus_of_one_short_word_is_replayed(head):
    word = Utterance(voice="any", codec="kyutai/mimi", frame_ms=80, text="好", tokens=[1, 2, 3])
    (trajectory,) = replay(head, [word])
    assert len(trajectory.cursor) == 3


@pytest.mark.parametrize(
    ("speaker", "language", "text", "max_error"),
    [
        ("am_michael", "en", ENGLISH_REPLIES[0], 0.45),  # It was left out of training.
        ("zm_yunxi", "zh", MANDARIN_REPLIES[0], 0.15),  # So was this one.
        ("zf_xiaoxiao", "zh", "请打开 Wi-Fi 设置，然后在 Safari 里重新登录。", 0.3),
    ],
    ids=["English", "Mandarin", "mixed"],
)
def test_it_follows_kokoro(head, kokoro, speaker, language, text, max_error):
    voice = Voice(f"kokoro:{speaker}", Style(speaker, language, Sampling(seed=0)))
    speech = list(record(kokoro, voice, [text]))
    assert score(speech, [each.cursor for each in replay(head, speech)]).mae < max_error
