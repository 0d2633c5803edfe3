"""Which rules apply to the text at hand."""

import string
from collections.abc import Collection
from functools import cache, lru_cache

import regex

from tnplan import english, mandarin, markup, plain
from tnplan.scanner import Rule, Scanner
from tnplan.tables.common_words import ENGLISH, NOT_ENGLISH

_BEFORE_CHINESE = r"(?=[ ]?[\p{Han}，。、；：！？])"

# A lone Greek letter is a symbol, and says nothing about the language around it.
_SCRIPT = r"(?P<latin>\p{Latin})|(?P<han>[\p{Han}，。；：])|(?P<other>(?!\p{Greek}$)\p{L})"


@cache
def _scanner(language: str) -> Scanner:
    rules: list[Rule] = {"en": english.RULES, "zh": mandarin.RULES}.get(language, [])
    if language == "mixed":  # English, except for a number that Chinese follows.
        chinese = mandarin.NUMERIC_RULES
        rules = [r._replace(pattern=f"(?>{r.pattern}){_BEFORE_CHINESE}") for r in chinese]
        rules += english.RULES
    return Scanner(markup.RULES + rules + plain.RULES)


def warm_up(languages: Collection[str]) -> None:
    """Compile now the patterns that would otherwise be compiled when text first needs them."""
    for language in ["mixed", *languages] if len(languages) > 1 else languages:
        for character in string.printable + "€¥£—“好":
            _scanner(language).choice_for(character)


class Language:
    """Follows the language from word to word, where the setting lets it change."""

    def __init__(self, setting: str) -> None:
        self.can_change, self._detects = setting in ("auto", "zh"), setting == "auto"
        self._current = "mixed" if self._detects else setting
        self.scanner = _scanner(self._current)
        self._after_latin = False
        self._englishness = 0  # From -2 to 2, by the latest words that tell.

    def note(self, piece: str) -> None:
        """Take any piece but a space."""
        script, evidence = _clues(piece)
        current, after_latin = self._current, self._after_latin
        self._after_latin = script == "latin"
        if script == "latin":
            self._englishness = max(-2, min(self._englishness + evidence, 2))
            if self._detects and self._englishness < 0:
                current = "other"
            elif after_latin and piece.islower() and len(piece) > 1:  # A phrase, not just a name.
                current = "mixed"
        elif script == "han":  # Japanese and Korean use these characters too.
            current = "other" if current == "other" else "zh"
        elif script == "other" and self._detects:
            current = "other"
        if current != self._current:
            self._current, self.scanner = current, _scanner(current)


@lru_cache(maxsize=8192)
def _clues(piece: str) -> tuple[str | None, int]:
    """A piece's script, and for a Latin word whether it speaks for English or against."""
    script = regex.match(_SCRIPT, piece)
    word = piece.lower()
    is_foreign = word in NOT_ENGLISH or (
        piece.isalpha() and piece.islower() and not piece.isascii()
    )
    return script.lastgroup if script else None, (word in ENGLISH) - is_foreign
