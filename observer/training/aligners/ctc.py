"""Forced alignment with a recognizer that spells what it hears, such as wav2vec2."""

import unicodedata
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
import torch
from numpy.typing import NDArray
from torch import Tensor
from torchaudio.functional import forced_align, merge_tokens
from transformers import AutoFeatureExtractor, AutoModelForCTC, Wav2Vec2CTCTokenizer
from transformers.utils import logging as transformers_logging

from observer.corpus import Unit
from observer.labels import Labels
from observer.training.aligners.base import AlignerError
from observer.training.screening import Audio, Unusable
from observer.word_shapes import Gap, gap_after

_CPU = torch.device("cpu")
_MIN_SECONDS = 0.1  # The model's convolutions need some audio to stand on.

# Text does not match the audio if, within any stretch of this length, its best path has this much
# less log probability than what the model would have written by itself. For wav2vec2, the right
# text seldom loses 30, and a wrong word loses about 60.
_MISMATCH_SECONDS = 0.5
_MISMATCH_NATS = 40
_MISMATCH_NATS_PER_LETTER = 4  # This catches a text that is too short to lose that much.

_MAX_TAIL_SECONDS = 0.12
"""The longest that a word is taken to sound on after the spike of its last letter."""


class Emissions(NamedTuple):
    log_probs: Tensor  # [frames, vocabulary]
    frame_seconds: float


class Alignment(NamedTuple):
    word_frames: NDArray[np.int64]  # [words, 2] From a word's first spike to the end of its last.
    losses: NDArray[np.float32]  # [frames] How far the path's log probability is below the best.


class CtcModel:
    """A model of the transformers library, with a CTC head over characters."""

    def __init__(
        self, name: str, device: torch.device = _CPU, dtype: torch.dtype = torch.float32
    ) -> None:
        """`name` is a folder, or the name of a repository on Hugging Face."""
        verbosity = transformers_logging.get_verbosity()
        # It would advise training the model, because a tensor that only training uses is missing.
        transformers_logging.set_verbosity_error()
        try:
            model, report = AutoModelForCTC.from_pretrained(
                name, output_loading_info=True, trust_remote_code=False
            )
            self._features = AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
            self.tokenizer = Wav2Vec2CTCTokenizer.from_pretrained(name)
        except Exception as error:  # Wrong names and damaged files fail in many ways.
            problem = str(error).strip().partition("\n")[0]
            raise AlignerError(
                f"cannot load {name} as a CTC model ({type(error).__name__}: {problem:.200}). "
                "Give a folder or a hub name, such as facebook/wav2vec2-base-960h"
            ) from error
        finally:
            transformers_logging.set_verbosity(verbosity)
        if any(key.startswith("lm_head") for key in report["missing_keys"]):
            raise AlignerError(f"{name} has no CTC head: choose a model that recognizes speech")

        self.network = model.to(device, dtype).eval()
        self.vocab: dict[str, int] = self.tokenizer.get_vocab()
        self.blank: int = model.config.pad_token_id
        # What the model writes between two words. Models for Chinese may write nothing.
        delimiter = self.tokenizer.encoder.get(self.tokenizer.word_delimiter_token)
        self.space: list[int] = [] if delimiter is None else [delimiter]

    @torch.inference_mode()
    def emissions(self, audio: Audio) -> Emissions:
        rate = self._features.sampling_rate
        samples = soxr.resample(audio.samples, audio.rate, rate)
        inputs = self._features(samples, sampling_rate=rate, return_tensors="pt")
        logits = self.network(**inputs.to(self.network.device, self.network.dtype)).logits[0]
        # Convolutions lose a frame or so at the end, and strides are multiples of 10 ms.
        frame_seconds = round(audio.seconds / (len(logits) + 1), 2)
        return Emissions(logits.float().log_softmax(dim=1).cpu(), frame_seconds)

    def spell(self, word: str) -> list[int] | None:
        """The word's ids, or None if the model cannot write one of its letters or digits."""
        ids = []
        for character in unicodedata.normalize("NFKC", word).replace("’", "'"):
            spelling = self._spell_character(character)
            if spelling is None and character.isalnum():
                return None
            ids += spelling or []
        return ids

    def align(self, emissions: Emissions, words: Sequence[Sequence[int]], end: bool) -> Alignment:
        """The best path through the spelled words. With `end`, a space follows the last as well."""
        targets = list(chain.from_iterable([*word, *self.space] for word in words))
        if self.space and not end:
            targets.pop()
        # A path needs a frame for each letter, and a blank between two that are the same.
        if len(targets) + np.sum(np.diff(targets) == 0) > len(emissions.log_probs):
            raise Unusable("the text is too long for the audio")
        log_probs = emissions.log_probs
        path, scores = forced_align(log_probs[None], torch.tensor([targets]), blank=self.blank)
        spikes = merge_tokens(path[0], scores[0], blank=self.blank)

        word_frames = []
        first = 0
        for word in words:
            word_frames.append((spikes[first].start, spikes[first + len(word) - 1].end))
            first += len(word) + len(self.space)
        return Alignment(np.array(word_frames), (log_probs.amax(dim=1) - scores[0]).numpy())

    def _spell_character(self, character: str) -> list[int] | None:
        """As it is, or in the model's case, or else without its accent."""
        parts = unicodedata.normalize("NFD", character)
        plain = "".join(part for part in parts if not unicodedata.combining(part))
        for form in character, plain:
            for cased in form, form.lower(), form.upper():
                if all(each in self.vocab for each in cased):
                    return [self.vocab[each] for each in cased]
        return None


class CtcAligner:
    def __init__(self, name: str, device: torch.device = _CPU) -> None:
        self.name = Path(name).resolve().name if Path(name).is_dir() else name
        self.model = CtcModel(name, device)

    def check_texts(self, texts: Sequence[str], language: str | None) -> None:
        """A few foreign words only cost their own utterances. Most texts must be spellable."""
        unknown = []
        for text in texts:
            letters = (each for each in text if self.model.spell(each) is None)
            if letter := next(letters, None):
                unknown.append(letter)
        if len(unknown) > len(texts) / 2:
            example = unicodedata.name(unknown[0], "an unnamed one")
            raise AlignerError(
                f"{self.name} lacks the script of {len(unknown)} of the {len(texts)} texts (it has "
                f"no {example}): choose an aligner for their language"
            )

    def align(self, audio: Audio, text: str, language: str | None) -> list[Unit]:
        if audio.seconds < _MIN_SECONDS:
            raise Unusable("the text is too long for the audio")
        spikes = self.find_spikes(self.model.emissions(audio), text)
        return with_tails(spikes, audio.seconds)

    def find_spikes(self, emissions: Emissions, text: str) -> list[Unit]:
        """Each word from the spike of its first letter to that of its last."""
        spans = _word_spans(text)
        spellings = [self.model.spell(text[start:end]) or [] for start, end in spans]
        if not spellings or not all(spellings):
            raise Unusable("the aligner cannot spell a word of the text")

        # Recognizers write a space after the last word too. Without it the text would seem wrong.
        word_frames, losses = self.model.align(emissions, spellings, end=True)
        stretch = np.ones(round(_MISMATCH_SECONDS / emissions.frame_seconds))
        is_wrong_somewhere = np.convolve(losses, stretch).max() > _MISMATCH_NATS
        is_wrong_overall = losses.sum() / sum(map(len, spellings)) > _MISMATCH_NATS_PER_LETTER
        if is_wrong_somewhere or is_wrong_overall:
            raise Unusable("the text does not match the audio")
        word_seconds = (word_frames * emissions.frame_seconds).round(3).tolist()
        return [(*span, onset, end) for span, (onset, end) in zip(spans, word_seconds, strict=True)]

    def close(self) -> None:
        del self.model


def with_tails(spikes: Sequence[Unit], audio_seconds: float) -> list[Unit]:
    """CTC marks a letter with a short spike as its sound begins, so a word outlasts its spikes.

    Measured against a synthesizer's own durations, it takes about half of the gap before the next
    word, unless that gap is a pause. Onsets need no correction.
    """
    next_onsets = [onset for _, _, onset, _ in spikes[1:]] + [np.inf]
    units = []
    for (start, end, onset, last_spike), next_onset in zip(spikes, next_onsets, strict=True):
        tail = min((next_onset - last_spike) / 2, _MAX_TAIL_SECONDS)
        units.append((start, end, onset, round(min(last_spike + tail, audio_seconds), 3)))
    return units


def _word_spans(text: str) -> list[tuple[int, int]]:
    """Where each word or Chinese character is, as a head's labels divide the text."""
    labels = Labels(text)
    spans = []
    start = None
    for end, shape in zip(labels.ends, labels.shapes, strict=True):
        if start is None:
            start = end - 1
        if gap_after(shape) != Gap.NONE:
            spans.append((start, end))
            start = None
    return spans
