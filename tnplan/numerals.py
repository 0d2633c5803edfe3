"""How numbers and their kin are written, whatever the language they are read in."""

import unicodedata
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from tnplan.plain import WORD_END
from tnplan.scanner import Match, any_of, first_of
from tnplan.tables.currencies import CURRENCIES
from tnplan.tables.units import PER_UNITS, UNITS

DIGIT = r"\d"
NUMBER_START = r"[\d.\-−]"
"""What a NUMBER can start with."""

# An INTEGER is "1234", "1,234", the same with a thin space, or India's "1,23,456".
# An AMOUNT may have decimals, as in "1.5" or ".5".
INTEGER = r"(?:\d{1,3}(?:[,\u202f]\d{3}){1,6}(?!\d)|\d\d?(?:,\d\d){1,3},\d{3}(?!\d)|\d{1,32})"
AMOUNT = rf"(?>(?:{INTEGER}|(?<![\w.])(?=\.\d))(?:\.\d{{1,32}})?)"
# After a letter, a digit or a closing sign, a hyphen joins two things and negates nothing.
SIGN = r"(?:(?<![\p{Latin}\d%％)°℃\-])[\-−])?"
NUMBER = SIGN + AMOUNT
DASH = r"[ ]?[\-–—~～][ ]?"
NO_MORE_DIGITS = r"(?![\-./:]?\d)"
"""Nothing of the same expression comes after."""

FRACTION_CHARACTER = r"[¼-¾⅐-⅞]"
NO_FRACTION = rf"(?![ ]?{FRACTION_CHARACTER}|[ ]\d/\d)"
"""The number is not the whole part of "2½" or "2 1/2"."""

RANGE_END = rf"(?:{DASH}(?P<upper>{NUMBER}){NO_MORE_DIGITS}{NO_FRACTION}(?![ \d.+*×/%\-]{{0,16}}=))"
"""The rest of a range, which is not a subtraction."""

# A number or a range, such as "3-5". The hyphens of "A4-5" and "1-2-3" make no range.
QUANTITY = (
    rf"(?P<amount>{NUMBER})(?:(?<![\p{{Latin}}\d]-\d{{1,4}}|\p{{Latin}}\d{{1,4}}){RANGE_END})?"
)
# The number of a list item, such as "1." or "2)" at the start of a line.
LIST_ITEM = r"(?<=\n[ \t]{0,16})(?P<amount>\d{1,3})[.)]"
# Three or more groups, such as "12-345-67".
DIGIT_GROUPS = r"(?=[\d\-]{0,16}\d{3})\d{1,6}(?:-\d{1,7}){2,5}"

SUPERSCRIPT = "[⁰¹²³⁴-⁹]"
SUBSCRIPT = "[₀-₉]"
# The emoji of a digit on a key.
KEYCAP = r"\d\ufe0f?\u20e3"
CLOCK = r"(?P<hour>2[0-4]|[01]?\d)[:：](?P<minute>[0-5]\d)(?:[:：](?P<second>[0-5]\d))?"
MONTH = r"(?P<month>1[0-2]|0?[1-9])"
DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])"
YEAR = r"(?P<year>[12]\d{3})"
ISO_DATE = rf"{YEAR}(?P<mark>[\-/.·]){MONTH}(?P=mark){DAY}{NO_MORE_DIGITS}"
IP_ADDRESS = r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}\d{1,3}(?!\.?\d)"
VERSION = r"(?!(?:1\.)?\d{3}\.\d{3}\.\d{4})\d{1,4}(?:\.\d{1,5}){2,7}"
"""As in "3.11.7", but not a telephone number such as "212.555.0100"."""

CURRENCY = f"(?P<currency>{any_of(CURRENCIES)})"
PRICE_START = rf"[\-−]|{first_of(CURRENCIES)}"
"""What an amount of money can start with."""

STAR = "[★⭐]"
ROW_OF_STARS = rf"(?:{STAR}\ufe0f?){{2,5}}☆{{0,3}}|★☆{{4}}"
"""A rating, as in "★★★☆☆"."""

# As in "m²" or "m2".
POWER = r"(?:[²³]|(?<=m)[23](?!\d))"
# As in "/h" or "/month".
PER = rf"(?:[ ]?/[ ]?(?P<per>{any_of(UNITS | PER_UNITS)})(?P<per_power>{POWER})?{WORD_END})"
UNIT = (
    rf"[ ]?(?P<unit>{any_of(UNITS)})(?P<power>{POWER})?"
    rf"(?:(?<!\p{{L}})|(?![\p{{Latin}}'’&]|-\p{{Latin}})){PER}?"  # Not the start of a word.
)
UNIT_ALONE_START = "[kmμµ㎡㎢㎥]"
UNIT_ALONE = rf"(?=[a-zμµ]{{2,4}}/|m/s|[㎡㎢㎥]){UNIT}(?<=/\w{{1,7}}|[㎡㎢㎥])"
"""A unit that needs no number before it to be one."""

_MAX_QUANTITY_DIGITS = 15
_ROMAN_VALUES = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"


class Number(NamedTuple):
    negative: bool
    whole: str
    """Digits without separators."""
    fraction: str
    """The digits after the point."""

    @classmethod
    def parse(cls, written: str) -> "Number":
        digits = written.lstrip("-−").replace(",", "").replace("\u202f", "")
        whole, _, fraction = digits.partition(".")
        return cls(negative=written[0] in "-−", whole=whole or "0", fraction=fraction)


def is_quantity(digits: str) -> bool:
    """False for what people read digit by digit: "007", or a card number."""
    return len(digits) == 1 or (int(digits[0]) != 0 and len(digits) <= _MAX_QUANTITY_DIGITS)


def plain_form(written: str) -> str:
    """½ is 1⁄2, ² is 2, Ⅳ is IV and Ａ is A."""
    return unicodedata.normalize("NFKC", written)


def roman_value(numeral: str) -> int:
    values = [_ROMAN_VALUES[letter] for letter in plain_form(numeral).upper()]
    total = 0
    for value, following in pairwise([*values, 0]):
        total += -value if value < following else value  # As in IV.
    return total


def amounts(match: Match) -> list[str]:
    """One amount, or both ends of a range."""
    return [each for each in match.group("amount", "upper") if each]


def with_power(name: str, power: str | None, words: Mapping[str, str]) -> str:
    """`words` has what goes before a unit's name for the powers "2" and "3"."""
    return words.get(plain_form(power or ""), "") + name


def filled_stars(row: str) -> int:
    """The rating that a match of `ROW_OF_STARS` gives."""
    return row.count("★") + row.count("⭐")
