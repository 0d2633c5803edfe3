"""Cuts spoken text into the segments that a backbone speaks in one go."""

from functools import lru_cache
from typing import NamedTuple

import regex

from server.backbones.base import SegmentSizes
from tnplan.boundaries import Boundary, boundary_in, needs_no_space
from tnplan.letters import has_speech

_OPENING_MARK = regex.compile(r"[\p{Ps}\p{Pi}¿¡]")

_ATOM = regex.compile(r"[\p{L}\p{N}](?:\S{0,70}[\p{L}\p{N}\p{M}])?|.", regex.DOTALL)
"""A word, or any other single character. A segment never ends inside one."""

_MAX_OPENING_MARKS = 4
_CLOSING_MARKS = frozenset('"”)')

_LONG_WORD_BYTES = 24
"""A segment this near to its limit ends at the next space."""

_boundary_of = lru_cache(maxsize=256)(boundary_in)


def _opens(spoken: str) -> bool:
    """Whether this is punctuation that belongs to the word after it."""
    return _OPENING_MARK.match(spoken) is not None


class Part(NamedTuple):
    """Text for the open segment, or for a new one if none is open."""

    start: int
    """Its offset in the session's spoken text."""
    text: str
    last: bool


class Segmenter:
    """Decides as the text arrives, and the same way however it arrives."""

    def __init__(self, sizes: SegmentSizes) -> None:
        self._sizes = sizes
        self._offset = 0  # In the session's spoken text.
        self._open_bytes = 0  # The size of the open segment, or 0 if there is none.
        self._boundary = Boundary.NONE  # The strongest since the open segment's last word.
        self._boundary_needs_space = True
        self._follows_closing_mark = False
        self._opening_marks = ""  # Punctuation that would start the next segment.

    @property
    def has_open_segment(self) -> bool:
        return self._open_bytes > 0

    @property
    def is_at_sentence_end(self) -> bool:
        return self._boundary is Boundary.SENTENCE

    def add(self, spoken: str) -> list[Part]:
        """Take the spoken form of one piece."""
        parts = []
        for atom in _ATOM.findall(spoken):
            if self._open_bytes and self._ends_before(atom):
                parts += self.close()
            if self._open_bytes or has_speech(atom):
                parts.append(self._append(atom))
            elif atom.isspace():
                self._opening_marks = ""
            else:
                self._opening_marks = (self._opening_marks + atom)[-_MAX_OPENING_MARKS:]
            self._offset += len(atom)
            # A newline is spoken as a pause, so it stays in the segment that it ends.
            if atom == "\n" and self._open_bytes >= self._sizes.sentence:
                parts += self.close()
        return parts

    def close(self) -> list[Part]:
        """End the open segment, if there is one."""
        parts = [Part(self._offset, "", last=True)] if self._open_bytes else []
        self._open_bytes = 0
        self._boundary = Boundary.NONE
        return parts

    def _append(self, atom: str) -> Part:
        part = Part(self._offset - len(self._opening_marks), self._opening_marks + atom, last=False)
        self._opening_marks = ""
        self._open_bytes += len(part.text.encode())
        self._follows_closing_mark = atom in _CLOSING_MARKS
        if has_speech(atom):
            self._boundary = Boundary.NONE
            self._boundary_needs_space = True
        elif boundary := _boundary_of(atom):
            self._boundary = max(self._boundary, boundary)
            if needs_no_space(atom):
                self._boundary_needs_space = False
        return part

    def _ends_before(self, atom: str) -> bool:
        limit = self._sizes.limit - _LONG_WORD_BYTES if atom.isspace() else self._sizes.limit
        if self._open_bytes + len(atom.encode()) > limit:
            return True
        if not self._boundary:
            return False
        starts_unspaced = not self._boundary_needs_space and (has_speech(atom) or _opens(atom))
        # As in `"Yes."Then`. A capital right after the stop itself may be part of a name.
        is_after_quoted_stop = self._follows_closing_mark and self.is_at_sentence_end
        runs_on = is_after_quoted_stop and atom[0].isupper()
        if atom != " " and not starts_unspaced and not runs_on:
            return False
        if self._boundary is Boundary.SENTENCE:
            return self._open_bytes >= self._sizes.sentence
        return self._open_bytes >= self._sizes.clause
