"""The view's text as it is made, with what is known of the line that it has reached."""

from collections import deque
from typing import Literal, NamedTuple

from tnplan.view.hidden import Block
from tnplan.view.wraps import Paragraph

CONTROL = "\ufffc"
"""Stands for a tag such as `<break/>`, so that no expression is read across it."""

# So much of a long line is kept, from its start and from its end.
_LINE_HEAD = 60
_LINE_TAIL = 140

EditKind = Literal["text", "markup", "control", "hidden", "block", "heading", "paragraph"]


class Edit(NamedTuple):
    """Some written text, and the view's text for it, which is never longer."""

    position: int
    """Its offset in the view."""
    visible_length: int
    written_length: int
    kind: EditKind
    in_code: bool
    """Whether the text after it is code."""
    pause_ms: int | None = None
    """For a `<break>`."""


class Output:
    """Each method that takes written text returns how much of it was taken."""

    # Most texts have no markup, and making a plan should cost them little.
    line = ""
    """The view's text since the last line end, wrapped or not."""
    block: Block | None = None
    """What the text is in the middle of, if no reader sees that."""
    in_code_span = False
    in_code_block = False
    in_element = False
    """Whether a tag such as `<p>` began this line."""
    is_bold = False
    is_bold_line = False
    """Whether all of the line so far is bold, as a title is."""
    line_has_markup = False
    line_ends_to_skip = 0
    """So many more are only the layout of HTML, as those between the cells of a row are."""
    _length = 0

    def __init__(self) -> None:
        self.edits: deque[Edit] = deque()  # The plan takes them as it passes them.
        self.paragraph = Paragraph()
        self._new_text: list[str] = []

    @property
    def in_code(self) -> bool:
        return self.in_code_span or self.in_code_block

    @property
    def line_is_blank(self) -> bool:
        return not self.line.strip()

    def take_new_text(self) -> str:
        text = "".join(self._new_text)
        self._new_text.clear()
        return text

    def keep(self, text: str) -> int:
        self._new_text.append(text)
        self.extend_line(text)
        return len(text)

    def extend_line(self, text: str) -> None:
        self._length += len(text)
        line = self.line + text
        if len(line) > _LINE_HEAD + _LINE_TAIL:
            line = line[:_LINE_HEAD] + line[-_LINE_TAIL:]
        self.line = line
        if self.is_bold_line and text.strip():
            self.is_bold_line = False

    def replace(
        self, length: int, visible: str, kind: EditKind = "text", pause_ms: int | None = None
    ) -> int:
        self.edits.append(Edit(self._length, len(visible), length, kind, self.in_code, pause_ms))
        self.keep(visible)
        return length

    def open_block(self, block: Block, length: int, visible: str = "") -> int:
        self.replace(length, visible, "hidden")
        if visible == "\n":
            self.start_line()
        self.block = block
        return length

    def start_line(self) -> None:
        self.paragraph.end_line(self.line.removesuffix("\n"))
        self.line = ""
        self.in_element = False
        self.is_bold = False
        self.is_bold_line = False
        self.line_has_markup = False
