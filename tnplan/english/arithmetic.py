"""Mathematics in plain text: signs, functions and powers."""

from tnplan.english import topics
from tnplan.english.numbers import number
from tnplan.numerals import AMOUNT, DIGIT, SUBSCRIPT, SUPERSCRIPT, plain_form
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import pairs

_VARIABLE = r"(?:(?<![\p{L}'’])[b-zA-HJ-Zπθ]|\d[a-z]{1,2})"
_OPERAND = r"(?:[\d)²³%]|\b\p{L}|\d[a-z]{1,2})"
_MORE_OF_A_SUM = r"[\d.]{1,9}[ ][+×÷*][ ]"
_NAMED_POWERS = {"2": "squared", "3": "cubed"}
_FUNCTIONS = pairs("sin sine, cos cosine, tan tangent, ln natural log, sqrt square root")

BEFORE_MEASURES = Rules()
RULES = Rules()


@BEFORE_MEASURES.of(DIGIT, r"(?P<amount>\d(?:\.\d{1,9})?)[eE](?P<power>[\-+]?\d{1,3})\b")
def _scientific(match: Match) -> str:
    """As in "1e-5"."""
    power = number(match["power"].lstrip("+"))
    return f"{number(match['amount'])} times ten to the power of {power}"


@BEFORE_MEASURES.of(DIGIT, rf"{AMOUNT}(?=[ ]-[ ]\d)", after=topics.SUM)
@BEFORE_MEASURES.of(DIGIT, rf"{AMOUNT}(?=[ ]-[ ]{_MORE_OF_A_SUM})")
@BEFORE_MEASURES.of(DIGIT, rf"(?<=\d[ ][+×÷*][ ]){AMOUNT}(?=[ ]-[ ]\d)")
def _minuend(match: Match) -> str:
    """The 10 of "what is 10 - 3" or "10 - 3 × 2", which starts no range."""
    return number(match[0])


# A hyphen is a minus in an equation, in a sum, or beside a variable.
RULES.fixed("[-–]", rf"(?<={_OPERAND}[ ]?)[\-–](?=[ \w.+*×/()^²³$€£%\-]{{1,24}}=)", "minus")
RULES.fixed("[-–]", rf"(?<=(?:{_VARIABLE}|[²³])[ ])[\-–](?=[ ](?:[\d(]|[b-z]\b))", "minus")
RULES.fixed(
    "[-–]", rf"(?<={_OPERAND}[ ])[\-–](?=[ ](?:[\d(]|[a-z]\b))", "minus", after=topics.ABOUT_MATH
)
RULES.fixed(
    "-", rf"(?<=\d[ ])-(?=[ ]{_MORE_OF_A_SUM})|(?<=[+×÷*][ ][\d.]{{1,9}}[ ])-(?=[ ]\d)", "minus"
)
RULES.fixed("-", r"(?<=\d[ ])-(?=[ ][\d$€£])", "minus", after=topics.SUM)
RULES.fixed(
    "-", r"(?<=\([a-z])-(?=\d\))|(?<=[ (])-(?=[a-z]\b|\()", "minus", after=topics.ABOUT_MATH
)

# The products "3(x + 2)" and "a·b", and "|x - 3|".
RULES.fixed(
    r"\(",
    r"(?<=\d|\d[a-z]|[\da-z]\))\((?=\d{0,3}[a-z]?[ ]?[+\-−][ ]?[\da-z]{1,4}\))(?<!\d[\-–]\d\()",
    " times (",
)
RULES.fixed(r"\|", r"(?<=[ (])\|(?=[^\s|](?:[^|\n]{0,14}[^\s|])?\|)", "the absolute value of")
RULES.fixed(r"\|", r"(?<=[ (]\|[^\s|][^|\n]{0,15})\|", "")
RULES.fixed("·", r"(?<=\d|\b\p{L})·(?=\w)|(?<=\d[ ])·(?=[ ]\d)", "times")


@RULES.of("[fgh]", r"(?P<name>[fgh])(?P<primes>['′]?)(?=\((?:[a-z]|-?\d{1,3})[) (+\-])(?!\(s\))")
def _function(match: Match) -> str:
    """As in "f(x)"."""
    return f"{match['name']} prime of " if match["primes"] else f"{match['name']} of "


@RULES.of(
    "[sctl]", rf"(?P<name>{any_of(_FUNCTIONS)})(?=(?P<bracket>\()|[²³θ]|[ ](?:[xθ]\b|\d\d?°))"
)
def _named_function(match: Match) -> str:
    """As in "sin(x)" or "cos θ"."""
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
