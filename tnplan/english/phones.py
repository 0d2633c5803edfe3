"""Telephone numbers, and other groups of digits whose shape shows that they are no amounts."""

import regex

from tnplan.cues import Cue
from tnplan.english.code_cues import ABOUT_CALLS, ABOUT_CARDS
from tnplan.english.numbers import each_digit, number
from tnplan.english.short_forms import STATES
from tnplan.english.topics import word_before
from tnplan.numerals import DIGIT, DIGIT_GROUPS
from tnplan.scanner import Match, Rules, any_of

_ENDS = r"(?![\-.:]?\d)"
_LAST_DIGITS = r"(?P<digits>\d{3,5})\b"
_STATE = any_of([*STATES, *STATES.values()])
# +44 20 7946 0958
_INTERNATIONAL = r"\+\d{1,3}[ .\-]?(?:\(\d{1,4}\)[ ]?\d{0,2}|\d{1,5})(?:[ .\-]?\d{2,5}){2,4}"
_SHAPES = (
    # (212) 555-0100
    r"(?:1[ .\-])?(?:\(\d{3}\)[ \-]?|\d{3}[.\-])\d{3}[ .\-]\d{4}",
    # 555-0134, but not a range such as 500-1000 or 750-1250
    r"555-\d{4}|[2-9]\d\d-(?!\d\d00|(?<=0-)[1-9]\d\d0)\d{4}",
    # 020 7946 0958
    r"(?:0\d{2,4}|\(0\d{1,4}\))(?:[ ]\d{3,8}){1,3}",
    # 485 777 3456
    r"[1-9]\d\d[ ]\d{3}[ ]\d{4}",
    # A card number
    r"\d{4}(?:[ ]\d{4}){3}",
    DIGIT_GROUPS,
    r"\d{3,10}(?:-\d{3,10}){2,4}",
)
_SORT_CODE = Cue(["sort code"])

RULES = Rules()


# A ZIP code after its state, the end of "****4417", a sort code, and telephone numbers.
@RULES.of(DIGIT, rf"\d{{5}}(?<=,[ ]{_STATE},?[ ].....)(?:-\d{{4}})?(?!\d)")
@RULES.of(DIGIT, r"\d{3,5}\b(?<=\*{2}[ \-]?\d{3,5})(?<!\d\*{2}[ ]?\d{3,5})")
@RULES.of(DIGIT, rf"\d\d[\- ]\d\d[\- ]\d\d{_ENDS}", after=_SORT_CODE)
@RULES.of(DIGIT, rf"(?:1[ ])?\d{{3,4}}(?:[ ]\d{{2,4}}){{1,3}}{_ENDS}", after=ABOUT_CALLS)
@RULES.of(r"[\d(]", f"(?:{'|'.join(_SHAPES)}){_ENDS}")
@RULES.of(r"\+", _INTERNATIONAL + _ENDS)
def read_groups(match: Match) -> str:
    """Digit by digit, with a pause between groups."""
    groups = ", ".join(map(each_digit, regex.findall(r"\d+", match[0])))
    return f"plus {groups}" if match[0][0] == "+" else groups


# What hides all of a number but its end, as in "XXXX-4417".
@RULES.of("[x….]", rf"(?<=[ (])(?:x|…|\.\.\.){_LAST_DIGITS}", after=ABOUT_CARDS)
@RULES.of("[xX•●]", rf"[xX•●]{{3,12}}[ \-]?(?:[xX•●]{{2,4}}[ \-]?){{0,3}}{_LAST_DIGITS}")
def _masked(match: Match) -> str:
    digits = each_digit(match["digits"])
    return digits if word_before(match) in ("in", "ending", "with") else f"ending in {digits}"


@RULES.of(DIGIT, r"1-(?P<area>8\d\d)(?=-[A-Z])")
def _toll_free(match: Match) -> str:
    """The start of "1-800-FLOWERS"."""
    area = match["area"]
    return f"one, {number(area) if area == '800' else each_digit(area)}"


@RULES.of("x", r"(?<=[ (])x(?P<digits>\d{3,5})\b", after=ABOUT_CALLS)
@RULES.of("x", r"(?<=\d{4},?[ ])x(?P<digits>\d{2,5})\b")
def _extension(match: Match) -> str:
    """As in "555-0100 x204"."""
    return f"extension {each_digit(match['digits'])}"


@RULES.of(DIGIT, r"(?<=\b(?i:press|dial|enter|use)[ ]\*)\d{1,4}\b(?!\*)")
def _star_code(match: Match) -> str:
    """As in "dial *67". The star has been taken for emphasis by then, and has made no sound."""
    return f"star {each_digit(match[0])}"
