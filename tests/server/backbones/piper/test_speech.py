"""The embedded voice, from text to frames."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from piper import PiperConfig
from transformers import MimiModel

from observer.audio import mimi, mimi_checkpoint
from server.backbones.base import Sampling, Style
from server.backbones.onnx_sessions import inference_session
from server.backbones.piper.graph import cut_into_stages
from server.backbones.piper.phonemes import Phonemizer
from server.backbones.piper.vits import Vits
from server.backbones.piper.voices import DEFAULT_VOICE, find_voice
from tests.support.speaking import speak
from tests.support.texts import ENGLISH_REPLIES

STYLE = Style(DEFAULT_VOICE, "en", Sampling(seed=0))
TEXT = "Your table is ready, by the window."


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.03)])
def test_rendering_in_stretches_equals_onnx_runtime_rendering_at_once(dtype, tolerance):
    path = find_voice(DEFAULT_VOICE)
    config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
    vits = Vits(path, config, threads=2, dtype=dtype)
    phonemizer = Phonemizer(config)
    plan = vits.plan(
        phonemizer.ids(phonemizer.phonemes("By the window.")), np.random.default_rng(0)
    )
    stretches = [vits.render(plan, first, first + 23) for first in range(0, plan.columns, 23)]

    stages = cut_into_stages(onnx.load(path))
    names = stages.cut_points
    flow_inputs = {names.prior: plan.prior, names.mask: np.ones_like(plan.prior[:, :1])}
    (latent,) = inference_session(stages.flow, threads=2).run(None, flow_inputs)
    (at_once,) = inference_session(stages.vocoder, threads=2).run(None, {names.latent: latent})
    assert np.std(np.concatenate(stretches) - at_once.ravel()) < tolerance * np.std(at_once)


@torch.no_grad()
def test_streamed_tokens_equal_mimis_own_in_float32_and_mostly_in_bfloat16(piper):
    speech = speak(piper, STYLE, ENGLISH_REPLIES[8])
    reference = MimiModel.from_pretrained(mimi.CODEC, revision=mimi_checkpoint.REVISION)
    expected = reference.encode(speech.audio[None, None], num_quantizers=1).audio_codes[0, 0]
    assert np.mean(np.equal(speech.tokens, expected.tolist())) > 0.9

    exact = mimi_checkpoint.mimi_encoder(torch.device("cpu"), torch.float32)
    state = exact.new_state(slots=1, max_chunk_frames=17)
    chunks = speech.audio.split(17 * mimi.FRAME_SAMPLES)
    assert torch.equal(torch.cat([exact(chunk, state, 0) for chunk in chunks]), expected)


def test_a_seed_repeats_its_audio_whatever_the_urgency(piper):
    first = speak(piper, STYLE, TEXT, urgent=1)
    second = speak(piper, STYLE, TEXT, urgent=0)
    assert torch.equal(first.audio, second.audio)


def test_word_times_are_in_order_and_inside_the_audio(piper):
    speech = speak(piper, STYLE, TEXT)
    spelled = [TEXT[first:last] for first, last, _, _ in speech.word_times]
    assert spelled == ["Your", "table", "is", "ready", "by", "the", "window"]
    times = [time for _, _, onset, end in speech.word_times for time in (onset, end)]
    seconds = len(speech.audio) / mimi.SAMPLE_RATE
    assert times == sorted(times)
    assert seconds - 0.8 < times[-1] < seconds


def test_durations_place_the_same_audio_in_the_text_without_tokens(piper):
    speech = speak(piper, replace(STYLE, wants_durations=True), TEXT)
    assert torch.equal(speech.audio, speak(piper, STYLE, TEXT).audio)
    assert set(speech.tokens) == {-1}
    assert speech.text_offsets == sorted(speech.text_offsets)
    for start, _, onset, _ in speech.word_times[1:]:
        frame = int(onset / piper.info.frame_seconds)
        assert speech.text_offsets[frame - 2] <= start < speech.text_offsets[frame]


@pytest.mark.parametrize("speed", [0.5, 1.5, 2])
def test_speech_is_about_as_fast_as_was_asked(piper, speed):
    usual = speak(piper, STYLE, ENGLISH_REPLIES[0])
    changed = speak(piper, replace(STYLE, speed=speed), ENGLISH_REPLIES[0])
    assert len(usual.frames) / len(changed.frames) == pytest.approx(speed, rel=0.1)
