"""Signs and Greek letters."""

from tnplan.english import topics
from tnplan.numerals import FRACTION_CHARACTER
from tnplan.scanner import Match, Rules
from tnplan.tables.symbols import GREEK, SYMBOLS, column

_SIGN_ENDS = r"(?=[.,;:!?)\n]|[ ](?!and[ ]\w-\w)|\Z)"

RULES = Rules()
# Blood groups and grades.
RULES.table(
    {"+": "positive", "-": "negative", "−": "negative"},
    rf"(?<=\b(?:[AB]|AB|O)){{}}{_SIGN_ENDS}",
    after=topics.ABOUT_BLOOD,
)
RULES.table(
    {"+": "positive", "-": "negative"},
    rf"(?:(?<=[ ](?:AB|O)){{}}{_SIGN_ENDS}|(?<=[ ][AB]){{}}(?=[ ](?:blood|donor)))",
)
RULES.fixed("[-–]", rf"(?<=[ (](?:[A-D]|AA|BB|BBB))[\-–]{_SIGN_ENDS}", "minus")

RULES.fixed("&", r"(?<=[ ])&(?=[.,;)]|\Z)", "ampersand")
RULES.table({"→": "yields", "->": "yields"}, r"(?<=\+[ ](?:\d|)[A-Z][\w₀-₉()]{0,12}[ ]){}")
RULES.table(column(SYMBOLS, "en"))
RULES.table(column(GREEK, "en"), r"{}(?![\p{Greek}\p{M}])")
RULES.fixed("~", rf"~(?=[ ]?(?:[\d$€£]|{FRACTION_CHARACTER}))", "about")
RULES.fixed(r"\$", r"\$", "dollar")


# A dash between two whole amounts, such as "$5-$10", "5mg-10mg" or "½-1", and between two airports.
@RULES.of(
    "[-–]",
    r"(?<=\b[A-Z]{1,2}\d{1,3})(?:–|-(?=[QH]\d\b))(?=[A-Z]{1,2}\d)|(?<=\d[A-Z])–(?=\d)|(?<=\b(?:XS|S|M))–(?=\d?X|L\b)",
)
@RULES.of("[-–]", r"(?<=\b[A-Z]{3})–(?=[A-Z]{3}\b)|(?<=\bK)[\-–](?=\d)(?!12)")
@RULES.of("[-–]", rf"(?<={FRACTION_CHARACTER}|\d/\d)[\-–](?=\d|{FRACTION_CHARACTER})")
@RULES.of("[-–]", rf"(?<=\d)[\-–](?=\d?[ ]?(?:{FRACTION_CHARACTER}|\d/\d))")
@RULES.of(
    "[-–]",
    r"(?<=\d(?:[kKMB%]|°[CF]?|[ ]?(?:[mk]?g|[cmk]m|m[lL]|lb|lbs|oz|[GT]B|st|nd|rd|th)))[\-–](?=\d)",
)
@RULES.of(
    "[-–]",
    r"(?<=\d(?:[kKMB%]|°[CF]?)?[ ]?)[\-–](?=[ ]?[$€£¥₹]\d)|(?<=\d(?:%|°[CF]?)[ ])[\-–](?=[ ]\d)",
)
def _dash_of_a_range(match: Match) -> str:
    return "and" if topics.BETWEEN.precedes(match) else "to"


# Any other hyphen between numbers is a pause, so that "350-900" has no "fifty-nine" in it.
RULES.fixed("-", r"(?<=\d)-(?=\d)", ",")
RULES.fixed("–", r"(?<=\p{L}[ ]|\()–(?=[\d$€£])", "minus")
RULES.fixed("#", r"(?<=[ ]\*)#(?=\d)", "star hash")  # As dialled in "*#06#".
# "#1", "C#", "#topic", and any other.
RULES.fixed("#", r"(?<!(?i:number)[ ])#(?=[ ]?\d|[A-Z]{1,4}-?\d|:|[ ]is\b)", "number")
RULES.fixed("#", r"#(?=[ ]?\d)", "")
RULES.fixed("#", r"(?<=\b[A-G])#", "sharp")
RULES.fixed("#", r"#(?=\p{L})", "hashtag")
RULES.fixed("#", "#", "hash")
