"""The session core with time as an argument: idle text, pacing, limits and underruns."""

import logging
import math
from dataclasses import replace

import pytest
import torch

from observer.timing.word_map import PlannedPiece
from server.backbones.base import NO_AUDIO, SegmentSizes, Step, Style
from server.engine.channel import Channel
from server.engine.messages import AppendText, CloseSlot, FrameBudget, Progress, Starved
from server.errors import Refusal
from server.metrics import Metrics
from server.session.events import Ended, Notice
from server.session.model_pool import ModelPool, SlotLease
from server.session.output import AudioFormat
from server.session.request import SessionRequest
from server.session.session import Session
from server.session.speech.voice_router import VoiceRouter
from server.session.text.script_filter import ScriptFilter
from server.settings import SessionSettings, TextProgressSettings
from server.voices.catalog import Voice
from server.voices.loaded_model import LoadedModel
from tests.support.scripted import FRAME, ScriptedBackbone


class Rig:
    """A session whose engine is played by the test."""

    def __init__(self, paced=True, settings=None, request=None, **info):
        self.commands = []
        self.metrics = Metrics()
        self.channel = Channel(0, self.commands.append, print)
        voice = Voice("ada", Style("ada", "en"))
        backbone = ScriptedBackbone()
        backbone.info = replace(backbone.info, autoregressive=False, **info)
        model = LoadedModel(backbone, [], TextProgressSettings(estimator="ema"), self.metrics)
        pool = ModelPool(None, self.metrics)
        pool.engine.open = lambda *_: self.channel
        slot = SlotLease(pool, print)
        slot.switch_to(model, voice.style, has_spoken=False)
        self.session = Session(
            SessionRequest("test", voice, AudioFormat(), paced, **request or {}),
            VoiceRouter(voice, [model]),
            slot,
            ScriptFilter(),
            SessionSettings(**settings or {}),
            self.metrics,
            now=0,
        )
        self.segment = 0

    def write(self, text, now):
        self.session.add_text(text, now)
        return self.session.poll(now)

    def produce(self, frames, now, starved=False):
        if starved:
            self.channel.reports.append(Starved())
        frame = Progress(self.segment, Step(0, 1, torch.zeros(FRAME)), None)
        self.channel.reports += [frame] * frames
        return self.session.poll(now)

    def end_segment(self, now):
        self.channel.reports.append(Progress(self.segment, Step(0, -1, NO_AUDIO, "eos"), None))
        self.segment += 1
        return self.session.poll(now)

    @property
    def said(self):
        """The text that the engine was sent, with a bar after each segment."""
        texts = (each for each in self.commands if isinstance(each, AppendText))
        return "".join(each.text + "|" * each.last for each in texts)

    @property
    def frame_budget(self):
        return [each.frames for each in self.commands if isinstance(each, FrameBudget)][-1]

    def metric(self, name, **labels):
        return self.metrics.registry.get_sample_value(f"nativecursor_{name}", labels)


@pytest.mark.parametrize(
    ("text", "wait", "said"),
    [
        ("Let me check.", 0.08, "Let me check.|"),
        ('He said "go!"', 0.08, 'He said "go!"|'),
        ("ठीक है।", 0.08, "ठीक है।|"),
        ("كيف حالك؟", 0.08, "كيف حالك؟|"),
        ("It costs $3.", 0.8, "It costs three dollars.|"),
        ("It is on Main St.", 0.8, "It is on Main Street.|"),
        ("Sure, let me look that up for you:", 1, "Sure, let me look that up for you:|"),
        ("One moment", 1, "One moment|"),
        ("One moment 🙂", 1, "One moment |"),
        ("Try order 123:", 1, "Try order one two three:|"),
        ("Okay", 1, "Okay|"),
        ("Take 5 ", 1, "Take five |"),
        ("42", 3, "forty-two|"),
    ],
)
def test_text_that_waits_is_spoken_when_no_more_follows(text, wait, said):
    rig = Rig(paced=False)
    rig.write(text, now=10)
    assert rig.session.deadline == pytest.approx(10 + wait)
    rig.session.poll(10 + wait * 0.9)
    assert "|" not in rig.said
    rig.session.poll(10 + wait * 1.1)
    assert rig.said == said
    assert rig.session.deadline > 600


def test_a_slow_decimal_is_still_one_number():
    rig = Rig()
    rig.write("It costs $3.", now=0)
    rig.session.poll(0.5)
    rig.write("50 today ", now=0.5)
    assert rig.said == "It costs three dollars and fifty cents today "


def test_finishing_a_sentence_leaves_the_start_of_the_next_alone():
    rig = Rig(segments=SegmentSizes(100, 200, 300))
    rig.write("Sure. $", now=0)
    rig.session.poll(5)
    rig.end_segment(now=5)
    rig.write("5 it is ", now=5)
    assert rig.said == "Sure. |five dollars it is "


@pytest.mark.parametrize(
    ("start", "rest", "said"),
    [
        ('<prosody rate="1.', '0">it ', "it "),
        ("4", "2 now ", "forty-two now "),
        ("1,", "000 ", ""),
        ("<bre", 'ak time="0s"/>it ', "it "),
    ],
)
def test_a_number_or_a_tag_that_may_grow_outwaits_the_words_before_it(start, rest, said):
    rig = Rig(paced=False)
    rig.write(f"The answer is {start}", now=0)
    rig.session.poll(1.1)
    assert rig.said == "The answer is |"
    rig.end_segment(now=1.2)
    assert rig.session.deadline == 3
    rig.write(rest, now=2.9)
    assert rig.said == f"The answer is |{said}"


def test_a_flush_speaks_what_is_held_at_once():
    rig = Rig()
    rig.write("The answer is 4", now=0)
    rig.session.flush()
    rig.session.poll(0)
    assert rig.said == "The answer is four|"
    assert not rig.session.has_ended


def test_synthesis_keeps_a_bounded_lead_over_playback():
    rig = Rig()
    rig.write("Some words ", now=0)
    rig.produce(37, now=0)
    assert rig.frame_budget == 37
    rig.session.poll(2.01)
    assert rig.frame_budget == 62
    rig.session.report_playback(0, now=2.01)  # The client has paused.
    rig.session.poll(2.01)
    assert rig.frame_budget == 37


def test_unpaced_synthesis_keeps_a_bounded_lead_over_the_reader():
    rig = Rig(paced=False)
    rig.write("Some words ", now=0)
    rig.produce(30, now=0)
    assert rig.frame_budget == 67


def test_only_the_servers_own_lateness_is_an_underrun():
    rig = Rig()
    rig.write("Some words ", now=0)
    for now, starved in (0, False), (0.07, False), (1, True), (2, False):
        rig.produce(1, now, starved)
    assert rig.metric("underruns_total") == 1


@pytest.mark.parametrize(
    ("text", "lexicon"), [("Keep walking north. " * 5000, {}), ("~" * 1500, {"~": "-" * 200})]
)
def test_one_poll_handles_a_bounded_amount_of_spoken_text(text, lexicon):
    events = Rig(request={"lexicon": lexicon}).write(text, now=0)
    assert 0 < sum(len(piece.spoken) for piece in events) < 500


@pytest.mark.parametrize(
    ("text", "lexicon", "code", "limit"),
    [
        ("~" * 100_000, {"~": "-" * 200}, "spoken_text_too_long", "max_spoken_length"),
        ('<break time="10s"/>' * 5000, {}, "audio_too_long", "max_break_seconds"),
        ('Hi <break time="10s"/>' * 4000, {}, "audio_too_long", "max_break_seconds"),
    ],
    ids=["lexicon", "breaks", "words and breaks"],
)
def test_a_little_text_that_asks_for_very_much_is_refused_early(text, lexicon, code, limit):
    rig = Rig(request={"lexicon": lexicon})
    events = rig.write(text, now=0)
    for _ in range(5):
        events += rig.session.poll(0)
    assert events[-1].code == code
    assert f"session.{limit}" in events[-1].detail


def test_audio_stops_at_its_limit():
    rig = Rig(paced=False, settings={"max_audio_seconds": 1})
    rig.write("Some words ", now=0)
    assert not isinstance(rig.produce(12, now=0)[-1], Ended)
    assert rig.produce(1, now=0)[-1].code == "audio_too_long"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Tokyo (東京) is large.", ["Tokyo", "(", ")", "is", "large.|"]),
        ("Say привет or नमस्ते, naïve ø", ["Say", "or", ",", "naïve", "ø|"]),
        ("コーヒー is coffee, καφές", ["is", "coffee,", "|"]),
    ],
)
def test_a_voice_skips_what_it_cannot_speak_and_warns_once(text, said):
    rig = Rig(scripts=["Latin"])
    rig.session.add_text(text, now=0)
    rig.session.end_text()
    events = rig.session.poll(0)
    assert [event.code for event in events if not isinstance(event, PlannedPiece)] == [
        "skipped_text"
    ]
    assert rig.said.split() == said


def test_only_text_with_nothing_speakable_is_an_error():
    rig = Rig(scripts=["Latin"])
    events = rig.write("你好。", now=0)
    assert isinstance(events[0], Notice) and not rig.session.has_ended
    rig.session.end_text()
    assert rig.session.poll(0)[-1].code == "unsupported_text"
    assert isinstance(rig.commands[-1], CloseSlot)
    assert rig.session.heard(0).text.unheard == "你好。"


@pytest.mark.parametrize(("paced", "lasts"), [(True, 602.4), (False, 600)])
def test_a_session_idles_out_though_its_player_goes_on_reporting(paced, lasts):
    rig = Rig(paced)
    rig.write("Some words.\n", now=0)
    rig.produce(30, now=0)
    rig.end_segment(now=0)
    rig.session.report_playback(30 * FRAME, now=500)
    assert rig.session.poll(lasts - 0.1) == []
    assert rig.session.poll(lasts + 0.1)[-1].code == "idle_timeout"


@pytest.mark.parametrize("paced", [True, False])
def test_a_session_that_waits_for_the_engine_is_not_idle(paced):
    rig = Rig(paced, settings={"max_idle_seconds": 1})
    rig.write("Some words.\n", now=0)
    for now in 5, 10, 15:
        assert rig.session.poll(now) == []
        assert now < rig.session.deadline < math.inf


def test_a_session_that_waits_for_its_first_poll_is_not_idle():
    rig = Rig(settings={"max_idle_seconds": 1})
    rig.session.add_text("Some words.\n", now=0)
    rig.session.poll(5)
    assert not rig.session.has_ended


def test_each_session_leaves_one_line_and_its_counts_but_no_text(caplog):
    rig = Rig(request={"session_id": 'a"\nWARNING forged'})
    rig.write("Secret words ", now=0)
    rig.produce(25, now=0.5)
    with caplog.at_level(logging.INFO, "server"):
        rig.session.fail(Refusal("engine_error", "broken"))
        rig.session.cancel("a secret reason")
    (line,) = caplog.messages
    assert line.startswith(
        'session ended: id="a\\"\\nWARNING forged" protocol=test outcome=error code=engine_error '
        "characters=13 audio_seconds=2.00 "
    )
    assert "first_audio_ms=500" in line and "ecret" not in line
    assert rig.metric("sessions_total", outcome="error", code="engine_error") == 1
    assert (rig.metric("characters_total"), rig.metric("audio_seconds_total")) == (13, 2)


def test_a_session_whose_delivery_fails_does_not_count_as_completed():
    rig = Rig(request={"confirms_delivery": True})
    rig.session.end_text()
    assert rig.session.poll(0)[-1] == Ended("completed")
    rig.session.fail(Refusal("engine_error", "the file could not be written"))
    assert rig.metric("sessions_total", outcome="completed", code="") == 0
    assert rig.metric("sessions_total", outcome="error", code="engine_error") == 1
