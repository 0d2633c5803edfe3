"""What is chosen for an upstream that lists things as each of the known ones does."""

import logging

import pytest

from server.backbones.base import Style
from server.backbones.loading import load_backbone
from server.backbones.remote.address import Address
from server.backbones.remote.loading import connect, settings_for
from server.errors import SetupError
from server.settings import ModelSettings, UpstreamSettings, load_settings
from tests.support.launch import free_port
from tests.support.upstream import standing_in

KEY = "sk-hush"


def models(*names):
    return {"/v1/models": {"object": "list", "data": [{"id": name} for name in names]}}


def voices(*entries):
    return {"/v1/audio/voices": {"voices": list(entries)}}


OPENAI = models("gpt-4o", "tts-1", "gpt-4o-mini-tts")
VLLM_OMNI = models("Qwen/Qwen3-TTS") | voices("aiden", "vivian")
KOKORO_FASTAPI = models("tts-1", "kokoro", "gpt-4o-mini-tts") | voices(
    *({"id": name, "name": name} for name in ["af_alloy", "af_heart", "ef_dora", "zf_xiaobei"])
)


def connected(name, **settings):
    return connect(name, UpstreamSettings(**settings))


@pytest.mark.parametrize(
    ("listings", "model", "voice"),
    [
        (OPENAI, "gpt-4o-mini-tts", "alloy"),
        (VLLM_OMNI, "Qwen/Qwen3-TTS", "aiden"),
        (models("VoiceDesign") | voices(), "VoiceDesign", "default"),
        (KOKORO_FASTAPI, "kokoro", "af_heart"),
        ({"/v1/models": lambda request: request.reply(200, b"<p>", "text/html")}, "tts-1", "alloy"),
    ],
)
def test_the_url_is_all_that_is_needed_and_no_speech_is_asked_for(listings, model, voice):
    with standing_in(listings=listings) as stand_in:
        upstream = connected(stand_in.model_name)
    assert upstream.body_for("Hi. ", Style(next(iter(upstream.info.voices)))) == {
        "model": model,
        "voice": voice,
        "input": "Hi.",
        "response_format": "wav",
        "stream_format": "audio",
    }
    assert stand_in.requests == []
    assert upstream.info.languages[0] == "en"


def test_kokoros_voices_have_their_own_languages():
    with standing_in(listings=KOKORO_FASTAPI) as stand_in:
        info = connected(stand_in.model_name).info
    assert info.languages == ["en", "zh", "es"]
    assert info.speaker_languages["zf_xiaobei"] == "zh"


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/audio/speech"])
@pytest.mark.parametrize("listings", [VLLM_OMNI, {}])
def test_the_base_url_may_be_written_in_any_usual_way(path, listings):
    with standing_in(listings=listings) as stand_in:
        assert connected(f"openai:{stand_in.origin}{path}").info.name == stand_in.model_name


def test_a_server_without_v1_is_found_too():
    with standing_in(listings={"/audio/voices": {"voices": ["ada"]}}) as stand_in:
        assert connected(f"openai:{stand_in.origin}").info.name == f"openai:{stand_in.origin}"


def test_the_settings_win_over_the_lists():
    extra_body = {"task_type": "Base", "stream_format": None}
    with standing_in(listings=VLLM_OMNI) as stand_in:
        upstream = connected(
            stand_in.model_name, model="m", voices="vivian", languages="de", extra_body=extra_body
        )
    assert list(upstream.info.voices) == ["vivian"]
    assert upstream.info.languages == ["de"]
    assert upstream.body_for("Hi", Style("vivian", instruct="Whisper")) == {
        "model": "m",
        "voice": "vivian",
        "input": "Hi",
        "instructions": "Whisper",
        "response_format": "wav",
        "task_type": "Base",
    }


def test_each_of_several_upstreams_gets_only_its_own_key(tmp_path, monkeypatch):
    with standing_in() as first, standing_in() as second:
        file = tmp_path / "engine.yaml"
        file.write_text(
            f"model: {{name: ['{first.model_name}', '{second.model_name}']}}\n"
            f"upstream: {{model: m, servers: {{'{first.origin}': {{api_key: {KEY}}}}}}}"
        )
        settings = load_settings(file)
        upstreams = [connect(name, settings.upstream) for name in settings.model.names]
    assert [upstream.model for upstream in upstreams] == ["m", "m"]
    assert first.other_requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "Authorization" not in second.other_requests[0].headers
    assert KEY not in repr([settings, upstreams])

    monkeypatch.setenv("ENGINE_UPSTREAM_API_KEY", KEY)
    with pytest.raises(SetupError, match="several servers"):
        load_settings(file)


def test_openais_own_variable_is_for_openai_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)

    def key_for(url):
        return settings_for(Address.parse(url), UpstreamSettings()).api_key

    assert key_for("https://api.openai.com/v1").get_secret_value() == KEY
    assert key_for("http://api.openai.com/v1") is None
    assert key_for("https://127.0.0.1/v1") is None


def test_credentials_in_the_url_are_sent_and_never_shown(caplog):
    caplog.set_level(logging.DEBUG)
    with standing_in() as stand_in:
        upstream = connected(stand_in.model_name.replace("//", "//me:hush@") + "?key=hush%2B")
    request = stand_in.other_requests[0]
    assert request.headers["Authorization"] == "Basic bWU6aHVzaA=="
    assert request.path == "/v1/models?key=hush%2B"
    assert "hush" not in repr(upstream) + caplog.text


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("openai:", "base URL"),
        ("openai:127.0.0.1:8880", "base URL"),
        ("openai:http://me:hush", "base URL"),
        (f"openai:http://me:hush@127.0.0.1:{free_port()}/v1?key=hush", "that it is running"),
    ],
    ids=range(4),
)
def test_a_wrong_url_is_an_error_with_the_remedy(name, remedy):
    with pytest.raises(SetupError, match=remedy) as error:
        connected(name)
    assert "hush" not in str(error.value)


@pytest.mark.parametrize(
    ("path", "answer", "remedy"),
    [
        ("models", lambda request: request.reply(401, {"error": KEY}), "upstream.api_key"),
        ("models", lambda request: request.reply(308, b"", headers={"Location": "/"}), "redirects"),
        ("models", lambda request: request.stall(), "upstream.timeout_seconds"),
        ("audio/codec", {"codec": "mine", "tokens": 0}, "audio/codec is not valid .tokens"),
    ],
)
def test_an_upstream_that_cannot_be_used_stops_the_start(path, answer, remedy):
    timeout_seconds = 0.2 if "timeout" in remedy else 20
    with standing_in(listings={f"/v1/{path}": answer}) as stand_in:
        with pytest.raises(SetupError, match=remedy) as error:
            connected(stand_in.model_name, api_key=KEY, timeout_seconds=timeout_seconds)
    assert KEY not in str(error.value)


def test_the_upstream_need_not_be_up_if_the_settings_say_what_to_ask_for(caplog):
    origin = f"http://127.0.0.1:{free_port()}"
    upstream = connected(f"openai:{origin}", model="tts-1", voices=["nova"])
    assert upstream.info.name == f"openai:{origin}/v1"
    assert "cannot be reached" in caplog.text


def test_an_upstream_that_speaks_on_every_path_is_not_waited_for():
    def speak_without_end(request):
        request.start()
        request.stall()

    with standing_in(listings={"/v1/models": speak_without_end}) as stand_in:
        assert connected(stand_in.model_name).model == "tts-1"


def test_a_mistake_beside_a_url_does_not_show_its_password():
    url = "http://me:hush@127.0.0.1/v1"
    with pytest.raises(SetupError, match="openai:<base URL>") as no_prefix:
        load_backbone(ModelSettings(name=url, device="cpu"))
    with pytest.raises(SetupError, match=r"the nearest is .*\.voices") as wrong_key:
        load_settings(None, upstream={"servers": {url: {"voice": "nova"}}})
    assert "hush" not in f"{no_prefix.value} {wrong_key.value}"


def test_a_key_that_may_only_speak_will_do_if_the_settings_say_the_rest():
    with standing_in(listings={"/v1/models": lambda request: request.reply(401, {})}) as stand_in:
        assert connected(stand_in.model_name, model="tts-1", voices=["nova"]).model == "tts-1"
