"""Text to phonemes with espeak, a C library that must be shielded from some text."""

from functools import cache

import regex
from piper.phonemize_espeak import EspeakPhonemizer

_UNSAFE = regex.compile(
    r"[[^\w\p{P}\p{Sc}+=°]\[\]]+"  # It recites the names of ornaments, and [[…]] is phonemes.
    r"|(?<=\p{L}\W*)\.(?=\W*\w)",  # It joins "a.b.c…" into one word, and overruns its buffer.
    regex.V1,
)

_espeak = cache(EspeakPhonemizer)  # Initializing it a second time corrupts its memory.


def phonemize(text: str, voice: str) -> str:
    return " ".join(map("".join, _espeak().phonemize(voice, _UNSAFE.sub(" ", text))))
