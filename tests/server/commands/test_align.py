import json
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.support.flite import flite_speech

SAID = "Good morning. It costs $5 today."
STORED = Path(__file__).parents[2] / "observer" / "stored"


@pytest.fixture
def recording(tmp_path):
    samples, rate = flite_speech(SAID)
    soundfile.write(tmp_path / "speech.mp3", np.stack([samples, samples], axis=1), rate)
    return "speech.mp3"


def words_in(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_recording_gets_a_line_for_each_word_and_subtitles(run, recording):
    Path("text.txt").write_bytes("\ufeffGood morning.\r\n\r\nIt costs **$5** today.\r\n".encode())
    output, errors = run("align", recording, "-f", "text.txt", "--subtitles", "out.vtt")
    words = words_in(output)
    assert [word["text"] for word in words] == [
        "Good",
        "morning.",
        "It",
        "costs",
        "**$5**",
        "today.",
    ]
    times = [time for word in words for time in (word["start"], word["end"])]
    assert times == sorted(times)
    assert times[-1] == pytest.approx(soundfile.info(recording).duration, abs=0.4)
    assert "It costs $5 today." in Path("out.vtt").read_text()
    assert errors == b""


def test_files_that_were_joined_are_one_recording(run, recording):
    soundfile.write("other.mp3", *flite_speech("Thank you kindly.", voice="kal"))
    Path("both.mp3").write_bytes(Path("other.mp3").read_bytes() + Path(recording).read_bytes())
    output, _ = run("align", "both.mp3", "--text", f"Thank you kindly. {SAID}")
    assert None not in [word["start"] for word in words_in(output)]


def test_words_that_the_audio_lacks_are_null(run, recording):
    output, errors = run("align", recording, "--text", f"{SAID} Thank you kindly.")
    untimed = [word["text"] for word in words_in(output) if word["start"] is None]
    assert untimed == ["Thank", "you", "kindly."]
    assert b"lacks 3 of the text's 9 words" in errors


def test_speech_that_the_text_lacks_is_reported(run, recording):
    _, errors = run("align", recording, "--text", "Good morning.")
    assert b"does not match the text" in errors


def test_the_wrong_text_is_an_error(run, recording):
    with pytest.raises(SystemExit, match="does not match the audio"):
        run("align", recording, "--text", "Bring apples, pears and figs.", "--subtitles", "a.srt")
    assert not Path("a.srt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.wav", "--text", "Hi."], "missing.wav: No such file"),
        (["notes.srt", "--text", "Hi."], "notes.srt"),
        (["speech.mp3", "--text", " "], "no text"),
        (["speech.mp3", "-f", "notes.srt", "--subtitles", "notes.srt"], "is the input"),
        (["speech.mp3", "--text", "Hi.", "--head", STORED / "local.v1.pt"], "belief head"),
    ],
)
def test_bad_input_is_named(run, recording, arguments, message):
    Path("notes.srt").write_text("Hi.")
    with pytest.raises(SystemExit, match=message):
        run("align", *arguments)
