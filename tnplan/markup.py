"""Markdown and tags, in any language. They are silent, and their structure becomes pauses."""

from tnplan.scanner import Match, Rules

LONGEST_BREAK_MS = 10_000
SPELLED = r"<spell>(?P<spelled>[^<\n]{1,64})</spell>"
"""Each language spells in its own words."""

_LINE_START = r"(?<=\n[ \t>]{0,16})"
_QUOTE = r"""["']?"""
_TIME = rf"time={_QUOTE}(?P<amount>\d{{1,6}}(?:\.\d{{1,3}})?)(?P<unit>ms|s){_QUOTE}"
_VALUE = rf"{_QUOTE}[\w./]{{1,24}}{_QUOTE}"
_STYLE_TAGS = "speak|b|i|u|em|strong|code|sub|sup"

RULES = Rules()


@RULES.of("<", rf"<break(?:\s{{1,4}}{_TIME})?\s{{0,4}}/?>", kind="break")
def _break(match: Match) -> str:
    milliseconds = float(match["amount"] or 500) * (1000 if match["unit"] == "s" else 1)
    return str(round(min(milliseconds, LONGEST_BREAK_MS)))


RULES.fixed("<", rf"</?(?:{_STYLE_TAGS})>|</spell>|</break>|(?!{SPELLED})<spell>", "")
RULES.fixed("<", r"<br[ ]?/?>", "\n")
RULES.fixed("<", rf"<(?:emotion[ ]value|speed[ ]ratio|volume[ ]ratio)={_VALUE}[ ]?/?>", "")

# Blocks: fences, rules, headings, bullets, quotations and tables.
RULES.fixed("[`~]", rf"{_LINE_START}(?:```|~~~)[\w+#\-]{{0,20}}(?=\r?\n)", "")
RULES.fixed(r"[\-*_=]", rf"{_LINE_START}[\-*_=]{{3,80}}(?=[ \r]?(?:\n|\Z))", "")
RULES.fixed("#", rf"{_LINE_START}#{{1,6}}[ ]", "", kind="block")
RULES.fixed(r"[\-*+•·]", rf"{_LINE_START}[\-*+•·][ ](?:\[[ xX]\][ ])?", "", kind="block")
RULES.fixed(">", rf"{_LINE_START}>{{1,4}}(?!\d)", "")
RULES.fixed(r"\|", r"\|[ ]?:?-{2,80}:?[ ]?(?:\|(?=\r?\n))?", "")
RULES.fixed(r"\|", rf"{_LINE_START}\|", "", kind="block")
RULES.fixed(r"\|", r"\|(?=[ \r]?(?:\n|\Z))", ".")
RULES.fixed(r"\|", r"\|", ",")

# Inline: a link says its text, and emphasis and code say what is inside them.
RULES.fixed(r"\]", r'\]\([^\s)]{1,300}(?:[ ]"[^"\n]{0,60}")?\)', "")
RULES.fixed(r"[\[\]!]", r"!?\[|\]", "")
RULES.fixed("`", "`", "")
RULES.fixed("~", "~~", "")
RULES.fixed(r"\*", r"\*\*|(?<![\d)])(?<![\w)][ ])\*|\*(?![ \d(])|(?<![\d)][ ]?)\*(?=[\d(])", "")
RULES.fixed("_", r"(?<=[^\W_])_(?=[^\W_])", " ")
RULES.fixed("_", "_", "")
RULES.fixed(r"\\", r"\\(?=[*_#\[\]()|`$.])", "")
