"""A model that runs on, loops or stops early, and a cursor that loses its way.

The speaker "ada" has a validated head, and "bob" borrows it.
"""

import re

import pytest
import torch

from observer.default_heads import SHIPPED_HEAD
from observer.models.head import load_head
from server.backbones.base import Sampling, Style
from server.backbones.loading import load_backbone
from server.calibration.recorder import record
from server.calibration.sentences import built_in
from server.settings import ModelSettings
from server.voices.catalog import Voice
from tests.support.guard_alarms import alarms
from tests.support.scripted import FRAME, said
from tests.support.serving import serving

TEXT = "The gate is closed. Try the side door."
ROOM_TONE = [30, 31, 32] * 700
LOOP = [40] * 2000
SILENCE = [0, 63] * 1000


def reasons(client):
    ends = (event for event in client.events if event["type"] == "segment_end")
    return [event["meta"]["eos_reason"] for event in ends]


@pytest.fixture(params=["unvalidated head", "ema"])
def untrusted(request, backbone, head_file):
    """A client of a server that has no validated head for its default speaker."""
    by_head = request.param == "unvalidated head"
    settings = {"native_head_path": head_file} if by_head else {"estimator": "ema"}
    model = {"default_speaker": "bob"}
    with serving(lambda _: backbone, text_progress=settings, model=model) as server:
        with server.call() as client:
            yield client


def test_a_runaway_is_cut_within_a_second_with_a_fade(server, client, backbone):
    backbone.faults.append(lambda tokens: tokens + ROOM_TONE)
    assert client.speak([TEXT])["type"] == "done"
    speech = said(client.audio)
    assert speech.split() == TEXT.lower().replace(".", "").split()
    assert (speech.index("try") - len("the gate is closed")) * 0.08 <= 1
    last_frame = client.audio[: speech.index("try") * FRAME][-FRAME:]
    assert last_frame[0] > 0.29 and last_frame[-1] == 0
    assert abs(last_frame[1:] - last_frame[:-1]).max() < 1e-3
    assert reasons(client) == ["runaway", "eos"]
    assert server.metric("guard_events_total", kind="runaway") == 1


def test_words_dropped_by_an_early_stop_are_spoken_again_and_not_heard_before(
    server, client, backbone
):
    backbone.faults.append(lambda tokens: tokens[: len("The ga")])
    client.speak([TEXT])
    assert said(client.audio) == "the gagate is closed try the side door "
    assert client.interrupt(len("the ga") * FRAME)["heard"] == "The "
    assert client.interrupt(len("the gagate is") * FRAME)["heard"] == "The gate is"
    assert server.metric("guard_events_total", kind="early_stop") == 1


def test_stopping_short_twice_is_an_error_and_the_words_stay_unheard(client, backbone):
    backbone.faults += [lambda tokens: tokens[:4]] * 2
    assert client.speak([TEXT])["meta"]["code"] == "speech_incomplete"
    assert client.interrupt(client.samples)["heard"] == "The gate"


@pytest.mark.parametrize("speaker", ["ada", "bob"])
@pytest.mark.parametrize(
    ("fault", "kind", "frames"), [(LOOP, "loop", 10), (SILENCE, "silence", 11)]
)
def test_a_loop_or_silence_is_cut_and_the_rest_is_spoken(
    client, backbone, speaker, fault, kind, frames
):
    backbone.faults.append(lambda tokens: tokens[: len("The ")] + fault)
    client.speak([TEXT], speaker=speaker)
    # The space after "The" is the first of the twelve silent frames.
    assert said(client.audio) == "the " + " " * frames + "gate is closed try the side door "
    assert reasons(client) == [kind, "eos", "eos"]


def test_a_segment_that_gave_no_audio_at_all_is_spoken_again(untrusted, backbone):
    backbone.faults.append(lambda tokens: [])
    untrusted.speak(["Dog\n\n"])
    assert said(untrusted.audio) == "dog "


def test_nine_equal_tokens_are_no_loop(client, backbone):
    backbone.faults.append(lambda tokens: tokens[:4] + LOOP[:9] + tokens[4:])
    client.speak([TEXT])
    assert reasons(client) == ["eos", "eos"]


def test_a_loop_takes_twenty_tokens_while_text_is_still_coming(client):
    client.send("start")
    client.send("text", text=f"{'a' * 19} {'b' * 25} ")
    client.expect("segment_end")
    assert said(client.audio) == f"{'a' * 19} {'b' * 20}"


def test_an_unvalidated_cursor_never_cuts_or_repeats(client, backbone):
    backbone.faults += [lambda tokens: tokens + ROOM_TONE[:30], lambda tokens: tokens[:3]]
    client.speak([TEXT], speaker="bob")
    assert said(client.audio) == "the gate is closed " + " " * 30 + "try"


def test_a_missed_end_token_loses_nothing_under_an_unvalidated_cursor(client, backbone):
    backbone.faults.append(lambda tokens: tokens + SILENCE)
    assert client.speak([TEXT], speaker="bob")["type"] == "done"
    assert said(client.audio).split() == TEXT.lower().replace(".", "").split()


@pytest.mark.parametrize("text", ["4个", "8", "Hm"])
def test_babble_on_tiny_input_is_cut_by_length_and_is_not_heard(untrusted, backbone, text):
    backbone.faults.append(lambda tokens: ROOM_TONE)
    assert untrusted.speak([text])["meta"]["code"] == "speech_incomplete"
    assert reasons(untrusted) == ["length"]
    assert FRAME < untrusted.samples < 3 * 24_000
    assert untrusted.interrupt(untrusted.samples)["unheard"] == text


@pytest.mark.parametrize("spoken", [0, 4, 9, 24, 47])
@pytest.mark.parametrize("faults", [[ROOM_TONE], [LOOP, LOOP], [SILENCE, LOOP], [LOOP, ROOM_TONE]])
def test_text_that_was_never_spoken_is_never_heard(untrusted, backbone, spoken, faults):
    first = "Wait here. "
    second = "The gate on the northern side of the yard is closed today."
    backbone.faults.append(lambda tokens: tokens)
    backbone.faults.append(lambda tokens: tokens[:spoken] + faults[0])
    backbone.faults += [lambda _, fault=fault: fault for fault in faults[1:]]
    assert untrusted.speak([f"{first}{second} Go."])["meta"]["code"] == "speech_incomplete"
    heard = untrusted.interrupt(untrusted.samples)["heard"]
    assert heard.startswith(first.strip())
    assert (first + second[:spoken]).startswith(heard)


@pytest.mark.parametrize("spoken", [9, 24, 47])
def test_a_second_attempt_without_a_validated_cursor_skips_no_word(untrusted, backbone, spoken):
    text = "The gate on the northern side of the yard is closed today"
    backbone.faults.append(lambda tokens: tokens[:spoken] + LOOP)
    assert untrusted.speak([f"{text}\n\n"])["type"] == "done"
    second_attempt = said(untrusted.audio)[spoken + 10 :].rstrip()
    assert text.lower().endswith(second_attempt)
    assert len(second_attempt) >= len(text[spoken:].strip())


def test_a_cursor_that_stalls_gives_way_to_ema_and_good_speech_is_left_alone(
    server, client, backbone
):
    def in_another_accent(tokens):
        return tokens[:4] + [token + 30 for token in tokens[4:]]

    text = "The gate on the northern side is closed. Try the side door."
    backbone.faults.append(in_another_accent)
    assert client.speak([text])["type"] == "done"
    assert reasons(client) == ["eos", "eos"]
    assert client.samples == (len(text) - 1) * FRAME
    bases = "".join(anchor["progress_basis"][0] for anchor in client.anchors)
    assert 15 <= bases.index("e") - len("The") <= 17
    assert bases.endswith("n" * len("Try the side door."))
    assert server.metric("fallbacks_total", reason="stalled") == 1


def test_a_cursor_that_waits_for_text_has_not_stalled(server, client, backbone):
    backbone.faults.append(lambda tokens: tokens + ROOM_TONE[:30])
    client.speak(["Go"], speaker="bob")
    assert server.metric("fallbacks_total", reason="stalled") == 0


@torch.inference_mode()
def test_real_speech_raises_no_false_alarm_but_a_planted_fault_does():
    backbone = load_backbone(ModelSettings(device="cpu", max_sessions=1))
    voice = Voice("piper", Style("en_US-ljspeech-medium", "en", Sampling(seed=0)))
    prose = [line for line in built_in("en") if re.fullmatch(r"(?:[A-Za-z]+,? ){4,}[a-z]+\.", line)]
    healthy = list(record(backbone, voice, prose[:24]))
    head = load_head(SHIPPED_HEAD.locate())
    assert alarms(head, healthy) == {}

    def changed(change):
        return [each.model_copy(update={"tokens": change(each.tokens)}) for each in healthy]

    loops = alarms(head, changed(lambda tokens: tokens[:4] + tokens[4:5] * 13))
    assert loops["loop"] >= 22 and sum(loops.values()) == 24
    assert alarms(head, changed(lambda tokens: tokens[: len(tokens) // 2]))["early_stop"] >= 22
