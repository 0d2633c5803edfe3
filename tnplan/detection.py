"""Follows the language of a text from word to word.

The text is taken for English or Mandarin until a sentence holds real evidence of another language.
A name, a borrowed word or a quoted one is not enough.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from tnplan.boundaries import Boundary, boundary_in
from tnplan.tables.common_words import ACCENTED_LETTERS, LOANWORDS, OWN_WORDS, SHARED_WORDS

UNKNOWN = "und"
"""The ISO code for a language that we cannot name."""

_HOME_LANGUAGES = frozenset(["en", "zh"])
_LATIN_LANGUAGES = {*OWN_WORDS} - {"zh"}
_USE_HAN = ("ja", "ko")

# The points that a word gives its language. Leaving English or Mandarin takes a lead of _STRONG.
_STRONG = 3
_WEAK = 1
_POINTS_TO_RETURN = 2

# A lone Greek letter is a symbol, and の is an ornament in Chinese brand names.
_SCRIPT = regex.compile(
    r"(?P<latin>\p{Latin})|(?P<han>[\p{Han}，。；：])|(?P<ornament>の|\p{Greek}$|\p{Common})"
    r"|(?P<hiragana>\p{Hiragana})|(?P<katakana>\p{Katakana})|(?P<ko>\p{Hangul})|(?P<ru>\p{Cyrillic})"
    r"|(?P<und>\p{L})"
)

_CLOSING_MARK = regex.compile(r"[\p{Pe}\p{Pf}\"]")
_ENGLISH_CLOSERS = (")", '"')

_Points = tuple[tuple[str, int], ...]


class _Clue(NamedTuple):
    """What one piece of text says about the language."""

    script: Literal["latin", "han", "kana", "other"] | None
    points: _Points = ()
    is_plain_word: bool = False
    """Whether it is a Latin word in lower case, and so no name, unit or variable."""
    ends_sentence: bool = False


class LanguageDetector:
    """`language` is the ISO code for the text so far."""

    def __init__(self, languages: Sequence[str] = ()) -> None:
        """`languages` are those that the text may be in, the likeliest first. Empty means any."""
        self.language = languages[0] if languages else "en"
        self._allows_foreign = not languages or not _HOME_LANGUAGES.issuperset(languages)
        self._expects_english = not languages or "en" in languages
        self._only_latin_matters = not self._allows_foreign and not self._expects_english
        self._previous_script: str | None = None
        # What the sentence under way has shown so far.
        self._first_script: str | None = None
        self._points: dict[str, int] = defaultdict(int)
        self._counted_words: set[str] = set()
        self._plain_latin_words = 0
        self._han_characters = 0

    def add(self, piece: str) -> None:
        """Take a word, a Chinese character or a mark. Spaces are left out."""
        if self._only_latin_matters and self.language == "zh" and not "A" <= piece < "\u2000":
            self._previous_script = None
            return
        clue = _clue_in(piece)
        self._plain_latin_words += clue.is_plain_word
        self._han_characters += clue.script == "han"
        if clue.script and self._allows_foreign:
            self._weigh(piece, clue)
        self._first_script = self._first_script or clue.script
        if self.language in _HOME_LANGUAGES:
            if clue.script == "han":
                self.language = "zh"
            elif self.language == "zh" and self._resumes_english(piece, clue):
                self.language = "en"
        self._previous_script = clue.script
        if clue.ends_sentence:
            self._start_sentence()

    @property
    def is_sure_of_chinese(self) -> bool:
        """Whether it need not be given any Chinese characters that come next."""
        if self._only_latin_matters:
            return self.language == "zh" and self._previous_script != "latin"
        is_in_chinese = self._previous_script == "han" and self._han_characters > 0
        return is_in_chinese and not self._allows_foreign

    def _resumes_english(self, piece: str, clue: _Clue) -> bool:
        if self._expects_english and self._first_script == "latin":
            # A sentence that began in English only quotes its Chinese, unless all that was Latin
            # in it was a name, as in "CPU使用率是85%".
            had_english_word = self._plain_latin_words > clue.is_plain_word
            if had_english_word or not self._han_characters or piece in _ENGLISH_CLOSERS:
                return clue.script == "latin" or _CLOSING_MARK.fullmatch(piece) is not None
            if clue.is_plain_word and any(language == "en" for language, _ in clue.points):
                return True
        # One Latin word in Mandarin is a name or a term. Two make an English phrase.
        return clue.is_plain_word and self._previous_script == "latin"

    def _weigh(self, piece: str, clue: _Clue) -> None:
        if clue.points and self._counts_as_evidence(piece, clue):
            self._add_points(piece, clue.points)
        if self.language not in _HOME_LANGUAGES and self._shows_home_language(clue):
            self.language = "zh" if clue.script == "han" else "en"

    def _counts_as_evidence(self, piece: str, clue: _Clue) -> bool:
        if clue.script == "kana":
            return self._previous_script != "kana"  # A run of kana comes one character at a time.
        is_name = clue.script == "latin" and self._first_script and not piece.islower()
        return not is_name and piece.lower() not in self._counted_words

    def _add_points(self, piece: str, points: _Points) -> None:
        self._counted_words.add(piece.lower())
        for language, amount in points:
            self._points[language] += amount
        for language, _ in points:
            if language not in _HOME_LANGUAGES and self._leads(language):
                self.language = language

    def _leads(self, language: str) -> bool:
        points = self._points[language]
        beats_current = points > self._points[self.language]
        return beats_current and points - self._home_points_against(language) >= _STRONG

    def _shows_home_language(self, clue: _Clue) -> bool:
        """Whether a text that has left English and Mandarin has now come back."""
        if clue.script not in ("latin", "han"):
            return False
        needed = self._points[self.language]
        if clue.script == "han" or self.language in _LATIN_LANGUAGES:
            needed = max(needed, _POINTS_TO_RETURN)
        return self._home_points_against(self.language) >= needed

    def _home_points_against(self, language: str) -> int:
        """What speaks for English or Mandarin: their own words, and a script that is theirs."""
        points = self._points["en"] + self._points["zh"]
        if language not in _LATIN_LANGUAGES:
            points += _STRONG * self._plain_latin_words
        if language not in _USE_HAN:
            points += _STRONG * self._han_characters
        return points

    def _start_sentence(self) -> None:
        self._points.clear()
        self._counted_words.clear()
        self._plain_latin_words = 0
        self._han_characters = 0
        self._first_script = None


def _points_by_word() -> dict[str, _Points]:
    table: dict[str, _Points] = {}
    for listed_by_language, points in (OWN_WORDS, _STRONG), (SHARED_WORDS, _WEAK):
        for language, listed in listed_by_language.items():
            for word in listed.split():
                table[word] = (*table.get(word, ()), (language, points))
    return table


_POINTS_BY_WORD = _points_by_word()


@lru_cache(maxsize=8192)
def _clue_in(piece: str) -> _Clue:
    match = _SCRIPT.match(piece)
    ends_sentence = len(piece) == 1 and boundary_in(piece) is Boundary.SENTENCE
    match match.lastgroup if match else None:
        case "latin":
            is_plain_word = piece.islower() and len(piece) > 1
            return _Clue("latin", _points_for_latin(piece), is_plain_word)
        case "han":
            return _Clue("han", _POINTS_BY_WORD.get(piece, ()), ends_sentence=ends_sentence)
        case "hiragana":
            return _Clue("kana", (("ja", _STRONG),))
        case "katakana":  # It spells names, which other languages quote.
            return _Clue("other")
        case "ko" | "ru" | "und" as language:
            return _Clue("other", ((language, _STRONG),))
        case _:
            return _Clue(None, ends_sentence=ends_sentence)


def _points_for_latin(piece: str) -> _Points:
    if piece.isupper():  # An abbreviation or a variable, such as MIT, EU or Y.
        return ()
    word = piece.lower().replace("’", "'")
    if word in _POINTS_BY_WORD:
        return _POINTS_BY_WORD[word]
    if word in LOANWORDS or word.isascii():
        return ()
    accented = {letter for letter in word if not letter.isascii()}
    return tuple(
        (language, _WEAK) for language, own in ACCENTED_LETTERS.items() if accented <= set(own)
    )
