"""Signs and Greek letters, some of which depend on what they stand between."""

import regex

from tnplan.english import topics
from tnplan.numerals import FRACTION_CHARACTER
from tnplan.scanner import Match, Rules, before
from tnplan.tables.symbols import GREEK, SYMBOLS, column

_SIGN_ENDS = r"(?=[.,;:!?)\n]|[ ](?!and[ ]\w-\w)|\Z)"

_RELATIONS = {
    "<": "less than",
    ">": "greater than",
    "≤": "less than or equal to",
    "<=": "less than or equal to",
    "≥": "greater than or equal to",
    ">=": "greater than or equal to",
    "≈": "approximately",
}
_ENDS_IN_OPERAND = regex.compile(r"(?:[\d)²³]|\b\p{L}|\d[a-z])[ ]?\Z", regex.REVERSE)
_MENU_ITEM = r"\b\p{Lu}[\w&\-]{1,20}(?:[ ][\w&]{1,16}){0,2}"
_NEXT_MENU_ITEM = r"(?:\p{Lu}[\p{L}\-]|2FA|2-Step)"
_OPENING = r'[*`"“]?'
_CLOSING = r'[*`"”]?'

RULES = Rules()
# Grades such as "A-", and blood groups such as "O-".
RULES.fixed(
    "[-–]", rf"(?<=[ (](?:[A-D]|AA|BB|BBB))[\-–]{_SIGN_ENDS}", "minus", unless=topics.ABOUT_BLOOD
)
RULES.table(
    {"+": "positive", "-": "negative", "−": "negative"},
    rf"(?<=\b(?:[AB]|AB|O)){{}}{_SIGN_ENDS}",
    after=topics.ABOUT_BLOOD,
)
RULES.table(
    {"+": "positive", "-": "negative"},
    rf"(?:(?<=[ ](?:AB|O)){{}}{_SIGN_ENDS}|(?<=[ ][AB]){{}}(?=[ ](?:blood|donor)))",
)

# The steps through a menu, as in "File > Export". An arrow may also be a route, as in "JFK → LAX".
RULES.fixed(
    "[>›»]",
    rf"(?<={_MENU_ITEM}{_CLOSING}[ ])[>›»](?=[ ]{_OPENING}{_NEXT_MENU_ITEM})",
    "then",
)
RULES.fixed(
    r"[>›»→\-]",
    rf"(?<=\p{{L}}{{2}}{_CLOSING}[ ]?)(?:[>›»→]|->)(?=[ ]?{_OPENING}\p{{L}}[\p{{L}}\-])"
    r"(?<!\b[A-Z]{3}[ ]?→)",
    "then",
    after=topics.ABOUT_MENUS,
)


@RULES.of("[<>]", r"(?<=(?<![\w<])[a-z])[<>](?=[a-z](?![\w>]))")
@RULES.of("[<>≤≥≈]", r"(?:[≤≥≈]|[<>]=|(?<=[\w)²³][ ])[<>](?=[ ])|[<>](?=[ ]?[\d$€£]))")
def _relation(match: Match) -> str:
    """After a variable or a number it is the sentence's verb."""
    words = _RELATIONS[match[0]]
    return f"is {words}" if _ENDS_IN_OPERAND.search(before(match)) else words


# An "&" that joins nothing, and the arrow of a reaction such as "C + O₂ → CO₂".
RULES.fixed("&", r"(?<=[ ])&(?=[.,;)]|\Z)", "ampersand")
RULES.table({"→": "yields", "->": "yields"}, r"(?<=\+[ ](?:\d|)[A-Z][\w₀-₉()]{0,12}[ ]){}")
RULES.table(column(SYMBOLS, "en"))
RULES.table(column(GREEK, "en"), r"{}(?![\p{Greek}\p{M}])")
RULES.fixed("~", rf"~(?=[ ]?(?:[\d$€£]|{FRACTION_CHARACTER}))", "about")
RULES.fixed(r"\$", r"\$", "dollar")


RULES.fixed("#", r"(?<=[ ]\*)#(?=\d)", "star hash")  # As dialled in "*#06#".
# "#1", "C#", "#topic", and any other.
RULES.fixed("#", r"(?<!(?i:number)[ ])#(?=[ ]?\d|[A-Z]{1,4}-?\d|:|[ ]is\b)", "number")
RULES.fixed("#", r"#(?=[ ]?\d)", "")
RULES.fixed("#", r"(?<=\b[A-G])#", "sharp")
RULES.fixed("#", r"#(?=\p{L})", "hashtag")
RULES.fixed("#", "#", "hash")
