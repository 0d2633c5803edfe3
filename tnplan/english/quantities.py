"""Numbers that count or measure something."""

import regex

from tnplan.english.numbers import cardinal, fraction, number, ordinal, year
from tnplan.english.words import POWERS, SCALE_LETTERS, STREETS
from tnplan.numerals import (
    AMOUNT,
    CURRENCY,
    DIGIT,
    INTEGER,
    ITEM,
    KEYCAP,
    NUMBER,
    PER,
    PRICED,
    QUANTITY,
    SIGN,
    SIGNED,
    UNFOLLOWED,
    UNIT,
    UNIT_ALONE,
    UNIT_ALONE_START,
    UP_TO,
    VULGAR,
    Number,
    amounts,
    plain_form,
    powered,
)
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.currencies import CURRENCIES
from tnplan.tables.units import PER_UNITS, UNITS

_SCALE_WORD = f"[ ](?P<scale>{any_of(POWERS.values())}){WORD_END}"
_SCALE = f"(?i:{_SCALE_WORD}|(?P<scale>{any_of(SCALE_LETTERS)}){WORD_END})"
_POWERS = {"2": "square ", "3": "cubic "}

RULES = Rules()


def _per(match: Match) -> str:
    if not match["per"]:
        return ""
    name = (UNITS.get(match["per"]) or PER_UNITS[match["per"]]).in_english(is_one=True)
    return f" per {powered(name, match['per_power'], _POWERS)}"


def _unit(match: Match, is_one: bool) -> str:
    name = match["unit"] and UNITS[match["unit"]].in_english(is_one)
    return (f" {powered(name, match['power'], _POWERS)}" if name else "") + _per(match)


def _amounts(match: Match) -> str:
    words = " to ".join(map(number, amounts(match)))
    scale = (match["scale"] or "").casefold()
    return f"{words} {SCALE_LETTERS.get(scale, scale)}".rstrip()


@RULES.of(
    SIGNED,
    rf"(?P<sign>{SIGN})(?P<amount>{AMOUNT}){UP_TO}?{_SCALE}?"
    rf"[ ]?(?![$¥]){CURRENCY}(?![ ]?\d|\p{{Latin}}){PER}?",
)
@RULES.of(
    PRICED,
    rf"(?P<sign>{SIGN}){CURRENCY}[ ]?(?P<amount>{AMOUNT})"
    rf"(?:[\-–](?P<upper>{AMOUNT}))?{_SCALE}?{PER}?",
)
def _money(match: Match) -> str:
    (major, minor), amount = CURRENCIES[match["currency"]], Number.parse(match["amount"])
    whole, places = int(amount.whole), amount.fraction.rstrip("0")
    cents = int(places.ljust(2, "0"))
    if match["scale"] or match["upper"] or (cents and (minor is None or len(places) > 2)):
        words = f"{_amounts(match)} {major.in_english(False)}"
    else:
        parts = [(whole, major)] if whole or not cents else []
        parts += [(cents, minor)] if cents and minor else []
        words = " and ".join(f"{cardinal(n)} {name.in_english(n == 1)}" for n, name in parts)
    return ("minus " if match["sign"] else "") + words + _per(match)


@RULES.of(DIGIT, f"(?P<amount>{INTEGER})(?i:st|nd|rd|th){WORD_END}")
def _ordinal(match: Match) -> str:
    return ordinal(int(Number.parse(match["amount"]).whole))


@RULES.of(DIGIT, f"{ITEM}(?=[ ])", kind="block")
def _item(match: Match) -> str:
    return f"{number(match['amount'])},"


@RULES.of(DIGIT, rf"[1-9]\d{{2,3}}(?=(?:[ ]\p{{Lu}}\w{{0,15}}\.?){{1,3}}[ ]{any_of(STREETS)}\b)")
def _house_number(match: Match) -> str:
    return year(int(match[0]))


@RULES.of(DIGIT, r"(?:24/7|50/50|20/20|9/11)(?!/?\d)")
def _idiom(match: Match) -> str:
    return " ".join(map(number, match[0].split("/")))


@RULES.of(rf"\d|{VULGAR}", rf"(?:(?P<whole>\d{{1,6}})[ ]?)?(?P<parts>{VULGAR})(?:{UNIT})?")
@RULES.of(
    DIGIT,
    rf"(?:(?P<whole>\d{{1,6}})[ \-](?=\d/))?(?P<parts>\d{{1,6}}[/⁄]\d{{1,6}}){UNFOLLOWED}"
    rf"(?:(?i:st|nd|rd|th)s?{WORD_END}|{UNIT})?",
)
def _fraction(match: Match) -> str:
    words = fraction(*map(int, regex.split("[/⁄]", plain_form(match["parts"]))))
    if match["whole"]:
        words = f"{number(match['whole'])} and {regex.sub('^one ', 'a ', words)}"
    return words + _unit(match, is_one=not match["whole"] and " over " not in words)


@RULES.of(DIGIT, rf"{AMOUNT}(?::{AMOUNT}){{1,3}}")
def _ratio(match: Match) -> str:
    return " to ".join(map(number, match[0].split(":")))


@RULES.of(DIGIT, r"""(?P<feet>\d)['′][ ]?(?P<inches>1[01]|\d)(?:["″]|'')""")
def _height(match: Match) -> str:
    return f"{number(match['feet'])} foot {number(match['inches'])}"


@RULES.of(SIGNED, rf"(?P<amount>{NUMBER})(?:%?{UP_TO})?[ ]?[%％]")
def _percent(match: Match) -> str:
    return f"{_amounts(match)} percent"


@RULES.of(DIGIT, KEYCAP)
def _keycap(match: Match) -> str:
    return number(match[0][0])


@RULES.of(
    SIGNED, rf"{QUANTITY}(?:{_SCALE_WORD}(?={UNIT})|(?P<scale>k|M|bn){WORD_END})?(?:{UNIT}|{PER})?"
)
def _quantity(match: Match) -> str:
    words = _amounts(match)
    return words + _unit(match, is_one=words in ("one", "minus one"))


@RULES.of(UNIT_ALONE_START, UNIT_ALONE)
def _unit_alone(match: Match) -> str:
    return _unit(match, is_one=False).lstrip()
