"""Tells the pieces that belong to the word after them: opening marks, bullets and list numbers."""

from collections import Counter

import regex

from tnplan.letters import has_speech
from tnplan.plan import Piece
from tnplan.view.tags import parse_tag

_OPENING_MARK = regex.compile(r"[\p{Ps}\p{Pi}¿¡\\]|!\[")
_LIST_NUMBER = regex.compile(r"\d{1,3}[.)、]")
_TASK_BOX = regex.compile(r"\[[ xX]\]")
_PREFIX_SYMBOLS = {"#", "№", "§", "@", "~"}

_PAIRED_MARKS = {"*", "**", "***", "_", "`", "~~", '"', "'"}
"""The same characters open and close."""


class Openers:
    """Give it every piece in order."""

    def __init__(self) -> None:
        self._is_at_line_start = True  # Nothing on this line has made a sound yet.
        self._previous = "\n"
        self._previous_opens = False
        self._open_pairs: Counter[str] = Counter()
        self._is_in_code_block = False

    def opens(self, piece: Piece, written: str) -> bool:
        spoken = piece.spoken
        if "\n" in spoken:
            opens = False
            self._is_at_line_start = True
            self._open_pairs.clear()
        elif written.isspace() or piece.visible == " " or piece.is_hidden:
            opens = False
        elif has_speech(spoken):
            opens = self._is_spoken_opener(written)
            self._is_at_line_start = False
            if piece.visible is not None and written.count("**") % 2:  # As in "**$5** million".
                self._open_pairs["**"] = 1 - min(self._open_pairs["**"], 1)
        else:
            opens = self._is_opening_mark(written, spoken)
        self._previous = written
        self._previous_opens = opens
        return opens

    @property
    def _follows_gap(self) -> bool:
        return self._previous[-1].isspace() or self._previous_opens

    def _is_spoken_opener(self, written: str) -> bool:
        if self._is_at_line_start and _LIST_NUMBER.fullmatch(written):
            return True
        if written == "~~":  # It is spoken around an old price.
            return self._opens_pair(written, spoken="")
        if self._is_at_line_start and _TASK_BOX.fullmatch(written):
            return True
        if written.startswith("<"):
            return self._is_opening_mark(written, spoken="")
        ends_latin_word = self._previous[-1].isascii() and not self._follows_gap  # As in "C#".
        return written in _PREFIX_SYMBOLS and not ends_latin_word

    def _is_opening_mark(self, written: str, spoken: str) -> bool:
        if written.startswith(("```", "~~~")):
            self._is_in_code_block = not self._is_in_code_block
            return self._is_in_code_block
        if written in _PAIRED_MARKS:
            return self._opens_pair(written, spoken)
        if written.startswith("<"):
            tag = parse_tag(written)
            if tag is None:
                return written == "<" and spoken == " "  # As in <name@example.com>.
            return not tag.is_closing and not tag.is_empty and tag.name not in ("br", "break")
        return self._is_at_line_start or _OPENING_MARK.fullmatch(written) is not None

    def _opens_pair(self, mark: str, spoken: str) -> bool:
        if not self._follows_gap:
            if self._open_pairs[mark]:
                self._open_pairs[mark] -= 1
                return False
            # These are an apostrophe, inches, and the underscore inside a name.
            if mark == "'" or (mark == '"' and self._previous[-1].isdigit()) or spoken == " ":
                return False
        self._open_pairs[mark] += 1
        return True
