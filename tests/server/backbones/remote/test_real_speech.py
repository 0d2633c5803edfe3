"""In front of a second nativecursor server, whose speech API gives no times."""

import random

import numpy as np
import pytest

from tests.support.client import FIREHOSE, fragments
from tests.support.judges import RATE, exact_cuts
from tests.support.serving import Server, serving
from tests.support.texts import ENGLISH_REPLIES
from tests.support.upstream import standing_in, wav_header

SENTENCE = "The last stop on this line is the harbour, beside the old fish market."


@pytest.fixture(scope="module")
def stand_in():
    with standing_in() as running:
        yield running


@pytest.fixture(scope="module")
def server(address, stand_in):
    """The stand-in's speakers have OpenAI's names."""
    names = [f"openai:http://{address}", stand_in.model_name]
    with serving(model={"name": names, "device": "cpu", "max_sessions": 2}) as running:
        yield running


@pytest.fixture(scope="module")
def speech(address):
    body = {"input": SENTENCE, "response_format": "pcm"}
    return Server(address, None).post("/v1/audio/speech", json=body, timeout=120).content


def test_the_shipped_head_says_what_was_heard(client):
    rng = random.Random(0)
    assert client.speak(fragments(ENGLISH_REPLIES[0], rng))["type"] == "done"
    verdicts, _ = exact_cuts(client, rng, 150)
    assert np.mean(verdicts) >= 0.8  # The upstream's speech has no seed.
    assert {anchor["progress_basis"] for anchor in client.anchors} == {"native_cursor_v1"}
    assert {anchor["progress_quality"] for anchor in client.anchors} == {"unvalidated"}


def test_speech_that_stops_short_in_a_whole_answer_is_not_called_heard(client, stand_in, speech):
    first_third = speech[: len(speech) // 6 * 2]
    stand_in.script.append(lambda request: request.stream(wav_header(), first_third))
    assert client.speak([SENTENCE], speaker="alloy")["meta"]["code"] == "speech_incomplete"
    assert client.interrupt(client.samples)["unheard"].endswith("beside the old fish market.")


def test_an_answer_that_is_closed_in_mid_sound_is_not_called_heard(client, stand_in, speech):
    samples = np.frombuffer(speech, "<i2")
    start = int(0.66 * len(samples))
    loudest = start + np.abs(samples[start : start + RATE // 5]).argmax()

    def close_early(request):
        request.start("audio/pcm", headers={"Connection": "close"})
        request.connection.sendall(samples[:loudest].tobytes())
        request.drop()

    stand_in.script.append(close_early)
    assert client.speak([SENTENCE], speaker="alloy")["meta"]["code"] == "speech_incomplete"
    assert client.interrupt(client.samples)["unheard"].endswith("market.")


@pytest.mark.parametrize("level", [0, 10_000], ids=["silence", "tone"])
def test_audio_that_is_no_speech_is_passed_on_whole(client, stand_in, level):
    audio = (level * np.sin(2 * np.pi * 440 * np.arange(2 * RATE) / RATE)).astype("<i2")
    stand_in.script.append(lambda request: request.stream(wav_header(), audio.tobytes()))
    assert client.speak([SENTENCE], speaker="alloy")["type"] == "done"
    assert np.array_equal(np.rint(client.audio[: len(audio)] * 32767), audio)


def test_speech_that_runs_on_is_cut_and_the_session_goes_on(client, stand_in, speech):
    room_tone = np.random.default_rng(0).normal(0, 30, 20 * RATE).astype("<i2").tobytes()

    def run_on(request):
        request.start()
        request.send(wav_header(), speech, room_tone)
        request.stall()

    stand_in.script.append(run_on)
    client.send("start", config=FIREHOSE | {"speaker": "alloy"})
    client.send("text", text=SENTENCE)
    client.send("flush")
    client.expect("segment_end")
    assert stand_in.requests[-1].was_hung_up_on.wait(10)
    client.send("end")
    assert client.finish()["type"] == "done"
    assert int(client.anchors[-1]["output_sample_end"]) == client.samples
    assert len(speech) / 2 <= client.samples < len(speech) / 2 + 3 * RATE
