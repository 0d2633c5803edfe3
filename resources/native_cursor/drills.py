"""Prints what plain sentences lack and assistants say: counting, lists, amounts and repeats.

Usage: python resources/native_cursor/drills.py SENTENCES.txt COUNT
"""

import random
import sys
from pathlib import Path


def number(rng: random.Random) -> str:
    return f"{rng.randrange(10 ** rng.choice([1, 2, 2, 3, 3, 4, 6])):,}"


def amount(rng: random.Random) -> str:
    small = rng.randrange(1, 100)
    return rng.choice(
        [
            number(rng),
            f"{small}%",
            f"{small}.{rng.randrange(100)}",
            f"the {small}th",
            f"{rng.choice('$$€£')}{number(rng)}",
            f"${small}.{rng.randrange(100):02}",
            f"{rng.randrange(1, 13)}:{rng.randrange(10, 60)} {rng.choice(['AM', 'PM'])}",
        ]
    )


def drill(rng: random.Random, sentences: list[str]) -> str:
    words = rng.choice(sentences).split()
    bare = [word.strip('.,!?"') for word in words]
    at, start = rng.randrange(1, len(words)), rng.randrange(rng.choice([20, 100, 100, 130]))
    step = rng.choice([1, 1, 1, 1, -1, 2, 5, 10])
    match rng.randrange(8):
        case 0 | 1:
            counted = (abs(start + step * i) for i in range(rng.randint(2, 8)))
            return ", ".join(map(str, counted)) + rng.choice(",,.")
        case 2:
            return rng.choice([", ", " "]).join(rng.choices("0123456789", k=rng.randint(3, 7)))
        case 3:
            return ", ".join(rng.sample(bare, min(len(bare), 4))) + f" and {bare[-1]}."
        case 4:
            return " ".join(bare[at : at + rng.randint(1, 3)]) + rng.choice(".,!?:")
        case 5:
            return " ".join(words[:at] + [f"{bare[at]},"] * rng.randint(1, 2) + words[at:])
        case _:
            return " ".join([*words[:at], amount(rng), *words[at:]])


if __name__ == "__main__":
    source = Path(sys.argv[1]).read_text(encoding="utf-8-sig").splitlines()
    usable = [sentence for sentence in source if len(sentence.split()) > 1]
    generator = random.Random(0)
    for _ in range(int(sys.argv[2])):
        print(drill(generator, usable))
