"""Which utterances train, which tune, and which test."""

from dataclasses import dataclass
from pathlib import Path

from observer.corpus import Utterance, read_corpus
from observer.evaluation.validation import split_for_validation

LANGUAGES = ("en", "zh")
TEST_SETS = ("en.dev", "zh.dev", "en.other-voice")


@dataclass(frozen=True)
class Corpora:
    training: list[Utterance]
    """Both languages together."""
    tuning: dict[str, list[Utterance]]
    """By language: a slice of the training file that no model is trained on."""
    tests: dict[str, list[Utterance]]
    """By the name of the file."""


def read_corpora(folder: Path) -> Corpora:
    training = []
    tuning = {}
    for language in LANGUAGES:
        for_training, held_out = split_for_validation(_read(folder, f"{language}.train", language))
        training += for_training
        tuning[language] = held_out
    tests = {name: _read(folder, name, language=name.partition(".")[0]) for name in TEST_SETS}
    return Corpora(training, tuning, tests)


def _read(folder: Path, name: str, language: str) -> list[Utterance]:
    utterances = read_corpus([folder / f"{name}.jsonl.gz"], need_units=True)
    return [each.model_copy(update={"language": language}) for each in utterances]
