"""Makes the head that ships with the package: one for English and Mandarin, and for any voice.

python -m bench.shipped_head FOLDER [--start-from HEAD] [--corpus CORPUS...] [--people ROOT]

Piper and Kokoro read the built-in sentences, and each clip is encoded several times, in other
rooms and at other pitches. The head warms up on Piper and the corpora, is trained on everything,
and is validated voice by voice. All work is kept in FOLDER, so a second run resumes. The result is
FOLDER/mimi.pt.
"""

import argparse
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import torch

from bench.shipped_head import people, readings
from bench.shipped_head.clips import Clip, load_clip
from bench.shipped_head.encoding import ClipEncoder, Take
from bench.shipped_head.fitting import Schedule, Source, fit
from bench.shipped_head.judging import print_errors, with_claims
from bench.shipped_head.speaking import Reading, Speaker
from bench.shipped_head.syllables import with_all_syllables
from bench.shipped_head.texts import test_lines
from bench.shipped_head.variation import Quantizer, Variation
from observer.audio.mimi_checkpoint import mimi_weights
from observer.corpus import Utterance, read_corpus
from observer.default_heads import SHIPPED_HEAD
from observer.files import replacing
from observer.models.head import Head, load_head, save_head
from observer.training.languages import with_languages
from tests.support.kokoro_folder import kokoro_folder

# How much of each round is speech of each origin and language.
_WARM_UP_SHARES = {("piper", "en"): 0.4, ("corpus", "en"): 0.17, ("corpus", "zh"): 0.18}
_SHARES = {
    ("piper", "en"): 0.25,
    ("kokoro", "en"): 0.15,
    ("corpus", "en"): 0.25,
    ("kokoro", "zh"): 0.24,
    ("corpus", "zh"): 0.11,
}
_FINISHING_SHARES = {
    ("piper", "en"): 0.2,
    ("kokoro", "en"): 0.1,
    ("corpus", "en"): 0.5,
    ("kokoro", "zh"): 0.15,
    ("corpus", "zh"): 0.05,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("folder", type=Path)
    add("--start-from", type=Path, default=SHIPPED_HEAD.locate(), help="a belief head for Mimi")
    add("--corpus", type=Path, nargs="+", default=[], help="more to train on, with `units`")
    add("--kokoro", type=Path, help="Kokoro's folder; by default, the one that the tests make")
    add("--people", type=Path, help="also test on the human speech under this root: see people.py")
    add("--speech", type=float, default=1, help="scales how long each voice reads")
    add("--takes", type=int, default=3, help="encodings of each clip")
    add("--warm-up-rounds", type=int, default=25, help="of 100,000 frames each")
    add("--rounds", type=int, default=45)
    add("--finishing-rounds", type=int, default=14)
    add("--blend", type=float, default=0.15, help="the first head's share in the final weights")
    add("--seed", type=int, default=0)
    return parser.parse_args()


class Recipe:
    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._speaker = Speaker(args.folder / "clips", args.kokoro or kokoro_folder(), args.seed)
        self._encoder = ClipEncoder()
        self._quantizer = Quantizer(mimi_weights(torch.device("cpu")))
        self._corpus: list[Utterance] = []
        if args.corpus:
            reserved = test_lines()
            utterances = with_languages(read_corpus(args.corpus, need_units=True))
            self._corpus = [each for each in utterances if each.text not in reserved]

    def warmed_up(self) -> Head:
        torch.manual_seed(self._args.seed)
        head = with_all_syllables(load_head(self._args.start_from))
        clips = self._takes(readings.piper_training(), self._args.takes)
        schedule = Schedule(
            self._args.warm_up_rounds, learning_rate=2e-3, clean_share=0, seed=self._args.seed
        )
        self._fit(head, clips, _WARM_UP_SHARES, schedule, "warm-up.checkpoint")
        return head

    def trained(self) -> Head:
        head = self.warmed_up()
        clips = self._takes(readings.piper_training(), self._args.takes)
        clips += self._takes(readings.kokoro_training(), self._args.takes)
        schedule = Schedule(
            self._args.rounds, learning_rate=1.5e-3, clean_share=0.5, seed=self._args.seed + 1
        )
        self._fit(head, clips, _SHARES, schedule, "training.checkpoint")

        # So much variation costs a little on clean speech, which a last, gentle stage wins back.
        schedule = Schedule(
            self._args.finishing_rounds, learning_rate=6e-4, clean_share=1, seed=self._args.seed + 2
        )
        self._fit(head, clips, _FINISHING_SHARES, schedule, "finishing.checkpoint")
        _blend(head, load_head(self._args.start_from), self._args.blend)
        return head

    def voice_tests(self) -> dict[str, list[Utterance]]:
        tests = {}
        for reading in readings.tests():
            clips = map(load_clip, self._speak(reading))
            tests[reading.name] = self._test_corpus(reading.name, clips)
        return tests

    def human_tests(self) -> dict[str, list[Utterance]]:
        if self._args.people is None:
            return {}
        tests = {}
        for clips_under in (people.asterisk, people.librivox, people.codec2):
            name = f"test/human.{clips_under.__name__}"
            tests[name] = self._test_corpus(name, clips_under(self._args.people))
        return tests

    def _speak(self, reading: Reading) -> list[Path]:
        return self._speaker.speak(replace(reading, seconds=reading.seconds * self._args.speech))

    def _takes(self, some_readings: Sequence[Reading], count: int) -> list[list[Take]]:
        paths = [path for reading in some_readings for path in self._speak(reading)]
        return [self._encoder.takes(path, count, self._args.seed) for path in paths]

    def _test_corpus(self, name: str, clips: Iterable[Clip]) -> list[Utterance]:
        """It is kept as a corpus, which `evaluate` and `bench.robustness` can read too."""
        path = self._args.folder / f"{name}.jsonl"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            lines = [self._encoder.utterance(clip).model_dump_json() for clip in clips]
            with replacing(path) as file:
                file.write("\n".join(lines).encode())
        return read_corpus([path])

    def _fit(
        self,
        head: Head,
        clips: list[list[Take]],
        shares: dict[tuple[str, str], float],
        schedule: Schedule,
        name: str,
    ) -> None:
        speech = defaultdict(list)
        for take in chain.from_iterable(clips):
            family = take.utterance.voice.partition(":")[0]
            speech[family, take.utterance.language].append(take)
        for utterance in self._corpus:
            speech["corpus", utterance.language].append(utterance)
        sources = [
            Source(speech[origin, language], language, share)
            for (origin, language), share in shares.items()
            if speech[origin, language]
        ]
        variation = Variation(self._quantizer, clips)
        fit(head, sources, variation, self._quantizer.codebook, schedule, self._args.folder / name)


def _blend(head: Head, first: Head, share: float) -> None:
    """Move the weights part of the way back, which keeps more of what the first head did well."""
    weights = head.model.state_dict()
    for name, old in first.model.state_dict().items():
        weights[name][: len(old)].lerp_(old, share)  # New labels have no old rows.


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    args = parse_arguments()
    recipe = Recipe(args)
    head = recipe.trained()

    tests = recipe.voice_tests()
    head = with_claims(head, tests)
    path = args.folder / "mimi.pt"
    sha256 = save_head(head, path)
    heads = {"before": load_head(args.start_from), "after": load_head(path)}
    print_errors(heads, tests | recipe.human_tests())
    print(f"{sha256}  {path}")


if __name__ == "__main__":
    main()
