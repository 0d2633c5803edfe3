"""An upstream that streams tokens of its own, at 40 ms a frame, from recording to `heard`."""

import numpy as np
import pytest

from observer.models.head import save_head
from observer.training.loop import train
from server.backbones.codecs import codebook_of
from server.backbones.loading import load_backbone
from server.calibration.recorder import record
from server.settings import ModelSettings
from server.voices.catalog import Voices
from tests.support.native_tokens import (
    CODEC,
    FRAME_SAMPLES,
    TokenVoice,
    serving_tokens,
    stream_frames,
)
from tests.support.serving import serving
from tests.support.upstream import SAMPLE_RATE, standing_in

SENTENCES = [
    "Bring apples, pears, plums and figs.",
    "The ferry leaves the harbour at noon.",
    "Turn left at the old mill.",
]


@pytest.fixture(scope="module")
def voice():
    return TokenVoice(tokens=128)


@pytest.fixture(scope="module")
def upstream(voice):
    with serving_tokens(voice) as stand_in:
        yield stand_in


@pytest.fixture(scope="module")
def server(voice, upstream, tmp_path_factory):
    """To be quick, its head learns only these sentences, and from Piper's own word times."""
    backbone = load_backbone(ModelSettings(name=upstream.model_name, device="cpu"))
    speaker = Voices([(backbone.info, None)], {}, None).exactly("", "en")
    utterances = list(record(backbone, speaker, SENTENCES))
    for utterance in utterances:
        utterance.units = voice.word_times[utterance.text]
    head = train(utterances, codebook_of(CODEC, upstream.model_name), epochs=60)
    heads_dir = tmp_path_factory.mktemp("heads")
    save_head(head, heads_dir / "own.pt")
    model = {"name": upstream.model_name, "device": "cpu"}
    with serving(model=model, text_progress={"heads_dir": heads_dir}) as running:
        yield running


def test_a_head_that_was_trained_on_the_tokens_says_what_was_heard(client, voice):
    text = " ".join(SENTENCES)
    assert client.speak([text])["type"] == "done"
    speech = [voice.frames_of(sentence).ravel() for sentence in SENTENCES]
    np.testing.assert_allclose(client.audio, np.concatenate(speech), atol=1e-3)
    assert {anchor["progress_basis"] for anchor in client.anchors} == {"native_cursor_v1"}
    anchor_samples = {int(anchor["output_sample_end"]) for anchor in client.anchors}
    assert anchor_samples == set(range(FRAME_SAMPLES, client.samples + 1, FRAME_SAMPLES))

    # A quarter of the way into a word, just the words before it have been heard.
    cuts = []
    sentence_start = 0
    for sentence, audio in zip(SENTENCES, speech, strict=True):
        for _, _, onset, end in voice.word_times[sentence]:
            cuts.append(sentence_start + round((onset + (end - onset) / 4) * SAMPLE_RATE))
        sentence_start += len(audio)
    words_heard = [len(client.interrupt(sample)["heard"].split()) for sample in cuts]
    errors = np.abs(np.subtract(words_heard, range(len(text.split()))))
    assert errors.max() <= 2
    assert np.mean(errors == 0) >= 0.6  # It is about 0.8, after so little training.


def test_the_guard_cuts_a_loop_after_as_many_seconds_as_at_80_ms(client, voice, upstream):
    def loop(request):
        stream_frames(request, np.full(100, 5), np.full((100, FRAME_SAMPLES), 0.1))

    upstream.script.append(loop)
    assert client.speak(SENTENCES[:1])["type"] == "done"
    assert client.samples == 0.8 * SAMPLE_RATE + voice.frames_of(SENTENCES[0]).size


def test_an_engine_may_have_another_sample_rate_and_no_codebook():
    codec = {"codec": "slow", "tokens": 10, "sample_rate": 16_000, "frame_samples": FRAME_SAMPLES}

    def speak_for_600_ms(request):
        stream_frames(request, np.arange(10), np.full((10, FRAME_SAMPLES), 0.1))

    with (
        standing_in(speak_for_600_ms, {"/v1/audio/codec": codec}) as stand_in,
        serving(model={"name": stand_in.model_name, "device": "cpu"}) as server,
        server.call() as client,
    ):
        assert client.speak(["Go home."])["type"] == "done"
        assert client.samples == 0.6 * SAMPLE_RATE
        assert client.interrupt(client.samples)["heard"] == "Go home."
