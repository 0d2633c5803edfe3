"""What an HTML or SSML tag looks like, and which of them shape the text."""

import html
from typing import NamedTuple

import regex

from tnplan.letters import has_han
from tnplan.scanner import any_of, compile_pattern
from tnplan.tables.common_words import words
from tnplan.view.lookahead import Ahead, Undecided

LONGEST_TAG = 320
"""A longer tag is passed over as it comes, and its attributes have no effect."""

HEADINGS = frozenset(words("h1 h2 h3 h4 h5 h6 title caption"))
PARAGRAPHS = frozenset(words("p paragraph blockquote pre hr section article"))
ITEMS = frozenset(words("li dt dd tr option summary"))
CELLS = frozenset(words("td th"))
LINES = frozenset(
    words("""
        br s sentence div ul ol dl table thead tbody tfoot header footer nav main aside figure
        figcaption details address form center
    """)
)
STRUCK = frozenset(words("del strike"))
SPACED = frozenset(words("img input button label select textarea audio video"))
"""These stand apart from the words beside them, but on the same line."""

GLOSSES = frozenset(words("rt rp desc"))
"""These repeat or describe what is beside them, as the pinyin over a Chinese character does."""

CONTROLS = frozenset(words("break mark prosody speed volume"))
"""These are pieces of their own, as they act on the speech."""

_INLINE = words("""
    a b i u q em strong code span sub sup small big font abbr cite kbd samp var ins wbr tt html head
    body meta speak voice emphasis phoneme lang w say-as spell emotion
""")
KNOWN = {*HEADINGS, *PARAGRAPHS, *ITEMS, *CELLS, *LINES, *STRUCK, *SPACED, *CONTROLS, *_INLINE}
_ALSO_PLACEHOLDERS = words("title address option input label sentence paragraph font")
_ALWAYS_TAGS = frozenset(KNOWN - {*_ALSO_PLACEHOLDERS})

_BOOLEAN_ATTRIBUTES = any_of(
    words("""
        allowfullscreen async autofocus autoplay checked compact contenteditable controls
        crossorigin default defer disabled download hidden inert itemscope loop multiple muted
        nomodule noshade novalidate nowrap open playsinline readonly required reversed scoped
        selected
    """)
)
_FLAGS = rf"(?i:{_BOOLEAN_ATTRIBUTES})|(?:data|aria|v|x|ng)-[a-z\-]{{2,40}}+(?!=)"
"""Attributes without a value. Any other word in their place makes no tag, as in "a<b and c>d"."""

# "x <y and = z" is no tag, so only these may have a space before their "=".
_COMMON_ATTRIBUTES = any_of(
    words("""
        name time rate volume pitch ratio value strength alias interpret-as format level href src
        class id style alt title type
    """)
)
_ATTRIBUTE_NAME = r"[A-Za-z_:@][A-Za-z0-9_:.\-]*+"
_JSX_VALUE = r"\{(?:[^{}]|\{[^{}]*+\})*+\}"
_VALUE = rf"""(?:"[^"]*+"|'[^']*+'|“[^”]*+”|(?:{_JSX_VALUE}|[^\s"'<>/{{]|/(?!>))++)"""
_ATTRIBUTE = rf"(?:{_ATTRIBUTE_NAME}|(?i:{_COMMON_ATTRIBUTES})\s+)=\s*+{_VALUE}"
_NAME = r"[A-Za-z][A-Za-z0-9_:\-]{0,40}+"

TAG = (
    rf"<(?P<closing>/)?(?P<name>{_NAME})"
    rf"(?:\s++(?:{_ATTRIBUTE}|{_FLAGS})(?:\s*+{_ATTRIBUTE}|\s++{_ATTRIBUTE_NAME})*)?"
    r"\s*+(?P<empty>/)?>"
)

MENTIONED_AS = r"[ ](?:tag|block|element|token|section|marker)s?\b|[ ]?(?:标签|标记|块|元素)"
"""What follows a tag that a sentence only speaks of."""

_NAME_AND_VALUE = regex.compile(rf"\s(?P<name>{_ATTRIBUTE_NAME})\s*=\s*(?P<value>{_VALUE})")
_BEFORE_MENTION = regex.compile(r"(?:\b(?:tag|element)|标签)[ ]$", regex.REVERSE)
_QUOTED_VALUE = regex.compile(r"""=\s*["']""")


class Tag(NamedTuple):
    name: str
    """In lower case."""
    written: str
    is_closing: bool = False
    is_empty: bool = False
    """Whether it closes itself, as `<br/>` does."""
    is_whole: bool = True
    """If not, the tag is a very long one, and `written` has only its "<" and its name."""

    @property
    def attributes(self) -> dict[str, str]:
        return {
            each["name"].lower(): html.unescape(_unquoted(each["value"]))
            for each in _NAME_AND_VALUE.finditer(self.written)
        }

    @property
    def is_bare(self) -> bool:
        """Whether it is only a name in angle brackets, as a placeholder or a type is too."""
        return self.written[1:-1].lower() == self.name


def parse_tag(written: str) -> Tag | None:
    """The tag that is all of a piece's text, if it is one."""
    match = compile_pattern(TAG).fullmatch(written) if written[:1] == "<" else None
    return _tag_of(match) if match else None


def tag_at(ahead: Ahead) -> Tag | None:
    """What looks like a tag at the start of `ahead`. It may raise Undecided."""
    text = ahead.text[ahead.start : ahead.start + LONGEST_TAG]
    match = compile_pattern(TAG).match(text, partial=True)
    if match is None:
        return None
    if not match.partial:
        return _tag_of(match)
    if len(text) < LONGEST_TAG:
        if ahead.is_final:
            return None
        raise Undecided
    name = compile_pattern(f"<({_NAME})").match(text)
    if name and _QUOTED_VALUE.search(text):
        return Tag(name[1].lower(), name[0], is_whole=False)
    return None


def is_markup(tag: Tag, line: str, following: Ahead) -> bool:
    """False for the `<String>` of `List<String>`, and for a placeholder such as `<filename>`.

    `line` is the text before the tag. It may raise Undecided.
    """
    if not tag.is_bare:
        return True
    name = tag.written[1:-1]
    follows_word = line[-1:].isascii() and line[-1:].isalnum()
    if follows_word and name.istitle() and name.isalpha():
        return len(name) == 1 and following.match(r"\w") is not None
    if is_only_mentioned(line, following):
        return False
    if tag.name in _ALWAYS_TAGS:
        return True
    if not line.strip() and following.match(r"[\r\n<\w]"):
        return True
    closing = following.match(r"[^\r\n]{0,120}?</(?P<name>[\w:\-]{1,41})>")
    if closing and closing["name"] == name:
        return True
    if follows_word or tag.name in _ALSO_PLACEHOLDERS:
        return False
    return following.match(r"[A-Za-z<]") is not None


def is_only_mentioned(line: str, following: Ahead) -> bool:
    """Whether a sentence speaks of a tag, as "the <p> tag" does. It may raise Undecided."""
    if _BEFORE_MENTION.search(line):
        return following.match(r"[ .,]|\Z") is not None
    is_in_sentence = line.endswith(" ") or has_han(line[-1:])
    return is_in_sentence and following.match(MENTIONED_AS) is not None


def _tag_of(match: regex.Match[str]) -> Tag:
    return Tag(match["name"].lower(), match[0], bool(match["closing"]), bool(match["empty"]))


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] in "\"'“" else value
