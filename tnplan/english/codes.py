"""Codes and model names, in which letters and digits are mixed."""

import regex

from tnplan.english.code_cues import CODE, CODE_OR_COUNT
from tnplan.english.letters import join_names
from tnplan.english.numbers import each_digit, in_pairs, number, year
from tnplan.english.phones import read_groups
from tnplan.markup import SPELLED
from tnplan.numerals import DIGIT
from tnplan.scanner import Match, Rules, before
from tnplan.tables.symbols import ADDRESS_MARKS, column

_MARKS = column(ADDRESS_MARKS, "en")
_ELEMENT = r"(?:Na|Cl|Ca|Fe|Mg|Al|Cu|Zn|Br|[CHNOPSK])"
_TOKEN_ENDS = r"(?![\p{Latin}\d])"
_LETTERS_BEFORE = regex.compile(r"\p{Latin}+(?=-?\Z)", regex.REVERSE)
_RECENT_YEAR = regex.compile(r"(?:19[5-9]|20[0-4])\d")

RULES = Rules()


def each_character(written: str) -> str:
    """Letters and digits by their names. Any other mark makes a pause."""
    groups = regex.findall(r"[^\W_]+", written)
    return ", ".join(
        join_names([each_digit(each) or each.upper() for each in group]) for group in groups
    )


@RULES.of("<", SPELLED)
def _spelled(match: Match) -> str:
    names = [each_digit(each) or _MARKS.get(each, each.upper()) for each in match["spelled"]]
    return ", ".join(name for name in names if name.strip())


# A formula has a count or an element of two letters, and more than one element.
@RULES.of(
    "[A-Z]",
    r"(?=[A-Za-z]{1,4}\d\d?[A-Z]|[A-Z]{0,3}[A-Z][a-z](?:[A-Z]|(?<=Cl)))"
    rf"(?:{_ELEMENT}(?:[2-9]|[12]\d)?){{2,8}}{_TOKEN_ENDS}(?![₀-₉])",
    unless=CODE,
)
def _chemical_formula(match: Match) -> str:
    """As in "H2SO4" or "NaCl"."""
    parts = regex.findall(r"\d+|\D", match[0])
    return join_names([number(part) if part.isdecimal() else part.upper() for part in parts])


# A hash or a UUID. Its first letters have been read as a word by the time that a digit shows it.
@RULES.of(DIGIT, r"(?<=\b[a-f]{0,7})[\da-f]{1,8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b")
@RULES.of(DIGIT, rf"(?<=\b[a-f]{{1,6}})\d{{1,32}}[a-f][\da-f]{{2,64}}{_TOKEN_ENDS}")
@RULES.of(DIGIT, rf"(?=[\da-f]{{6}})\d{{1,32}}[a-f]{{1,8}}\d[\da-f]{{0,64}}{_TOKEN_ENDS}")
# A British or Canadian postcode, and an IBAN.
@RULES.of("[A-Z]", rf"[A-Z]{{1,2}}\d[A-Z\d]?[ ]\d(?:[A-Z]{{2}}|[A-Z]\d){_TOKEN_ENDS}(?<![GTM]B)")
@RULES.of(
    "[A-Z]",
    r"[A-Z]{2}\d\d(?:(?:[ ][A-Z\d]{4}){3,7}|(?<!FY..)(?:[ ]\d{4}){1,2})"
    rf"(?:[ ]\d{{1,3}})?{_TOKEN_ENDS}",
)
# Capitals and digits that take turns, as in "X7K9QP" or "1Z999AA1".
@RULES.of(
    r"[A-Z\d]",
    r"(?=[A-Z\d]{5})(?!(?<=-)[1-9]\d00[A-Z]|\d{1,4}X\d{1,4}\b|\d[KQ]\d{2,4}\b)"
    rf"(?:[A-Z]{{1,6}}\d{{1,12}}[A-Z](?<!\b[A-Z]\d{{3}}[A-Z])|\d{{1,12}}[A-Z]{{1,8}}\d)"
    rf"[A-Z\d]{{0,32}}(?:-[A-Z\d]{{2,8}}){{0,6}}{_TOKEN_ENDS}",
)
def _code(match: Match) -> str:
    return each_character(match[0])


@RULES.of(DIGIT, r"(?<=\b[A-Z]{1,3}-)[1-9]\d00(?=[A-Z])")
@RULES.of(DIGIT, r"(?<=\b(?:I|US)-)\d\d?(?![.,]?\d)")
@RULES.of(DIGIT, r"(?<=\b[A-Z]\d{3}-|\b[HX]\.)\d{1,4}(?![.,]?\d)")
def _variant(match: Match) -> str:
    """The end of "A330-300", "H.264", "I-95" or "WH-1000XM5"."""
    return in_pairs(match[0])


# A range of cells, as in "B2:B50" or "$B$2:$B$50".
RULES.fixed(":", r"(?<=\b[A-Z]{1,2}\$?\d{1,5}):(?=\$?[A-Z]{1,2}\$?\d)", "to")
# "CVE-2024-3094" has a year in it, and "INV-2024-0042" is all digits.
RULES.of(DIGIT, r"(?<=CVE-)20\d\d(?=-\d)")(_variant)
RULES.of(DIGIT, r"(?<=CVE-20\d\d-)\d{4,7}")(read_groups)
RULES.of(DIGIT, r"(?<=\b[A-Z]{1,6}-)\d{2,12}(?:-\d{2,12}){1,4}(?![.,]?\d)")(read_groups)


@RULES.of(DIGIT, r"(?<=\b(?:[A-Z]{1,6}|i[3579])-)\d{3,32}+(?![.,]\d)")
@RULES.of(DIGIT, r"(?<=\p{Latin})(?<!\d[ ]?(?:[xh]|ft|lb|lbs|hr|min)|\bx)\d{1,32}+(?![.,:/]\d|%)")
def _after_letters(match: Match) -> str:
    """As in "B12", "A320", "I-405" or "INV-20431". What follows the digits is no unit."""
    digits = match[0]
    if len(digits) <= 2:
        return number(digits)
    found = _LETTERS_BEFORE.search(before(match))
    letters = found[0] if found else ""
    if _RECENT_YEAR.fullmatch(digits) and (letters == "FY" or len(letters) > 3):
        return year(int(digits))
    is_model = len(letters) == 1 or letters in ("US", "SR", "AES", "SHA", "RTX", "GTX", "SPF")
    is_short = len(digits) == 3 or letters in ("RTX", "GTX") or digits.endswith("00")
    if is_model and is_short and not (CODE.precedes(match) or CODE_OR_COUNT.precedes(match)):
        return in_pairs(digits)
    return each_digit(digits)
