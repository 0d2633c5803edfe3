"""`record`, and the commands that read what it has recorded."""

import json
import os
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile

from observer.corpus import append_to_corpus, audio_file_of, read_corpus
from observer.models.head import load_head
from server.calibration import recording_reader
from tests.observer.synthetic import utterances
from tests.support.aligners import WAV2VEC2, hum, stand_in_qwen_aligner
from tests.support.upstream import standing_in


def test_a_recording_resumes_and_its_corpus_trains_tracks_and_evaluates(run, piper):
    path = Path("corpus.jsonl.gz")
    Path("lines.txt").write_text("One fish.\n\nTwo fish.\n \nRed fish.\nBlue fish.\nOld fish.\n")
    run("record", "lines.txt", "-o", path, "--lines", 2, *piper)
    first, _ = read_corpus([path])
    path.write_bytes(path.read_bytes()[:-30])  # As if the disk had filled up.
    run("record", "lines.txt", "-o", path, "--lines", 4, *piper)
    corpus = read_corpus([path], need_units=True)
    assert corpus[0] == first
    assert sorted(each.text.split()[0] for each in corpus) == ["Blue", "One", "Red", "Two"]
    assert {each.language for each in corpus} == {"en"}

    printed = run("train", path, "-o", "head.pt", "--epochs", 1).out.decode()
    assert printed.split() == [load_head(Path("head.pt")).sha256, "head.pt"]

    lines = [json.loads(line) for line in run("track", "--head", "head.pt", path).out.splitlines()]
    for name in "position", "confidence", "cursor", "hindsight":
        assert [len(line[name]) for line in lines] == [len(each.tokens) for each in corpus]

    assert b"ema" in run("evaluate", "--head", "head.pt", path).out
    assert Path("trajectories.png").read_bytes().startswith(b"\x89PNG")


def test_a_corpus_of_another_codec_is_not_added_to(run, piper):
    path = Path("corpus.jsonl")
    append_to_corpus(path, utterances(1)[0])
    with pytest.raises(SystemExit, match="holds made-up at 80 ms, not kyutai/mimi"):
        run("record", "-o", path, "--lines", 1, *piper)
    assert read_corpus([path]) == utterances(1)


def test_a_corpus_moves_with_its_audio_and_can_be_aligned_later(run, piper):
    Path("lines.txt").write_text("The train leaves at noon.\n")
    Path("old").mkdir()
    run("record", "lines.txt", "-o", "old/voice.jsonl.gz", "--keep-audio", *piper)
    Path("old").rename("new")
    path = Path("new/voice.jsonl.gz").rename("new/renamed.jsonl.gz")
    (spoken,) = read_corpus([path])
    assert soundfile.info(audio_file_of(spoken, path)).frames == 1920 * len(spoken.tokens)

    run("record", "--recordings", path, "-o", "aligned.jsonl", "--aligner", WAV2VEC2)
    (aligned,) = read_corpus([Path("aligned.jsonl")])
    assert (aligned.voice, aligned.tokens) == (spoken.voice, spoken.tokens)
    assert (aligned.aligner, aligned.audio) == (WAV2VEC2, None)
    assert aligned.units != spoken.units
    assert np.allclose(aligned.units, spoken.units, atol=0.15)
    with pytest.raises(SystemExit, match="line 1 has no audio"):
        run("record", "--recordings", "aligned.jsonl", "-o", "again.jsonl")

    # As a plain recording, the same audio is encoded to nearly the same tokens.
    Path("list.csv").write_text(f"{audio_file_of(spoken, path)}|{spoken.text}")
    run("record", "--recordings", "list.csv", "-o", "encoded.jsonl")
    (encoded,) = read_corpus([Path("encoded.jsonl")])
    assert np.mean(np.equal(encoded.tokens, spoken.tokens)) > 0.75


def test_what_the_aligner_fails_on_is_left_out_and_counted(run, piper, monkeypatch):
    aligner = "--aligner", stand_in_qwen_aligner(Path("teacher"), monkeypatch)
    Path("lines.txt").write_text("Raise it and raise it again.\nSeventeen elephants wandered\n")
    errors = run("record", "lines.txt", "-o", "corpus.jsonl", *aligner, *piper).err
    assert b"1 left out: the aligner failed with RuntimeError (1)" in errors
    assert b"raise it" not in errors
    (utterance,) = read_corpus([Path("corpus.jsonl")])
    assert utterance.aligner == "teacher"
    assert [unit[:2] for unit in utterance.units] == [(0, 9), (10, 19), (20, 28)]
    with pytest.raises(SystemExit, match="was recorded without --keep-audio"):
        run("record", "lines.txt", "-o", "corpus.jsonl", "--keep-audio", *piper)


def write_clip(name, transcript, seconds=1.2, rate=16_000, channels=1):
    Path("clips").mkdir(exist_ok=True)
    samples = np.tile(hum(seconds, rate=rate).samples[:, None], channels)
    soundfile.write(f"clips/{name}", samples, rate)
    if transcript is not None:
        Path("clips", name).with_suffix(".txt").write_bytes(transcript.encode())


def test_recordings_of_any_format_are_encoded_once_and_bad_ones_are_counted(run):
    write_clip("a.wav", "\ufeffPay $5\r\n\r\ntoday.\r\n", rate=8000)
    write_clip("b.mp3", "It is the 2nd.", rate=44_100, channels=2)
    write_clip("c.flac", "It is the 2nd.", rate=48_000, channels=6)
    write_clip("no-text.wav", None)
    write_clip("wrong-text.wav", "Far too many words. " * 9)
    write_clip("long.wav", "Word. " * 200, seconds=61, rate=8000)
    write_clip("empty.wav", "Hello.", seconds=0)
    write_clip("damaged.wav", "Hello.")
    Path("clips/damaged.wav").write_text("Not audio.")

    words = "record", "--recordings", "clips", "-o", "corpus.jsonl", "--language", "en"
    run(*words, "--lines", 2)
    errors = run(*words).err.decode()
    corpus = read_corpus([Path("corpus.jsonl")])
    assert [(each.source, each.text) for each in corpus] == [
        ("a.wav", "Pay five dollars today."),
        ("b.mp3", "It is the second."),
        ("c.flac", "It is the second."),
    ]
    assert {(each.codec, len(each.tokens), each.units) for each in corpus} == {
        ("kyutai/mimi", 15, None)
    }
    assert "5 left out" in errors
    assert "clips/long.wav: the audio is longer than 60 s" in errors
    assert "holds 3 of the 8 recordings" in errors


def test_recordings_with_the_same_name_and_text_are_told_apart(run):
    for speaker, seconds in ("anna", 0.8), ("ben", 1.2):
        write_clip("1.wav", "Good morning.", seconds)
        Path("clips").rename(speaker)
        run("record", "--recordings", speaker, "-o", "corpus.jsonl")

    # Neither a move nor a damaged namesake has them encoded again.
    write_clip("1.wav", "Good morning.", seconds=0)
    Path("anna").rename("clips/anna")
    Path("ben").rename("clips/ben")
    errors = run("record", "--recordings", "clips", "-o", "corpus.jsonl").err
    assert b"holds 2 of the 3 recordings" in errors
    assert [len(each.tokens) for each in read_corpus([Path("corpus.jsonl")])] == [10, 15]


def test_a_file_name_need_not_be_utf8(run):
    write_clip("a.wav", "Good morning.")
    for suffix in "wav", "txt":
        os.rename(f"clips/a.{suffix}", b"clips/caf\xe9." + suffix.encode())
    run("record", "--recordings", "clips", "-o", "corpus.jsonl")
    assert [each.source for each in read_corpus([Path("corpus.jsonl")])] == ["caf?.wav"]


def test_the_parts_of_a_long_file_are_decoded_in_one_pass(run, monkeypatch):
    write_clip("a.wav", None, seconds=20)
    lines = [
        json.dumps({"audio": "clips/a.wav", "text": "Go on.", "offset": offset, "duration": 0.4})
        for offset in (15, 2, 9)
    ]
    Path("manifest.jsonl").write_text("\n".join(lines))
    decode = Mock(wraps=recording_reader.read_audio_blocks)
    monkeypatch.setattr(recording_reader, "read_audio_blocks", decode)
    run("record", "--recordings", "manifest.jsonl", "-o", "corpus.jsonl")
    assert len(read_corpus([Path("corpus.jsonl")])) == 3
    assert decode.call_count == 1


def test_qwen_encodes_the_part_of_a_recording_that_a_manifest_names(run, checkpoint):
    write_clip("a.wav", None, seconds=6)
    line = {"audio_filepath": "clips/a.wav", "text": "Good morning.", "offset": 4, "duration": 0.8}
    Path("manifest.jsonl").write_text(json.dumps(line))
    model = "--model", checkpoint(), "--device", "cpu"
    run("record", "--recordings", "manifest.jsonl", "-o", "corpus.jsonl", *model)
    (utterance,) = read_corpus([Path("corpus.jsonl")])
    assert (utterance.codec, utterance.frame_ms) == ("qwen3-tts-12hz", 80)
    assert len(utterance.tokens) == 10


def test_qwens_kept_audio_has_every_frame(run, checkpoint):
    path = Path("corpus.jsonl")
    Path("lines.txt").write_text("\n".join(f"Go to room {number}." for number in range(20, 30)))
    model = "--model", checkpoint(ends=True), "--device", "cpu"
    run("record", "lines.txt", "-o", path, "--keep-audio", *model)
    for utterance in read_corpus([path]):
        assert soundfile.info(audio_file_of(utterance, path)).frames == 1920 * len(utterance.tokens)


def test_it_is_an_error_if_no_recording_can_be_used(run):
    Path("metadata.csv").write_text("a|One.\nb|Two.\n")
    with pytest.raises(SystemExit, match=r"nothing was recorded.*file is missing \(2\)"):
        run("record", "--recordings", ".", "-o", "corpus.jsonl")
    assert not Path("corpus.jsonl").exists()


def test_another_server_is_recorded_with_its_key_until_it_refuses(run, monkeypatch):
    monkeypatch.setenv("ENGINE_UPSTREAM_API_KEY", "sesame")
    monkeypatch.setenv("ENGINE_UPSTREAM_VOICES", '["anna"]')
    Path("lines.txt").write_text("One.\nTwo.\n")
    with standing_in() as upstream:
        words = "record", "lines.txt", "-o", "corpus.jsonl", "--model", upstream.model_name
        run(*words, "--lines", 1)
        upstream.script.append(lambda request: request.reply(400, {}))
        with pytest.raises(SystemExit, match="400"):
            run(*words)
    assert upstream.requests[0].headers["Authorization"] == "Bearer sesame"
    assert [each.text for each in read_corpus([Path("corpus.jsonl")])] == ["One."]


def test_an_aligner_that_always_fails_is_given_up_but_missing_files_are_not(run, monkeypatch):
    aligner = stand_in_qwen_aligner(Path("teacher"), monkeypatch)
    write_clip("a.wav", None, seconds=0.3)
    Path("list.csv").write_text("absent|Go on.\n" * 40 + "a|Now raise.\n" * 40)
    with pytest.raises(SystemExit, match=r"stopped.*missing \(40\).*RuntimeError \(30\)"):
        run("record", "--recordings", "list.csv", "-o", "corpus.jsonl", "--aligner", aligner)
