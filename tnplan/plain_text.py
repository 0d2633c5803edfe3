"""The text as a reader would see it: as written, but without its Markdown and its tags."""

from array import array
from bisect import bisect_right

import regex

from tnplan.letters import has_speech
from tnplan.plan import Piece
from tnplan.view.tags import TAG

_TAG = regex.compile(rf"{TAG}|</?[a-z][^<>]*>", regex.V1)
_CITATION = regex.compile(r"(?!\[[ xX]\]|\[!)(?:[\[【\ue200]|contentReference).+", regex.DOTALL)
_TASK_BOXES = {"[ ]": "☐", "[x]": "☑", "[X]": "☑"}
_CLOSING_MARKS = frozenset(".,;:!?)。，；")
_SILENT_MARKUP = regex.compile(r"[*_`~\\>|=#+•·\-].*|!?\[!?|\].*", regex.DOTALL)
_INVISIBLE = regex.compile(
    r"[\p{Cc}\p{Cs}\p{Cf}\ufffc--[\n\t\u200c\u200d\U000e0020-\U000e007f]]", regex.V1
)
_LITERAL_IN_CODE = regex.compile(r"[*_~\\>|\[\]#+=\-].*|!\[", regex.DOTALL)
_SPARE_SPACES = regex.compile(r"(?<=[ \n])[ ]+|[ ]+(?=\n)|(?<=\n\n)\n+")


class PlainText:
    """Give it every piece in order, and ask for any stretch of them."""

    def __init__(self) -> None:
        self._starts = array("q")  # Each piece's offset in the written text.
        self._written: list[str] = []
        self._plain: list[str] = []
        self._open_brackets: list[int] = []  # The index of each "[" that may begin a link.
        self._is_in_code_span = False
        self._is_in_code_block = False
        self._is_in_absolute_value = False
        self._ends_in_hidden_text = False  # One entry stands for any amount of it.

    def add(self, piece: Piece, written: str) -> None:
        """Pieces with a negative `start` are context: they count, but are never given back."""
        if piece.is_hidden and not piece.spoken and self._ends_in_hidden_text:
            return
        self._ends_in_hidden_text = piece.is_hidden and not piece.spoken
        visible = written if piece.visible is None else piece.visible
        if visible in _CLOSING_MARKS:
            self._close_gap_before_citations()
        plain = visible if visible.isalnum() else self._plain_form(visible, piece.spoken)
        if plain == "\n" and written[0] == "<":  # A tag such as </p> stands for a blank line too.
            plain *= piece.spoken.count("\n")
        self._plain.append(plain)
        self._starts.append(piece.start)
        self._written.append(written)

    def between(self, start: int, end: int) -> str:
        """For a span of the written text. It may start or end inside a piece that is spelled."""
        first = max(bisect_right(self._starts, start) - 1, 0)
        parts = []
        for index in range(first, bisect_right(self._starts, end - 1)):
            written = self._written[index]
            offset = self._starts[index]
            wanted = written[max(start - offset, 0) : end - offset]
            is_whole = wanted == written or not self._plain[index]
            parts.append(self._plain[index] if is_whole else _TAG.sub("", wanted))
        before = self._two_characters_before(first)
        return _SPARE_SPACES.sub("", before + "".join(parts), pos=len(before))[len(before) :]

    def _two_characters_before(self, index: int) -> str:
        """They decide whether a space at the start of a span is spare."""
        found = ""
        while index > 0 and len(found) < 2:
            index -= 1
            found = self._plain[index] + found
        return f"\n\n{found}"[-2:]

    def _close_gap_before_citations(self) -> None:
        """Makes "grew [3]." into "grew.", and not "grew ."."""
        index = len(self._plain) - 1
        while index > 0 and not self._plain[index] and _CITATION.fullmatch(self._written[index]):
            index -= 1
            if self._plain[index] == " ":
                self._plain[index] = ""
                return

    def _plain_form(self, written: str, spoken: str) -> str:
        if "\n" in spoken:
            self._is_in_code_span = False
            return "\n"
        if not written:
            return ""
        if written.startswith(("```", "~~~")):
            self._is_in_code_block = not self._is_in_code_block
            return ""
        if self._is_literal(written):
            return written
        if written == "`":
            self._is_in_code_span = not self._is_in_code_span
        if written[0] == "<" and len(written) > 1:
            return spoken if spoken.isspace() else _TAG.sub("", written)
        if written == "|" and (self._is_in_absolute_value or has_speech(spoken)):
            self._is_in_absolute_value = not self._is_in_absolute_value
            return written
        if written[0] == "|":  # The cells of a table are parted as they are read.
            return " · " if spoken == "," else ""
        if written.startswith("~~"):
            return written.removeprefix("~~")
        if written in _TASK_BOXES:
            return _TASK_BOXES[written]
        if spoken == "" and _CITATION.fullmatch(written):
            return ""
        if spoken == "" and _SILENT_MARKUP.fullmatch(written):
            return self._match_brackets(written)
        return _INVISIBLE.sub("", written)

    def _is_literal(self, written: str) -> bool:
        """Whether a mark stands for itself, because it is in code or a backslash escapes it."""
        if self._written and self._written[-1] == "\\" and not self._plain[-1]:
            return True
        is_in_code = self._is_in_code_span or self._is_in_code_block
        return is_in_code and _LITERAL_IN_CODE.fullmatch(written) is not None

    def _match_brackets(self, written: str) -> str:
        """Brackets that turn out to make no link, as in "[sic]", are put back."""
        if written in ("[", "![", "[!"):
            self._open_brackets.append(len(self._plain))
        elif written[0] == "]":
            opening = self._open_brackets.pop() if self._open_brackets else None
            if written == "]":
                if opening is not None:
                    self._plain[opening] = self._written[opening]
                return written
        return ""
