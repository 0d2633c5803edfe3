"""A slash between words or measures, which may be "per", "or", "over" or nothing."""

import regex

from tnplan.english import topics
from tnplan.english.topics import word_before
from tnplan.english.unit_names import DIVISORS, IMPERIAL_UNITS
from tnplan.numerals import SUPERSCRIPT
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words
from tnplan.tables.units import PER_UNITS

_SYMBOL = r"[°℉℃]\p{L}?|\p{L}{1,6}"
_PRICE = r"[$€£]\d[\d.,]{0,9}"
_LAST_UNIT = regex.compile(r"[°℉℃]?\p{L}*(?=\.?[ ]?\Z)")
_TIME_UNITS = words("h hr hours min")
_RATE_UNITS = [*_TIME_UNITS, *words("m mL ml L g kg km")]
_COMMON_DIVISORS = any_of([*PER_UNITS, *words("hr min sec kg lb oz mL µL μL km")])
_FIRST_CHOICES = any_of(words("he him his true yes on pass"))
_SECOND_CHOICES = any_of(words("she her hers false no off fail"))

RULES = Rules()


@RULES.of(
    "/", rf"(?<=\d[ ]?(?:{_SYMBOL}|mL/min)\.?[ ]?)/(?=[ ]?[\d.,]{{1,7}}[ ]?(?P<unit>{_SYMBOL}))"
)
def _between_measures(match: Match) -> str:
    """The slash of "100 mg/5 mL", of "350°F/175°C", or of "5 mg/325 mg"."""
    last_unit = _LAST_UNIT.search(before(match)[-10:])
    left = last_unit[0] if last_unit else ""
    right = match["unit"]
    is_conversion = (left in IMPERIAL_UNITS) != (right in IMPERIAL_UNITS)
    if is_conversion and right not in _TIME_UNITS:
        return "or"
    return "per" if left != right and right in _RATE_UNITS else ","


# "CFU/mL", "10⁹/L" and "requests/s".
@RULES.of("/", rf"(?<=\p{{Lu}}{{2}}|\d[ ]U|0{SUPERSCRIPT}{{1,2}}|\^\d\d?)/(?P<per>mL|dL|L|kg|s)\b")
@RULES.of("/", r"(?<=\d[kKM]?[ ][a-z]{2,12})/(?P<per>s)\b")
@RULES.of("/", rf"(?<=[\p{{Ll}}%])/(?P<per>{_COMMON_DIVISORS}){WORD_END}")
def _per(match: Match) -> str:
    """As in "2 tablets/day", but not in "day/night"."""
    name = DIVISORS[match["per"]].in_english(is_one=True)
    is_choice = word_before(match) in PER_UNITS
    return f"or {name}" if is_choice else f"per {name}"


# Any other divisor after an amount: "500 sheets/ream", "2 min/side" or "$5/100g".
RULES.fixed("/", r"(?<=\d[ ][a-z]{2,12}s)/(?=[a-z]{2,12}[a-rt-z]\b)", "per")
RULES.fixed("/", r"(?<=\d[ ]?(?:min|mg|g|oz|cal|kcal|GB|hrs))/(?=[a-z]{3})", "per")
RULES.fixed("/", rf"(?<={_PRICE})/(?=\d|[a-z]{{3}}|sq)", "per")
# An offer such as "4/$5".
RULES.fixed("/", rf"(?<=\b\d\d?)/(?=[$€£]\d)(?<!{_PRICE}/)", "for")
# "f/1.8", "and/or", "I/O" and "A/B" have no word for their slash.
RULES.fixed("/", r"(?<=\bf)/(?=\d)|(?<=\band)/(?=or\b)", " ")
RULES.fixed("/", r"(?<=\b[A-Z])/(?=[A-Z]\b(?!/))(?<!\b[A-Z]/[A-Z]/)", " ")
# Quotients: "9 / 3", "x/2", "(a + b)/2" and "a/b".
RULES.fixed("/", r"(?<=[\d)][ ])/(?=[ ][\d(])", "divided by")
RULES.fixed("/", r"(?<=(?:\b|\d)[a-zπ]|[)²³π])/(?=[\d(√])|(?<=[\d)])/(?=[(√π]|[a-z]\b)", "over")
RULES.fixed("/", r"(?<=\b[a-z])/(?=[a-z]\b)", "over", after=topics.ABOUT_MATH)
# Words: "he/she", "upgrade / update" and "w/ milk".
RULES.fixed("/", rf"(?<=\b(?i:{_FIRST_CHOICES}))/(?=(?i:{_SECOND_CHOICES})\b)", "or")
RULES.fixed("/", r"(?<=\p{L}{2}[ ])/(?=[ ]\p{L}{2})", "slash")
RULES.fixed("[wW]", r"[wW]/(?![a-z]\b|/)", "with")
