"""A dash that no number has taken with it: "to" between two whole amounts, and else a pause."""

from tnplan.cues import Cue
from tnplan.english.dates import MONTH_NAME, SUFFIX
from tnplan.english.times import MERIDIEM
from tnplan.english.topics import SUM
from tnplan.numerals import FRACTION_CHARACTER
from tnplan.scanner import Match, Rules

_DASH = r"[\-–]"
_SCALE_OR_DEGREES = r"[kKMB%]|°[CF]?"
_COMMON_UNIT = r"[mk]?g|[cmk]m|m[lL]|lb|lbs|oz|[GT]B"
_FRACTION = rf"(?:{FRACTION_CHARACTER}|\d/\d)"
_END_OF_A_TIME = r":\d\d|\d[ ]?[aApP]\.?[mM]\.?|noon"
_NO_EQUATION = r"(?![ \d.,/$€£%]{1,14}=)"
_BETWEEN = Cue(["between"], between=r"[ ][$€£]?[\d:.,]{1,12}[ ]?[\w.%°]{0,4}[ ]?")

_RANGES = (
    # "Jul 30-Aug 2", "2019-present", "30 Jul-2 Aug" and "3/5-3/9"
    rf"(?<=\d{SUFFIX}?[ ]?){_DASH}(?=[ ]?(?:{MONTH_NAME}\.?[ ]\d|[Pp]resent\b))",
    rf"(?<=\d[ ]{MONTH_NAME}\.?(?:[ ]\d{{4}})?[ ]?){_DASH}(?=[ ]?\d)",
    rf"(?<=\d/\d{{1,4}}[ ]?){_DASH}(?=[ ]?\d{{1,2}}/\d)",
    # "9:30-noon", "1980s-1990s" and "9-11 am"
    rf"(?<=(?:{_END_OF_A_TIME}|0s)[ ]?){_DASH}(?=[ ]?(?:\d|noon|midnight))",
    rf"(?<=\d[ ]?){_DASH}(?=[ ]?\d\d?(?::\d\d)?{MERIDIEM})",
    # "$5-$10" and "5% - 10%"
    rf"(?<=\d(?:{_SCALE_OR_DEGREES})?[ ]?){_DASH}(?=[ ]?[$€£¥₹]\d)",
    rf"(?<=\d(?:%|°[CF]?)[ ]){_DASH}(?=[ ]\d)",
    # "5k-10k", "5mg-10mg" and "1st-3rd"
    rf"(?<=\d(?:{_SCALE_OR_DEGREES}|[ ]?(?:{_COMMON_UNIT})|{SUFFIX})){_DASH}(?=\d)",
    # "½-1" and "2-2½"
    rf"(?<={_FRACTION}){_DASH}(?=\d|{FRACTION_CHARACTER})",
    rf"(?<=\d){_DASH}(?=\d?[ ]?{_FRACTION})",
    # "Q1-Q3" and "A1–A9"
    r"(?<=\b[A-Z]{1,2}\d{1,3})(?:–|-(?=[QH]\d\b))(?=[A-Z]{1,2}\d)",
    # The sizes "2T–5T" and "S–XL", and the grades "K-5"
    r"(?<=\d[A-Z])–(?=\d)|(?<=\b(?:XS|S|M))–(?=\d?X|L\b)",
    rf"(?<=\bK){_DASH}(?=\d)(?!12)",
    # The route "JFK–LHR"
    r"(?<=\b[A-Z]{3})–(?=[A-Z]{3}\b)",
)

RULES = Rules()


def _to(match: Match) -> str:
    return "and" if _BETWEEN.precedes(match) else "to"


for _range in _RANGES:
    RULES.of(_DASH, f"(?:{_range}){_NO_EQUATION}", unless=SUM)(_to)

LAST_RESORT = Rules()
# Any other hyphen between numbers is a pause, so that "350-900" has no "fifty-nine" in it.
LAST_RESORT.fixed("-", r"(?<=\d)-(?=\d)", ",")
# "a low of –5"
LAST_RESORT.fixed("–", r"(?<=\p{L}[ ]|\()–(?=[\d$€£])", "minus")
