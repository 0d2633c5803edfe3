"""Corpora in a made-up codec, in which each letter has a few tokens of its own."""

import random

from observer.corpus import Utterance

LATIN = "abcdefghiklmnoprstu"


def utterances(count, seed=0, tokens=200, frame_ms=80, alphabet=LATIN, noise=False, units=True):
    rng, codec = random.Random(seed), random.Random(0)
    sounds = {letter: codec.sample(range(tokens), 2) for letter in [*alphabet, " "]}
    found = []
    for _ in range(count):
        words = [
            "".join(rng.choices(alphabet, k=rng.randint(2, 5))) for _ in range(rng.randint(3, 5))
        ]
        spoken, times, at = [rng.choice(sounds[" "])], [], 0
        for word in words:
            onset, pace = len(spoken), rng.randint(1, 2)
            spoken += [rng.choice(sounds[letter]) for letter in word for _ in range(pace)]
            times.append(
                (at, at + len(word), *((f + 0.5) * frame_ms / 1000 for f in (onset, len(spoken))))
            )
            at += len(word) + 1
        spoken += [*sounds[" "], tokens - 1]
        found.append(
            Utterance(
                voice="made-up",
                codec="made-up",
                frame_ms=frame_ms,
                text=" ".join(words) + ".",
                tokens=[rng.randrange(tokens) for _ in spoken] if noise else spoken,
                units=times if units else None,
            )
        )
    return found
