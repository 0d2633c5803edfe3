"""Compares a CTC aligner with a synthesizer's own durations, as a clock and as a teacher.

    nativecursor record --model piper:en_US-john-medium --lines 260 --keep-audio -o john.jsonl
    python -m bench.aligner john.jsonl

The first 160 utterances adapt the shipped head, as `calibrate` does, and the others score it.
"""

import argparse
import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import soundfile

from observer.audio import mimi
from observer.corpus import Unit, Utterance, audio_file_of, read_corpus
from observer.default_heads import SHIPPED_HEAD
from observer.evaluation.metrics import score
from observer.evaluation.replay import replay
from observer.models.head import Head, load_head
from observer.training.aligners.ctc import CtcAligner, with_tails
from observer.training.loop import train
from observer.training.screening import Audio, Unusable
from server.backbones.codecs import codebook_of
from server.commands.calibrate import EPOCHS_TO_ADAPT, LINES_TO_ADAPT

UnitsByIndex = dict[int, list[Unit]]
"""The word times of the utterances that were not left out, by their place in the corpus."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="with its audio, and the model's own `units`")
    parser.add_argument("--aligner", default="facebook/wav2vec2-base-960h")
    args = parser.parse_args()
    corpus = read_corpus([args.corpus], need_units=True)

    spikes, corrected = align_all(CtcAligner(args.aligner), corpus, args.corpus)
    print_errors("spikes", spikes, corpus)
    print_errors("with tails", corrected, corpus)

    shipped = load_head(SHIPPED_HEAD.locate())
    unseen = corpus[LINES_TO_ADAPT:]
    print_scores("the shipped head", shipped, unseen)
    teachers = {
        "own durations": {index: each.units for index, each in enumerate(corpus)},
        "spikes": spikes,
        "with tails": corrected,
        "no units": dict.fromkeys(range(len(corpus))),
    }
    codebook = codebook_of(mimi.CODEC, None)
    for name, units in teachers.items():
        lessons = [
            utterance.model_copy(update={"units": units[index]})
            for index, utterance in enumerate(corpus[:LINES_TO_ADAPT])
            if index in units
        ]
        head = train(lessons, codebook, epochs=EPOCHS_TO_ADAPT, start_from=shipped)
        print_scores(f"taught by {name}", head, unseen)


def align_all(
    aligner: CtcAligner, corpus: list[Utterance], path: Path
) -> tuple[UnitsByIndex, UnitsByIndex]:
    """The bare spikes and the corrected times. Also prints how many texts of each kind pass."""
    rng = random.Random(0)
    spikes = {}
    corrected = {}
    accepted: Counter[str] = Counter()
    for index, utterance in enumerate(corpus):
        audio = Audio(*soundfile.read(audio_file_of(utterance, path), dtype="float32"))
        emissions = aligner.model.emissions(audio)
        with suppress(Unusable):
            spikes[index] = aligner.find_spikes(emissions, utterance.text)
            corrected[index] = with_tails(spikes[index], audio.seconds)
        for kind, text in wrong_texts(utterance.text, corpus[index - 1].text, rng).items():
            accepted[kind] += 0
            with suppress(Unusable):
                aligner.find_spikes(emissions, text)
                accepted[kind] += 1
    for kind, count in {"the right text": len(spikes), **accepted}.items():
        print(f"{kind:20}{len(corpus) - count:4} of {len(corpus)} left out")
    return spikes, corrected


def wrong_texts(text: str, other_text: str, rng: random.Random) -> dict[str, str]:
    words = text.split()
    place = rng.randrange(len(words))
    before = words[:place]
    after = words[place + 1 :]
    other_word = rng.choice(other_text.split())
    return {
        "another text": other_text,
        "a word missing": " ".join([*before, *after]),
        "a word added": " ".join([*before, other_word, words[place], *after]),
        "a word changed": " ".join([*before, other_word, *after]),
    }


def print_errors(name: str, aligned: UnitsByIndex, corpus: list[Utterance]) -> None:
    differences = [np.subtract(units, corpus[index].units) for index, units in aligned.items()]
    errors_ms = 1000 * np.concatenate(differences)[:, 2:]  # [words, 2]
    for edge, errors in zip(("onsets", "ends"), errors_ms.T, strict=True):
        print(
            f"{name:12}{edge:8}{len(errors)} words, bias {errors.mean():+.0f} ms, mean error "
            f"{abs(errors).mean():.0f} ms, {np.mean(abs(errors) <= 80):.1%} within 80 ms"
        )


def print_scores(name: str, head: Head, unseen: list[Utterance]) -> None:
    scores = score(unseen, [each.cursor for each in replay(head, unseen)])
    print(f"{name:26}MAE {scores.mae:.3f}, onset accuracy {scores.onset_accuracy:.3f}", flush=True)


if __name__ == "__main__":
    main()
