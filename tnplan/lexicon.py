"""A user's own readings."""

import re
import unicodedata

from tnplan.view.stream import STAND_INS

LONGEST_ENTRY = 64  # Characters.

UNDECIDED = (0, "")
"""What `Lexicon.find` gives when the text so far ends inside what may be an entry."""

_FIRST_CJK_CHARACTER = "\u2e80"
_ALIKE = str.maketrans(STAND_INS | dict.fromkeys("’‘ʼ", "'") | {"\t": " "})
_BETWEEN_WORDS = re.compile(r"[ ]{0,8}\n[ ]{0,8}|[ ]{2,8}")


class Lexicon:
    """Matches whole words or phrases, the longest first. An entry in lower case fits any case.

    Straight and curly apostrophes are alike, and so are one space, several, and a line end. An
    accent may be part of its letter or a character of its own.
    """

    def __init__(self, readings: dict[str, str]) -> None:
        if not all(0 < len(written) <= LONGEST_ENTRY for written in readings):
            raise ValueError(f"a lexicon entry has 1 to {LONGEST_ENTRY} characters")
        self._readings = {_comparable(entry): reading for entry, reading in readings.items()}
        self.tags = frozenset(entry for entry in readings if entry.startswith("<"))
        """The view has to leave these in the text, or they could not be found."""
        self._prefixes = {
            entry[:length].casefold()
            for entry in self._readings
            for length in range(1, len(entry) + 1)
        }

    def find(self, text: str, start: int, certain: bool) -> tuple[int, str] | None:
        """The end and the reading of the entry at `start` of the view, if there is one.

        Unless `certain` says that no more text will come, the answer may be UNDECIDED.
        """
        found = None
        end = start + 1
        while (entry := _comparable(text[start:end])).casefold() in self._prefixes:
            reading = self._readings.get(entry, self._readings.get(entry.lower()))
            following = text[end : end + 1]
            if reading is not None and not _is_inside_a_word(text[end - 1], following):
                found = end, reading
            if not following:
                return found if certain else UNDECIDED
            end += 1
        return found


def _comparable(written: str) -> str:
    """The one form of all the ways in which a word or a phrase may be typeset."""
    text = written.translate(_ALIKE)
    if "  " in text or "\n" in text:
        text = _BETWEEN_WORDS.sub(" ", text)
    return unicodedata.normalize("NFD", text)


def _is_inside_a_word(last: str, following: str) -> bool:
    """For the place between two characters. At the end of the text, `following` is empty."""
    if following and unicodedata.combining(following):
        return True
    return _is_word_character(last) and _is_word_character(following)


def _is_word_character(character: str) -> bool:
    """Whether this is part of a word in a script that puts spaces between words."""
    is_accent = "\u0300" <= character <= "\u036f"
    return (character.isalnum() or is_accent) and character < _FIRST_CJK_CHARACTER
