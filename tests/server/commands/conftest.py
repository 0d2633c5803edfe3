import logging
import sys

import pytest

from server.backbones.base import Sampling
from server.commands.main import main
from server.voices.catalog import Voices


@pytest.fixture
def run(monkeypatch, tmp_path, capsysbinary):
    """Calls the command line in `tmp_path`, and returns its output and its errors as bytes.

    It runs in this process so that torch is imported only once, and all of its speech is seeded.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ENGINE_TEXT_PROGRESS_HEADS_DIR", str(tmp_path / "heads"))
    # The command sets up a log on this test's standard error, which must not outlive the test.
    monkeypatch.setattr(logging.root, "handlers", [])
    find_voice = Voices.exactly

    def find_seeded_voice(*request):
        return find_voice(*request).styled(sampling=Sampling(seed=0))

    monkeypatch.setattr(Voices, "exactly", find_seeded_voice)

    def run_command(*words):
        monkeypatch.setattr(sys, "argv", ["nativecursor", *map(str, words)])
        main()
        return capsysbinary.readouterr()

    return run_command


@pytest.fixture
def piper():
    """The arguments that choose the embedded voice."""
    return "--model", "piper:en_US-ljspeech-medium", "--device", "cpu"
