"""Makes the view as the text comes, holding only what may be the start of markup or a wrap."""

import html
import re
from collections.abc import Collection
from functools import cached_property
from html.entities import html5

from tnplan.view import hidden
from tnplan.view.elements import Elements
from tnplan.view.lookahead import Ahead, Undecided
from tnplan.view.output import CONTROL, Output

_SPACES = "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_INVISIBLE = "\xad\u200b\u200e\u200f\u2060\ufeff\u202a\u202b\u202c\u202d\u202e\u2066\u2068\u2069"
_JOINERS = "\u200c\u200d"
_HYPHENS = "\u2010\u2011"
STAND_INS = {
    **dict.fromkeys(_SPACES, " "),
    **dict.fromkeys(_INVISIBLE, ""),
    **dict.fromkeys(_HYPHENS, "-"),
}
_DECODED_STAND_INS = str.maketrans(
    STAND_INS | dict.fromkeys(_JOINERS, "") | dict.fromkeys("\r\n\t", " ")
)

_find_special = re.compile(rf"[\n\r<&*_`\[\]{''.join(STAND_INS)}{_JOINERS}]").search

_ENTITY = r"&(?:(?P<name>[A-Za-z][A-Za-z0-9]{1,31};)|#[0-9]{1,7};|#[xX][0-9A-Fa-f]{1,6};)"
_NARROW_SPACES = "\u2007\u2009\u202f"
_GROUP_SPACE = "\u202f"
"""Parts the thousands of a number in the view. The rules read it as they do a comma there."""
_FIRST_GROUP = re.compile(r"(?<![A-Za-z0-9.,:+\-])(?<![0-9)] )[1-9][0-9]{0,2}$")
# A number such as "555 123 4567" is a telephone's. Those are often kept whole by no-break spaces.
_LATER_GROUPS = rf"(?:(?:[{_NARROW_SPACES}]\d{{3}}){{1,5}}+|(?:\xa0\d{{3}}){{1,5}}+(?<=000))"
_NUMBER_ENDS = r"(?![\xa0\u2007\u2009\u202f\-,]?\d)"
_EMPHASIZED_NUMBER = re.compile(r"(?<![^ (])(?P<mark>\*|__?)[^\s*_][^*_]*$")
# A model may open a fence after a colon or a bullet, and close it on the last line of the code.
_FENCE = r"[ \t>]*(?:```|~~~)[^`]*"
_OPENING_FENCE = re.compile(rf"{_FENCE}|[^`]*[:：.*\-][ ]?```[\w+#\-]*[ ]*")
_CLOSING_FENCE = re.compile(rf"{_FENCE}|[^`]*```[ ]*")


class View:
    """Its text does not depend on how the input was cut."""

    held = ""
    """Written text whose place in the view is not known yet."""
    _last_written = ""
    _has_begun = False
    _in_front_matter = False
    _bold_starts_line = False

    def __init__(self, kept_tags: Collection[str] = ()) -> None:
        self._kept_tags = kept_tags
        self._output = Output()
        self.edits = self._output.edits

    @property
    def block(self) -> hidden.Block | None:
        """What the text is in the middle of, if no reader sees that."""
        return self._output.block

    @cached_property
    def _elements(self) -> Elements:
        return Elements(self._output, self._kept_tags)

    def feed(self, written: str, is_final: bool = False) -> str:
        """Return the view's next text. With `is_final`, nothing stays held."""
        text = self.held + written
        if text and self._is_ordinary(text):
            self.held = ""
            self._has_begun = True
            self._last_written = text[-1]
            self._output.extend_line(text)
            return text
        start = 0
        try:
            while start < len(text):
                start += self._take(text, start, is_final)
                self._last_written = text[start - 1]
        except Undecided:
            pass
        self.held = text[start:]
        return self._output.take_new_text()

    def _is_ordinary(self, text: str) -> bool:
        """Whether all of it is seen as written, which is so for most fragments."""
        if self._output.block or self._in_front_matter or _find_special(text):
            return False
        return self._has_begun or text[0] not in "-+"

    def _take(self, text: str, start: int, is_final: bool) -> int:
        """Return how much was taken. Whatever raises Undecided does so before it changes state."""
        if self._output.block:
            return self._pass_over_block(self._output.block, text, start)
        if self._in_front_matter or not self._has_begun:
            length = self._take_front_matter(text, start, is_final)
            if length:
                return length
        special = _find_special(text, start)
        end = special.start() if special else len(text)
        if end > start:
            return self._output.keep(text[start:end])
        return self._take_special(text[start], Ahead(text, start, is_final))

    def _take_special(self, character: str, ahead: Ahead) -> int:
        if character in STAND_INS:
            is_in_number = character in _SPACES and self._parts_thousands(ahead)
            return self._output.replace(1, _GROUP_SPACE if is_in_number else STAND_INS[character])
        if character in "\r\n":
            return self._take_line_end(character, ahead)
        if character == "`":
            return self._take_backtick()
        length = 0
        if character in _JOINERS:  # They matter in an emoji and in some scripts, but not in these.
            last = self._output.line[-1:]
            if last.isascii() or "\u4e00" <= last <= "\u9fff":
                length = self._output.replace(1, "")
        elif self._output.in_code:
            pass
        elif character == "<":
            length = self._elements.take(ahead)
        elif character == "&":
            length = self._take_entity(ahead)
        elif character == "*":
            length = self._take_end_of_emphasis(ahead) or self._take_stars(ahead)
        elif character == "_":
            length = self._take_end_of_emphasis(ahead)
        else:
            length = self._take_link_address(character, ahead)
        return length or self._output.keep(character)

    def _parts_thousands(self, ahead: Ahead) -> bool:
        """Whether the space that `ahead` starts with stands inside a number."""
        last_characters = self._output.line[-8:]
        if last_characters[-4:-3] != _GROUP_SPACE and not _FIRST_GROUP.search(last_characters):
            return False
        return ahead.match(_LATER_GROUPS + _NUMBER_ENDS) is not None

    # Line ends, code and emphasis.

    def _take_line_end(self, character: str, ahead: Ahead) -> int:
        output = self._output
        if character == "\n" and self._last_written == "\r":
            return output.replace(1, "", "markup")
        if output.line_ends_to_skip:
            output.line_ends_to_skip -= 1
            return output.replace(1, "" if output.line_is_blank else " ", "markup")
        if output.line_has_markup and output.line_is_blank:  # That makes no blank line.
            output.line_has_markup = False
            return output.replace(1, "", "markup")
        fence = _CLOSING_FENCE if output.in_code_block else _OPENING_FENCE
        is_fence = fence.fullmatch(output.line) is not None
        if not (is_fence or output.in_code_block or output.is_bold_line):
            wrap = output.paragraph.wrap_after(output.line, ahead, output.in_element)
            if wrap:
                follows_soft_hyphen = self._last_written == "\xad"
                output.replace(wrap.length, "" if follows_soft_hyphen else wrap.space, "markup")
                output.line = ""
                self._bold_starts_line = False
                return wrap.length
        output.in_code_span = False
        if is_fence:
            output.in_code_block = not output.in_code_block
        output.replace(1, "\n", "markup")
        output.start_line()
        return 1

    def _take_backtick(self) -> int:
        last = self._last_written
        is_apostrophe = not self._output.in_code_span and last.isascii() and last.isalpha()
        if last != "`" and not is_apostrophe:
            self._output.in_code_span = not self._output.in_code_span
        return self._output.replace(1, "`")

    def _take_end_of_emphasis(self, ahead: Ahead) -> int:
        """The mark that would cut "*$5* million" in two. All others are for the rules."""
        line = self._output.line
        opening = _EMPHASIZED_NUMBER.search(line) if line[-1:].isdecimal() else None
        if opening and ahead.match(rf"{re.escape(opening['mark'])}(?=[ ][^\W\d])"):
            return self._output.replace(len(opening["mark"]), "", "markup")
        return 0

    def _take_stars(self, ahead: Ahead) -> int:
        """Bold is left out. The stars of "2**8", "*** 1234" and "* item" are for the rules."""
        output = self._output
        match = ahead.match(r"(?P<stars>\*{1,64})(?=(?P<next>(?s:.)?))")
        assert match
        stars = match["stars"]
        following = match["next"]
        if len(stars) not in (2, 3):
            return output.keep(stars)
        last = output.line[-1:]
        if output.is_bold:
            output.is_bold = False
            output.replace(len(stars), "", "markup")
            output.is_bold_line = self._bold_starts_line
            return len(stars)
        is_power_or_mask = following.isdecimal() and (
            len(stars) == 3 or last == ")" or (last.isascii() and last.isalnum())
        )
        if is_power_or_mask or following.strip() in ("", "-"):
            return output.keep(stars)
        output.is_bold = True
        self._bold_starts_line = output.line_is_blank
        return output.replace(len(stars), "", "markup")

    def _take_entity(self, ahead: Ahead) -> int:
        entity = ahead.match(_ENTITY)
        if entity is None or (entity["name"] and entity["name"] not in html5):
            return 0
        return self._output.replace(
            len(entity[0]), html.unescape(entity[0]).translate(_DECODED_STAND_INS)
        )

    # What no reader sees.

    def _pass_over_block(self, block: hidden.Block, text: str, start: int) -> int:
        end = block.end_in(text, start)
        if end is None:
            end = len(text)
        else:
            self._output.block = None
            self._output.line_has_markup = text[end - 1] != "\n"
        return self._output.replace(end - start, "", "hidden")

    def _take_front_matter(self, text: str, start: int, is_final: bool) -> int:
        if not self._has_begun:
            if text[start] in "\r\n\ufeff":
                return 0
            opening = ""
            if text[start] in "-+":
                opening = hidden.front_matter_opening(Ahead(text, start, is_final))
            self._has_begun = True
            self._in_front_matter = bool(opening)
            return self._output.replace(len(opening), "", "hidden") if opening else 0
        ahead = Ahead(text, start, is_final)
        closing = ahead.match(hidden.FRONT_MATTER_END)
        line = None if closing else ahead.match(hidden.FRONT_MATTER_LINE)
        if line is None:
            self._in_front_matter = False
            return self._output.replace(len(closing[0]), "", "hidden") if closing else 0
        if line[0].endswith("\n"):
            return self._output.replace(len(line[0]), "", "hidden")
        return self._output.open_block(hidden.REST_OF_LINE, len(line[0]))

    def _take_link_address(self, bracket: str, ahead: Ahead) -> int:
        if bracket == "]":
            if ahead.match(hidden.LONG_LINK_TARGET):
                self._output.keep("]")
                return 1 + self._output.open_block(hidden.Until(r"[)\n]"), 1, CONTROL)
        elif self._output.line_is_blank and ahead.match(hidden.LINK_DEFINITION):
            return self._output.open_block(hidden.REST_OF_LINE, 1)
        return 0
