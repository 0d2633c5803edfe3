"""Signs whose meaning depends on what they stand between: x, a hyphen, > and their like."""

import regex

from tnplan.english import topics
from tnplan.english.numbers import in_pairs, number
from tnplan.numerals import AMOUNT, DIGIT, SUBSCRIPT, SUPERSCRIPT, plain_form
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import pairs, words

_VARIABLE = r"(?:(?<![\p{L}'’])[b-zA-HJ-Zπθ]|\d[a-z]{1,2})"
_OPERAND = r"(?:[\d)²³]|\b\p{L}|\d[a-z]{1,2})"
_ENDS_IN_OPERAND = regex.compile(r"(?:[\d)²³]|\b\p{L}|\d[a-z])[ ]?\Z", regex.REVERSE)
_NAMED_POWERS = {"2": "squared", "3": "cubed"}
_RELATIONS = {
    "<": "less than",
    ">": "greater than",
    "≤": "less than or equal to",
    "<=": "less than or equal to",
    "≥": "greater than or equal to",
    ">=": "greater than or equal to",
    "≈": "approximately",
}
_FUNCTIONS = pairs("sin sine, cos cosine, tan tangent, ln natural log, sqrt square root")
_LENGTHS = any_of(
    words("""
    mm cm m yd yard yards meter meters metre metres in inch inches ft feet foot px pixel pixels pan baking dish grid matrix rug room board
    sheet photo print frame card cards tile tiles
    """)
)
_SIDE = rf"{AMOUNT}(?:[ ]?[½¼¾])?"
_LENGTH_ENDS = rf"""(?:["”″'’′]|[ \-]?{_LENGTHS}\b)"""

BEFORE_MEASURES = Rules()
RULES = Rules()


@BEFORE_MEASURES.of(
    DIGIT,
    r"(?P<width>\d{3,4})[ ]?[x×][ ]?(?P<height>\d{3,4})(?![.,]?\d|[ ]?[=x×])",
    unless=topics.ABOUT_MATH,
)
def _resolution(match: Match) -> str:
    return f"{in_pairs(match['width'])} by {in_pairs(match['height'])}"


@BEFORE_MEASURES.of(DIGIT, r"(?P<amount>\d(?:\.\d{1,9})?)[eE](?P<power>[\-+]?\d{1,3})\b")
def _scientific(match: Match) -> str:
    power = number(match["power"].lstrip("+"))
    return f"{number(match['amount'])} times ten to the power of {power}"


@BEFORE_MEASURES.of(DIGIT, r"1[x×](?=/[a-z]{2}|[ ](?:a|per|daily|weekly|monthly)\b)")
def _once(match: Match) -> str:
    return "once"


@BEFORE_MEASURES.of(DIGIT, rf"{AMOUNT}(?=[ ]-[ ]\d)", after=topics.SUM)
def _minuend(match: Match) -> str:
    """The 10 of "what is 10 - 3", which starts no range."""
    return number(match[0])


# A hyphen is a minus in an equation, in a sum, or beside a variable.
RULES.fixed("[-–]", rf"(?<={_OPERAND}[ ]?)[\-–](?=[ \w.+*×/()^²³\-]{{1,24}}=)", "minus")
RULES.fixed("[-–]", rf"(?<=(?:{_VARIABLE}|[²³])[ ])[\-–](?=[ ](?:[\d(]|[b-z]\b))", "minus")
RULES.fixed(
    "[-–]", rf"(?<={_OPERAND}[ ])[\-–](?=[ ](?:[\d(]|[a-z]\b))", "minus", after=topics.ABOUT_MATH
)
RULES.fixed("-", r"(?<=\d[ ])-(?=[ ]\d)", "minus", after=topics.SUM)
RULES.fixed(
    "-", r"(?<=\([a-z])-(?=\d\))|(?<=[ (])-(?=[a-z]\b|\()", "minus", after=topics.ABOUT_MATH
)

RULES.table(
    pairs("W wide, D deep, H high, L long"),
    r"""(?<=\d(?:["”″]|[ ]?cm[ ]|[ ]in\.[ ])[ ]?){}(?![\w\-'’])""",
)
# Sizes are "by", and products are "times".
RULES.fixed("[x×]", rf"(?<=\d[ ]?)[x×](?=[ ]?{_SIDE}(?:[ ]?[x×][ ]?{_SIDE})?{_LENGTH_ENDS})", "by")
RULES.fixed("[x×]", rf"(?<=\d(?:{_LENGTH_ENDS}\.?|[\"”″]?[ ]?[WHDL])[ ]?)[x×](?=[ ]?\d)", "by")
RULES.fixed("[x×]", r"(?<=\b(?:a|an|size|measures)[ ][\d.]{1,5}[ ])[x×](?=[ ]\d)", "by")
RULES.fixed("[x×]", r"(?<=\d)[x×](?=\d{1,9}[ ]?=|10[\^⁻²³⁴-⁹])", "times")
RULES.fixed("[x×]", r"(?<=\d)[x×](?=\d)", "by", unless=topics.ABOUT_MATH)
RULES.fixed("x", r"(?<=[\d%)][ ]|\d)x(?=[ ]?[\d$€£(])(?<!\dx(?=[ ]?\())", "times")
RULES.fixed("x", r"(?<=\d)x(?=[ ][a-zA-Z]{2}|/[a-z]{2})", "times", unless=topics.ABOUT_MATH)
RULES.fixed(
    "x", r"(?<=\p{L}{2}[ ]\(?)x(?=[ ]?\d\d?(?![\d_]))(?!86|64)", "times", unless=topics.ABOUT_MATH
)
RULES.fixed(
    r"\(",
    r"(?<=\d|\d[a-z]|[\da-z]\))\((?=\d{0,3}[a-z]?[ ]?[+\-−][ ]?[\da-z]{1,4}\))(?<!\d[\-–]\d\()",
    " times (",
)
RULES.fixed(r"\|", r"(?<=[ (])\|(?=[^\s|](?:[^|\n]{0,14}[^\s|])?\|)", "the absolute value of")
RULES.fixed(r"\|", r"(?<=[ (]\|[^\s|][^|\n]{0,15})\|", "")
RULES.fixed("·", r"(?<=\d|\b\p{L})·(?=\w)|(?<=\d[ ])·(?=[ ]\d)", "times")

# The steps through a menu.
RULES.fixed(
    "[>›»]",
    r"(?<=\b\p{Lu}[\w&\-]{1,20}(?:[ ][\w&]{1,16}){0,2}[*`\"”]?[ ])[>›»](?=[ ][*`\"“]?\p{Lu}[\p{L}\-])",
    "then",
)
RULES.fixed(
    r"[>›»→\-]",
    r"(?<=\p{L}{2}[*`\"”]?[ ]?)(?:[>›»→]|->)(?=[ ]?[*`\"“]?\p{L}[\p{L}\-])(?<!\b[A-Z]{3}[ ]?→)",
    "then",
    after=topics.ABOUT_MENUS,
)


@RULES.of("[<>≤≥≈]", r"(?:[≤≥≈]|[<>]=|(?<=[\w)²³][ ])[<>](?=[ ])|[<>](?=[ ]?[\d$€£]))")
def _relation(match: Match) -> str:
    """After a variable or a number it is the sentence's verb."""
    words = _RELATIONS[match[0]]
    return f"is {words}" if _ENDS_IN_OPERAND.search(before(match)) else words


@RULES.of("[fgh]", r"(?P<name>[fgh])(?P<primes>['′]?)(?=\((?:[a-z]|-?\d{1,3})[) (+\-])(?!\(s\))")
def _function(match: Match) -> str:
    return f"{match['name']} prime of " if match["primes"] else f"{match['name']} of "


@RULES.of(
    "[sctl]", rf"(?P<name>{any_of(_FUNCTIONS)})(?=(?P<bracket>\()|[²³θ]|[ ](?:[xθ]\b|\d\d?°))"
)
def _named_function(match: Match) -> str:
    name = _FUNCTIONS[match["name"]]
    return f"{name} of " if match["bracket"] else name


RULES.fixed(
    "!",
    r"(?<=\d|\bn)!(?=[ ]?[=/×]|[ ](?:is|equals|means|ways|possible|arrangements)\b)",
    "factorial",
)


@RULES.of(rf"[⁺⁻]|{SUPERSCRIPT}", rf"(?P<count>{SUPERSCRIPT}?)(?P<sign>[⁺⁻])(?!{SUPERSCRIPT})")
def _charge(match: Match) -> str:
    """Of an ion, as in "Ca²⁺"."""
    sign = "plus" if match["sign"] == "⁺" else "minus"
    return f"{number(plain_form(match['count']))} {sign}" if match["count"] else sign


@RULES.of(
    rf"[\^⁻]|{SUPERSCRIPT}",
    rf"\^(?P<power>-?\d{{1,6}}(?:\.\d{{1,3}})?|(?=[\w(]))|(?P<power>⁻?{SUPERSCRIPT}{{1,6}})",
)
def _power(match: Match) -> str:
    power = plain_form(match["power"])
    if not power:  # As in "2^n", where the exponent is the next piece.
        return "to the power of"
    return _NAMED_POWERS.get(power) or f"to the power of {number(power)}"


@RULES.of(f"{SUBSCRIPT}|[①-⑳]", f"{SUBSCRIPT}{{1,6}}|[①-⑳]")
def _small_number(match: Match) -> str:
    return number(plain_form(match[0]))
