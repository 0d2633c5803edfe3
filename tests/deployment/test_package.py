"""The package, installed outside the checkout, with the dependencies of this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import soundfile
import torch

from observer.audio.mimi_checkpoint import mimi_weights
from server.backbones.piper.voices import find_voice
from tests.support.client import call
from tests.support.flite import flite_speech
from tests.support.launch import free_port, launched

ROOT = Path(__file__).parents[2]


TRACKING_PROGRAM = """
import sys, soundfile
from observer import Tracker

tracker = Tracker("en")
tracker.add_text("Good morning.")
tracker.end_text()
tracker.add_audio(*soundfile.read("speech.wav"))
print(tracker.heard().heard, sys.modules["observer"].__file__)
"""


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    """The folder that the package has been installed in."""
    source = tmp_path_factory.mktemp("source")
    target = tmp_path_factory.mktemp("installed")
    for name in (ROOT / ".dockerignore").read_text().split():  # So this is what an image gets.
        if name.startswith("!"):
            copy = shutil.copytree if (ROOT / name[1:]).is_dir() else shutil.copy
            copy(ROOT / name[1:], source / name[1:])
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, source]
    subprocess.run(install, check=True)
    return target


def test_the_tracker_works_beside_a_programs_own_server_and_resources(target, tmp_path):
    (tmp_path / "resources").mkdir()
    for own_module in "server.py", "resources/__init__.py":
        (tmp_path / own_module).write_text("raise SystemExit('this is not ours')")
    (tmp_path / "program.py").write_text(TRACKING_PROGRAM)
    soundfile.write(tmp_path / "speech.wav", *flite_speech("Good morning."))
    environment = os.environ | {"PYTHONPATH": str(target)}
    output = subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path, env=environment)
    assert output.decode().startswith(f"Good morning. {target}")


def test_a_wheel_serves_the_demo_with_the_native_cursor_offline(target, tmp_path, monkeypatch):
    assert (target / "resources/grafana/nativecursor.json").exists()

    # Download the models now, as the server will find no hub.
    find_voice("en_US-ljspeech-medium")
    mimi_weights(torch.device("cpu"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(target))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    with launched("--device", "cpu") as (address, process), call(address) as client:
        assert str(target / "resources/native_cursor") in "".join(process.log)
        for path in "", *(f"demo/{name}" for name in os.listdir(ROOT / "resources/demo")):
            assert httpx.get(f"http://{address}/{path}").status_code == 200
        client.speak(["Hello."])
        assert {anchor["progress_basis"] for anchor in client.anchors} == {"native_cursor_v1"}
