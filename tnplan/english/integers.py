"""Digits with no unit or separator, which the words around them make a code, a label or a year."""

from tnplan.cues import Cue
from tnplan.english import topics
from tnplan.english.dates import MONTH_NAME
from tnplan.english.numbers import each_digit, in_pairs, number, plural, year
from tnplan.english.phones import read_groups
from tnplan.english.short_forms import STREETS
from tnplan.english.topics import word_before
from tnplan.english.words import NOT_PLURALS, ONES
from tnplan.numerals import DASH, DIGIT, NO_MORE_DIGITS
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_ENDS = r"(?![.,:/]?\d|[\-–]\d)"
_PLURAL_NOUN = (
    rf"[ ](?!{any_of(NOT_PLURALS)}\b)"
    r"(?:[a-z]{1,14}[a-rt-z]s|people|(?:wo)?men|children|feet|percent)\b"
)
_EXCHANGE = r"\.(?:HK|SS|SZ|KS|TW|NS|AX|TO|DE|PA|[TLB])\b(?!\.\w)"
"""The end of a ticker, as in "0700.HK"."""

_YEAR = r"(?:(?:1[1-9]|20)\d\d|10[1-9]\d)"
_NAMED_BY_NUMBER = any_of(
    words("error errors status response page plan plans form forms MAX Dreamliner Ti Pro Series")
)
_PLAIN_NUMBER = Cue(
    ["the number", "a number", "total number", "atomic number", "mass number", "the numbers"],
    between=r"(?:[ ](?:is|are|was))?[ ](?:\d{1,4},?[ ](?:and[ ])?){0,4}",
)

_BEFORE_PLURALS = rf"\p{{L}}-|\d[x×]|\b[A-Z]|\b{any_of([*ONES[2:], 'all'])}[ ]"
_BEFORE_AMOUNTS = words(
    "is are costs cost pay paid owe total total: only nearly have has need just"
)
_MODEL = Cue(words("model part item style article"), between=r"(?:[ ](?:number|no\.|is)){0,2}:?[ ]")
_FILE_MODES = Cue(["chmod"], within=80)
_BINARY = Cue(["binary", "base 2"])

BEFORE_MEASURES = Rules()
"""The letters after these numbers are no units."""

RULES = Rules()


@BEFORE_MEASURES.of(
    DIGIT,
    rf"[1-9]\d{{2,4}}(?=[A-D]?(?:[ ][\p{{Lu}}\d]\w{{0,15}}\.?){{1,3}}[ ]{any_of(STREETS)}\b)",
)
@BEFORE_MEASURES.of(DIGIT, r"[1-9]\d?(?=[ ][NW]\.?[ ](?:\p{Lu}\p{Ll}|\d\d?[a-z]{2}))")
# "1080p", "401(k)", "1099-INT" and "529 plan".
@BEFORE_MEASURES.of(
    DIGIT,
    r"(?:1[1-9]|20)\d\d(?=[ ]?(?:B\.?C|A\.?D|CE\b))|(?:240|360|480|720|1080|1440|2160)(?=[pi]\b)",
)
@BEFORE_MEASURES.of(
    DIGIT, r"(?:40[13]|457|501)(?=\([a-z]\)|[kKb]\b)|109[589](?=-[A-Z])|1040(?=-?[A-Z])"
)
@BEFORE_MEASURES.of(
    DIGIT,
    rf"(?:[345][0-2]\d|7[0-8]7|1040|1099)(?=(?:[ ](?:or|and)[ ]\d{{3}})?[ ]{_NAMED_BY_NUMBER}\b)",
)
def _label(match: Match) -> str:
    """Reads "1420 Elm Street" in two halves, as a year is read."""
    return in_pairs(match[0])


BEFORE_MEASURES.of(
    DIGIT, r"\d{4,12}(?=[A-Z]{1,2}\b)(?![KMW]\b|[GM]B|RPM)", after=topics.ABOUT_CODES
)(read_groups)


@BEFORE_MEASURES.of(
    DIGIT,
    rf"(?<={_BEFORE_PLURALS})(?P<model>[1-9]\d{{0,2}})s\b(?![ ](?:rest|interval|sprint|break|hold|clip))",
)
@BEFORE_MEASURES.of(DIGIT, r"(?P<model>[1-9]\d[1-46-9]|1099|1040)s\b", unless=topics.ABOUT_TIME)
def _labels(match: Match) -> str:
    """As in "737s", "W-2s" or "2x4s", whose s is no second."""
    return plural(in_pairs(match["model"]))


@RULES.of(
    DIGIT,
    rf"(?P<first>{_YEAR}){DASH}(?P<last>{_YEAR}|\d\d){NO_MORE_DIGITS}(?!{_PLURAL_NOUN})",
    unless=topics.CODE,
)
def _years(match: Match) -> str:
    """As in "1914-1918" or "2023-24"."""
    last = match["last"]
    last_words = year(int(last)) if len(last) == 4 else number(last)
    joint = "and" if word_before(match) == "between" else "to"
    return f"{year(int(match['first']))} {joint} {last_words}"


@RULES.of(DIGIT, rf"(?:19|20)\d\d(?<=\bend(?:s|ing)[ ]in[ ]....){_ENDS}", unless=topics.ABOUT_CARDS)
@RULES.of(
    DIGIT,
    rf"{_YEAR}(?<=(?:\b(?i:{any_of(topics.BEFORE_YEARS)})|\b{MONTH_NAME}\.?(?:[ ]\d\d?,)?)[ ]....)"
    rf"(?<!\bend(?:s|ing)[ ]in[ ]....){_ENDS}",
)
def _certain_year(match: Match) -> str:
    return year(int(match[0]))


RULES.of(DIGIT, rf"\d{{3,4}}{_ENDS}(?!(?<=0){_PLURAL_NOUN})", after=topics.LABEL)(_label)

# A postcode in Australia, and the mode of a file.
RULES.of(DIGIT, rf"\d{{4}}(?<=\b(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT)[ ]....){_ENDS}")(read_groups)
RULES.of(DIGIT, rf"[4-7][0-7][0-7]{_ENDS}(?!{_PLURAL_NOUN})", after=_FILE_MODES)(read_groups)
RULES.of(DIGIT, rf"\d{{2,8}}-\d{{2,8}}{_ENDS}", after=_MODEL)(read_groups)
RULES.of(DIGIT, rf"\d{{4,6}}(?={_EXCHANGE})")(read_groups)
RULES.fixed(r"\.", rf"(?<=\b(?:\d{{4,6}}|[A-Z]{{3,5}}))(?={_EXCHANGE})\.", "dot")
RULES.of(DIGIT, rf"[01]{{3,32}}{_ENDS}", after=_BINARY)(read_groups)
RULES.of(DIGIT, r"[01]{3,32}(?=₂|[ ]in[ ]binary)")(read_groups)

_GROUPS = rf"\d{{3,32}}(?:[ \-]\d{{3,8}}){{0,5}}(?:-\d{{1,2}})?{_ENDS}"
_NOT_COUNTING = rf"(?!(?<=0){_PLURAL_NOUN})"  # As "500 chairs" is.
RULES.of(DIGIT, _GROUPS + _NOT_COUNTING, after=topics.CODE)(read_groups)
RULES.of(DIGIT, _GROUPS + _NOT_COUNTING, after=topics.CODE_OR_COUNT)(read_groups)
RULES.of(
    DIGIT, rf"(?=\d{{4}}|\d{{3}}[ \-]\d){_GROUPS}", after=topics.NAMED_NUMBER, unless=_PLAIN_NUMBER
)(read_groups)
RULES.of(DIGIT, rf"(?=\d{{4}}|\d{{3}}[ \-]\d){_GROUPS}(?!{_PLURAL_NOUN})", after=topics.SECRET_IS)(
    read_groups
)
RULES.of(DIGIT, rf"(?:[2-9]11|988|999|11[12]|101|000){_ENDS}", after=topics.ABOUT_CALLS)(
    read_groups
)
RULES.of(
    DIGIT,
    rf"(?<=\#)\d{{4,32}}{_ENDS}|988(?=[ ](?i:lifeline|hotline|suicide|crisis))|911{_ENDS}(?!{_PLURAL_NOUN})",
)(read_groups)


RULES.of(DIGIT, rf"\d{{5,32}}(?<=\b[A-Z]{{2,5}}[ ]\d{{5,32}})(?<!000){_ENDS}")(read_groups)
# A model, a flight or a standard, such as "ISO 9001".
RULES.of(DIGIT, rf"\d{{4}}(?<=\b(?:[A-Z]{{2,5}}|\d[A-Z])[ ]....){_ENDS}(?!(?<=0){_PLURAL_NOUN})")(
    _label
)


@RULES.of(DIGIT, rf"(?P<first>[2-9]\d\d|[1-9]\d{{3}})-(?P<last>\d{{3,4}}){NO_MORE_DIGITS}")
def _range_or_model(match: Match) -> str:
    """A range never falls."""
    first, last = match.group("first", "last")
    if int(first) > int(last):
        return f"{in_pairs(first)}, {in_pairs(last)}"
    joint = "and" if word_before(match) == "between" else "to"
    return f"{number(first)} {joint} {number(last)}"


@RULES.of(DIGIT, rf"\d{{5,32}}(?<!000){_ENDS}(?!{_PLURAL_NOUN})")
def _long_number(match: Match) -> str:
    """Whoever writes a long amount parts its thousands, except in a sum."""
    is_code = len(match[0]) >= 8 or topics.ABOUT_CODES.precedes(match)
    if is_code and not topics.ABOUT_MATH.precedes(match):
        return each_digit(match[0])
    return number(match[0])


@RULES.of(
    DIGIT,
    rf"(?<![\w#]|[+*×=÷][ ]?){_YEAR}{_ENDS}(?![ ]?[+*×=÷]|{_PLURAL_NOUN})",  # Nor in a sum.
)
def _year(match: Match) -> str:
    """A total of "twelve fifty" would be taken for 12.50."""
    is_amount = int(match[0]) < 1900 and word_before(match) in _BEFORE_AMOUNTS
    return number(match[0]) if is_amount else year(int(match[0]))
