"""What is read digit by digit or letter by letter."""

import regex

from tnplan.addresses import ADDRESS, ADDRESS_START, read_address
from tnplan.english.numbers import each_digit, number
from tnplan.english.words import BEFORE_CODES, STATES
from tnplan.markup import SPELLED
from tnplan.numerals import (
    DIGIT,
    DIGIT_GROUPS,
    INSIDE_A_CODE,
    IP_ADDRESS,
    UNFOLLOWED,
    UNIT,
    VERSION,
)
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.symbols import ADDRESS_MARKS, column

_MARKS = column(ADDRESS_MARKS, "en")
_PHONES = (
    r"\+\d{1,3}[ .\-]?(?:\(\d{1,4}\)|\d{1,4})(?:[ .\-]?\d{2,4}){2,4}",
    r"(?:1[ .\-])?(?:\(\d{3}\)[ \-]?|\d{3}[.\-])\d{3}[ .\-]\d{4}",
    r"[2-9]\d\d-(?!\d\d00)\d{4}",
    r"1-8\d\d(?=-[A-Z])",
    r"\d{4}(?:[ ]\d{4}){3}",
    DIGIT_GROUPS,
)

RULES = Rules()


@RULES.of("<", SPELLED)
def _spelled(match: Match) -> str:
    said = (each_digit(each) or _MARKS.get(each, each.upper()) for each in match["spelled"])
    return ", ".join(filter(str.strip, said))


@RULES.of(ADDRESS_START, ADDRESS)
@RULES.of(DIGIT, rf"{IP_ADDRESS}(?::\d{{1,5}})?")
def _address(match: Match) -> str:
    return read_address(match[0], _MARKS, each_digit)


@RULES.of(DIGIT, rf"(?<=,[ ]{any_of([*STATES, *STATES.values()])},?[ ])\d{{5}}(?:-\d{{4}})?(?!\d)")
@RULES.of(DIGIT, INSIDE_A_CODE)
@RULES.of(DIGIT, r"(?<=\b[A-Z]{1,5}-)\d{5,32}|(?<=\p{Latin})\d{3,32}+(?!\.\d)")
@RULES.of(
    DIGIT,
    rf"(?<=\b(?i:{any_of(BEFORE_CODES)}\.?"  # "order",
    r"(?:[ ](?:number|no\.|is|was|us|me|at|on|ending|ends|in|with)){0,3})"  # "number is",
    r"[:#*` ]{1,6}(?:[A-Z]{1,3}[ \-]?)?)"  # "#AB-",
    r"\d{3,32}(?:[ \-]\d{3,8}){0,4}"
    rf"(?![.,:]?\d|%|{UNIT}|(?<=0)[ ][a-z]{{2,12}}s\b)",  # but not "500 chairs".
)
@RULES.of(r"[\d(+]", f"(?:{'|'.join(_PHONES)}){UNFOLLOWED}")
def _digits(match: Match) -> str:
    groups = ", ".join(map(each_digit, regex.findall(r"\d+", match[0])))
    return f"plus {groups}" if match[0][0] == "+" else groups


@RULES.of(DIGIT, VERSION)
def _version(match: Match) -> str:
    return " point ".join(map(number, match[0].split(".")))
