"""A user's own readings."""

LONGEST_ENTRY = 64
UNDECIDED = (0, "")


class Lexicon:
    """Matches whole words or phrases, the longest first. An entry in lower case fits any case."""

    def __init__(self, readings: dict[str, str]) -> None:
        if not all(0 < len(written) <= LONGEST_ENTRY for written in readings):
            raise ValueError(f"a lexicon entry has 1 to {LONGEST_ENTRY} characters")
        self._readings = readings
        self._beginnings = {
            written[:length].casefold()
            for written in readings
            for length in range(1, len(written) + 1)
        }

    def find(self, text: str, start: int, certain: bool) -> tuple[int, str] | None:
        """The end and the reading of the entry at `start`, or UNDECIDED if more text may decide."""
        found, end = None, start + 1
        while (written := text[start:end]).casefold() in self._beginnings:
            reading = self._readings.get(written, self._readings.get(written.lower()))
            following = text[end : end + 1]
            if reading is not None and not (_joins(written[-1]) and _joins(following)):
                found = end, reading
            if not following:
                return found if certain else UNDECIDED
            end += 1
        return found


def _joins(character: str) -> bool:
    """Whether this is part of a word in a script that puts spaces between words."""
    return character.isalnum() and character < "\u2e80"
