"""A user's own readings."""

from tnplan.view.stream import STAND_INS

LONGEST_ENTRY = 64  # Characters.

UNDECIDED = (0, "")
"""What `Lexicon.find` gives when the text so far ends inside what may be an entry."""

_FIRST_CJK_CHARACTER = "\u2e80"
_ALIKE = str.maketrans(STAND_INS | dict.fromkeys("’‘ʼ", "'") | dict.fromkeys("\n\t", " "))


class Lexicon:
    """Matches whole words or phrases, the longest first. An entry in lower case fits any case.

    Straight and curly apostrophes are alike, and so are a space and a line end.
    """

    def __init__(self, readings: dict[str, str]) -> None:
        if not all(0 < len(written) <= LONGEST_ENTRY for written in readings):
            raise ValueError(f"a lexicon entry has 1 to {LONGEST_ENTRY} characters")
        self._readings = {entry.translate(_ALIKE): reading for entry, reading in readings.items()}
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
        while (entry := text[start:end].translate(_ALIKE)).casefold() in self._prefixes:
            reading = self._readings.get(entry, self._readings.get(entry.lower()))
            following = text[end : end + 1]
            ends_inside_a_word = _is_word_character(entry[-1]) and _is_word_character(following)
            if reading is not None and not ends_inside_a_word:
                found = end, reading
            if not following:
                return found if certain else UNDECIDED
            end += 1
        return found


def _is_word_character(character: str) -> bool:
    """Whether this is part of a word in a script that puts spaces between words."""
    return character.isalnum() and character < _FIRST_CJK_CHARACTER
