"""Labels: the units of text that a head counts.

The published alphabet has a pinyin syllable for each Chinese character and a label for each ASCII
letter. The extended one agrees with it there, and gives every other letter and digit a label too.

A syllable's label is its pinyin, such as "hang". A letter's has a prefix, as in "en:a" or "ru:д".
The prefix names the script and not the language, so every Latin letter has "en".
"""

import unicodedata
from functools import lru_cache
from typing import Literal

import regex
from pypinyin import lazy_pinyin

from observer.word_shapes import Gap, word_shapes
from tnplan.boundaries import Boundary, boundary_in

Alphabet = Literal["published", "extended"]

_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"
_WORD_PATTERNS = {
    "published": regex.compile(r"(?P<han>\p{Han}+)|[A-Za-z]+"),
    "extended": regex.compile(
        rf"(?P<han>\p{{Han}}+)|{_LETTER}(?:{_LETTER}|['’\p{{M}}])*", regex.V1
    ),
}
_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{N}]*")
_GAP_AT_BOUNDARY = {
    Boundary.NONE: Gap.SPACE,
    Boundary.CLAUSE: Gap.CLAUSE,
    Boundary.SENTENCE: Gap.SENTENCE,
}
_SCRIPT_PREFIXES = {
    "LATIN": "en",
    "CYRILLIC": "ru",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "HANGUL": "ko",
}
_KATAKANA_TO_HIRAGANA = ord("ぁ") - ord("ァ")

# Matches Unicode names such as "LATIN SMALL LETTER L WITH STROKE", "… DOTLESS I" and "… AE".
_BASE_LETTER = regex.compile(r"LATIN SMALL (?:\w+ )+?(?P<base>[A-Z])[A-Z]?(?: WITH .*)?")


class Labels:
    """The labels of a spoken text that may still grow. Each list has one entry for each label."""

    def __init__(self, text: str = "", alphabet: Alphabet = "extended") -> None:
        self.text = ""
        self.alphabet = alphabet
        self.names: list[str] = []
        self.ends: list[int] = []  # The offset in `text` just after the label's character.
        self.shapes: list[int] = []  # The label's place in its word: see `observer.word_shapes`.
        self.num_final = 0  # The labels before the last word, which no later text can change.
        self._last_word_offset = 0
        self.extend(text)

    def __len__(self) -> int:
        return len(self.names)

    def extend(self, text: str) -> None:
        # The last word is labelled again, because later text can change it: 行 is "xing" by
        # itself, but "hang" in 行业.
        for column in self.names, self.ends, self.shapes:
            del column[self.num_final :]
        self.text += text
        for word in _WORD_PATTERNS[self.alphabet].finditer(self.text, self._last_word_offset):
            self._last_word_offset = word.start()
            self.num_final = len(self)
            gap = _gap_at(self.text, word.end())
            if word["han"]:
                self._add_syllables(word[0], word.start(), gap)
            else:
                self._add_letters(word[0], word.start(), gap)

    def offset(self, position: float) -> float:
        """The offset in the text that a position, counted in labels, stands for."""
        reached = min(int(position), len(self))
        reached_offset = self.ends[reached - 1] if reached else 0
        if reached == len(self):
            return reached_offset
        # The fraction covers at most a space and a letter. A word that has no labels is passed
        # only when the label after it is reached.
        to_next_label = min(self.ends[reached] - reached_offset, 2)
        return reached_offset + (position - reached) * to_next_label

    def _add_syllables(self, characters: str, start: int, gap: Gap) -> None:
        """Each Chinese character counts as a word of its own."""
        self.names += _pinyin(characters)
        self.ends += range(start + 1, start + len(characters) + 1)
        self.shapes += word_shapes(1, Gap.SPACE) * (len(characters) - 1)
        self.shapes += word_shapes(1, gap)

    def _add_letters(self, word: str, start: int, gap: Gap) -> None:
        labels_before = len(self.names)
        for end, letter in enumerate(word, start=start + 1):
            names = _letter_labels(letter)
            self.names += names
            self.ends += [end] * len(names)
        self.shapes += word_shapes(len(self.names) - labels_before, gap)


def is_syllable(label_name: str) -> bool:
    return ":" not in label_name


@lru_cache(maxsize=1024)
def without_diacritic(label_name: str) -> str:
    """The label of the ASCII letter behind one that Unicode does not decompose, such as ł or ß."""
    prefix, _, letter = label_name.partition(":")
    if len(letter) != 1:
        return label_name
    found = _BASE_LETTER.fullmatch(unicodedata.name(letter, ""))
    return f"{prefix}:{found['base'].lower()}" if found else label_name


def _gap_at(text: str, offset: int) -> Gap:
    marks = _BETWEEN_WORDS.match(text, offset)
    assert marks
    return _gap_of_marks(marks[0])


@lru_cache(maxsize=256)
def _gap_of_marks(marks: str) -> Gap:
    return _GAP_AT_BOUNDARY[boundary_in(marks)]


@lru_cache(maxsize=4096)
def _letter_labels(letter: str) -> list[str]:
    """Accents are dropped, a Hangul syllable becomes its jamo, and katakana becomes hiragana."""
    names = []
    for part in filter(str.isalnum, unicodedata.normalize("NFD", letter.lower())):
        script = unicodedata.name(part, "?").split()[0]
        if "ァ" <= part <= "ヶ":
            part = chr(ord(part) + _KATAKANA_TO_HIRAGANA)
        names.append(f"{_SCRIPT_PREFIXES.get(script, 'other')}:{part}")
    return names


@lru_cache(maxsize=1024)
def _pinyin(characters: str) -> list[str]:
    # A character that has no known reading stands for itself, so that it still gets one label.
    return lazy_pinyin(characters, errors=list)  # type: ignore[arg-type]
