"""The longer pause after a heading or a paragraph."""

from observer.timing.word_map import PlannedPiece

PARAGRAPH_PAUSE_MS = 320
"""This is added to the pause that ends any sentence."""


class ParagraphEnds:
    """TNPlan ends a paragraph or a heading with a blank line.

    The pause is made only when the next word comes. So the sentence before it never waits to learn
    whether it was the last of its paragraph, and no speech starts or ends with a pause.
    """

    def __init__(self) -> None:
        self._follows_speech = False
        self._line_ends = 0  # Since the last word.
        self._first_line_end = 0  # Its offset in the spoken text.

    @property
    def is_between_paragraphs(self) -> bool:
        return self._line_ends >= 2

    def add(self, piece: PlannedPiece) -> int | None:
        """If the piece starts a new paragraph, return the spoken offset of the last one's end."""
        has_ended = self._follows_speech and self.is_between_paragraphs
        if piece.letters:
            self._follows_speech = True
            self._line_ends = 0
            return self._first_line_end if has_ended else None
        if not self._line_ends:
            self._first_line_end = piece.spoken_start
        self._line_ends += piece.spoken.count("\n")
        return None

    def skip_next(self) -> None:
        """A `<break>` between two paragraphs says how long their pause is."""
        self._follows_speech = False
