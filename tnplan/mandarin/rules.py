"""One rule for each kind of Mandarin expression. The first that matches wins."""

from tnplan.mandarin.numbers import decimal, each_digit, integer
from tnplan.mandarin.words import CURRENCIES, MEASURE_WORDS, SCALES, SYMBOLS
from tnplan.numerals import AMOUNT, DOTTED, KEYCAP, NUMBER, PERCENT, SIGN, Number
from tnplan.scanner import Match, Rule, any_of


def _number(match: Match) -> str:
    return decimal(Number.of(match))


def _percent(match: Match) -> str:
    number = Number.of(match)
    return ("负" if number.negative else "") + "百分之" + decimal(number._replace(negative=False))


def _dotted(match: Match) -> str:
    return "点".join(map(integer, match[0].split(".")))


def _money(match: Match) -> str:
    amount = Number.of(match)
    words = decimal(amount._replace(fraction=amount.fraction.rstrip("0０")))
    count = "两" if words == "二" else words
    return count + (match["scale"] or "") + CURRENCIES[match["currency"]]


RULES = [
    Rule(f"{SIGN}(?P<currency>{any_of(CURRENCIES)}){AMOUNT}(?P<scale>{any_of(SCALES)})?", _money),
    Rule(PERCENT, _percent),
    Rule(DOTTED, _dotted),
    Rule(KEYCAP, _number),
    Rule(r"(?:1[5-9]|20)\d\d(?=[ ]?年)", lambda match: each_digit(match[0])),
    Rule(f"(?<!第[ ]?)[2２](?=[ ]?{any_of(MEASURE_WORDS)})(?![ ]?年级)", lambda _: "两"),
    Rule(NUMBER, _number),
    Rule(any_of(SYMBOLS), lambda match: SYMBOLS[match[0]]),
]
