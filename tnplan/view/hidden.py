"""Text that no reader sees and that may be of any length: thoughts, comments, scripts and the like.

It is passed over as it comes. Nothing of it is held, and only its last few characters are kept.
"""

import re
from typing import Protocol

from tnplan.scanner import any_of
from tnplan.tables.common_words import words
from tnplan.view.lookahead import Ahead
from tnplan.view.tags import MENTIONED_AS, Tag

_THOUGHTS = words("think thinking thought reasoning scratchpad")
_HOLDS_CODE = ("script", "style")
_HOLDS_MARKUP = ("noscript", "template")
HIDDEN_ELEMENTS = frozenset([*_THOUGHTS, *_HOLDS_CODE, *_HOLDS_MARKUP])

LINK_DEFINITION = (
    r"\[(?!\^)[^\[\]\n]{1,60}\]:[ ]{0,4}<?(?:https?://|www\.|mailto:|\.{0,2}/\w|#[\w \-]"
    r"|[\w\-/]{1,40}\.(?:md|html|pdf|png|com|org)\b)"
)
"""The start of a line such as "[docs]: https://example.com"."""

LONG_LINK_TARGET = r"\]\((?=[^\s)]{301})"
"""The start of an address that is too long to be held, such as an image's data."""

_MENTIONED_AS = rf"{MENTIONED_AS}|[ ](?:and|or|to)[ ]<|[ ]?[和与][ ]?<"
_SENTENCE_GOES_ON = r"[,:]|\*\*[ :]|[ ](?:is|are|holds|contains|marks|starts|opens|tells|lets)\b"
_LONGEST_DOUBTFUL_BLOCK = 300
_NEEDS_AN_OBJECT = re.compile(
    r"(?:\b(?i:with|uses?|using|type|add|write|put|insert|the|an?|by|like|as)[ ]|[以用加写][ ]?)$"
)
_AFTER_A_WORD = re.compile(r"(?:\w[ ]|[\u4e00-\u9fff])$")
_TAG_FOLLOWS = r"(?:\r?\n\s{0,40})?<[A-Za-z!]"
_CODE_FOLLOWS = r"(?![ ,.])(?s:.){0,60}?(?:\{|\w\(|\w[ ]=[ ])"

_FRONT_MATTER_KEYS = any_of(
    words("""
        title date author authors tags categories layout description draft slug permalink name id
        lang keywords summary published sidebar_position
    """)
)
_KEY = r"[A-Za-z_][\w\-]{0,30}(?::(?![^\s])|[ ]=[ ])"
_RULE = r"(?:---|\+\+\+)[ ]{0,4}"
_DATA_LINE = rf"(?:{_KEY}|[ ]{{2}}|-[ ]|#)[^\n]{{0,80}}+\n"

FRONT_MATTER_END = r"(?:---|\+\+\+|\.\.\.)[ ]{0,4}(?:\r?\n|\Z)"
FRONT_MATTER_LINE = rf"(?:\r?\n){{0,2}}(?:{_KEY}|[ ]{{2}})|-[ ]|#|\r?\n(?=---)"
"""How a line of front matter starts. Any other line ends it, so that a reply is not lost."""


class Block(Protocol):
    def end_in(self, text: str, start: int) -> int | None:
        """Take the next text. Return the index just after the block, if it ends there."""


class Until:
    """A block that ends with a match of `closing`, which is short."""

    _TAIL_LENGTH = 24

    def __init__(self, closing: str) -> None:
        self._closing = re.compile(closing, re.IGNORECASE)
        self._tail = ""

    def end_in(self, text: str, start: int) -> int | None:
        searched = self._tail + text[start:]
        closing = self._closing.search(searched)
        if closing:
            return start + closing.end() - len(self._tail)
        self._tail = searched[-self._TAIL_LENGTH :]
        return None


class _RestOfLine:
    def end_in(self, text: str, start: int) -> int | None:
        return text.find("\n", start) + 1 or None


REST_OF_LINE = _RestOfLine()


class RestOfTag:
    """It ends at a ">" outside quotes. A blank line ends it too, in case it is never closed."""

    def __init__(self) -> None:
        self._open_quote = ""
        self._line_is_blank = False

    def end_in(self, text: str, start: int) -> int | None:
        for index in range(start, len(text)):
            character = text[index]
            if character == "\n" and self._line_is_blank:
                return index + 1
            self._line_is_blank = character == "\n" or (self._line_is_blank and character.isspace())
            if self._open_quote:
                if character == self._open_quote:
                    self._open_quote = ""
            elif character in "\"'":
                self._open_quote = character
            elif character == ">":
                return index + 1
        return None


def rest_of_element(name: str) -> Until:
    names = "think(?:ing)?" if name.startswith("think") else name
    return Until(rf"</{names}\s{{0,4}}>")


def opens_hidden_element(tag: Tag, line: str, following: Ahead) -> bool:
    """False where a sentence only speaks of the tag, since then no closing tag will come.

    `line` is the text before the tag. It may raise Undecided.
    """
    closing = f"</(?i:{tag.name})>"
    if tag.is_bare and (line.endswith(tuple("\"'“‘(「")) or following.match(_MENTIONED_AS)):
        return False
    if tag.name in _HOLDS_CODE and _AFTER_A_WORD.search(line):  # As in "Usage: node <script>".
        return following.match(_CODE_FOLLOWS) is not None or _comes_soon(closing, following)
    if not tag.is_bare:
        return True
    if tag.name in _HOLDS_MARKUP:  # It may be a placeholder, as in "Usage: new <name> <template>".
        if line.strip():
            return following.match(r"[\w<]") is not None and _comes_soon(closing, following)
        return following.match(_TAG_FOLLOWS) is not None or _comes_soon(closing, following)
    before = line.rstrip()
    is_in_sentence = before[-1:].isalnum() or before.endswith(tuple(",，、-*•|"))
    is_doubtful = is_in_sentence or following.match(_SENTENCE_GOES_ON)
    if not is_doubtful or following.match(r"[\w\r\n]|\Z"):
        return True
    return _comes_soon(closing, following)


def opens_comment(line: str, following: Ahead) -> bool:
    """False for "type <!-- to start one". It may raise Undecided."""
    if not line.strip():
        return True
    goes_on = rf"{_SENTENCE_GOES_ON}|[ ](?:to|and)\b|[\"'”]"
    is_doubtful = _NEEDS_AN_OBJECT.search(line) or following.match(goes_on)
    return not is_doubtful or _comes_soon("-->", following)


def _comes_soon(closing: str, following: Ahead) -> bool:
    return following.match(rf"(?s:.){{0,{_LONGEST_DOUBTFUL_BLOCK}}}?{closing}") is not None


def front_matter_opening(ahead: Ahead) -> str:
    """The first line, if the text starts with front matter and not with a rule and a reply."""
    opening = ahead.match(rf"{_RULE}\r?\n")
    if opening is None:
        return ""
    body = ahead.after(opening)
    if body.match(rf"(?={_FRONT_MATTER_KEYS}[: ]){_KEY}"):
        return opening[0]
    # Any other key has to be borne out by the closing line, or by several more keys.
    more_data = rf"(?:{_DATA_LINE}){{3}}|(?:{_DATA_LINE}){{1,2}}{FRONT_MATTER_END}"
    return opening[0] if body.match(rf"(?=[a-z_]|Title:)(?={_KEY})(?:{more_data})") else ""
