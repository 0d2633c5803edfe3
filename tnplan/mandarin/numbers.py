"""Numbers in Mandarin words."""

from tnplan.mandarin.words import DIGITS, POWERS
from tnplan.numerals import Number, is_quantity


def cardinal(value: int) -> str:
    words = _in_full(value)
    if words.startswith("一十"):
        return words[1:]
    return "两" + words[1:] if words.startswith(("二千", "二万", "二亿")) else words


def _in_full(value: int) -> str:
    if value < 10:
        return DIGITS[value]
    power = next(power for power in POWERS if power <= value)
    count, rest = divmod(value, power)
    words = _in_full(count) + POWERS[power]
    if not rest:
        return words
    return words + ("零" if rest < power // 10 else "") + _in_full(rest)


def each_digit(digits: str) -> str:
    return "".join(DIGITS[int(digit)] for digit in digits)


def integer(digits: str) -> str:
    return cardinal(int(digits)) if is_quantity(digits) else each_digit(digits)


def decimal(number: Number) -> str:
    sign = "负" if number.negative else ""
    fraction = f"点{each_digit(number.fraction)}" if number.fraction else ""
    return sign + integer(number.whole) + fraction
