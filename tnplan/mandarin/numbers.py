"""Numbers in Mandarin words."""

from functools import lru_cache

from tnplan.mandarin.words import DIGITS, POWERS
from tnplan.numerals import Number, is_quantity


@lru_cache(maxsize=4096)
def cardinal(value: int) -> str:
    """Only at the start of a number is 一十 shortened to 十, and 二 said as 两."""
    words = _in_full(value).replace("二千", "两千")
    if words.startswith("一十"):
        return words[1:]
    if words.startswith(("二百", "二万", "二亿")):
        return "两" + words[1:]
    return words


def _in_full(value: int) -> str:
    if value < 10:
        return DIGITS[value]
    power = next(power for power in POWERS if power <= value)
    count, rest = divmod(value, power)
    words = _in_full(count) + POWERS[power]
    if not rest:
        return words
    if rest < power // 10:  # One 零 stands for any run of empty places.
        words += "零"
    return words + _in_full(rest)


def each_digit(written: str) -> str:
    return "".join(DIGITS[int(digit)] for digit in written if digit.isdecimal())


def as_a_code(written: str) -> str:
    """In telephone numbers and codes, 1 is 幺, which cannot be mistaken for 七."""
    return each_digit(written).replace("一", "幺")


def number(written: str) -> str:
    """Any written number, with its sign, separators and decimals."""
    if written.isdecimal() and is_quantity(written):
        return cardinal(int(written))
    negative, whole, fraction = Number.parse(written)
    words = cardinal(int(whole)) if is_quantity(whole) else each_digit(whole)
    if fraction:
        words += f"点{each_digit(fraction)}"
    return f"负{words}" if negative else words


def count(written: str) -> str:
    """A number before a measure word."""
    words = number(written)
    return words[:-1] + "两" if words in ("二", "负二") else words


def ordinal(written: str) -> str:
    """The number of a month, a floor or the like, whose leading zero is silent."""
    return cardinal(int(written))


def price(written: str) -> str:
    """A price of "3.50" is read as 3.5, and one of "3.00" as 3."""
    if "." in written:
        written = written.rstrip("0").rstrip(".") or "0"
    return count(written)
