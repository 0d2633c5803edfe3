"""Lines up a piece that is read character by character, such as a code, with its reading."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import regex

from tnplan.english.words import ONES
from tnplan.mandarin.words import DIGITS

_MIN_CHARACTERS = 3
_SPELLED = regex.compile(r"(?i)<(?:spell|say-as[^<>]*)>(.*)</(?:spell|say-as)>")

_CODE = regex.compile(r"[\p{L}\p{Nd}\s()+\-–]+")
"""A point or a colon makes a quantity of it: whoever has heard "3.1" of "3.14" is misled."""

_SPOKEN_WORD = regex.compile(r"\p{Han}|[\p{L}--\p{Han}]+", regex.V1)
_MAX_WORDS_FOR_A_SYMBOL = 3

_DIGIT_BY_NAME = {
    **{name: digit for digit, name in enumerate(ONES[:10])},
    **{name: digit for digit, name in enumerate(DIGITS)},
    "oh": 0,
    "幺": 1,
}


class Character(NamedTuple):
    """One letter or digit. The offsets count from the start of its piece."""

    offset: int
    spoken_start: int
    """This takes in the reading of a symbol just before it, such as "plus"."""
    spoken_end: int


def characters_of(written: str, spoken: str) -> list[Character]:
    """Empty unless each letter and digit of `written` has its own word in `spoken`."""
    spelled = _SPELLED.fullmatch(written)
    if not spelled and not _CODE.fullmatch(written):
        return []
    start, end = spelled.span(1) if spelled else (0, len(written))
    words = _SPOKEN_WORD.finditer(spoken)
    characters = []
    symbols = 0  # Since the last letter or digit. They may or may not be read.
    for index in range(start, end):
        if not written[index].isalnum():
            symbols += not written[index].isspace()
            continue
        span = _find_name(written[index], words, symbols * _MAX_WORDS_FOR_A_SYMBOL)
        if span is None:
            return []
        characters.append(Character(index, *span))
        symbols = 0
    has_words_left = next(words, None) is not None
    return [] if has_words_left or len(characters) < _MIN_CHARACTERS else characters


def _find_name(
    character: str, words: Iterator[regex.Match[str]], max_skipped: int
) -> tuple[int, int] | None:
    """The span from the next word through the one that names `character`."""
    taken = []
    for word in islice(words, max_skipped + 1):
        taken.append(word)
        name = word[0].lower()
        names_digit = character.isdecimal() and _DIGIT_BY_NAME.get(name) == int(character)
        if names_digit or name == character.lower():
            return taken[0].start(), word.end()
    return None
