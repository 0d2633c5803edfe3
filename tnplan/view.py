"""The text as a reader sees it, which is the text that rules match.

Odd spaces and hard wraps are spaces in it, entities are characters, and tags are gone. An `Edit`
records each place where it differs from what was written, so that pieces can be mapped back.
"""

import html
import re
from collections import deque
from html.entities import html5
from typing import Literal, NamedTuple

from tnplan import hidden, ssml, tags
from tnplan.lookahead import Ahead, Undecided
from tnplan.tags import Tag
from tnplan.wraps import Paragraph

CONTROL = "\ufffc"
"""Stands for a tag such as `<break/>`, so that no expression is read across it."""

_SPACES = "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff\u202a\u202b\u202c\u202d\u202e\u2066\u2068\u2069"
_JOINERS = "\u200c\u200d"
_HYPHENS = "\u2010\u2011"
_STAND_INS = {
    **dict.fromkeys(_SPACES, " "),
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys(_HYPHENS, "-"),
}
_DECODED_STAND_INS = str.maketrans(
    _STAND_INS | dict.fromkeys(_JOINERS, "") | dict.fromkeys("\r\n\t", " ")
)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

_find_special = re.compile(rf"[\n\r<&*`\[\]{''.join(_STAND_INS)}{_JOINERS}]").search

_ENTITY = r"&(?:(?P<name>[A-Za-z][A-Za-z0-9]{1,31};)|#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};)"
_DECLARATION = r"<(?:!(?i:doctype)[^<>\n]{0,200}|\?xml[^<>\n]{0,200}|\|[\w\-]{1,40}\|)>|<!\[CDATA\["
_FENCE = re.compile(r"[ \t>]*(?:```|~~~)[^`]*")
_BEFORE_FOOTNOTE_NUMBER = re.compile(r"(?:[^\W\d_]{3}|[\u4e00-\u9fff.,;:!?\"”。，])$")
_STRUCK_AMOUNT = r"[$€£¥￥]?[0-9][0-9.,]{0,12}[元%]?</s>"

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


class View:
    """Its text does not depend on how the input was cut."""

    # Most texts have no markup, and making a plan should cost them little.
    held = ""
    """Written text whose place in the view is not known yet."""
    block: hidden.Block | None = None
    """What the text is in the middle of, if no reader sees that."""
    _length = 0
    _line = ""  # The view's text since the last line end, wrapped or not.
    _last_written = ""
    _has_begun = False
    _in_front_matter = False
    _in_code_span = False
    _in_code_block = False
    _in_element = False
    _in_alias = False
    _is_bold = False
    _bold_starts_line = False
    _is_bold_line = False
    _line_has_markup = False
    _line_ends_to_skip = 0

    def __init__(self) -> None:
        self.edits: deque[Edit] = deque()  # The plan takes them as it passes them.
        self._paragraph = Paragraph()
        self._new_text: list[str] = []

    def feed(self, written: str, is_final: bool = False) -> str:
        """Return the view's next text. With `is_final`, nothing stays held."""
        text = self.held + written
        if text and self._is_ordinary(text):
            self.held = ""
            self._has_begun = True
            self._last_written = text[-1]
            self._extend_line(text)
            return text
        start = 0
        try:
            while start < len(text):
                start += self._take(text, start, is_final)
                self._last_written = text[start - 1]
        except Undecided:
            pass
        self.held = text[start:]
        visible = "".join(self._new_text)
        self._new_text.clear()
        return visible

    @property
    def _in_code(self) -> bool:
        return self._in_code_span or self._in_code_block

    def _is_ordinary(self, text: str) -> bool:
        """Whether all of it is seen as written, which is so for most fragments."""
        if self.block or self._in_front_matter or _find_special(text):
            return False
        return self._has_begun or text[0] not in "-+"

    def _take(self, text: str, start: int, is_final: bool) -> int:
        """Return how much was taken. Whatever raises Undecided does so before it changes state."""
        if self.block:
            return self._pass_over_block(self.block, text, start)
        if self._in_front_matter or not self._has_begun:
            length = self._take_front_matter(text, start, is_final)
            if length:
                return length
        special = _find_special(text, start)
        end = special.start() if special else len(text)
        if end > start:
            return self._keep(text[start:end])
        return self._take_special(text[start], Ahead(text, start, is_final))

    def _take_special(self, character: str, ahead: Ahead) -> int:
        if character in _STAND_INS:
            return self._replace(1, _STAND_INS[character])
        if character in "\r\n":
            return self._take_line_end(character, ahead)
        if character == "`":
            return self._take_backtick()
        length = 0
        if character in _JOINERS:  # They matter in an emoji and in some scripts, but not in these.
            last = self._line[-1:]
            if last.isascii() or "\u4e00" <= last <= "\u9fff":
                length = self._replace(1, "")
        elif self._in_code:
            pass
        elif character == "<":
            length = self._take_markup(ahead)
        elif character == "&":
            length = self._take_entity(ahead)
        elif character == "*":
            length = self._take_stars(ahead)
        else:
            length = self._take_link_address(character, ahead)
        return length or self._keep(character)

    # Writing the view.

    def _keep(self, text: str) -> int:
        self._new_text.append(text)
        self._extend_line(text)
        return len(text)

    def _extend_line(self, text: str) -> None:
        self._length += len(text)
        line = self._line + text
        if len(line) > _LINE_HEAD + _LINE_TAIL:
            line = line[:_LINE_HEAD] + line[-_LINE_TAIL:]
        self._line = line
        if self._is_bold_line and text.strip():
            self._is_bold_line = False

    def _replace(
        self, length: int, visible: str, kind: EditKind = "text", pause_ms: int | None = None
    ) -> int:
        self.edits.append(Edit(self._length, len(visible), length, kind, self._in_code, pause_ms))
        self._keep(visible)
        return length

    def _start_line(self) -> None:
        self._paragraph.end_line(self._line)
        self._line = ""
        self._in_element = False
        self._is_bold = False
        self._is_bold_line = False
        self._line_has_markup = False

    # Line ends, code and emphasis.

    def _take_line_end(self, character: str, ahead: Ahead) -> int:
        if character == "\n" and self._last_written == "\r":
            return self._replace(1, "", "markup")
        if self._line_ends_to_skip:
            self._line_ends_to_skip -= 1
            return self._replace(1, " " if self._line.strip() else "", "markup")
        if self._line_has_markup and not self._line.strip():  # That makes no blank line.
            self._line_has_markup = False
            return self._replace(1, "", "markup")
        if not self._in_code_block and not self._is_bold_line:
            wrap = self._paragraph.wrap_after(self._line, ahead, self._in_element)
            if wrap:
                follows_soft_hyphen = self._last_written == "\xad"
                self._replace(wrap.length, "" if follows_soft_hyphen else wrap.space, "markup")
                self._line = ""
                self._bold_starts_line = False
                return wrap.length
        self._in_code_span = False
        if _FENCE.fullmatch(self._line):
            self._in_code_block = not self._in_code_block
        self._replace(1, "\n", "markup")
        self._start_line()
        return 1

    def _take_backtick(self) -> int:
        last = self._last_written
        is_apostrophe = not self._in_code_span and last.isascii() and last.isalpha()
        if last != "`" and not is_apostrophe:
            self._in_code_span = not self._in_code_span
        return self._replace(1, "`")

    def _take_stars(self, ahead: Ahead) -> int:
        """Bold is left out. The stars of "2**8", "*** 1234" and "* item" are for the rules."""
        match = ahead.match(r"(?P<stars>\*{1,64})(?=(?P<next>(?s:.)?))")
        assert match
        stars = match["stars"]
        following = match["next"]
        if len(stars) not in (2, 3):
            return self._keep(stars)
        last = self._line[-1:]
        if self._is_bold:
            self._is_bold = False
            self._replace(len(stars), "", "markup")
            self._is_bold_line = self._bold_starts_line
            return len(stars)
        is_power_or_mask = following.isdecimal() and (
            len(stars) == 3 or last == ")" or (last.isascii() and last.isalnum())
        )
        if is_power_or_mask or following.strip() in ("", "-"):
            return self._keep(stars)
        self._is_bold = True
        self._bold_starts_line = not self._line.strip()
        return self._replace(len(stars), "", "markup")

    def _take_entity(self, ahead: Ahead) -> int:
        entity = ahead.match(_ENTITY)
        if entity is None or (entity["name"] and entity["name"] not in html5):
            return 0
        return self._replace(len(entity[0]), html.unescape(entity[0]).translate(_DECODED_STAND_INS))

    # What no reader sees.

    def _open_block(self, block: hidden.Block, length: int, visible: str = "") -> int:
        self._replace(length, visible, "hidden")
        if visible == "\n":
            self._start_line()
        self.block = block
        return length

    def _pass_over_block(self, block: hidden.Block, text: str, start: int) -> int:
        end = block.end_in(text, start)
        if end is None:
            end = len(text)
        else:
            self.block = None
            self._line_has_markup = text[end - 1] != "\n"
        self.edits.append(Edit(self._length, 0, end - start, "hidden", self._in_code))
        return end - start

    def _take_front_matter(self, text: str, start: int, is_final: bool) -> int:
        if not self._has_begun:
            if text[start] in "\r\n\ufeff":
                return 0
            opening = ""
            if text[start] in "-+":
                opening = hidden.front_matter_opening(Ahead(text, start, is_final))
            self._has_begun = True
            self._in_front_matter = bool(opening)
            return self._replace(len(opening), "", "hidden") if opening else 0
        ahead = Ahead(text, start, is_final)
        closing = ahead.match(hidden.FRONT_MATTER_END)
        line = None if closing else ahead.match(hidden.FRONT_MATTER_LINE)
        if line is None:
            self._in_front_matter = False
            return self._replace(len(closing[0]), "", "hidden") if closing else 0
        if line[0].endswith("\n"):
            return self._replace(len(line[0]), "", "hidden")
        return self._open_block(hidden.REST_OF_LINE, len(line[0]))

    def _take_link_address(self, bracket: str, ahead: Ahead) -> int:
        if bracket == "]":
            if ahead.match(hidden.LONG_LINK_TARGET):
                self._keep("]")
                return 1 + self._open_block(hidden.Until(r"[)\n]"), 1, CONTROL)
        elif not self._line.strip() and ahead.match(hidden.LINK_DEFINITION):
            return self._open_block(hidden.REST_OF_LINE, 1)
        return 0

    # Tags.

    def _take_markup(self, ahead: Ahead) -> int:
        if ahead.match("<!--"):
            barrier = CONTROL if self._line.strip() else ""
            return self._open_block(hidden.Until("-->"), len("<!--"), barrier)
        declaration = ahead.match(_DECLARATION)
        if declaration:
            self._line_has_markup = True
            return self._replace(len(declaration[0]), "", "markup")
        tag = tags.tag_at(ahead)
        if tag is None:
            return 0
        following = Ahead(ahead.text, ahead.start + len(tag.written), ahead.is_final)
        if tag.name in hidden.HIDDEN_ELEMENTS and not tag.is_closing and not tag.is_empty:
            if not hidden.opens_hidden_element(tag, self._line, following):
                return 0
            # Time passes in it, so what came before is spoken without waiting for what follows.
            line_end = "\n" if self._line.strip() else ""
            return self._open_block(hidden.rest_of_element(tag.name), len(tag.written), line_end)
        if not tags.is_markup(tag, self._line, following):
            return 0
        length = self._take_tag(tag, following)
        self._line_has_markup = True
        if not tag.is_whole:
            self.block = hidden.RestOfTag()
        return length

    def _take_tag(self, tag: Tag, following: Ahead) -> int:
        name = tag.name
        length = len(tag.written)
        if name in tags.CONTROLS:
            return self._replace(length, CONTROL, "control", ssml.pause_ms(tag))
        if name in tags.STRUCK or (name == "s" and self._strikes_amount(tag, following)):
            return self._replace(length, "~~", "markup")
        if name in tags.CELLS:
            self._line_ends_to_skip = 2
            parts_cells = not tag.is_closing and self._line.strip()
            return self._replace(length, "|" if parts_cells else "", "markup")
        if name in tags.SPACED or (tag.is_empty and name not in tags.KNOWN):
            return self._replace(length, " " if self._line[-1:].strip() else "", "markup")
        if name in ("sup", "sub") and tag.is_bare:
            return self._take_script(tag, following)
        if name in ssml.REQUESTS and (name != "sub" or self._in_alias or not tag.is_closing):
            self._in_alias = name == "sub" and not tag.is_closing
            self._line_ends_to_skip = 0 if tag.is_closing else 2
            return self._replace(length, ssml.as_seen_by_rules(tag), "markup")
        kind = _kind_of_block(tag)
        if kind is None:
            return self._replace(length, "", "markup")
        ends_line = name == "br" or self._line.strip()
        self._replace(length, "\n" if ends_line else "", kind)
        self._start_line()
        self._line_ends_to_skip = 0
        self._in_element = not tag.is_closing and (kind != "markup" or name == "s")
        return length

    def _strikes_amount(self, tag: Tag, following: Ahead) -> bool:
        """In SSML `<s>` is a sentence, but shops strike out an old price with it."""
        if tag.is_closing:
            return self._line.count("~~") % 2 == 1
        return following.match(_STRUCK_AMOUNT) is not None

    def _take_script(self, tag: Tag, following: Ahead) -> int:
        """As in "x<sup>2</sup>" and "H<sub>2</sub>O". After a word, a raised number is a note."""
        content = following.match(rf"(?P<text>-?[0-9][0-9, \-]{{0,15}}|[a-z])</(?i:{tag.name})>")
        if content is None:
            return self._replace(len(tag.written), "", "markup")
        text = content["text"]
        if tag.name == "sub":
            visible = text.translate(_LOWERED) if text.isdecimal() else f" {text}"
        elif _BEFORE_FOOTNOTE_NUMBER.search(self._line):
            visible = ""
        else:
            visible = f"^{text}" if text.isalpha() else text.translate(_RAISED)
        return self._replace(len(tag.written) + len(content[0]), visible, "markup")


def _kind_of_block(tag: Tag) -> EditKind | None:
    """None for a tag that ends no line."""
    if tag.name in tags.HEADINGS:
        return "paragraph" if tag.is_closing else "heading"
    if tag.name in tags.PARAGRAPHS:
        return "paragraph"
    if tag.name in tags.ITEMS:
        return "markup" if tag.is_closing else "block"
    return "markup" if tag.name in tags.LINES else None
