"""Spells a text that may mix English and Chinese in Kokoro's phonemes, and keeps track of words."""

import unicodedata
from dataclasses import dataclass, field

import regex

from server.backbones.kokoro import latin_terms, mandarin
from server.backbones.kokoro.english import Accent
from server.backbones.waveform.words import Word, find_words
from tnplan.boundaries import CLAUSE_MARK, SENTENCE_MARK, Boundary, boundary_in
from tnplan.letters import has_han

_NOT_HAN_WORD = r"[[\p{L}\p{N}\p{Sc}+=°&%@]--\p{Han}]"
_INSIDE_ENGLISH = r"[^\p{Han}\p{East_Asian_Width=Wide}\p{East_Asian_Width=Fullwidth}—–…\n]"
_RUN = regex.compile(
    r"(?P<chinese>\p{Han}+)"
    rf"|(?P<english>{_NOT_HAN_WORD}(?:{_INSIDE_ENGLISH}*{_NOT_HAN_WORD})?\p{{M}}*)"
    rf"|(?P<mark>{SENTENCE_MARK}|{CLAUSE_MARK})",
    regex.V1,
)
"""espeak gets English a sentence or more at a time, because it reads words by their context."""

_KNOWN_MARKS = ";:,.!?—…"


@dataclass
class Spelling:
    phonemes: str = ""
    words: list[Word] = field(default_factory=list)
    chinese_offsets: set[int] = field(default_factory=set)
    """Where in the text the words are that are Chinese characters."""

    def add_chinese(self, characters: str, start: int) -> None:
        self.chinese_offsets.update(range(start, start + len(characters)))
        for syllables in mandarin.phonemize(characters):
            self._start_word()
            for syllable in syllables:
                phoneme_start = len(self.phonemes)
                self.phonemes += syllable
                self.words.append(Word(start, start + 1, phoneme_start, len(self.phonemes)))
                start += 1

    def add_english(self, text: str, start: int, accent: Accent, respelled: dict[str, str]) -> None:
        """`respelled` has what espeak is to be given for some of the words."""

        def phonemize(words: str) -> str:
            return accent.phonemize(latin_terms.respell(words, respelled) if respelled else words)

        self._start_word()
        phoneme_start = len(self.phonemes)
        phonemes = phonemize(text)
        self.phonemes += phonemes
        self.words += [
            Word(
                start + word.start,
                start + word.end,
                phoneme_start + word.phoneme_start,
                phoneme_start + word.phoneme_end,
            )
            for word in find_words(text, phonemes, phonemize)
        ]

    def add_mark(self, mark: str) -> None:
        """Only a mark that follows a word counts, as the model may voice the rest of a row."""
        if not self.phonemes or self.phonemes[-1] in _KNOWN_MARKS:
            return
        narrow = mark if mark in _KNOWN_MARKS else unicodedata.normalize("NFKC", mark)
        if narrow in _KNOWN_MARKS:
            self.phonemes += narrow
        else:
            self.phonemes += "." if boundary_in(mark) is Boundary.SENTENCE else ","

    def _start_word(self) -> None:
        if self.phonemes:
            self.phonemes += " "


def spell(text: str, accent: Accent) -> Spelling:
    spelling = Spelling()
    is_mandarin = has_han(text)
    for run in _RUN.finditer(text):
        if run["chinese"]:
            spelling.add_chinese(run[0], run.start())
        elif run["english"]:
            respelled = latin_terms.respellings(text, *run.span()) if is_mandarin else {}
            spelling.add_english(run[0], run.start(), accent, respelled)
        else:
            spelling.add_mark(run[0])
    return spelling
