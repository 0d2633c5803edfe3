"""Four digits that are a year, and not an amount or a code."""

from tnplan.english import code_cues
from tnplan.english.dates import MONTH_NAME
from tnplan.english.identifiers import INTEGER_ENDS, PLURAL_NOUN
from tnplan.english.numbers import number, year
from tnplan.english.topics import range_joint, word_before
from tnplan.english.words import BEFORE_AMOUNTS
from tnplan.numerals import DASH, DIGIT, NO_MORE_DIGITS
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_YEAR = r"(?:(?:1[1-9]|20)\d\d|10[1-9]\d)"
_ENDS_IN = r"\bend(?:s|ing|)[ ]in[ ]...."
"""What ends in 2027 may be a lease or a card's number."""

_BEFORE_YEARS = words("""
    in since until till from by before after during circa year the early late mid of fiscal
""")
_SIGN_OF_A_SUM = "[+*×=÷]"

BEFORE_MEASURES = Rules()

RULES = Rules()
"""The words before these show them to be years."""

LAST_RESORT = Rules()
"""Any other four digits are a year only if they are no code."""


@RULES.of(
    DIGIT,
    rf"(?P<first>{_YEAR}){DASH}(?P<last>{_YEAR}|\d\d){NO_MORE_DIGITS}(?!{PLURAL_NOUN})",
    unless=code_cues.CODE,
)
def _years(match: Match) -> str:
    """As in "1914-1918" or "2023-24"."""
    last = match["last"]
    last_words = year(int(last)) if len(last) == 4 else number(last)
    return f"{year(int(match['first']))} {range_joint(match)} {last_words}"


@RULES.of(DIGIT, rf"(?:19|20)\d\d(?<={_ENDS_IN}){INTEGER_ENDS}", unless=code_cues.ABOUT_CARDS)
@RULES.of(
    DIGIT,
    rf"{_YEAR}(?<=(?:\b(?i:{any_of(_BEFORE_YEARS)})|\b{MONTH_NAME}\.?(?:[ ]\d\d?,)?)[ ]....)"
    rf"(?<!{_ENDS_IN}|\b[Oo]ut[ ]of[ ]....){INTEGER_ENDS}",
)
@BEFORE_MEASURES.of(DIGIT, rf"{_YEAR}(?=[ ]?(?:B\.?C|A\.?D|CE\b))")
def _year(match: Match) -> str:
    return year(int(match[0]))


@LAST_RESORT.of(
    DIGIT,
    rf"(?<![\w#]|{_SIGN_OF_A_SUM}[ ]?){_YEAR}{INTEGER_ENDS}"
    rf"(?![ ]?{_SIGN_OF_A_SUM}|{PLURAL_NOUN}|[ ](?:more|fewer|other)\b)",
)
def _likely_year(match: Match) -> str:
    """A total of "twelve fifty" would be taken for 12.50."""
    is_amount = int(match[0]) < 1900 and word_before(match).rstrip(":") in BEFORE_AMOUNTS
    return number(match[0]) if is_amount else year(int(match[0]))
