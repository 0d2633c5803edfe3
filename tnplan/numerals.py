"""How numbers and their kin are written, whatever the language they are read in."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

from tnplan.plain import WORD_END
from tnplan.scanner import Match, any_of, first_of
from tnplan.tables.currencies import CURRENCIES
from tnplan.tables.units import PER_UNITS, UNITS

DIGIT = r"\d"
SIGNED = r"[\d.\-−]"
"""What a NUMBER can start with."""

INTEGER = r"(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,32})"
AMOUNT = rf"(?>(?:{INTEGER}|(?<![\w.])(?=\.\d))(?:\.\d{{1,32}})?)"
# After a letter, a digit or a closing sign, a hyphen joins two things and negates nothing.
SIGN = r"(?:(?<![\p{Latin}\d%％)°℃\-])[\-−])?"
NUMBER = SIGN + AMOUNT
DASH = r"[ ]?[\-–—~～][ ]?"
UNFOLLOWED = r"(?![\-./:]?\d)"
"""Nothing of the same expression comes after."""

UP_TO = rf"(?:{DASH}(?P<upper>{NUMBER}){UNFOLLOWED}(?![ \d.+*×/\-]{{0,16}}=))"
"""The rest of a range, which is not a subtraction."""

QUANTITY = rf"(?P<amount>{NUMBER})(?:(?<![\p{{Latin}}\d]-\d{{1,4}}|\p{{Latin}}\d{{1,4}}){UP_TO})?"
ITEM = r"(?<=\n[ \t]{0,16})(?P<amount>\d{1,3})[.)]"
DIGIT_GROUPS = r"(?=[\d\-]{0,16}\d{3})\d{1,6}(?:-\d{1,7}){2,5}"
INSIDE_A_CODE = r"(?<=[a-f])\d{2}(?=[a-f])"
"""As in a hash. Longer runs after a letter are codes anyway."""

VULGAR = r"[¼-¾⅐-⅞]"
SUPERSCRIPT, SUBSCRIPT = "[⁰¹²³⁴-⁹]", "[₀-₉]"
KEYCAP = r"\d\ufe0f?\u20e3"
CLOCK = r"(?P<hour>2[0-4]|[01]?\d)[:：](?P<minute>[0-5]\d)(?:[:：](?P<second>[0-5]\d))?"
MONTH, DAY = r"(?P<month>1[0-2]|0?[1-9])", r"(?P<day>3[01]|[12]\d|0?[1-9])"
YEAR = r"(?P<year>[12]\d{3})"
ISO_DATE = rf"{YEAR}(?P<mark>[\-/.·]){MONTH}(?P=mark){DAY}{UNFOLLOWED}"
IP_ADDRESS = r"(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){3}\d{1,3}(?!\.?\d)"
VERSION = r"\d{1,4}(?:\.\d{1,5}){2,7}"

CURRENCY = f"(?P<currency>{any_of(CURRENCIES)})"
PRICED = rf"[\-−]|{first_of(CURRENCIES)}"
"""What an amount of money can start with."""

_POWER = r"(?:[²³]|(?<=m)[23](?!\d))"
PER = rf"(?:[ ]?/[ ]?(?P<per>{any_of(UNITS | PER_UNITS)})(?P<per_power>{_POWER})?{WORD_END})"
UNIT = (
    rf"[ ]?(?P<unit>{any_of(UNITS)})(?P<power>{_POWER})?"
    rf"(?:(?<!\p{{L}})|(?![\p{{Latin}}'’&]|-\p{{Latin}})){PER}?"  # Not the start of a word.
)
UNIT_ALONE_START = "[kmμµ㎡㎢㎥]"
UNIT_ALONE = rf"(?=[a-zμµ]{{2,4}}/|m/s|[㎡㎢㎥]){UNIT}(?<=/\w{{1,7}}|[㎡㎢㎥])"
"""A unit that needs no number before it to be one."""

_LONGEST_QUANTITY = 15
_ROMAN = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}
ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})(?<=[IVXLC])"


class Number(NamedTuple):
    negative: bool
    whole: str
    """Digits without separators."""
    fraction: str

    @classmethod
    def parse(cls, written: str) -> "Number":
        whole, _, fraction = written.lstrip("-−").replace(",", "").partition(".")
        return cls(written[0] in "-−", whole or "0", fraction)


def is_quantity(digits: str) -> bool:
    """False for what people read digit by digit: "007", or a card number."""
    return len(digits) == 1 or (int(digits[0]) != 0 and len(digits) <= _LONGEST_QUANTITY)


def plain_form(written: str) -> str:
    """½ is 1⁄2, ² is 2, Ⅳ is IV and Ａ is A."""
    return unicodedata.normalize("NFKC", written)


def roman_value(numeral: str) -> int:
    values = [_ROMAN[letter] for letter in plain_form(numeral).upper()]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


def amounts(match: Match) -> list[str]:
    """One amount, or both ends of a range."""
    return [each for each in match.group("amount", "upper") if each]


def powered(name: str, power: str | None, words: Mapping[str, str]) -> str:
    """`words` has what goes before a unit's name for the powers "2" and "3"."""
    return words.get(plain_form(power or ""), "") + name
