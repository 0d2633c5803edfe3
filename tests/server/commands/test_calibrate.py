from pathlib import Path

import pytest
import soundfile

from observer.corpus import read_corpus
from observer.default_heads import SHIPPED_HEAD
from observer.evaluation.validation import split_for_validation, validation_figures
from observer.models.head import load_head
from server.commands import calibrate
from tests.support.aligners import hum, stand_in_qwen_aligner
from tests.support.serving import serving


def test_calibration_improves_a_head_and_installs_it_where_serve_looks(run, piper, monkeypatch):
    # The shipped head already follows this voice. Without its lookahead it runs a frame late,
    # which only training can mend.
    late_head = load_head(SHIPPED_HEAD.locate())
    late_head.model.lookahead = 0
    late_head.about.right_context = 0
    monkeypatch.setattr(calibrate, "load_head", lambda path, sha256: late_head)

    Path("lines.txt").write_text("\n".join(f"Room {number}." for number in range(20, 70)))
    printed = run("calibrate", "--sentences", "lines.txt", "--language", "en", *piper).out.decode()
    (installed,) = map(load_head, Path("heads").glob("*.pt"))
    assert installed.sha256 in printed
    assert installed.about.voices == ["piper:en_US-ljspeech-medium"]
    assert installed.about.languages == ["en"]
    assert installed.path.with_suffix(".png").exists()

    _, held_out = split_for_validation(read_corpus(Path("heads/corpora").iterdir()))
    mae_before = validation_figures(late_head, held_out)["mae"]
    mae_after = validation_figures(installed, held_out)["mae"]
    assert mae_after < 0.7 * mae_before

    with serving(model={"device": "cpu"}) as server:
        (voice,) = server.get("/v1/capabilities").json()["native_cursor"]["voices"].values()
    assert voice["progress_quality"] == "aligned"
    assert voice["head_sha256"] == installed.sha256


def test_the_noise_of_a_random_checkpoint_is_rejected(run, checkpoint):
    Path("lines.txt").write_text("\n".join(f"Go to room {number}." for number in range(20, 90)))
    model = ("--model", checkpoint(ends=True), "--device", "cpu")
    with pytest.raises(SystemExit, match=r"no head was installed: .*wrong text"):
        run("calibrate", "--sentences", "lines.txt", "--language", "en", *model)
    assert not list(Path("heads").glob("*.pt"))


def test_recordings_are_aligned_and_trained_on_but_too_few_install_nothing(run, monkeypatch):
    aligner = stand_in_qwen_aligner(Path("teacher"), monkeypatch)
    soundfile.write("a.wav", *hum(1))
    Path("metadata.csv").write_text("a|It is the 3rd room.")
    with pytest.raises(SystemExit, match="no head was installed: it takes 48 utterances"):
        run("calibrate", "--recordings", ".", "--aligner", aligner)
    (utterance,) = read_corpus(Path("heads/corpora").iterdir())
    assert len(utterance.units) == 5
    assert not list(Path("heads").glob("*.pt"))
