"""Word times from Piper's phoneme durations. Heads learn from them; anchors never use them."""

from collections.abc import Callable
from difflib import SequenceMatcher

import numpy as np
import regex

from server.backbones.base import Unit
from server.backbones.piper.vits import Floats

_WORD = regex.compile(r"\p{Han}|[\p{L}\p{N}][\p{L}\p{N}\p{M}'’]*")


def word_times(
    text: str, phonemes: str, seconds: Floats, phonemize: Callable[[str], str]
) -> list[Unit]:
    """`seconds` is the duration of each phoneme id: a start mark, then every phoneme, each
    followed by a blank.

    In running speech words fuse and weaken ("of the" is "ɒvðə"), so each word is phonemized
    alone, and the two spellings of the phrase are matched.
    """
    words = list(_WORD.finditer(text))
    alone, spans = "", []
    for word, following in zip(words, [*words[1:], None], strict=True):
        sounds = phonemize(word[0])
        spans.append((len(alone), len(alone) + len(sounds)))
        gap = text[word.end() : following.start() if following else None]
        alone += sounds + regex.sub(r"[^ ,.;:!?]", "", gap)
    matches = SequenceMatcher(None, alone, phonemes, autojunk=False).get_matching_blocks()
    pairs = [(0, 0)] + [(a + i, b + i) for a, b, size in matches for i in (0, size)]
    places = np.interp(spans, *np.transpose(pairs)).round().astype(int)
    starts = np.cumsum(seconds, dtype=float)[1::2]
    return [
        (word.start(), word.end(), round(onset, 3), round(end, 3))
        for word, (onset, end) in zip(words, starts[places].tolist(), strict=True)
    ]
