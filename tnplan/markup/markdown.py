"""Markdown, in any language. It is silent, and its structure becomes pauses."""

from tnplan.cues import IN_CODE
from tnplan.scanner import Rules
from tnplan.view.tags import parse_tag

SPELLED = r"<spell>(?P<spelled>[^<\n]{1,64})</spell>"
"""Each language spells in its own words."""

_LONGEST_MARK_NAME = 128

_LINE_START = r"(?<=\n[ \t>]{0,16})"
_FENCE = rf"(?:{_LINE_START}~~~|(?<=\n[^`\n]{{0,120}})`{{3,5}})"
_IN_ANGLE_BRACKETS = (  # Without the "and" or "or" that would join two comparisons in Chinese.
    r"(?:/?[A-Za-z][^\s=且或，]{0,80}?(?:,[ ][^\s=]{1,24}?){0,3}|[\p{Han}--[且或则]]{1,12})"
)
_ABSOLUTE_VALUE_BAR = (
    r"(?<=[ (])\|(?=[^\s|](?:[^|\n]{0,14}[^\s|])?\|)|(?<=[ (]\|[^\s|](?:[^|\n]{0,14}[^\s|])?)\|"
)
"""Either bar of "|x - 3|". Outside a table, these are left for each language to read."""

_STAR_BETWEEN_CELLS = r"(?<=[A-Z]\$?\d{1,5})\*\$?[A-Z]\$?\d"
"""As in a spreadsheet's "=A1*B1"."""

TASK_BOX = r"(?<=\n[ \t>]{0,16}(?:[\-*+•·]|\d{1,3}[.)])[ ])\[[ xX]\](?=[ ])"

RULES = Rules()


def mark_name(written: str) -> str | None:
    """The name in a piece such as `<mark name="wave"/>`, or None for any other piece."""
    tag = parse_tag(written)
    name = tag.attributes.get("name") if tag and tag.name == "mark" else None
    return name if name is not None and len(name) <= _LONGEST_MARK_NAME else None


# What is left of a request that is too long, is never closed, or is in another language.
RULES.fixed(
    "<",
    rf"<(?:say-as|sub)[ ][^<>\n]{{0,200}}>|</(?:say-as|sub|spell)>|(?!{SPELLED})<spell>",
    "",
    unless=IN_CODE,
)
# Brackets that make no tag, as in List<String>, <name@example.com> or 点击<确定>.
RULES.fixed("<", rf"(?!{SPELLED})<(?={_IN_ANGLE_BRACKETS}>)", " ")
RULES.fixed(">", rf"(?<=<{_IN_ANGLE_BRACKETS})>", " ")

# A code fence, with the name of its language.
RULES.fixed("[`~]", rf"{_FENCE}[\w+#\-]{{0,20}}(?=\n|\Z)", "")
# A horizontal rule, or the line under a heading.
RULES.fixed(r"[\-*_=]", rf"{_LINE_START}[\-*_=]{{3,80}}(?=[ ]?(?:\n|\Z))", "")
# A heading, a bullet with its checkbox, and a quotation. In code, "#" starts a comment.
RULES.fixed("#", rf"{_LINE_START}#{{1,6}}[ ]", "", kind="heading", unless=IN_CODE)
RULES.fixed("#", rf"{_LINE_START}#{{1,6}}[ ]", "", kind="block")
# A heading that follows a tool call may have lost its line end. An anchor may follow any heading.
RULES.fixed("#", r"(?<=\w[.!?:。：])#{2,6}[ ]", "\n", kind="heading", unless=IN_CODE)
RULES.fixed(r"\{", r"(?<=[ ])\{#[\w\-]{1,60}\}(?=\n|\Z)", "", unless=IN_CODE)
RULES.fixed(r"[\-*+•·]", rf"{_LINE_START}[\-*+•·][ ]", "", kind="block")
RULES.fixed(r"\[", TASK_BOX, "")
RULES.fixed(">", rf"{_LINE_START}>{{1,4}}(?!\d)", "")
# In a table, the line under the header is silent, a row is a sentence, and a cell is a clause.
RULES.fixed(r"\|", r"\|[ ]?:?-{2,80}:?[ ]?(?:\|(?=\n))?", "")
RULES.fixed("[:-]", rf"{_LINE_START}:?-{{3,80}}:?(?=[ ]?\|)", "")
RULES.fixed(r"\|", rf"{_LINE_START}\|", "", kind="block")
RULES.fixed(r"\|", r"\|(?=[ ]?(?:\n|\Z))", ".")
RULES.fixed(r"\|", rf"(?:(?<=\n[ \t>]{{0,16}}\|[^\n]{{0,140}})|(?!{_ABSOLUTE_VALUE_BAR}))\|", ",")

# A link or an image says its text, and not its address or the label that stands for one.
RULES.fixed(r"\]", r'\]\([^\s)]{1,300}(?:[ ]"[^"\n]{0,60}")?\)', "")
RULES.fixed(
    r"\]",
    r"(?<=(?<![A-Za-z\d_\]])\[\p{L}[^\[\]\n]{1,80})\]\[[\w \-]{0,30}\]",
    "",
    unless=IN_CODE,
)
RULES.fixed(r"[\[\]!]", r"(?<=>[ ]?)\[!(?=[A-Z])|!?\[|\]", "")  # Also as in "> [!NOTE]".
# Code, strikethrough and emphasis say what is inside them. The star of "2 * 3" is no emphasis.
RULES.fixed("`", "`", "")
RULES.fixed("~", "~~", "")
RULES.fixed(
    r"\*",
    rf"(?!{_STAR_BETWEEN_CELLS})"
    r"(?:\*\*|(?<![\d)])(?<![\w)][ ])\*|\*(?![ \d(])|(?<![\d)][ ]?)\*(?=[\d(]))",
    "",
)
# An underscore inside a name, as in snake_case, separates its words. One in an e-mail address is
# left for each language to name.
RULES.fixed("_", r"(?<=[^\W_])_(?=[^\W_])(?![A-Za-z\d_.\-]{1,32}@)", " ")
RULES.fixed("_", r"(?<![^\W_])_|_(?![^\W_])", "")
# A backslash that escapes a mark or a line end.
RULES.fixed(r"\\", r"\\(?=[*_#\[\]()|`$.\n])", "")
