"""Trains, tunes, checks and scores each method, and keeps every result in the work folder."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bench.paper import recipes
from bench.paper.cache import cached
from bench.paper.codec_ctc import CodecCtc
from bench.paper.corpora import LANGUAGES, Corpora
from bench.paper.cross_attention import CrossAttention
from bench.paper.methods import Baseline, Method, ProductHead
from bench.paper.online import assert_online
from bench.paper.speech import Recorder, Recording
from bench.paper.training import Recipe, Trainer
from bench.paper.waveform_ctc import WaveformCtc
from observer.audio import mimi
from observer.corpus import Utterance
from observer.evaluation.metrics import Scores, score
from server.backbones.codecs import codebook_of

_TOKEN_BASELINES = {recipes.CROSS_ATTENTION: CrossAttention, recipes.CODEC_CTC: CodecCtc}

# The waveform aligner runs at about real time, so only the first few texts of a set are spoken.
_SPOKEN_FOR_TESTS = {"en": 60, "zh": 30}
_SPOKEN_FOR_TUNING = {"en": 12, "zh": 8}
_WINDOW_CHOICES = (16, 32)  # Frames.

# The frames at which the check for being online cuts an utterance.
_TOKEN_CUTS = range(1, 25)
_WAVEFORM_CUTS = (6, 11, 16)


class Run(NamedTuple):
    """A method that is ready to follow speech."""

    method: Method
    folder: Path
    """Where its results are kept."""

    def scores(self, name: str, utterances: Sequence[Utterance]) -> Scores:
        def make() -> tuple[float, ...]:
            return tuple(score(utterances, self.method.cursors(utterances)))

        return Scores(*cached(self.folder / f"{name}.{len(utterances)}.pt", make))


class Study:
    def __init__(self, corpora: Corpora, work: Path, steps: int, kokoro: Path | None) -> None:
        self.corpora = corpora
        self.work = work
        self._recorder = Recorder(work / "speech", kokoro)
        self._trained_folder = work / f"{steps}-steps"
        codebook = codebook_of(mimi.CODEC, checkpoint=None)
        self._trainer = Trainer(corpora.training, codebook, steps, self._trained_folder / "models")
        self._runs: dict[Recipe, list[Run]] = {}

    @cached_property
    def spoken_tests(self) -> dict[str, list[Recording]]:
        """By language."""
        return {
            language: self._recorder.record(
                f"{language}.dev", self.corpora.tests[f"{language}.dev"][:count]
            )
            for language, count in _SPOKEN_FOR_TESTS.items()
        }

    def runs(self, recipe: Recipe) -> list[Run]:
        """One for each seed."""
        if recipe not in self._runs:
            self._runs[recipe] = [self._trained_run(recipe, seed) for seed in range(recipe.seeds)]
        return self._runs[recipe]

    def waveform_run(self) -> Run:
        """With the window that does best in tuning."""
        tuning = {
            language: self._recorder.record(
                f"{language}.tuning", self.corpora.tuning[language][:count]
            )
            for language, count in _SPOKEN_FOR_TUNING.items()
        }
        runs = [
            Run(WaveformCtc(frames), self.work / f"waveform.{frames}-frames")
            for frames in _WINDOW_CHOICES
        ]
        best = min(runs, key=lambda run: _tune(run, tuning))
        self._check(best, _WAVEFORM_CUTS)
        return best

    def _trained_run(self, recipe: Recipe, seed: int) -> Run:
        method = _TOKEN_BASELINES.get(recipe, ProductHead)(self._trainer.head(recipe, seed))
        run = Run(method, self._trained_folder / f"{recipe.name}.seed{seed}")
        if isinstance(method, Baseline):
            _tune(run, self.corpora.tuning)
        self._check(run, _TOKEN_CUTS)
        return run

    def _check(self, run: Run, cuts: Sequence[int]) -> None:
        # English has a label in nearly every frame, so a leak soon shows in the cursor.
        recording = self.spoken_tests["en"][0]
        cached(run.folder / "online.pt", lambda: assert_online(run.method, recording, cuts))


def _tune(run: Run, tuning: dict[str, Sequence[Utterance]]) -> float:
    """Give a baseline its settings for each language. Return the sum of their errors."""
    results = cached(
        run.folder / "tuning.pt",
        lambda: {language: run.method.tune(tuning[language]) for language in LANGUAGES},
    )
    run.method.settings = {language: settings for language, (settings, _) in results.items()}
    return sum(error for _, error in results.values())
