"""Numbers that count or measure something."""

from tnplan.english.attributes import NOUN
from tnplan.english.money import amount_words
from tnplan.english.numbers import cardinal, number, ordinal
from tnplan.english.unit_names import ENGLISH_UNITS
from tnplan.english.units import OWN_STOP, PER, UNIT, unit_words
from tnplan.english.words import POWERS
from tnplan.numerals import (
    DIGIT,
    INTEGER,
    KEYCAP,
    LIST_ITEM,
    NUMBER,
    NUMBER_START,
    QUANTITY,
    RANGE_END,
    ROW_OF_STARS,
    STAR,
    UNIT_ALONE,
    UNIT_ALONE_START,
    Number,
    filled_stars,
)
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of, first_of
from tnplan.tables.common_words import words

_ABBREVIATED = [*words("lb oz kg km hr min sec mo yr wk gal ft mL ml kWh GB"), "sq ft", "sq. ft"]

MARKERS = Rules()
"""Digits that mark an item, and are nothing else."""

RULES = Rules()
"""Numbers whose unit or ending shows what they are."""

LAST_RESORT = Rules()


@MARKERS.of(DIGIT, f"{LIST_ITEM}(?=[ ])", kind="block")
def _item(match: Match) -> str:
    return f"{number(match['amount'])},"


@MARKERS.of(DIGIT, KEYCAP)
def _keycap(match: Match) -> str:
    return number(match[0][0])


@RULES.of(
    DIGIT,
    r"(?P<amount>1?[4-9]|1[0-3]|2[02-9]|\d\d?(?=[ ]st|st[ ]?\d\d?[ ]?lb))(?:st|[ ]st(?=[ ]\d))\b",
)
def _stone(match: Match) -> str:
    """No ordinal is written as "14st"."""
    return f"{number(match['amount'])} stone"


@RULES.of(DIGIT, f"(?P<amount>{INTEGER})(?i:st|nd|rd|th){WORD_END}")
def _ordinal(match: Match) -> str:
    return ordinal(int(Number.parse(match["amount"]).whole))


@RULES.of(DIGIT, r"(?P<amount>49|76)ers\b")
def _team(match: Match) -> str:
    """As in "the 49ers"."""
    return f"{number(match['amount']).removesuffix('e')}ers"


@RULES.of(DIGIT, r"""(?P<feet>\d\d?)['′’][ ]?(?P<inches>1[01]|\d)(?:["″”]|''|(?![\w.]))""")
def _height(match: Match) -> str:
    """As in 6'2", for a person."""
    return f"{number(match['feet'])} foot {number(match['inches'])}"


@RULES.of(
    DIGIT, r"(?P<amount>\d\d?)[ ]?(?:ct|kt|[kK])(?=[ ](?:(?:white|rose|yellow|solid)[ ])?gold)"
)
def _carats(match: Match) -> str:
    """As in "18K gold"."""
    return f"{number(match['amount'])} {'carat' if 'c' in match[0] else 'karat'}"


@RULES.of(DIGIT, r"(?P<amount>[1-6](?:\.5)?)[ ]?(?P<room>BR|BA(?<=BR/(?:\d|\d\.5)BA))\b")
def _rooms(match: Match) -> str:
    """As in "2BR/1BA"."""
    return f"{number(match['amount'])} {'bath' if match['room'] == 'BA' else 'bedroom'}"


@RULES.of(DIGIT, r"(?P<amount>\d\d?)Y(?=[ ](?:yield|Treasury|note|bond|fixed))")
def _term(match: Match) -> str:
    """As in "the 10Y yield"."""
    return f"{number(match['amount'])} year"


@RULES.of(DIGIT, r"(?P<first>\d\d?)(?:N[ /]?(?P<second>\d\d?)D|D[ /]?(?P<second>\d\d?)N)\b")
def _nights_and_days(match: Match) -> str:
    """The length of a tour, as in "3N/4D"."""
    names = ("night", "day") if match[0].endswith("D") else ("day", "night")
    return f"{number(match['first'])} {names[0]}, {number(match['second'])} {names[1]}"


@RULES.of(DIGIT, r"\d\d?(?=W[ ]?[x×/ \-][ ]?\d\d\b|W[ ]?[x×/ ][ ]?\d\dL|L(?<=W[ ]?[x×/ ][ ]?...))")
def _before_a_letter(match: Match) -> str:
    """The letters of "34W x 32L" and "5W-30" are no units."""
    return number(match[0])


@RULES.of(NUMBER_START, rf"(?P<amount>{NUMBER})(?:%?{RANGE_END})?[ ]?[%％]")
def _percent(match: Match) -> str:
    return f"{amount_words(match)} percent"


@RULES.of(NUMBER_START, rf"(?P<amount>{NUMBER})[ ]?{STAR}\ufe0f?")
def _stars(match: Match) -> str:
    """As in "4.8★"."""
    return f"{amount_words(match)} {'star' if match['amount'] == '1' else 'stars'}"


@RULES.of(STAR, ROW_OF_STARS)
def _row_of_stars(match: Match) -> str:
    count = filled_stars(match[0])
    return f"{cardinal(count)} {'star' if count == 1 else 'stars'}"


@RULES.of(
    NUMBER_START,
    rf"{QUANTITY}(?:[ ](?P<scale>{any_of(POWERS.values())}))?(?:{UNIT}|{PER}){NOUN}",
)
def _measure(match: Match) -> str:
    """A number or a range with its unit, as in "2-3 kg" or "5 million km/h"."""
    amount = amount_words(match)
    return amount + unit_words(match, is_one=amount in ("one", "minus one"))


@RULES.of(
    first_of(_ABBREVIATED), rf"(?<=\bper[ ])(?P<unit>{any_of(_ABBREVIATED)}){WORD_END}{OWN_STOP}?"
)
def _unit_after_per(match: Match) -> str:
    """As in "per lb." or "per sq. ft."."""
    return ENGLISH_UNITS[match["unit"]].in_english(is_one=True)


@RULES.of(
    first_of(_ABBREVIATED),
    rf"(?<=\b(?P<count>(?i:{any_of(map(cardinal, range(1, 13)))}))[ ])"
    rf"(?P<unit>{any_of(_ABBREVIATED)})\.(?=[ ]\p{{Ll}})",
)
def _unit_after_number_word(match: Match) -> str:
    """As in "one lb. beef"."""
    return ENGLISH_UNITS[match["unit"]].in_english(is_one=match["count"].lower() == "one")


@RULES.of(UNIT_ALONE_START, UNIT_ALONE)
def _unit_alone(match: Match) -> str:
    return unit_words(match, is_one=False).lstrip()


LAST_RESORT.of(NUMBER_START, QUANTITY)(amount_words)
