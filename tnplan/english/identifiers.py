"""Digits that the words around them make an identifier, which is read digit by digit."""

from tnplan.cues import Cue
from tnplan.english import code_cues, topics
from tnplan.english.numbers import each_digit, number
from tnplan.english.phones import read_groups
from tnplan.english.topics import word_before
from tnplan.english.words import BEFORE_AMOUNTS, NOT_PLURALS
from tnplan.numerals import DIGIT
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

INTEGER_ENDS = r"(?![.,:/]?\d|[\-–]\d)"
PLURAL_NOUN = (
    rf"[ ](?!{any_of(NOT_PLURALS)}\b)"
    r"(?:[a-z]{1,14}[a-rt-z]s|people|(?:wo)?men|children|feet|percent)\b"
)
NOT_COUNTING = rf"(?!(?<=0){PLURAL_NOUN})"
"""A round number before a plural counts something, as in "order 500 chairs"."""

_GROUPS = rf"\d{{3,32}}(?:[ \-]\d{{3,8}}){{0,5}}(?:-\d{{1,2}})?{INTEGER_ENDS}"
_LONG_GROUPS = rf"(?=\d{{4}}|\d{{3}}[ \-]\d){_GROUPS}"
_EXCHANGE = r"\.(?:HK|SS|SZ|KS|TW|NS|AX|TO|DE|PA|[TLB])\b(?!\.\w)"
"""The end of a ticker, as in "0700.HK"."""

_PLAIN_NUMBER = Cue(
    ["the number", "a number", "total number", "atomic number", "mass number", "the numbers"],
    between=r"(?:[ ](?:is|are|was))?[ ](?:\d{1,4},?[ ](?:and[ ])?){0,4}",
)
_MODEL = Cue(words("model part item style article"), between=r"(?:[ ](?:number|no\.|is)){0,2}:?[ ]")
_TEXT_TO = Cue(words("text texting sms reply forward"), between=r"(?:[ ][^ ]{1,16}){1,3}[ ]to[ ]")
_IN_ORDER = Cue(["in order"], within=24)
_SHORT_CODE_WORD = Cue(
    words("flight flights ext extension"), between=r"\.?[ ](?:number[ ]|\#)?(?:[A-Z\d]{2}[ ]?)?"
)
_FILE_MODES = Cue(["chmod"], within=80)
_BINARY = Cue(["binary", "base 2"])

BEFORE_MEASURES = Rules()
"""The letters after these numbers are no units, as in "tax code 1257L"."""

RULES = Rules()
LAST_RESORT = Rules()


def _add(pattern: str, after: Cue | None = None, unless: Cue | None = None) -> None:
    RULES.of(DIGIT, pattern, after=after, unless=unless)(read_groups)


BEFORE_MEASURES.of(
    DIGIT, r"\d{4,12}(?=[A-Z]{1,2}\b)(?![KMW]\b|[GM]B)", after=code_cues.ABOUT_CODES
)(read_groups)

# After a word that announces a code.
_add(_LONG_GROUPS + NOT_COUNTING, after=code_cues.CODE)
_add(_LONG_GROUPS + NOT_COUNTING, after=code_cues.CODE_OR_COUNT, unless=_IN_ORDER)
# Three digits count things more often, as in "order 175 wings", so they need a surer cue.
_add(rf"{_GROUPS}(?!{PLURAL_NOUN})", after=code_cues.CODE)
_add(_GROUPS + NOT_COUNTING, after=_SHORT_CODE_WORD)
# They count nothing in "order 123 has shipped", where they name the subject.
_add(
    r"\d{3}(?=:(?!\d)|[ ](?:is|was|has|will|shipped|ships|arrived|arrives)\b)",
    after=code_cues.CODE_OR_COUNT,
    unless=_IN_ORDER,
)
_add(_LONG_GROUPS, after=code_cues.NAMED_NUMBER, unless=_PLAIN_NUMBER)
_add(rf"{_LONG_GROUPS}(?!{PLURAL_NOUN})", after=code_cues.SECRET_IS)
_add(rf"\d{{2,8}}-\d{{2,8}}{INTEGER_ENDS}", after=_MODEL)
_add(rf"(?<=\#)\d{{4,32}}{INTEGER_ENDS}")
_add(rf"\d{{5,32}}(?<=\b[A-Z]{{2,5}}[ ]\d{{5,32}})(?<!000){INTEGER_ENDS}")
_add(rf"\d{{4,6}}{INTEGER_ENDS}(?!{PLURAL_NOUN})", after=_TEXT_TO)
# Emergency numbers.
_add(rf"(?:[2-9]11|988|999|11[12]|101|000){INTEGER_ENDS}", after=code_cues.ABOUT_CALLS)
_add(rf"911{INTEGER_ENDS}(?!{PLURAL_NOUN})|988(?=[ ](?i:lifeline|hotline|suicide|crisis))")
# An Australian postcode.
_add(rf"\d{{4}}(?<=\b(?:NSW|VIC|QLD|TAS|ACT|WA|SA|NT)[ ]....){INTEGER_ENDS}")
# Octal and binary.
_add(rf"[4-7][0-7][0-7]{INTEGER_ENDS}(?!{PLURAL_NOUN})", after=_FILE_MODES)
_add(rf"[01]{{3,32}}{INTEGER_ENDS}", after=_BINARY)
_add(r"[01]{3,32}(?=₂|[ ]in[ ]binary)")
# A ticker.
_add(rf"\d{{4,6}}(?={_EXCHANGE})")
RULES.fixed(r"\.", rf"(?<=\b(?:\d{{4,6}}|[A-Z]{{3,5}}))(?={_EXCHANGE})\.", "dot")


@LAST_RESORT.of(DIGIT, rf"\d{{5,32}}(?<!000){INTEGER_ENDS}(?!{PLURAL_NOUN})")
def _long_number(match: Match) -> str:
    """Whoever writes a long amount parts its thousands, except in a sum."""
    digits = match[0]
    if topics.ABOUT_MATH.precedes(match):
        return number(digits)
    is_amount = digits.endswith("00") or word_before(match) in ("", *BEFORE_AMOUNTS)
    is_announced = not digits.endswith("00") and code_cues.ABOUT_CODES.precedes(match)
    is_code = len(digits) >= 8 or is_announced or not is_amount
    return each_digit(digits) if is_code else number(digits)
