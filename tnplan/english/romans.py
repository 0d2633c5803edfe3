"""Roman numerals, which the word before them tells from letters."""

from tnplan.english import topics
from tnplan.english.abbreviations import STANDS_ALONE
from tnplan.english.numbers import cardinal, ordinal
from tnplan.numerals import ROMAN, roman_value
from tnplan.scanner import Match, Rules, any_of

RULES = Rules()


@RULES.of(
    "[IVXLC]",
    rf"(?<=\b(?i:{any_of(topics.NUMBERED_THINGS)})\.?[ ])"
    rf"(?!(?<=\b\p{{Ll}}{{1,9}}[ ])I[ '’]|[LC]\b){ROMAN}{STANDS_ALONE}",  # Not "the book I read".
)
@RULES.of("[Ⅰ-Ⅻⅰ-ⅻ]", "[Ⅰ-Ⅻⅰ-ⅻ]")
def _roman(match: Match) -> str:
    return cardinal(roman_value(match[0]))


@RULES.of(
    "[IVX]",
    rf"(?<=\b{any_of(topics.RULERS)}[ ])"
    rf"(?!I[ ](?!of\b)\p{{Ll}}|.\.[ ]\p{{Lu}}){ROMAN}(?![\w\-]|['’][^s])",  # Not "John V. Smith".
)
def _regnal_number(match: Match) -> str:
    """Reads "Henry VIII" as "Henry the eighth"."""
    return f"the {ordinal(roman_value(match[0]))}"


@RULES.of(
    "[IV]",
    r"(?<=\b(?i:stage|type|class|phase|grade)[ ])(?P<numeral>I{1,3}|IV)(?P<letter>[A-Ca-c])\b",
)
def _stage(match: Match) -> str:
    """As in "stage IIIA"."""
    return f"{cardinal(roman_value(match['numeral']))} {match['letter'].upper()}"


@RULES.of("[IVX]", rf"(?=II|VI|XI[IV]|XV){ROMAN}{STANDS_ALONE}")
def _unmistakable_roman(match: Match) -> str:
    return cardinal(roman_value(match[0]))
