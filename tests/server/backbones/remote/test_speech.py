"""The real server, in front of a stand-in that misbehaves."""

import logging
import threading
import time
from email.utils import formatdate

import numpy as np
import pytest

from server.backbones.remote.failures import of_status
from tests.support.client import FIREHOSE
from tests.support.scripted import ScriptedBackbone, said
from tests.support.serving import eventually, serving
from tests.support.upstream import noise_for, pieces, speak_noise, standing_in, wav_header

KEY = "sk-hush"
PCM = {"audio": {"encoding": "pcm_s16le", "sample_rate": 24_000}}
FIRST = "The gate is closed."
SECOND = "Try the side door."
THIRD = "It is to the left."
TEXT = f"{FIRST} {SECOND} {THIRD}"


@pytest.fixture(scope="module")
def stand_in():
    with standing_in() as running:
        yield running


@pytest.fixture(scope="module")
def server(stand_in):
    """It also has a local model, whose speaker is ada."""
    model = {"name": [stand_in.model_name, "scripted"], "device": "cpu", "max_sessions": 6}
    upstream = {"api_key": KEY, "retries": 2, "languages": "en,zh,de"}
    with serving(lambda _: ScriptedBackbone(), model=model, upstream=upstream) as running:
        yield running


@pytest.fixture(autouse=True)
def afresh(server, stand_in):
    assert eventually(lambda: server.service.active_sessions == 0)
    stand_in.speak = speak_noise
    stand_in.script.clear()
    stand_in.requests.clear()


def sound_of(client):
    """The samples that came, without the silence that the server adds."""
    samples = np.frombuffer(b"".join(client.chunks), "<i2")
    return samples[samples != 0].tobytes()


def start(client, text, **config):
    client.send("start", config=PCM | config)
    client.send("text", text=text)
    client.send("end")


def refusing(status, **headers):
    """Its body echoes the key and the text."""
    return lambda request: request.reply(status, [request.headers, request.body], headers=headers)


def stalling_after(*parts):
    def answer(request):
        if parts:
            request.start()
            request.send(*parts)
        request.stall()

    return answer


def dropping_after(*parts):
    def answer(request):
        request.start()
        request.send(*parts)
        request.drop()

    return answer


def by_text(**answers):
    """Each sentence's first request is answered as its first word says, if it is named."""
    return lambda request: answers.pop(request.text.split()[0], speak_noise)(request)


@pytest.mark.parametrize("size", [7, 333, 100_000])
def test_each_sample_is_passed_on_once_however_the_body_is_cut(client, stand_in, size):
    stand_in.speak = lambda request: request.stream(
        *pieces(wav_header() + noise_for(request.text), size)
    )
    assert client.speak(pieces(TEXT, 5), **PCM)["type"] == "done"
    assert sound_of(client) == b"".join(map(noise_for, [FIRST, SECOND, THIRD]))
    assert sorted(stand_in.texts) == sorted([FIRST, SECOND, THIRD])
    assert client.interrupt(client.samples)["heard"] == TEXT


def test_the_upstream_gets_spoken_text_with_our_key_and_never_the_callers(server, stand_in):
    body = {"input": "Pay $4.", "voice": "nova", "instructions": "Whisper", "speed": 2}
    headers = {"Authorization": "Bearer callers-key", "Cookie": "callers-key"}
    response = server.post(
        "/v1/audio/speech", json=body | {"response_format": "pcm"}, headers=headers
    )
    (request,) = stand_in.requests
    assert request.text == "Pay four dollars."
    assert request.body["voice"] == "nova"
    assert request.body["instructions"] == "Whisper"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert "callers-key" not in repr(request)
    assert "speed" not in request.body
    assert len(response.content) == 7 * 1920  # Seven frames at twice the speed, of 2-byte samples.


def test_audio_is_passed_on_before_a_frame_is_whole(client, stand_in):
    stand_in.speak = stalling_after(wav_header(), noise_for(FIRST, seconds=0.01))
    start(client, FIRST)
    client.listen_through(240)
    assert sound_of(client) == noise_for(FIRST, seconds=0.01)
    assert client.interrupt(240)["heard"] == ""


def test_the_upstreams_own_silence_counts_towards_the_pause(client, stand_in):
    stand_in.speak = lambda request: request.stream(wav_header(), noise_for("", 0.4), bytes(15_360))
    client.speak([FIRST], **PCM)
    assert client.samples == 9 * 1920


@pytest.mark.parametrize(
    ("media_type", "seconds"),
    [("audio/pcm", 0.4), ("audio/L16; rate=12000", 0.8), ("audio/pcm; rate=0", 0.4)],
)
def test_bare_samples_have_the_rate_that_their_type_states(client, stand_in, media_type, seconds):
    stand_in.speak = lambda request: request.stream(noise_for("", 0.4), media_type=media_type)
    client.speak([FIRST], **PCM)
    assert len(sound_of(client)) / 2 == pytest.approx(seconds * 24_000, rel=0.01)


def test_a_connection_is_used_again(client, stand_in):
    for _ in range(3):
        client.speak([FIRST], **PCM)
    known_ports = {request.client_port for request in stand_in.requests}
    stand_in.requests.clear()
    for _ in range(8):
        client.speak([FIRST], **PCM)
    assert known_ports & {request.client_port for request in stand_in.requests}


@pytest.mark.parametrize("ending", ["interrupt", "cancel", "disconnect"])
def test_one_segment_is_fetched_ahead_and_any_ending_closes_both(client, stand_in, ending):
    stand_in.speak = stalling_after(wav_header(), noise_for(FIRST))
    start(client, TEXT)
    assert eventually(lambda: len(stand_in.requests) == 2)
    if ending == "interrupt":
        client.interrupt(0)
    elif ending == "cancel":
        client.send("cancel")
    else:
        client.drop()
    assert all(request.was_hung_up_on.wait(20) for request in stand_in.requests)
    assert sorted(stand_in.texts) == [FIRST, SECOND]


def test_a_cancel_just_as_the_first_audio_comes_leaves_no_request_open(client, stand_in):
    stand_in.speak = stalling_after(wav_header(), noise_for(FIRST))
    for _ in range(20):
        start(client, TEXT)
        client.listen_through(1)
        client.send("cancel")
        client.finish()
    assert all(request.was_hung_up_on.wait(20) for request in stand_in.requests)


def test_the_segment_after_a_break_is_fetched_ahead_too(client, stand_in):
    stand_in.speak = stalling_after(wav_header(), noise_for(FIRST))
    start(client, f'{FIRST} <break time="1s"/> {SECOND}')
    assert eventually(lambda: SECOND in stand_in.texts)


def test_a_stalled_request_holds_up_no_other_session(server, client, stand_in):
    stand_in.script.append(stalling_after())
    start(client, FIRST)
    assert eventually(lambda: stand_in.requests)
    with server.call() as other:
        assert other.speak([SECOND], **PCM)["type"] == "done"
        other.speak(["local"], speaker="ada")
        assert said(other.audio) == "local"
    assert eventually(lambda: server.service.engine.working_since == float("inf"))
    assert not stand_in.requests[0].was_hung_up_on.is_set()


@pytest.mark.parametrize(
    "fault",
    [
        refusing(429, **{"Retry-After": "0"}),
        refusing(500),
        refusing(503, **{"Retry-After": "soon"}),
        dropping_after(wav_header()),
        dropping_after(b"RIF"),
        lambda request: request.drop(),
        lambda request: request.reply(200, b"", "audio/wav"),
    ],
    ids=["429", "500", "503", "header alone", "half a header", "no answer", "empty"],
)
def test_a_failure_before_any_audio_is_tried_again(client, stand_in, fault):
    stand_in.script += [fault, fault]
    assert client.speak([FIRST], **PCM)["type"] == "done"
    assert sound_of(client) == noise_for(FIRST)
    assert stand_in.texts == [FIRST] * 3


def test_a_retry_waits_as_long_as_it_is_told(client, stand_in):
    stand_in.script.append(refusing(429, **{"Retry-After": "0.5"}))
    started = time.monotonic()
    assert client.speak([FIRST], **PCM)["type"] == "done"
    assert time.monotonic() - started >= 0.49


def test_retry_after_may_be_a_date():
    in_an_hour = formatdate(time.time() + 3600, usegmt=True)
    assert of_status(429, {"Retry-After": in_an_hour}).retry_after == pytest.approx(3600, abs=60)


def test_a_segment_that_broke_off_while_it_was_ahead_is_spoken_once(server, client, stand_in):
    cut_offs = server.metric("upstream_requests_total", outcome="cut_off")

    def finish_after_the_next_has_failed(request):
        eventually(lambda: server.metric("upstream_requests_total", outcome="cut_off") > cut_offs)
        speak_noise(request)

    stand_in.speak = by_text(
        The=finish_after_the_next_has_failed, Try=dropping_after(wav_header(), noise_for(SECOND))
    )
    assert client.speak([TEXT], **PCM)["type"] == "done"
    assert sound_of(client) == b"".join(map(noise_for, [FIRST, SECOND, THIRD]))
    assert stand_in.texts.count(SECOND) == 2


def test_a_body_that_breaks_off_once_it_is_playing_is_an_error_and_is_not_heard(client, stand_in):
    has_been_played = threading.Event()

    def break_off(request):
        request.start()
        request.send(wav_header(), noise_for(SECOND))
        has_been_played.wait(60)
        request.drop()

    stand_in.speak = by_text(Try=break_off)
    start(client, TEXT, **FIREHOSE)
    client.listen_through(7 * 1920 + 1)
    has_been_played.set()
    assert client.finish()["meta"]["code"] == "upstream_error"
    assert (noise_for(FIRST) + noise_for(SECOND)).startswith(sound_of(client))
    assert stand_in.texts.count(SECOND) == 1
    assert client.interrupt(client.samples)["unheard"].endswith(f"side door. {THIRD}")


@pytest.mark.parametrize(
    ("fault", "tries", "complaint"),
    [
        (refusing(400), 1, "mentioning model, voice"),
        (lambda request: request.reply(422, "unknown format"), 1, "response_format to pcm"),
        (refusing(401), 1, "upstream.api_key"),
        (refusing(404), 1, "base URL"),
        (refusing(307, Location="/v1/elsewhere"), 1, "redirects are not followed"),
        (refusing(429, **{"Retry-After": "3600"}), 1, "rate limit"),
        (refusing(502), 3, "answered 502"),
        (refusing(200), 1, "neither WAV nor PCM"),
        (lambda request: request.connection.sendall(f"{KEY}\r\n\r\n".encode()), 3, "broke off"),
    ],
    ids=["400", "no wav", "401", "404", "307", "429", "502", "json", "not http"],
)
def test_a_lasting_failure_is_a_clear_error_that_leaks_nothing(
    server, stand_in, caplog, fault, tries, complaint
):
    caplog.set_level(logging.DEBUG, "server")
    stand_in.speak = fault
    response = server.post("/v1/audio/speech", json={"input": FIRST})
    assert response.status_code == 502
    assert complaint in response.json()["error"]["message"]
    assert len(stand_in.requests) == tries
    assert not any("elsewhere" in request.path for request in stand_in.other_requests)
    pages = [server.get(path).text for path in ("/v1/capabilities", "/v1/models", "/metrics")]
    shown = "".join([response.text, caplog.text, *pages])
    assert KEY not in shown
    assert FIRST not in shown


def test_an_endless_upstream_is_hung_up_on_even_if_nobody_reads(client, stand_in):
    def never_stop(request):
        request.start()
        request.send(wav_header())
        while True:
            request.send(noise_for(FIRST))

    stand_in.speak = never_stop
    start(client, FIRST)
    assert eventually(lambda: stand_in.requests)
    assert stand_in.requests[0].was_hung_up_on.wait(20)


def test_silence_from_the_upstream_times_out_at_any_point(stand_in):
    def trickle(request):
        request.start()
        request.send(wav_header())
        while True:
            request.send(b"\1\1")
            time.sleep(0.02)

    model = {"name": stand_in.model_name, "device": "cpu", "max_sessions": 1}
    settings = {"upstream": {"timeout_seconds": 0.5}, "text_progress": {"estimator": "ema"}}
    with serving(model=model, **settings) as server:
        for fault in stalling_after(), stalling_after(wav_header(), noise_for(FIRST)), trickle:
            stand_in.speak = fault
            with server.call() as client:
                assert "upstream.timeout_seconds" in client.speak([FIRST])["message"]
                assert all(int(anchor["raw_codepoint_end"]) < 9 for anchor in client.anchors)
        assert server.metric("upstream_requests_total", outcome="timeout") == 3
