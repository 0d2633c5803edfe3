"""Numbers that count or measure something."""

import regex

from tnplan.mandarin.numbers import cardinal, count, number
from tnplan.mandarin.words import MEASURE_WORDS, SCALES, SCORE_WORDS
from tnplan.numerals import (
    AMOUNT,
    CURRENCY,
    DASH,
    DIGIT,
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
    amounts,
    plain_form,
    powered,
)
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.currencies import CURRENCIES
from tnplan.tables.units import PER_UNITS, UNITS

_SCORE = any_of(SCORE_WORDS)
_POWERS = {"2": "平方", "3": "立方"}
_PARTS = {"%": "百分之", "％": "百分之", "‰": "千分之"}

RULES = Rules()


def _without_final_zeros(amount: str) -> str:
    return amount.rstrip("0").rstrip(".") or "0" if "." in amount else amount


def _per(match: Match) -> str:
    if not match["per"]:
        return ""
    name = (UNITS.get(match["per"]) or PER_UNITS[match["per"]]).mandarin
    return f"每{powered(name, match['per_power'], _POWERS)}"


@RULES.of(
    PRICED,
    rf"(?P<sign>{SIGN}){CURRENCY}[ ]?(?P<amount>{AMOUNT})"
    rf"(?:{DASH}(?P=currency)?(?P<upper>{AMOUNT}))?"
    rf"(?:[ ]?(?P<scale>{any_of(SCALES)}))?(?:[ ]?[美欧日港]?元)?{PER}?",
)
def _money(match: Match) -> str:
    exact = map(_without_final_zeros, amounts(match))
    name = (match["scale"] or "") + CURRENCIES[match["currency"]].major.mandarin
    return ("负" if match["sign"] else "") + "到".join(map(count, exact)) + name + _per(match)


@RULES.of(DIGIT, rf"{ITEM}(?=[ \p{{Han}}])", kind="block")
def _item(match: Match) -> str:
    return f"{number(match['amount'])}，"


@RULES.of(SIGNED, rf"(?P<amount>{NUMBER})(?:[%％]?{UP_TO})?[ ]?(?P<part>[%％‰])")
def _percent(match: Match) -> str:
    def share(written: str) -> str:
        return "负" * (written[0] in "-−") + _PARTS[match["part"]] + number(written.lstrip("-−"))

    return "到".join(map(share, amounts(match)))


@RULES.of(rf"\d|{VULGAR}", rf"(?P<sign>)(?P<whole>\d{{0,6}})(?P<parts>{VULGAR})")
@RULES.of(SIGNED, rf"(?P<sign>{SIGN})(?P<whole>)(?P<parts>\d{{1,9}}[/⁄]\d{{1,9}}){UNFOLLOWED}")
def _fraction(match: Match) -> str:
    above, below = map(int, regex.split("[/⁄]", plain_form(match["parts"])))
    whole = f"{number(match['whole'])}又" if match["whole"] else ""
    return f"{'负' if match['sign'] else ''}{whole}{cardinal(below)}分之{cardinal(above)}"


@RULES.of(DIGIT, rf"(?<={_SCORE}[是为了以：: ]{{0,3}})\d{{1,3}}-\d{{1,3}}{UNFOLLOWED}")
@RULES.of(DIGIT, rf"\d{{1,3}}-\d{{1,3}}(?=[ ]?[大险战完的]?{_SCORE})")
@RULES.of(DIGIT, rf"{AMOUNT}(?:[ ]?[:：][ ]?{AMOUNT}){{1,3}}")
def _ratio(match: Match) -> str:
    return "比".join(map(number, regex.split(r" ?[:：\-] ?", match[0])))


@RULES.of(DIGIT, KEYCAP)
def _keycap(match: Match) -> str:
    return number(match[0][0])


@RULES.of(UNIT_ALONE_START, UNIT_ALONE)
def _unit(match: Match) -> str:
    return powered(UNITS[match["unit"]].mandarin, match["power"], _POWERS) + _per(match)


@RULES.of(SIGNED, QUANTITY + UNIT)
def _measure(match: Match) -> str:
    words, unit = "到".join(map(count, amounts(match))), _unit(match)
    return (words.replace("负", "零下") if unit.endswith("氏度") else words) + unit


RULES.fixed("[2２]", f"(?<!第[ ]?)[2２](?=[ ]?{any_of(MEASURE_WORDS)})(?![ ]?年级)", "两")


@RULES.of(SIGNED, rf"(?P<amount>{SIGN}(?=\d){AMOUNT})(?<=\.\d0)(?=[ ]?[元块])")
def _price(match: Match) -> str:
    return count(_without_final_zeros(match["amount"]))


@RULES.of(SIGNED, QUANTITY)
def _quantity(match: Match) -> str:
    return "到".join(map(number, amounts(match)))
