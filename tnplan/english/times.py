"""Dates, decades, years and clock times."""

from tnplan.english.numbers import after_the_hour, cardinal, number, ordinal, plural, year
from tnplan.english.words import BEFORE_DECADES, BEFORE_YEARS, MONTHS, NOT_PLURALS, SHORT_MONTHS
from tnplan.numerals import CLOCK, DASH, DAY, DIGIT, ISO_DATE, MONTH, UNFOLLOWED, YEAR
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.units import UNITS

_MONTH_NAME = rf"(?!ma(?:y|rch)\b)(?i:{any_of([*MONTHS, *SHORT_MONTHS])})"
_SUFFIX = "(?:st|nd|rd|th)"
_MERIDIEM = (
    rf"[ ]?(?P<half>[aApP])\.?[mM]{WORD_END}"
    r"(?:(?<=\.[mM])\.(?![ ]\p{Lu}\p{Ll}|\n|\Z))?"  # Its stop, unless that ends the sentence.
)
_RECENT_YEAR = r"(?:(?:1[1-9]|20)\d\d|10[1-9]\d)"
_MEASURED = rf"[ ]?(?:%|{any_of(UNITS)}(?!\p{{Latin}}))"
_PLURAL = (
    rf"(?!{any_of(NOT_PLURALS)}\b)(?:[a-z]{{1,14}}[a-rt-z]s|people|(?:wo)?men|children|feet)\b"
)

RULES = Rules()
LAST_RESORT = Rules()
"""Four digits are a year only if they are no code."""


def _day(match: Match) -> str:
    return ordinal(int(match["day"]))


@RULES.of(DIGIT, rf"(?<=\b(?i:on|due|until)[ ]){MONTH}/{DAY}{UNFOLLOWED}(?![ ]of\b)")
@RULES.of(DIGIT, rf"{MONTH}/{DAY}/(?P<year>\d\d){UNFOLLOWED}")
@RULES.of(DIGIT, rf"{MONTH}(?P<mark>[\-/.]){DAY}(?P=mark){YEAR}{UNFOLLOWED}")
@RULES.of(DIGIT, ISO_DATE)
def _date(match: Match) -> str:
    words = f"{MONTHS[int(match['month']) - 1]} {_day(match)}"
    if written := match["year"]:
        words += f", {year(int(written)) if len(written) == 4 else after_the_hour(int(written))}"
    return words


@RULES.of(DIGIT, rf"{DAY}(?P<mark>[\-/.]){MONTH}(?P=mark){YEAR}{UNFOLLOWED}")
def _date_day_first(match: Match) -> str:
    return f"the {_day(match)} of {MONTHS[int(match['month']) - 1]}, {year(int(match['year']))}"


@RULES.of(DIGIT, r"(?P<quarter>[1-4])Q(?P<year>(?:20)?\d\d)(?!\w)")
def _quarter(match: Match) -> str:
    return f"the {ordinal(int(match['quarter']))} quarter of {year(int(match['year']))}"


@RULES.of(
    DIGIT,
    rf"(?<=\b{_MONTH_NAME}\.?[ \-]){DAY}{_SUFFIX}?"
    rf"(?:[\-–](?P<last>[0-3]?\d){_SUFFIX}?|-{YEAR})?(?!\w|[.:,]\d|%)",
)
def _day_after_month(match: Match) -> str:
    if match["year"]:
        return f"{_day(match)}, {year(int(match['year']))}"
    return _day(match) + (f" to {ordinal(int(match['last']))}" if match["last"] else "")


@RULES.of(
    DIGIT,
    rf"(?P<the>(?<=\b[Tt]he[ ]))?(?<![\w\-–]){DAY}{_SUFFIX}?"
    rf"(?=[ ]{_MONTH_NAME}\b(?!\.?[ ]\d\d?\b))",
)
def _day_before_month(match: Match) -> str:
    return f"{'the ' if match['the'] is None else ''}{_day(match)} of"


@RULES.of(DIGIT, rf"(?P<hour>1[0-2]|0?[1-9])(?:\.(?P<minute>[0-5]\d))?{_MERIDIEM}")
@RULES.of(DIGIT, rf"{CLOCK}(?!:?\d)(?:{_MERIDIEM})?")
def _time(match: Match) -> str:
    hour, minute, half = int(match["hour"]), int(match["minute"] or 0), match["half"]
    if match["second"]:
        parts = {"hour": hour, "minute": minute, "second": int(match["second"])}
        words = " ".join(f"{cardinal(n)} {name}{'s' * (n != 1)}" for name, n in parts.items())
    elif minute:
        words = f"{cardinal(hour)} {after_the_hour(minute)}"
    else:
        words = cardinal(hour) + ("" if half else " o'clock")
    return f"{words} {half.upper()}M" if half else words


@RULES.of(DIGIT, rf"(?:1[0-2]|[1-9])(?={DASH}\d\d?(?::\d\d)?{_MERIDIEM})")
def _first_hour(match: Match) -> str:
    return cardinal(int(match[0]))


RULES.fixed(r"[\-–]", r"(?<=(?::\d\d|0s|\d[ ]?[aApP]\.?[mM]\.?)[ ]?)[\-–](?=[ ]?\d)", "to")
RULES.fixed(r"[\-–]", rf"(?<=\d[ ]?)[\-–](?=[ ]?\d\d?(?::\d\d)?{_MERIDIEM})", "to")


@RULES.of(
    DIGIT,
    rf"(?P<decade>(?:1\d|20)\d0|(?<=['’]|0s[\-–]|\b(?i:{any_of(BEFORE_DECADES)})[ \-])[1-9]0)"
    rf"['’]?s{WORD_END}",
)
def _decade(match: Match) -> str:
    return plural(year(int(match["decade"])))


@RULES.of(
    DIGIT,
    rf"(?P<first>{_RECENT_YEAR}){DASH}(?P<last>{_RECENT_YEAR}|\d\d){UNFOLLOWED}"
    rf"(?!{_MEASURED}|[ ]{_PLURAL})",
)
def _years(match: Match) -> str:
    last = match["last"]
    return f"{year(int(match['first']))} to {year(int(last)) if len(last) == 4 else number(last)}"


@LAST_RESORT.of(
    DIGIT,
    rf"(?<![\w#]|[+*×=][ ]?){_RECENT_YEAR}"
    rf"(?![.,:/\-–]?\d|{_SUFFIX}|{_MEASURED}|[ ]?[+*×=€£])"  # Not part of a quantity or a sum,
    rf"(?:(?<=\b(?i:{any_of(BEFORE_YEARS)})[ ]....)|(?![ ]{_PLURAL}))",  # nor counting things.
)
def _year(match: Match) -> str:
    return year(int(match[0]))
