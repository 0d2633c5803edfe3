"""Qwen3-ForcedAligner, the teacher of the published head.

Its package pins another version of transformers than qwen-tts does, so it runs in a process and a
Python environment of its own: see `qwen_worker.py`.
"""

import base64
import sys
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import regex
import soxr
import torch
from babel import Locale

from observer.corpus import Unit
from observer.training.aligners.base import AlignerError
from observer.training.aligners.worker_process import WorkerProcess
from observer.training.languages import east_asian_language
from observer.training.screening import Audio, Unusable, check_pace, check_units

LOAD_TIMEOUT_SECONDS = 900  # The first start downloads the model.
ALIGN_TIMEOUT_SECONDS = 120

_WORKER = Path(__file__).with_name("qwen_worker.py")
_SAMPLE_RATE = 16_000
_SETUP_HINT = (
    "Make an environment with `python3 -m venv qwen-asr && qwen-asr/bin/pip install qwen-asr`, "
    "and name it with `--aligner-python qwen-asr/bin/python`"
)

_NOT_IN_A_WORD = regex.compile(r"[^\p{L}\p{N}\p{M}']+|(?<![\p{L}\p{M}])'|'(?!\p{L})")
_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{N}]")


class QwenAligner:
    def __init__(self, name: str, device: torch.device, python: str | None = None) -> None:
        """`python` is the interpreter that has qwen-asr, or the folder of its environment."""
        self.name = Path(name).resolve().name if Path(name).is_dir() else name
        python = python or sys.executable
        if Path(python).is_dir():
            python = str(Path(python, "bin", "python"))
        try:
            self._worker = WorkerProcess([python, str(_WORKER), name, str(device)])
        except OSError as error:
            raise AlignerError(f"cannot run {python}: {error.strerror}. {_SETUP_HINT}") from error
        try:
            self._languages = self._wait_until_loaded(name, python)
        except BaseException:
            self.close()
            raise

    def check_texts(self, texts: Sequence[str], language: str | None) -> None:
        if language and self._languages and _english_name(language).lower() not in self._languages:
            choices = ", ".join(each.title() for each in self._languages)
            raise AlignerError(f"{self.name} does not align {language}, only {choices}")

    def align(self, audio: Audio, text: str, language: str | None) -> list[Unit]:
        # The model gives times for any text, and no score, so they are checked against the sound.
        check_pace(audio, text)
        samples = soxr.resample(audio.samples, audio.rate, _SAMPLE_RATE)
        request = {
            "samples": base64.b64encode(samples.tobytes()).decode(),
            "rate": _SAMPLE_RATE,
            "text": _words_apart(text),
            # The language only chooses how words are split, in Japanese and Korean.
            "language": _english_name(language or east_asian_language(text) or "en"),
        }
        reply = self._worker.ask(request, ALIGN_TIMEOUT_SECONDS)
        if "error" in reply:
            raise Unusable(f"the aligner failed with {reply['error']}")
        units = _find_in_text(text, reply["words"])
        check_units(audio, text, units)
        return units

    def close(self) -> None:
        self._worker.close()

    def _wait_until_loaded(self, name: str, python: str) -> list[str] | None:
        """Return the model's languages, in English and in lower case, if it names them."""
        reply = self._worker.ask(None, LOAD_TIMEOUT_SECONDS)
        if "import_error" in reply:
            problem = reply["import_error"]
            raise AlignerError(f"{python} cannot import qwen_asr ({problem}). {_SETUP_HINT}")
        if "error" in reply:
            raise AlignerError(
                f"cannot load {name} ({reply['error']}). Give a folder or a hub name, such as "
                "Qwen/Qwen3-ForcedAligner-0.6B"
            )
        return reply["languages"]


def _english_name(language: str) -> str:
    return Locale("en").languages.get(language, language)


def _words_apart(text: str) -> str:
    """The text with spaces for its punctuation.

    The package splits at spaces, and then deletes all but letters, digits and straight apostrophes.
    It would make one word of "forty-two", and take the accent off a letter that is not composed.
    """
    composed = unicodedata.normalize("NFC", text).replace("’", "'")
    return " ".join(_NOT_IN_A_WORD.sub(" ", composed).split())


def _find_in_text(text: str, words: Sequence[tuple[str, float, float]]) -> list[Unit]:
    """Give each timed word its span. The words have the text's letters, but are split their way."""
    letters = [_bare_letters(character) for character in text]
    offsets = [offset for offset, own in enumerate(letters) for _ in own]  # One for each letter.
    spellings = [_bare_letters(word) for word, _, _ in words]
    if not offsets or "".join(spellings) != "".join(letters):
        raise Unusable("the aligner's words are not those of the text")

    units: list[Unit] = []
    first = 0
    previous_end = 0
    for spelling, (_, onset_seconds, end_seconds) in zip(spellings, words, strict=True):
        if not spelling:  # It is an apostrophe by itself.
            continue
        # One character, such as ½, can stand for letters of two words.
        start = max(offsets[first], previous_end)
        first += len(spelling)
        previous_end = offsets[first - 1] + 1
        units.append((start, previous_end, onset_seconds, end_seconds))
    return units


def _bare_letters(text: str) -> str:
    """Letters and digits in a form that survives the package's cleaning of Japanese."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text).casefold())
