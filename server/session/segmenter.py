"""Cuts spoken text into the segments that a backbone speaks in one go."""

from enum import IntEnum
from typing import NamedTuple

import regex

from server.backbones.base import SegmentSizes

_WORD = regex.compile(r"[\p{L}\p{N}]")
_ATOM = regex.compile(r"[\p{L}\p{N}](?:\S{0,70}[\p{L}\p{N}\p{M}])?|.", regex.DOTALL)
_LONGEST_LEAD = 4
_LONGEST_WORD = 24
"""A segment this near to its limit ends at the next space."""


class Boundary(IntEnum):
    NONE = 0
    CLAUSE = 1
    SENTENCE = 2


_MARKS = dict.fromkeys(",;:—–，、；：", Boundary.CLAUSE)
_MARKS |= dict.fromkeys(".!?…。！？।؟\n", Boundary.SENTENCE)
_NEED_NO_SPACE = "，、；：。！？—"
_OPENING = regex.compile(r"[\p{Ps}\p{Pi}¿¡]")


def has_speech(spoken: str) -> bool:
    return _WORD.search(spoken) is not None


def opens(spoken: str) -> bool:
    """Whether this is punctuation that belongs to the word after it."""
    return _OPENING.match(spoken) is not None


class Part(NamedTuple):
    """Text for the open segment, or for a new one if none is open."""

    start: int
    """Its offset in the session's spoken text."""
    text: str
    last: bool


class Segmenter:
    """Decides as the text arrives, and the same way however it arrives."""

    def __init__(self, sizes: SegmentSizes) -> None:
        self._boundary = Boundary.NONE  # The strongest since the open segment's last word.
        self._sizes = sizes
        self._offset = 0
        self._size = 0  # Of the open segment; 0 if there is none.
        self._spaceless = False  # Whether the boundary holds without a space after it.
        self._lead = ""  # Punctuation that would open the next segment.

    def add(self, spoken: str) -> list[Part]:
        """Take the spoken form of one piece."""
        parts = []
        for atom in _ATOM.findall(spoken):
            if self._size and self._ends_before(atom):
                parts += self.close()
            if self._size or has_speech(atom):
                text, self._lead = self._lead + atom, ""
                parts.append(Part(self._offset + len(atom) - len(text), text, last=False))
                self._size += len(text.encode())
                self._note(atom)
            else:
                self._lead = "" if atom.isspace() else (self._lead + atom)[-_LONGEST_LEAD:]
            self._offset += len(atom)
            if atom == "\n" and self._size >= self._sizes.sentence:  # A pause, so it stays in.
                parts += self.close()
        return parts

    def close(self) -> list[Part]:
        """End the open segment, if there is one."""
        parts = [Part(self._offset, "", last=True)] if self._size else []
        self._size, self._boundary = 0, Boundary.NONE
        return parts

    def _ends_before(self, atom: str) -> bool:
        size, sizes = self._size, self._sizes
        if size + len(atom.encode()) > sizes.limit - _LONGEST_WORD * atom.isspace():
            return True
        if atom == " " or (self._spaceless and (has_speech(atom) or opens(atom))):
            needed = {Boundary.SENTENCE: sizes.sentence, Boundary.CLAUSE: sizes.clause}
            return size >= needed.get(self._boundary, sizes.limit)
        return False

    def _note(self, atom: str) -> None:
        if has_speech(atom):
            self._boundary, self._spaceless = Boundary.NONE, False
        elif atom in _MARKS:
            self._boundary = max(self._boundary, _MARKS[atom])
            self._spaceless |= atom in _NEED_NO_SPACE
