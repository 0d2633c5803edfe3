"""Cuts replies full of Markdown, codes and prices, and judges the answers and marks by wav2vec2.

python -m bench.barge_in [--model piper:en_US-john-medium]
"""

import argparse
import random
import re
from collections import defaultdict

import numpy as np

from tests.support.client import call, fragments
from tests.support.judges import RATE, piece_times
from tests.support.launch import launched
from tests.support.texts import ENGLISH_REPLIES
from tnplan.characters import characters_of

REPLIES = [
    "Sure! I found order #48213. It comes to **$129.99**, and ships on 2027-03-05.",
    "## Next steps\n1. Open [the refund page](https://a.example)\n2. Enter <spell>A1B2C3</spell>",
    "Your one-time passcode is 904417. If it fails, call (555) 123-4567 before 5:30pm.",
    'Here are **two** plans:\n- *Basic*: $9.50/mo\n- *Pro*: $1,249 a year ("save 15%")',
    "| Item | Price |\n|---|---|\n| `desk` | $349.00 |\n| `lamp` | $42.75 |",
    "> Flight 2841 leaves at 7:05am.\n\nYour booking code is <spell>QX7F92</spell> (keep it).",
    "The total is ~~$87.20~~ **$64.35**, or 3 payments of $21.45 (card ending in 4471).",
    "Call +1 415-555-0198 and quote ticket 7736201. The wait is 10-15 min, or 25% less at 8am.",
]
CUTS_PER_REPLY = 100
MARK_TOLERANCE_SECONDS = 0.08

WORD = re.compile(r"[A-Za-z']+")
ENDS_IN_OPENER = re.compile(r'(?:^|\s)(?:[*_`~#(\["]+|<spell>)$|(?:^|\n)(?:\d+\.|[-#>|]+) ?$')
MARKUP = re.compile(r"[*`|\[\]]|~~|</?spell|^#+ |^[->] ", re.MULTILINE)


def spoken_words(client):
    """Each piece of the text, with the samples at which its spoken words start and end."""
    pieces = client.events_of("text_token")
    words = [WORD.findall(piece["text"]) for piece in pieces]
    # In lower case, TNPlan has nothing more to change.
    transcript = " ".join(word.lower() for each in words for word in each)
    times = iter(piece_times(client.audio, transcript)[:, 1:])
    for piece, own_words in zip(pieces, words, strict=True):
        yield piece, np.array([next(times) for _ in own_words])


def words_credited(answer, piece, text):
    """How many of the piece's spoken words the answer says were heard."""
    start = int(piece["meta"]["raw_codepoint_start"])
    end = int(piece["meta"]["raw_codepoint_end"])
    heard_end = answer["raw_codepoint_end"]
    if heard_end >= end:
        return len(WORD.findall(piece["text"]))
    if heard_end + len(answer["partial"]) <= start and heard_end <= start:
        return 0
    characters = characters_of(text[start:end], piece["text"])
    passed = [each.spoken_end for each in characters if start + each.offset < heard_end]
    partial_spoken = answer["partial_spoken"]
    if heard_end < start and text[start - 1] in "#~":  # The first word is that of this mark.
        partial_spoken = partial_spoken.partition(" ")[2]
    return len(WORD.findall(piece["text"][: max(passed, default=0)] + " " + partial_spoken))


def judge_cuts(client, rng, verdicts):
    expressions = [(piece, times) for piece, times in spoken_words(client) if len(times) > 1]
    for _ in range(CUTS_PER_REPLY):
        cut = rng.randrange(client.samples)
        answer = client.interrupt(cut)
        verdicts["heard ends in no opening mark"].append(not ENDS_IN_OPENER.search(answer["heard"]))
        verdicts["heard_plain holds no markup"].append(not MARKUP.search(answer["heard_plain"]))
        for piece, times in expressions:
            if times[0, 0] < cut < times[-1, 1]:
                credited = words_credited(answer, piece, client.text)
                agrees = (times[:, 1] <= cut).sum() <= credited <= (times[:, 0] < cut).sum()
                verdicts["inside an expression, the words heard agree"].append(agrees)


def mark_errors(client):
    """In seconds, from the onset of the word after each mark."""
    onsets = [
        (int(piece["meta"]["raw_codepoint_start"]), times[0, 0])
        for piece, times in spoken_words(client)
        if len(times)
    ]
    for mark in client.events_of("mark"):
        offset = int(mark["meta"]["raw_codepoint"])
        onset = next(sample for start, sample in onsets if start > offset)
        yield (int(mark["meta"]["output_sample"]) - onset) / RATE


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--model", default="piper:en_US-ljspeech-medium")
    args = parser.parse_args()

    rng = random.Random(0)
    verdicts = defaultdict(list)
    errors = []
    policy = {"emit_text_events": True, "config": {"delivery": "firehose"}}
    with launched("--model", args.model) as (address, _), call(address) as client:
        for seed, reply in enumerate(REPLIES):
            client.speak(fragments(reply, rng), sampling={"seed": seed}, output_policy=policy)
            judge_cuts(client, rng, verdicts)
        for seed, reply in enumerate(ENGLISH_REPLIES[:8]):
            marked = re.sub(r"(?<= )(?=[a-z]+ )", '<mark name="m"/>', reply)
            client.speak(fragments(marked, rng), sampling={"seed": seed}, output_policy=policy)
            errors += mark_errors(client)
    verdicts["a mark is within 80 ms of its word"] = np.abs(errors) <= MARK_TOLERANCE_SECONDS
    for claim, found in verdicts.items():
        print(f"{claim}: {np.mean(found):.1%} of {len(found)}")
    print(f"the median mark is {np.median(errors) * 1000:+.0f} ms from its word")


if __name__ == "__main__":
    main()
