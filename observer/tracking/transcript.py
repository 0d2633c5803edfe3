"""A tracker's text, from the fragments as they come to the labels that its head reads."""

from observer.labels import Labels
from observer.models.head import Head
from observer.timing.timeline import Timeline
from observer.timing.words import WordTimer
from tnplan import Piece, TNPlan


class Transcript:
    """Each piece also goes to the timeline and to the word timer, as it does in a session."""

    def __init__(self, plan: TNPlan, head: Head, timeline: Timeline, timer: WordTimer) -> None:
        self.is_whole = False
        self._plan = plan
        self._timeline = timeline
        self._timer = timer
        self._fragments: list[str] = []
        self._labels = Labels("", head.alphabet)
        self._unlabelled: list[str] = []  # Spoken text waits here until labels are needed.
        self._may_differ = bytearray()  # For each character of the spoken text.

    @property
    def text(self) -> str:
        self._fragments = ["".join(self._fragments)]
        return self._fragments[0]

    @property
    def labels(self) -> Labels:
        if self._unlabelled:
            self._labels.extend("".join(self._unlabelled))
            self._unlabelled.clear()
        return self._labels

    @property
    def num_final_labels(self) -> int:
        """How many of the labels no later text can change."""
        return len(self.labels) if self.is_whole else self.labels.num_final

    def may_be_read_otherwise(self, start: int, stop: int) -> list[bool]:
        """For these labels: whether a speaker may well say other than TNPlan's words for them."""
        return [bool(self._may_differ[end - 1]) for end in self.labels.ends[start:stop]]

    def add(self, text: str) -> None:
        self._fragments.append(text)
        unreleased = self._plan.held + text
        self._take(self._plan.feed(text), unreleased)

    def end(self) -> None:
        unreleased = self._plan.held
        self._take(self._plan.finish(), unreleased)
        self.is_whole = True

    def _take(self, pieces: list[Piece], text: str) -> None:
        """`text` starts with the first of the pieces."""
        for piece in pieces:
            written = text[piece.start - pieces[0].start : piece.end - pieces[0].start]
            self._timer.add(self._timeline.add_piece(piece, written))
            self._unlabelled.append(piece.spoken)
            is_rewritten = piece.spoken.strip() != (piece.visible or written)
            may_be_spelled = sum(map(str.isupper, piece.spoken)) > 1
            self._may_differ += bytes([is_rewritten or may_be_spelled]) * len(piece.spoken)
