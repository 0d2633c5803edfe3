"""TNPlan's accuracy, holding and speed, beside wetext in the same run.

python -m bench.normalization FOLDER

FOLDER has `score.py` with `is_right(spoken, accepted)`, and *.jsonl files whose lines have `lang`,
`text` and `spoken`. A third of the cases, chosen by checksum, were not looked at in writing rules.
"""

import json
import runpy
import subprocess
import sys
import time
import zlib
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from wetext import Normalizer

from tests.support.texts import (
    ENGLISH_REPLIES,
    ENGLISH_WITH_NUMBERS,
    MANDARIN_REPLIES,
    MANDARIN_WITH_NUMBERS,
)
from tnplan import TNPlan

PASSES = 3
"""The fastest counts, for wetext as for TNPlan."""

PROSE = {
    "en": " ".join(ENGLISH_REPLIES + ENGLISH_WITH_NUMBERS[:2]),
    "zh": "".join(MANDARIN_REPLIES + MANDARIN_WITH_NUMBERS),
}
HTML = '<p class="a">Some <b>bold</b> words&nbsp;that are\nwrapped.</p><!-- A note -->'


def ours(text, language):
    plan = TNPlan(language)
    return "".join(piece.spoken for piece in plan.feed(text) + plan.finish())


@cache
def normalizer(language):
    return Normalizer(lang=language, operator="tn")


def peer(text, language):
    try:
        return normalizer(language).normalize(text)
    except Exception:
        return ""


def timed(work, *arguments):
    started = time.perf_counter()
    return work(*arguments), time.perf_counter() - started


def read_all(normalize, cases):
    return [normalize(case["text"], case["lang"]) for case in cases]


def accuracy(folder):
    is_right = runpy.run_path(folder / "score.py")["is_right"]
    groups = defaultdict(list)
    for file in sorted(folder.glob("*.jsonl")):
        for case in map(json.loads, file.read_text("utf-8").splitlines()):
            groups[file.stem, case["lang"]].append(case)
    for (name, language), cases in groups.items():
        set_aside = np.array([zlib.crc32(case["text"].encode()) % 3 == 0 for case in cases])
        characters = sum(len(case["text"]) for case in cases)
        fastest = {}
        for normalize in ours, peer:
            read_all(normalize, cases if normalize is ours else cases[:3])  # Compiles and loads.
            passes = [timed(read_all, normalize, cases) for _ in range(PASSES)]
            readings = passes[0][0]
            seconds = fastest[normalize] = min(seconds for _, seconds in passes)
            pairs = zip(readings, cases, strict=True)
            right = np.array([is_right(reading, case["spoken"]) for reading, case in pairs])
            print(
                f"{name} {language} {normalize.__name__}: {right.mean():.1%} of {len(cases)}, "
                f"{right[set_aside].mean():.1%} of those set aside; "
                f"{seconds / characters * 1e6:.1f} µs a character"
            )
        print(f"{name} {language}: {fastest[peer] / fastest[ours]:.1f} times wetext's speed")


def streamed(text, language, chunk_size):
    """The number of characters held after each chunk."""
    plan = TNPlan(language)
    held = []
    for start in range(0, len(text), chunk_size):
        plan.feed(text[start : start + chunk_size])
        held.append(len(plan.held))
    return held


def speed():
    for language, text in PROSE.items():
        mean_hold = np.mean(streamed(text, language, chunk_size=1))
        repeats = 20  # One pass of ours is too short to time.
        holds, streaming_seconds = timed(streamed, text * repeats, language, 4)
        _, peer_seconds = timed(peer, text, language)
        _, our_seconds = timed(ours, text * repeats, language)
        print(
            f"prose {language}: mean hold {mean_hold:.2f} characters; "
            f"{streaming_seconds / len(holds) * 1e6:.0f} µs for a chunk of 4; "
            f"{peer_seconds * repeats / our_seconds:.0f} times wetext's speed"
        )
    for size in 10_000, 1_000_000:
        for name, text in {"prose": PROSE["en"], "digits": "7", "HTML": HTML}.items():
            long_text = (text * (size // len(text) + 1))[:size]
            _, seconds = timed(ours, long_text, "en")
            print(f"{size} characters of {name}: {seconds / size * 1e6:.1f} µs each")
    print(f"import: {first_time('import tnplan') * 1000:.0f} ms")
    for languages in ["en"], ["en", "zh"]:
        seconds = first_time(f"import tnplan; tnplan.warm_up({languages})")
        print(f"import and warm-up for {languages}: {seconds:.1f} s")


def first_time(statement):
    """In seconds, in a new process."""
    code = f"from time import time; t = time(); {statement}; print(time() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


if __name__ == "__main__":
    accuracy(Path(sys.argv[1]))
    speed()
