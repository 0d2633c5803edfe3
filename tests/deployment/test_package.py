"""The package, installed outside the checkout, with the dependencies of this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import torch

from observer.audio.mimi_checkpoint import mimi_weights
from server.backbones.piper.voices import find_voice
from tests.support.client import call
from tests.support.launch import free_port, launched

ROOT = Path(__file__).parents[2]


def test_a_wheel_serves_the_demo_with_the_native_cursor_offline(tmp_path, monkeypatch):
    source = tmp_path / "source"
    target = tmp_path / "installed"
    source.mkdir()
    for name in (ROOT / ".dockerignore").read_text().split():  # So this is what an image gets.
        if name.startswith("!"):
            copy = shutil.copytree if (ROOT / name[1:]).is_dir() else shutil.copy
            copy(ROOT / name[1:], source / name[1:])
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, source]
    subprocess.run(install, check=True)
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
