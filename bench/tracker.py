"""The tracker on Flite's voices, which no head has heard: accuracy, mismatches, and cost.

python -m bench.tracker [accuracy] [cost] [hour]

It needs the `flite` program. wav2vec2's forced alignment is the reference and the peer.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
import soxr

from server.calibration import sentences
from tests.support import judges
from tests.support.flite import flite_speech, onset_errors, tokens_in, tracking
from tests.support.texts import ENGLISH_REPLIES

VOICES = ("kal", "awb", "rms", "slt")


def untimed(text, tokens):
    """For each word, whether it has no times."""
    tracker = tracking(text)
    tracker.add_tokens(tokens)
    tracker.end_audio()
    return [word.start is None for word in tracker.words()]


def starts_as_first_given(text, tokens):
    tracker = tracking(text)
    words = []
    for token in tokens:
        tracker.add_tokens([token])
        words += tracker.words()[len(words) :]
    tracker.end_audio()
    return [word.start for word in words + tracker.words()[len(words) :]]


def accuracy():
    rng = random.Random(0)
    long_words = [word for word in " ".join(ENGLISH_REPLIES).split() if len(word) > 3]
    reported = {"the right text": [], "another text": [], "one wrong word": []}
    for number, voice in enumerate(VOICES):
        errors = []
        for index in range(number, len(ENGLISH_REPLIES), len(VOICES)):
            text = ENGLISH_REPLIES[index]
            samples, rate = flite_speech(text, voice)
            tokens = tokens_in(samples, rate)
            errors += list(onset_errors(starts_as_first_given(text, tokens), text, samples, rate))
            reported["the right text"] += untimed(text, tokens)
            reported["another text"] += untimed(ENGLISH_REPLIES[index - 1], tokens)
            words = text.split()
            for place in rng.sample([i for i, word in enumerate(words) if len(word) > 3], 8):
                changed = " ".join([*words[:place], rng.choice(long_words), *words[place + 1 :]])
                reported["one wrong word"].append(untimed(changed, tokens)[place])
        distances = np.abs(errors)
        print(
            f"{voice}: {np.mean(distances <= 0.12):.1%} of {len(errors)} live onsets within 120 ms,"
            f" median {np.nanmedian(distances) * 1000:.0f} ms"
        )
    for case, flags in reported.items():
        print(f"{case}: {np.mean(flags):.1%} of {len(flags)} words have no times")


def cost():
    text = " ".join(ENGLISH_REPLIES[:2])
    samples, rate = flite_speech(text)

    def track(precision, chunk_size):
        tracker = tracking(text, precision=precision)
        for start in range(0, len(samples), chunk_size):
            tracker.add_audio(samples[start : start + chunk_size], rate)
            tracker.words()

    def report(name, work, *arguments):
        times = []
        for _ in range(3):
            started = time.perf_counter()
            work(*arguments)
            times.append(time.perf_counter() - started)
        print(f"{name}: {min(times) * rate / len(samples) * 1000:.0f} ms for each second of audio")

    for precision in "float32", "auto":
        for name, size in ("80 ms", rate * 80 // 1000), ("0.5 s", rate // 2), ("all", len(samples)):
            report(f"{precision}, {name} at a time", track, precision, size)
    resampled = soxr.resample(samples, rate, judges.RATE)
    report("wav2vec2-base, all at a time", judges.piece_times, resampled, text)


def hour():
    """The command on five minutes and on an hour, which is those five minutes twelve times."""
    lines = [line for line in sentences.built_in("en") if line.replace(" ", "")[:-1].isalpha()]
    text = " ".join(lines[:130])
    samples, rate = flite_speech(text)
    with tempfile.TemporaryDirectory() as folder:
        audio_file = Path(folder) / "speech.flac"
        text_file = Path(folder) / "speech.txt"
        for repeats in 1, 12:
            with soundfile.SoundFile(audio_file, "w", rate, channels=1) as file:
                for _ in range(repeats):
                    file.write(samples)
            text_file.write_text(" ".join([text] * repeats))
            command = [Path(sys.executable).with_name("nativecursor"), "align", audio_file]
            started = time.perf_counter()
            output = subprocess.check_output([*command, "-f", text_file])
            elapsed = time.perf_counter() - started
            starts = np.array([json.loads(line)["start"] for line in output.splitlines()], float)
            starts = starts.reshape(repeats, -1)
            drift = np.abs(starts[-1] - (repeats - 1) * len(samples) / rate - starts[0])
            minutes = repeats * len(samples) / rate / 60
            print(
                f"{minutes:.1f} minutes: {elapsed:.1f} s,"
                f" {np.isnan(starts).sum()} of {starts.size} words without times;"
                f" {np.mean(drift <= 0.12):.1%} of the last part within 120 ms of the first"
            )


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "cost": cost, "hour": hour}
    for name in sys.argv[1:] or parts:
        parts[name]()
