"""The head that ships with the package, on the embedded voice's speech."""

import pytest

from observer.default_heads import SHIPPED_HEAD
from observer.evaluation.metrics import all_cursors, score
from observer.evaluation.replay import replay
from observer.models.head import load_head
from server.backbones.base import Sampling, Style
from server.backbones.piper.voices import DEFAULT_MODEL, DEFAULT_VOICE
from server.calibration.recorder import record
from server.session.text.segment_queue import spoken_segments
from server.voices.catalog import Voice
from tests.support import faults
from tests.support.texts import ENGLISH_REPLIES, ENGLISH_WITH_NUMBERS


@pytest.fixture(scope="module")
def head():
    return load_head(SHIPPED_HEAD.locate())


@pytest.fixture(scope="module")
def replies(piper):
    voice = Voice(DEFAULT_MODEL, Style(DEFAULT_VOICE, "en", Sampling(seed=0)))
    texts = ENGLISH_REPLIES[:4] + ENGLISH_WITH_NUMBERS
    segments = (each for text in texts for each in spoken_segments(text, "en", piper.info))
    return list(record(piper, voice, segments))


def test_it_follows_assistant_speech(head, replies):
    cursors = all_cursors(replies, replay(head, replies))
    live_error = score(replies, cursors["live"]).mae
    hindsight_error = score(replies, cursors["hindsight"]).mae
    assert hindsight_error <= live_error < 0.33


def test_ten_minutes_end_without_drift(head, replies):
    assert faults.drift(head, replies).max() < 0.6


@pytest.mark.parametrize("fault", faults.FAULTS)
def test_the_cursor_recovers_within_a_second(head, replies, fault):
    share_right, share_noticed = faults.recovery(head, replies[:14], fault)
    assert share_right >= 0.8
    assert share_noticed >= 0.5


def test_text_without_known_labels_does_not_derail_the_cursor(head, replies):
    def with_a_cyrillic_word(utterance):
        start, end, *_ = utterance.units[len(utterance.units) // 2]
        text = utterance.text[:start] + "ж" * (end - start) + utterance.text[end:]
        return type(utterance)(**utterance.model_dump() | {"text": text})

    changed = [with_a_cyrillic_word(reply) for reply in replies]
    assert score(changed, [each.cursor for each in replay(head, changed)]).mae < 0.6
