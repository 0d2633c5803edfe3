"""Dates and decades."""

from tnplan.english.numbers import after_the_hour, number, ordinal, plural, year
from tnplan.english.topics import BEFORE_DECADES, word_before
from tnplan.english.words import MONTHS, SHORT_MONTHS
from tnplan.numerals import DAY, DIGIT, MONTH, YEAR
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of

MONTH_NAME = rf"(?!ma(?:y|rch)\b)(?i:{any_of([*MONTHS, *SHORT_MONTHS])})"
SUFFIX = "(?:st|nd|rd|th)"
_ENDS = r"(?![./:]?\d|-\d{1,4}(?![\d/]))"
"""No more of the date follows, though a hyphen and a second date may."""

_AND = "(?:and|or|to|through|&)"
_DAY_ENDS = r"(?!\w|[.:,/]\d|%)"
_BEFORE_A_TIME = r"(?P<at>[T:](?=\d\d:\d\d))?"
_NUMBER_OF_MONTH = {name[:3].casefold(): index + 1 for index, name in enumerate(MONTHS)}

RULES = Rules()


def month_and_day(first: int, second: int) -> str:
    """The month comes first, unless the first number is too great for one."""
    if first > 12:
        return _day_of_month(first, second)
    return f"{MONTHS[first - 1]} {ordinal(second)}"


def _day_of_month(day: int, month: int) -> str:
    return f"the {ordinal(day)} of {MONTHS[month - 1]}"


def _year_and_time(match: Match) -> str:
    """What follows the day and the month."""
    written = match["year"]
    if not written:
        return ""
    words = year(int(written)) if len(written) == 4 else after_the_hour(int(written))
    return f", {words} at" if match["at"] else f", {words}"


@RULES.of(DIGIT, rf"(?<!/){MONTH}/{DAY}/(?P<year>\d\d){_ENDS}")
@RULES.of(DIGIT, rf"{MONTH}(?P<mark>[\-/.]){DAY}(?P=mark){YEAR}{_ENDS}")
@RULES.of(DIGIT, rf"{YEAR}(?P<mark>[\-/.·]){MONTH}(?P=mark){DAY}{_ENDS}{_BEFORE_A_TIME}")
def _date(match: Match) -> str:
    """As in "2024-03-05", "3/5/2024" or "3/5/24"."""
    return month_and_day(int(match["month"]), int(match["day"])) + _year_and_time(match)


@RULES.of(DIGIT, rf"(?<!/){DAY}/(?P<month>0[1-9]|1[0-2])/(?P<year>\d\d){_ENDS}")
@RULES.of(DIGIT, rf"{DAY}(?P<mark>[\-/.]){MONTH}(?P=mark){YEAR}{_ENDS}")
@RULES.of(
    DIGIT,
    rf"{DAY}(?P<mark>[\-/]?)(?P<name>(?i:{any_of(_NUMBER_OF_MONTH)}))(?P=mark)"
    rf"(?P<year>(?:19|20)?\d\d)(?!\d){_BEFORE_A_TIME}",
)
def _date_day_first(match: Match) -> str:
    """As in "25/12/2024", which cannot have the month first, or a log's "05/Mar/2024"."""
    month = _NUMBER_OF_MONTH[match["name"].casefold()] if match["name"] else int(match["month"])
    return _day_of_month(int(match["day"]), month) + _year_and_time(match)


@RULES.of(DIGIT, rf"(?!1/){MONTH}/(?P<year>(?:19|20)\d\d){_ENDS}")
def _month_of_year(match: Match) -> str:
    """As in "08/2027"."""
    return f"{MONTHS[int(match['month']) - 1]} {year(int(match['year']))}"


@RULES.of(DIGIT, r"(?P<quarter>[1-4])Q(?P<year>(?:20)?\d\d)(?!\w)")
def _quarter(match: Match) -> str:
    """As in "3Q24"."""
    return f"the {ordinal(int(match['quarter']))} quarter of {year(int(match['year']))}"


def _days(match: Match, article: str = "") -> str:
    """One day or a range of days. `article` goes before the last day of a range."""
    first = ordinal(int(match["day"]))
    return f"{first} to {article}{ordinal(int(match['last']))}" if match["last"] else first


_DAYS = rf"{DAY}{SUFFIX}?(?:[ ]?[\-–][ ]?(?P<last>[0-3]?\d){SUFFIX}?(?![ ][aApP]\.?[mM]\b))?"


@RULES.of(
    DIGIT,
    rf"(?<=\b{MONTH_NAME}\.?[ ]\d\d?{SUFFIX}?(?:,[ ]\d\d?){{0,3}},?[ ]{_AND}[ ])"
    rf"{DAY}(?=[.,;:?!)](?!\d)|[ ](?:at|in|for|and|are|is|with|from|on|to|if|so)\b|\n|\Z)",
)
@RULES.of(DIGIT, rf"(?<=\b{MONTH_NAME}\.?[ \-])(?:{DAY}-{YEAR}|{_DAYS}){_DAY_ENDS}")
def _day_after_month(match: Match) -> str:
    """The numbers of "March 5", "March 5-7", "March 5 and 6" or "Mar-5-2024"."""
    return _days(match) + _year_and_time(match)


@RULES.of(
    DIGIT,
    rf"(?<![\w]|\d[\-–]){_DAYS}(?=[ ]{MONTH_NAME}\b(?!\.?[ ]\d\d?\b(?![:.]\d)))",
)
def _day_before_month(match: Match) -> str:
    """The numbers of "5 March" or "5-7 March"."""
    article = "" if word_before(match) == "the" else "the "  # Unless the text has its own.
    return f"{article}{_days(match, 'the ')} of"


@RULES.of(
    DIGIT,
    rf"(?P<decade>(?:1\d|20)\d0|(?<=['’]|0s(?:[\-–]|[ ](?:and|or|to)[ ])"
    rf"|\b(?i:{any_of(BEFORE_DECADES)})[ \-])[1-9]\d?0)['’]?s{WORD_END}",
)
def _decade(match: Match) -> str:
    """As in "1990s" or "her 20s"."""
    return plural(year(int(match["decade"])))


@RULES.of(DIGIT, r"(?<=[ ]['’])\d\d(?![\w'’])")
def _short_year(match: Match) -> str:
    """As in "the class of '05"."""
    return after_the_hour(int(match[0])) if int(match[0]) else number(match[0])
