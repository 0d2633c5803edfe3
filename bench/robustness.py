"""How a head copes with long speech and with faults, and whether the guard cries wolf.

python -m bench.robustness HEAD CORPUS...
"""

import itertools
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from observer.corpus import Utterance, read_corpus
from observer.head import load_head
from observer.replay import replay
from server.engine.messages import Reading
from server.session.guard import Guard

FAULTS = ["skipped word", "repeated word", "noise between words", "noise over words"]


def joined(utterances):
    text, tokens, units = "", [], []
    for each in utterances:
        at, seconds = len(text), len(tokens) * each.frame_ms / 1000
        units += [(a + at, b + at, c + seconds, d + seconds) for a, b, c, d in each.units]
        text, tokens = f"{text}{each.text} ", tokens + each.tokens
    return Utterance(**each.model_dump() | {"text": text, "tokens": tokens, "units": units})


def drift(head, utterances, minutes=10):
    """The mean error, in characters, in each minute of one endless utterance."""
    per_minute, chosen = round(60_000 / utterances[0].frame_ms), []
    for each in itertools.cycle(utterances):
        chosen.append(each)
        if sum(len(each.tokens) for each in chosen) >= minutes * per_minute:
            break
    speech = joined(chosen)
    errors = abs(replay(head, [speech])[0].cursor - speech.reference())
    return errors[: minutes * per_minute].reshape(minutes, -1).mean(axis=1)


def damaged(utterance, fault, vocabulary, rng):
    """The utterance with a fault at one word, its true cursor, and the fault's frames."""
    second = 1000 / utterance.frame_ms
    words = [unit for unit in utterance.units if unit[3] - unit[2] > 0.24]
    start, end = (round(seconds * second) for seconds in words[len(words) // 4][2:])
    frames, noise = (
        np.arange(len(utterance.tokens)),
        rng.integers(vocabulary, size=round(2 * second)),
    )
    if fault == "skipped word":
        frames, end = np.r_[frames[:start], frames[end:]], start
    elif fault == "repeated word":
        frames, start, end = np.r_[frames[:end], frames[start:]], end, 2 * end - start
    elif fault == "noise between words":
        frames = np.r_[frames[:start], [max(start - 1, 0)] * len(noise), frames[start:]]
    tokens = np.array(utterance.tokens)[frames]
    if fault.startswith("noise"):
        tokens[start : (end := start + len(noise))] = noise
    truth = np.maximum.accumulate(utterance.reference()[frames])
    return utterance.model_copy(update={"tokens": tokens.tolist()}), truth, start, end


def recovery(head, utterances, fault, seed=0):
    """The share of faults after which the cursor is within 3 characters from a second on, and the
    share in which confidence fell below a half by then."""
    rng, second = np.random.default_rng(seed), round(1000 / utterances[0].frame_ms)
    speeches = [joined(utterances[at : at + 4]) for at in range(0, len(utterances) - 3, 2)]
    cases = [damaged(speech, fault, head.model.tokens, rng) for speech in speeches]
    right, noticed = [], []
    for found, (_, truth, start, end) in zip(
        replay(head, [c[0] for c in cases]), cases, strict=True
    ):
        right.append(abs(found.cursor - truth)[end + second : end + 2 * second].mean() <= 3)
        noticed.append(found.confidence[start : end + second].min() < 0.5)
    return np.mean(right), np.mean(noticed)


def alarms(head, utterances):
    """What the guard would do to healthy speech, by kind."""
    raised = Counter()
    for each, found in zip(utterances, replay(head, utterances), strict=True):
        guard, late, faults = Guard(found.labels, each.frame_ms / 1000), head.model.lookahead, []
        for made, token in enumerate([*each.tokens, None], start=1):
            if (frames := made - late) > 0 and frames <= len(each.tokens):
                guard.follow(
                    Reading(frames, found.position[frames - 1], found.confidence[frames - 1])
                )
            if token is not None:
                faults.append(guard.check(token, is_whole=True))
        if guard.is_sure and guard.dropped_from() is not None:
            faults.append("early_stop")
        raised.update(list(filter(None, faults))[:1])
    return dict(raised)


def main():
    head = load_head(Path(sys.argv[1]))
    for path in map(Path, sys.argv[2:]):
        utterances = read_corpus([path], need_units=True)
        print(
            f"{path.name}: {len(utterances)} utterances, "
            f"false alarms {alarms(head, utterances) or 0}"
        )
        print("  error by minute:", *(f"{error:.2f}" for error in drift(head, utterances)))
        for fault in FAULTS:
            right, noticed = recovery(head, utterances[:400], fault)
            print(f"  {fault}: right within a second {right:.0%}, confidence fell {noticed:.0%}")


if __name__ == "__main__":
    main()
