import json
import os
import signal
import subprocess
import sys
import time
import unicodedata
from contextlib import closing, suppress

import psutil
import pytest
import torch

from observer.training.aligners import qwen, qwen_worker
from observer.training.aligners.base import AlignerError
from observer.training.aligners.loading import load_aligner
from observer.training.screening import Unusable
from tests.support.aligners import hum, stand_in_qwen_aligner

CPU = torch.device("cpu")


@pytest.fixture
def model(tmp_path, monkeypatch):
    return stand_in_qwen_aligner(tmp_path / "model", monkeypatch)


@pytest.fixture
def aligner(model):
    with closing(load_aligner(str(model), CPU)) as loaded:
        yield loaded
    assert not is_running(model)


def is_running(model):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int((model / "pid").read_text())).status() != psutil.STATUS_ZOMBIE
    return False


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_its_words_are_found_in_the_text(aligner, model):
    for text, language, words, language_name in [
        ("Don’t say 'forty-two' -- ever.", "en", "Don’t say forty two ever", "English"),
        ("the dogs' U.S. bowl, the bowl", None, "the dogs U S bowl the bowl", "English"),
        ("我用iPhone拍照,OK吗?", None, "我 用 iPhone 拍 照 OK 吗", "Chinese"),
        ("東京へ、ガイド", None, "東 京 へ ガイド", "Japanese"),
        (unicodedata.normalize("NFD", "naïve Straße"), "en", "naïve Straße", "English"),
    ]:
        units = aligner.align(hum(1.6, rate=24_000), text, language)
        found = " ".join(text[start:end] for start, end, _, _ in units)
        assert unicodedata.normalize("NFC", found) == words
        assert units[0][2] == 0
        assert units[-1][3] == pytest.approx(1.6, abs=0.081)
        assert (model / "language").read_text() == language_name


def test_an_utterance_that_fails_is_left_out_and_the_next_is_aligned(aligner):
    for audio, text, reason in [
        (hum(1), "Please raise it.", "failed with RuntimeError$"),
        (hum(1), "Do not forget it.", "not those of the text"),
        (hum(1, silence_after=2), "One two three four.", "a word in silence"),
        (hum(9), "Yes.", "too short for the audio"),
    ]:
        with pytest.raises(Unusable, match=reason):
            aligner.align(audio, text, "en")
    assert len(aligner.align(hum(1), "All is well.", "en")) == 3


def test_a_language_that_it_lacks_is_an_error(aligner):
    aligner.check_texts(["你好"], "zh")
    with pytest.raises(AlignerError, match="does not align nl, only Chinese, English"):
        aligner.check_texts(["Hallo"], "nl")


def test_a_crash_is_reported_with_its_last_message(aligner):
    with pytest.raises(AlignerError, match=r"exited with 3.*fell off the bus"):
        aligner.align(hum(1), "Now crash it.", "en")


def test_a_worker_that_hangs_is_stopped(aligner, monkeypatch):
    monkeypatch.setattr(qwen, "ALIGN_TIMEOUT_SECONDS", 0.2)
    with pytest.raises(AlignerError, match=r"no answer for 0\.2 s"):
        aligner.align(hum(1), "Now hang on.", "en")


def test_what_is_missing_is_named_with_its_remedy(model, tmp_path):
    with pytest.raises(AlignerError, match=r"cannot load Qwen/Absent \(OSError"):
        load_aligner("Qwen/Absent", CPU)
    with pytest.raises(AlignerError, match=r"cannot run .*bin/python.*pip install qwen-asr"):
        load_aligner(str(model), CPU, python=str(tmp_path))

    bare_python = tmp_path / "bare-python"  # It sees no installed package, and so not ours.
    bare_python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare_python.chmod(0o755)
    with pytest.raises(
        AlignerError, match=r"cannot import qwen_asr .*'qwen_asr'.*--aligner-python"
    ):
        load_aligner(str(model), CPU, python=str(bare_python))


def test_the_worker_ends_when_its_pipe_closes(model):
    command = [sys.executable, qwen_worker.__file__, model, "cpu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert "languages" in json.loads(worker.stdout.readline())
        worker.stdin.close()
        assert worker.wait(30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a parent's death")
def test_a_stuck_worker_does_not_outlive_a_client_that_is_killed(model):
    request = json.dumps({"samples": "", "rate": 16_000, "text": "hang", "language": "English"})
    command = ["sh", "-c", '"$@"; true', "sh", sys.executable, qwen_worker.__file__, model, "cpu"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdin.write(f"{request}\n".encode())
        client.stdin.flush()
        wait_until((model / "language").exists)
        os.kill(client.pid, signal.SIGKILL)
        wait_until(lambda: not is_running(model))
