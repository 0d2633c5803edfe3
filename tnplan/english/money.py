"""Amounts of money."""

from tnplan.english.attributes import NOUN, describes_a_noun
from tnplan.english.numbers import cardinal, number
from tnplan.english.topics import ABOUT_MATH, range_joint
from tnplan.english.units import PER, per_words
from tnplan.english.words import POWERS, SHORT_SCALES
from tnplan.numerals import (
    AMOUNT,
    CURRENCY,
    DIGIT,
    NUMBER_START,
    PRICE_START,
    RANGE_END,
    SIGN,
    Number,
    amounts,
)
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.currencies import CURRENCIES, Currency

_SCALE_WORDS = any_of([*POWERS.values(), "lakh", "crore"])
_SCALE = (
    rf"(?:[ \-](?P<scale>(?i:{_SCALE_WORDS})|bn|mil|[Cc]r|[MB](?![\-&]))"
    rf"|(?P<scale>(?i:{any_of(SHORT_SCALES)}))){WORD_END}"
)
_CODES = any_of(code for code in CURRENCIES if len(code) == 3 and code.isalpha())

RULES = Rules()
RULES.table(
    {"pp": "per person", "pa": "per annum", "pcm": "per month", "pw": "per week"},
    r"(?<=[$€£][\d,.]{1,9}[ ]?){}\b",
)


@RULES.of("€", r"€[ ]?(?P<whole>\d{1,3}(?:\.\d{3}){0,3}),(?P<cents>\d\d)(?![,.]?\d)")
@RULES.of(DIGIT, r"(?P<whole>\d{1,3}(?:\.\d{3}){0,3}),(?P<cents>\d\d)[ ]?€")
def _with_decimal_comma(match: Match) -> str:
    """As in "€4,50" or "1.234,50 €"."""
    whole = match["whole"].replace(".", "")
    return _major_and_minor(CURRENCIES["€"], whole, int(match["cents"]), is_singular=False)


def amount_words(match: Match) -> str:
    """A number or a range with its scale, such as "two to three million"."""
    if match["upper"]:
        words = f" {range_joint(match)} ".join(map(number, amounts(match)))
    else:
        words = number(match["amount"])
    if not match["scale"]:
        return words
    scale = match["scale"].casefold()
    return f"{words} {SHORT_SCALES.get(scale, scale)}"


@RULES.of(
    NUMBER_START,
    rf"(?P<sign>{SIGN})(?P<amount>{AMOUNT}){RANGE_END}?(?:{_SCALE})?"
    rf"[ ]?(?![$¥]){CURRENCY}(?![ ]?\d|\p{{Latin}})(?:{PER})?",
)
@RULES.of(
    PRICE_START,
    rf"(?P<sign>{SIGN}){CURRENCY}[ ]?(?P<sign>-(?=\d))?(?P<amount>{AMOUNT})"
    rf"(?:[\-–](?P<upper>{AMOUNT}))?(?:{_SCALE})?"
    rf"(?:[ ](?P<code>{_CODES}|dollars){WORD_END})?(?:{PER})?{NOUN}",
)
def _money(match: Match) -> str:
    """The currency stands before the amount, as in "$4.50", or after it, as in "4.50 EUR"."""
    currency = CURRENCIES.get(match["code"]) or CURRENCIES[match["currency"]]
    amount = Number.parse(match["amount"])
    decimals = amount.fraction.rstrip("0")
    minor = int(decimals.ljust(2, "0"))
    fits_minor_units = minor == 0 or (currency.minor is not None and len(decimals) <= 2)
    is_singular = describes_a_noun(match)
    if match["scale"] or match["upper"] or not fits_minor_units:
        words = f"{amount_words(match)} {currency.major.in_english(is_singular)}"
    else:
        words = _major_and_minor(currency, match["amount"].partition(".")[0], minor, is_singular)
    sign = "minus " if match["sign"] else ""
    return sign + words + per_words(match)


@RULES.of(DIGIT, r"(?P<pence>\d\d?)p(?!\w|[¹²³⁴-⁹]|[ ]?[=+\-])", unless=ABOUT_MATH)
def _pence(match: Match) -> str:
    """As in "50p"."""
    return _major_and_minor(CURRENCIES["£"], "0", int(match["pence"]), is_singular=False)


def _major_and_minor(currency: Currency, whole: str, minor: int, is_singular: bool) -> str:
    """Such as "four dollars and fifty cents". A part that is zero is left out, unless both are."""
    major = number(whole.lstrip("0") or "0")
    parts = []
    if major != "zero" or not minor:
        parts.append(f"{major} {currency.major.in_english(is_singular or major == 'one')}")
    if minor and currency.minor:
        parts.append(f"{cardinal(minor)} {currency.minor.in_english(is_singular or minor == 1)}")
    return " and ".join(parts)
