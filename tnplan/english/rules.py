"""One rule for each kind of English expression. The first that matches wins."""

from tnplan.english.numbers import cardinal, decimal, integer, ordinal
from tnplan.english.words import ABBREVIATIONS, CURRENCIES, POWERS, SCALE_LETTERS, SYMBOLS, Unit
from tnplan.numerals import AMOUNT, DOTTED, INTEGER, KEYCAP, NUMBER, PERCENT, SIGN, Number
from tnplan.plain import LETTER, as_written
from tnplan.scanner import Match, Rule, any_of

_WORD_END = f"(?!{LETTER})"
_CURRENCY = f"(?P<currency>{any_of(CURRENCIES)})"
_SCALE = f"(?i:[ ](?P<scale>{any_of(POWERS.values())})|(?P<scale>{any_of(SCALE_LETTERS)}))"


def _number(match: Match) -> str:
    return decimal(Number.of(match))


def _ordinal(match: Match) -> str:
    return ordinal(int(Number.of(match).whole))


def _dotted(match: Match) -> str:
    return " point ".join(map(integer, match[0].split(".")))


def _counted(count: int, unit: Unit) -> str:
    return f"{cardinal(count)} {unit.one if count == 1 else unit.many}"


def _money(match: Match) -> str:
    amount, currency = Number.of(match), CURRENCIES[match["currency"]]
    if scale := (match["scale"] or "").casefold():
        return f"{decimal(amount)} {SCALE_LETTERS.get(scale, scale)} {currency.major.many}"
    major, minor = int(amount.whole), int(amount.fraction.ljust(2, "0"))
    if minor and (currency.minor is None or len(amount.fraction) > 2):
        return f"{decimal(amount)} {currency.major.many}"
    parts = [_counted(major, currency.major)] if major or not minor else []
    if minor and currency.minor:
        parts.append(_counted(minor, currency.minor))
    return ("minus " if amount.negative else "") + " and ".join(parts)


RULES = [
    Rule(f"{SIGN}{_CURRENCY}{AMOUNT}(?:{_SCALE}{_WORD_END})?", _money),
    Rule(rf"{NUMBER}[ ]?(?!\$|US){_CURRENCY}(?!\d)", _money),
    Rule(f"{INTEGER}(?i:st|nd|rd|th){_WORD_END}", _ordinal),
    Rule(PERCENT, lambda match: f"{_number(match)} percent"),
    Rule(DOTTED, _dotted),
    Rule(KEYCAP, _number),
    Rule(NUMBER, _number),
    Rule(rf"{any_of(ABBREVIATIONS)}\.|(?:[A-Za-z]\.){{2,6}}(?!{LETTER})", as_written),
    Rule(any_of(SYMBOLS), lambda match: SYMBOLS[match[0]]),
]
