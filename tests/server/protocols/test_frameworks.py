"""Pipecat and LiveKit, unmodified. Each runs once, in a process of its own, for all of the tests.

The examples play scenes with the embedded voice, and wav2vec2 says what was played. Everything
else uses the scripted backbone.
"""

import json
import os
import subprocess
from difflib import SequenceMatcher
from pathlib import Path

import pytest
import soundfile

from tests.support.judges import letters_in, words_of
from tests.support.scripted import FRAME, ScriptedBackbone, said, tokens_of
from tests.support.serving import serving

pytestmark = pytest.mark.wall_clock

ROOT = Path(__file__).parents[3]
PYTHON = ROOT / ".venv/frameworks/bin/python"
DRIVERS = Path(__file__).with_name("drivers")

KEY = "secret"
TEXT = "Buy 2 eggs."
SPEECH = "buy two eggs "

COUNTING = ", ".join(map(str, range(1, 101))) + "."
# Both frameworks hold a sentence back until the next one begins.
BEFORE = "Let me have a look in the back room. Checking the shelf. "
AFTER = "Two are left for $5."
MORE = " The next delivery comes on Monday morning, together with the garden chairs."
# In a script, a number is a pause in the LLM's output. All times are in seconds.
SCENES = {
    "pause of 12": {"script": [BEFORE, 12, AFTER]},
    "pause of 4": {"script": [BEFORE, 4, AFTER]},
    "cut after a pause": {"script": [BEFORE, 6, AFTER + MORE + MORE], "interrupt_at": 9.5},
    "counting": {"script": [COUNTING], "interrupt_at": 8},
}
BY_TOKEN = {"by token": {"script": [BEFORE, 8, AFTER], "by_token": True}}
# A second server speaks through the first one's OpenAI endpoint, which gives no times.
# It takes twice the CPU, so it starts once the other interruptions are over.
IN_FRONT = {
    "counting through an upstream": SCENES["counting"] | {"url": "front_url", "start_at": 12}
}
FRAMEWORKS = {"pipecat": SCENES | BY_TOKEN | IN_FRONT, "livekit": SCENES}


class Run:
    """One framework's driver, and what it leaves in its folder."""

    def __init__(self, framework, folder, plan):
        self._folder = folder
        (folder / "plan.json").write_text(json.dumps(plan | {"scenes": FRAMEWORKS[framework]}))
        environment = {"PYTHONPATH": str(ROOT / "examples"), "LOGURU_LEVEL": "WARNING"}
        command = [PYTHON, DRIVERS / f"drive_{framework}.py", folder]
        self.process = subprocess.Popen(command, env=os.environ | environment)

    def result(self, name):
        return json.loads((self._folder / "results.json").read_text())[name]

    def audio(self, name):
        audio, _ = soundfile.read(self._folder / f"{name}.wav", dtype="float32")
        return audio

    def sound(self, name):
        """The audio without its digital silence, which the server and the frameworks add."""
        audio = self.audio(name)
        return audio[audio != 0]


@pytest.fixture(scope="module")
def runs(address, tmp_path_factory):
    with (
        serving(lambda _: ScriptedBackbone(slots=8), server={"api_keys": [KEY]}) as scripted,
        serving(lambda _: ScriptedBackbone(slots=2), model={"max_sessions": 2}) as two_slots,
        serving(model={"name": f"openai:http://{address}", "max_sessions": 2}) as front,
    ):
        plan = {
            "real_url": f"http://{address}",
            "scripted_url": f"http://{scripted.address}",
            "two_slot_url": f"http://{two_slots.address}",
            "front_url": f"http://{front.address}",
            "key": KEY,
            "text": TEXT,
        }
        runs = {name: Run(name, tmp_path_factory.mktemp(name), plan) for name in FRAMEWORKS}
        assert [run.process.wait() for run in runs.values()] == [0, 0]
    return runs


def likeness(text, letters):
    return SequenceMatcher(None, " ".join(words_of(text)), letters, autojunk=False).ratio()


@pytest.mark.parametrize(
    ("framework", "plugin"),
    [
        ("pipecat", "openai"),
        ("pipecat", "cartesia"),
        ("pipecat", "cartesia over http"),
        ("livekit", "cartesia"),
        ("livekit", "cartesia over http"),
    ],
)
def test_a_stock_plugin_speaks_with_only_the_address_and_a_key(runs, framework, plugin):
    assert said(runs[framework].sound(plugin)) == SPEECH.replace(" ", "")


def test_livekits_stock_openai_plugin_speaks_too(runs):
    """It asks for MP3, which delays the scripted frames and makes them about 5% quieter."""
    levels = runs["livekit"].audio("openai")[FRAME * 3 // 4 :: FRAME]
    tokens = tokens_of(SPEECH)
    assert levels[: len(tokens)] * 100 == pytest.approx(tokens, rel=0.07, abs=0.3)


def test_a_refusal_ends_livekits_turn_with_an_error(runs):
    assert "language" in runs["livekit"].result("refusal")


def test_livekits_interruptions_never_make_a_server_of_two_slots_busy(runs):
    assert runs["livekit"].result("interrupted turns") == 13
    for turn in "before a rest", "after a rest":
        assert said(runs["livekit"].sound(turn)) == SPEECH.replace(" ", "")


@pytest.mark.parametrize(
    ("framework", "scene"),
    [
        (framework, name)
        for framework, scenes in FRAMEWORKS.items()
        for name, scene in scenes.items()
        if "interrupt_at" in scene
    ],
)
def test_the_history_ends_within_a_word_of_what_was_played(runs, framework, scene):
    kept = runs[framework].result(scene).split()
    letters = letters_in(runs[framework].sound(scene))
    script = FRAMEWORKS[framework][scene]["script"]
    words = "".join(part for part in script if isinstance(part, str)).split()
    words_played = max(range(40), key=lambda count: likeness(" ".join(words[:count]), letters))
    assert kept == words[: len(kept)]
    assert 11 < words_played < 30
    assert abs(len(kept) - words_played) <= 1, (kept, letters)


@pytest.mark.parametrize(
    ("framework", "scene"),
    [
        (framework, name)
        for framework, scenes in FRAMEWORKS.items()
        for name, scene in scenes.items()
        if "interrupt_at" not in scene
    ],
)
def test_a_pause_in_the_llms_output_loses_and_repeats_nothing(runs, framework, scene):
    history = runs[framework].result(scene).strip()
    letters = letters_in(runs[framework].sound(scene))
    assert history == BEFORE + AFTER
    assert likeness(history, letters) > 0.9, letters
