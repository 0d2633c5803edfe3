"""Frames of 40 ms from end to end: calibrate on an upstream's own tokens, serve, and judge `heard`.

python -m bench.native_tokens FOLDER [--lines N]

The upstream is Piper with 6,561 tokens of our own making. FOLDER gets the corpus and the head.
If it has a head already, that one is judged.
"""

import argparse
import os
import random
import subprocess
from pathlib import Path

from bench.heard import report
from tests.support.client import call
from tests.support.launch import COMMAND, launched
from tests.support.native_tokens import TokenVoice, serving_tokens
from tests.support.texts import ENGLISH_REPLIES, ENGLISH_WITH_NUMBERS

TOKENS = 6561


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", default="1000")
    args = parser.parse_args()
    os.environ["ENGINE_TEXT_PROGRESS_HEADS_DIR"] = str(args.folder)

    with serving_tokens(TokenVoice(TOKENS)) as upstream:
        model = ["--model", upstream.model_name]
        if not any(args.folder.glob("*.pt")):
            subprocess.run([COMMAND, "calibrate", *model, "--lines", args.lines], check=True)
        for estimator in "native", "ema":
            rng = random.Random(0)
            with (
                launched(*model, text_progress_estimator=estimator) as (address, _),
                call(address) as client,
            ):
                report(client, f"{estimator}, prose", ENGLISH_REPLIES, rng)
                report(client, f"{estimator}, numbers", ENGLISH_WITH_NUMBERS, rng)


if __name__ == "__main__":
    main()
