"""The adapter, around a synthesizer that is nothing like Piper."""

import numpy as np
import pytest
import torch

from observer.audio import mimi
from server.backbones.base import SegmentSizes, SlotFault, Style
from server.backbones.waveform.backbone import WaveformBackbone
from server.backbones.waveform.framing import FrameReader
from server.backbones.waveform.pauses import pause_after
from server.backbones.waveform.synthesizer import waveform_model_info
from tests.support.speaking import Speech, begin, finish, speak

HERTZ = {"low": 200, "high": 900}
AMPLITUDE = 0.5


def sine(hertz, samples, sample_rate):
    phases = 2 * np.pi * hertz * np.arange(samples) / sample_rate
    return (AMPLITUDE * np.sin(phases)).astype(np.float32)


class Blocks:
    """A waveform that comes in blocks of its own size, whatever is asked for."""

    def __init__(self, audio, block_samples):
        self.unread = audio
        self._block_samples = block_samples

    @property
    def finished(self):
        return len(self.unread) == 0

    def read(self, seconds):
        block, self.unread = np.split(self.unread, [self._block_samples])
        return block

    def word_times(self):
        return None


class Tones:
    """Each speaker is a pitch, and any text lasts 0.8 s."""

    sample_rate = 16_000
    info = waveform_model_info(
        name="tones",
        family="tones",
        voices={speaker: f"tones:{speaker}" for speaker in HERTZ},
        languages=["en"],
        scripts=None,
        segments=SegmentSizes(0, 40, 220),
        faster_choices="",
    )

    def synthesize(self, text, style, random):
        if text == "fail":
            raise RuntimeError("the synthesizer failed")
        return Blocks(sine(HERTZ[style.speaker], 12_800, 16_000), block_samples=777)


@pytest.fixture(scope="module")
def tones():
    return WaveformBackbone(Tones(), torch.device("cpu"), slots=2)


@pytest.mark.parametrize("sample_rate", [8_000, 22_050, 24_000, 48_000])
@pytest.mark.parametrize("block_samples", [101, 1_000_000])
def test_frames_hold_the_waveform_then_its_pause(sample_rate, block_samples):
    one_second = Blocks(sine(200, sample_rate, sample_rate), block_samples)
    reader = FrameReader(one_second, sample_rate, pause_seconds=0.24)
    chunks = [reader.read(6) for _ in range(4)]

    assert [len(chunk) for chunk in chunks] == [6, 6, 4, 0]  # 1.24 s, rounded up to frames.
    speech, pause = np.split(np.concatenate(chunks).ravel(), [mimi.SAMPLE_RATE])
    expected = sine(200, mimi.SAMPLE_RATE, mimi.SAMPLE_RATE)
    np.testing.assert_allclose(speech[500:-500], expected[500:-500], atol=1e-3)
    assert not pause.any()


def test_the_first_frames_do_not_wait_for_the_whole_waveform():
    ten_seconds = Blocks(sine(200, 160_000, 16_000), block_samples=1600)
    FrameReader(ten_seconds, 16_000, pause_seconds=0).read(2)
    assert len(ten_seconds.unread) > 150_000


@pytest.mark.parametrize(
    ("seconds", "texts"),
    [
        (0.24, ["Yes.", 'He said "no!" ', "A title\n", "Well…", "「好。」", "नहीं।", "لماذا؟"]),
        (0.16, ["First;", "Note: ", "第一；", "注意：", "أولا؛"]),
        (0.08, ["Well, ", "pears, etc.,", "but —", "你好，", "苹果、", "نعم،"]),
        (0.0, ["", "one, two", "(aside)", "3.5", "नहीं"]),
    ],
)
def test_the_pause_follows_the_last_mark_in_any_script(seconds, texts):
    assert {text: pause_after(text) for text in texts} == dict.fromkeys(texts, seconds)


def test_a_segment_is_spoken_once_its_text_is_whole(tones):
    begin(tones, 0, Style("low"), "Hello", last=False)
    assert not tones.is_ready(0)
    tones.feed(0, " there.", last=True)
    assert tones.is_ready(0)

    frames, word_times = finish(tones, 0)
    assert len(frames) == 13  # 0.8 s, and 0.24 s after the full stop.
    assert {len(frame.audio) for frame in frames} == {tones.info.frame_samples}
    assert word_times is None


def test_the_pause_follows_the_speed(tones):
    frames, _ = speak(tones, Style("low", speed=0.5), "Hello.")
    assert len(frames) == 16  # These tones ignore the speed, so 0.8 s and then 0.48 s.


def test_backbones_share_one_encoder(tones):
    assert WaveformBackbone(Tones(), tones.device, slots=1)._encoder is tones._encoder


def test_a_step_does_one_stage_of_a_slow_synthesizer(tones, monkeypatch):
    slow = Blocks(sine(200, 1600, 16_000), block_samples=100)
    monkeypatch.setattr(Tones, "synthesize", lambda *_: slow)
    begin(tones, 0, Style("low"), "Hello")
    assert tones.step([0], urgent=1) == []
    assert len(slow.unread) == 1500


def test_sessions_that_take_turns_sound_as_each_does_alone(tones):
    alone = [speak(tones, Style(speaker), "Hello") for speaker in HERTZ]

    for slot, speaker in enumerate(HERTZ):
        begin(tones, slot, Style(speaker), "Hello")
    steps = []
    speaking = [0, 1]
    while speaking:
        steps += tones.step(speaking, urgent=1)
        ended = {step.slot for step in steps if step.end}
        speaking = [slot for slot in reversed(speaking) if slot not in ended]

    assert not torch.equal(alone[0].audio, alone[1].audio)
    for slot, expected in enumerate(alone):
        speech = Speech([step for step in steps if step.slot == slot and not step.end], None)
        assert speech.tokens == expected.tokens
        assert torch.equal(speech.audio, expected.audio)


def test_a_fault_in_the_synthesizer_is_its_own_slots_alone(tones):
    begin(tones, 0, Style("low"), "Hello")
    begin(tones, 1, Style("low"), "fail")
    with pytest.raises(SlotFault) as fault:
        tones.step([1, 0], urgent=2)
    assert fault.value.slot == 1
    assert len(finish(tones, 0).frames) == 10
