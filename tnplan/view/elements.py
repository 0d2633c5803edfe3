"""What each HTML or SSML tag leaves in the view: nothing, a line end, or its twin in Markdown."""

import re
from collections.abc import Collection

from tnplan.view import hidden, requests, tags
from tnplan.view.lookahead import Ahead
from tnplan.view.output import CONTROL, EditKind, Output
from tnplan.view.tags import Tag

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_DECLARATION = r"<(?:!(?i:doctype)[^<>\n]{0,200}|\?xml[^<>\n]{0,200}|\|[\w\-]{1,40}\|)>|<!\[CDATA\["
_BEFORE_FOOTNOTE_NUMBER = re.compile(r"(?:[^\W\d_]{3}|[\u4e00-\u9fff.,;:!?\"”。，])$")
_PRICE = re.compile(r"[$€£¥][0-9,]{1,9}\.?$")
_STRUCK_AMOUNT = r"[$€£¥￥]?[0-9][0-9.,]{0,12}[元%]?</s>"


class Elements:
    def __init__(self, output: Output, kept_tags: Collection[str]) -> None:
        self._kept_tags = kept_tags
        self._output = output
        self._in_alias = False  # If not, a `</sub>` ends a subscript.

    def take(self, ahead: Ahead) -> int:
        """For text that starts with "<". Return how much was taken, which is 0 if it is no tag."""
        if comment := ahead.match("<!--"):
            if not hidden.opens_comment(self._output.line, ahead.after(comment)):
                return 0
            barrier = "" if self._output.line_is_blank else CONTROL
            return self._output.open_block(hidden.Until("-->"), len("<!--"), barrier)
        declaration = ahead.match(_DECLARATION)
        if declaration:
            self._output.line_has_markup = True
            return self._output.replace(len(declaration[0]), "", "markup")
        tag = tags.tag_at(ahead)
        if tag is None or tag.written in self._kept_tags:
            return 0
        following = Ahead(ahead.text, ahead.start + len(tag.written), ahead.is_final)
        if tag.name in hidden.HIDDEN_ELEMENTS and not tag.is_closing and not tag.is_empty:
            if not hidden.opens_hidden_element(tag, self._output.line, following):
                return 0
            # Time passes in it, so what came before is spoken without waiting for what follows.
            line_end = "" if self._output.line_is_blank else "\n"
            return self._output.open_block(
                hidden.rest_of_element(tag.name), len(tag.written), line_end
            )
        if not tags.is_markup(tag, self._output.line, following):
            return 0
        length = self._take_tag(tag, following)
        self._output.line_has_markup = True
        if not tag.is_whole:
            self._output.block = hidden.RestOfTag()
        return length

    def _take_tag(self, tag: Tag, following: Ahead) -> int:
        name = tag.name
        length = len(tag.written)
        if name in tags.CONTROLS:
            return self._output.replace(length, CONTROL, "control", requests.pause_ms(tag))
        if name in tags.STRUCK or (name == "s" and self._strikes_amount(tag, following)):
            return self._output.replace(length, "~~", "markup")
        if name in tags.CELLS:
            self._output.line_ends_to_skip = 2
            parts_cells = not tag.is_closing and not self._output.line_is_blank
            return self._output.replace(length, "|" if parts_cells else "", "markup")
        if name in tags.SPACED or (tag.is_empty and name not in tags.KNOWN):
            return self._output.replace(
                length, " " if self._output.line[-1:].strip() else "", "markup"
            )
        if name in tags.GLOSSES and not tag.is_closing:
            gloss = following.match(rf"[^<]{{0,80}}</(?i:{name})>")
            return self._output.replace(length + (len(gloss[0]) if gloss else 0), "", "markup")
        if name in ("sup", "sub") and tag.is_bare:
            return self._take_script(tag, following)
        if name in requests.REQUESTS and (name != "sub" or self._in_alias or not tag.is_closing):
            self._in_alias = name == "sub" and not tag.is_closing
            self._output.line_ends_to_skip = 0 if tag.is_closing else 2
            return self._output.replace(length, requests.as_seen_by_rules(tag), "markup")
        kind = _kind_of_block(tag)
        if kind is None:
            return self._output.replace(length, "", "markup")
        ends_line = name == "br" or not self._output.line_is_blank
        self._output.replace(length, "\n" if ends_line else "", kind)
        self._output.start_line()
        self._output.line_ends_to_skip = 0
        holds_prose = name == "s" or (kind != "markup" and name != "pre")
        self._output.in_element = holds_prose and not tag.is_closing
        return length

    def _strikes_amount(self, tag: Tag, following: Ahead) -> bool:
        """In SSML `<s>` is a sentence, but shops strike out an old price with it."""
        if tag.is_closing:
            return self._output.line.count("~~") % 2 == 1
        return following.match(_STRUCK_AMOUNT) is not None

    def _take_script(self, tag: Tag, following: Ahead) -> int:
        """As in "x<sup>2</sup>" and "H<sub>2</sub>O". After a word, a raised number is a note."""
        content = following.match(rf"(?P<text>-?[0-9][0-9, \-]{{0,15}}|[a-z])</(?i:{tag.name})>")
        if content is None:
            return self._output.replace(len(tag.written), "", "markup")
        text = content["text"]
        if tag.name == "sub":
            visible = text.translate(_LOWERED) if text.isdecimal() else f" {text}"
        elif len(text) == 2 and _PRICE.search(self._output.line):  # Shops raise the cents.
            visible = text if self._output.line.endswith(".") else f".{text}"
        elif _BEFORE_FOOTNOTE_NUMBER.search(self._output.line):
            visible = ""
        else:
            visible = f"^{text}" if text.isalpha() else text.translate(_RAISED)
        return self._output.replace(len(tag.written) + len(content[0]), visible, "markup")


def _kind_of_block(tag: Tag) -> EditKind | None:
    """None for a tag that ends no line."""
    if tag.name in tags.HEADINGS:
        return "paragraph" if tag.is_closing else "heading"
    if tag.name in tags.PARAGRAPHS:
        return "paragraph"
    if tag.name in tags.ITEMS:
        return "markup" if tag.is_closing else "block"
    return "markup" if tag.name in tags.LINES else None
