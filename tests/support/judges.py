"""Independent speech recognizers: Whisper for what was said, and wav2vec2 for when."""

import re
from functools import cache

import numpy as np
import soxr
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from observer.training.aligners.ctc import CtcModel
from observer.training.screening import Audio
from tnplan import TNPlan

RATE = 24_000
_RECOGNIZER_RATE = 16_000
_WAV2VEC2_SPACE = "|"
_WORD = re.compile(r"[A-Za-z']+")


@cache
def _whisper():
    name = "openai/whisper-base"
    model = WhisperForConditionalGeneration.from_pretrained(name).eval()
    return WhisperProcessor.from_pretrained(name), model


@cache
def _wav2vec2():
    return CtcModel("facebook/wav2vec2-base-960h")


def _features(processor, audio):
    resampled = soxr.resample(audio, RATE, _RECOGNIZER_RATE)
    return processor(resampled, sampling_rate=_RECOGNIZER_RATE, return_tensors="pt")


def _pieces(text):
    plan = TNPlan("en")
    return plan.feed(text) + plan.finish()


@torch.no_grad()
def transcribe(audio, language="en"):
    """Up to 30 seconds of speech."""
    processor, model = _whisper()
    ids = model.generate(**_features(processor, audio), language=language, task="transcribe")
    return processor.batch_decode(ids, skip_special_tokens=True)[0].strip()


def letters_in(audio):
    """What wav2vec2 hears. Unlike Whisper it has no language model, so it adds nothing."""
    model = _wav2vec2()
    best_ids = model.emissions(Audio(audio, RATE)).log_probs.argmax(dim=1)
    return model.tokenizer.decode(best_ids).lower()


def words_of(text):
    """The words that are spoken for `text`, in lower case."""
    spoken = "".join(piece.spoken for piece in _pieces(text))
    return _WORD.findall(spoken.lower())


def piece_times(audio, text):
    """[spoken pieces, 3]: a piece's end in `text`, and the samples at which it starts and ends."""
    model = _wav2vec2()
    text_ends = []
    spellings = []
    for piece in _pieces(text):
        words = _WORD.findall(piece.spoken.upper())
        if words:
            text_ends.append(piece.end)
            spellings.append([model.vocab[letter] for letter in _WAV2VEC2_SPACE.join(words)])
    emissions = model.emissions(Audio(audio, RATE))
    word_frames, _ = model.align(emissions, spellings, end=False)
    return np.column_stack([text_ends, word_frames * round(emissions.frame_seconds * RATE)])


def exact_cuts(client, rng, count):
    """Interrupt a finished session many times, and judge each answer.

    Return the verdicts at `count` random samples, and those midway between every two words. An
    answer is exact if it has every word that had ended, and none that had yet to start.
    """
    text_ends, start_samples, end_samples = piece_times(client.audio, client.text).T

    def is_exact(cut):
        heard_end = client.interrupt(int(cut))["raw_codepoint_end"]
        words_heard = (text_ends <= heard_end).sum()
        words_ended = (end_samples <= cut).sum()
        words_started = (start_samples < cut).sum()
        return words_ended <= words_heard <= words_started

    anywhere = [is_exact(rng.randrange(client.samples)) for _ in range(count)]
    between_words = [is_exact(cut) for cut in (end_samples[:-1] + start_samples[1:]) // 2]
    return anywhere, between_words
