"""English word tables."""

from typing import NamedTuple


class Unit(NamedTuple):
    one: str
    many: str


class Currency(NamedTuple):
    major: Unit
    minor: Unit | None = None


ONES = [
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"),
    *("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen"),
    *("eighteen", "nineteen"),
]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}

_CENT = Unit("cent", "cents")
CURRENCIES = {
    "$": Currency(Unit("dollar", "dollars"), _CENT),
    "US$": Currency(Unit("US dollar", "US dollars"), _CENT),
    "€": Currency(Unit("euro", "euros"), _CENT),
    "£": Currency(Unit("pound", "pounds"), Unit("penny", "pence")),
    "₹": Currency(Unit("rupee", "rupees"), Unit("paisa", "paise")),
    "¥": Currency(Unit("yen", "yen")),
    "￥": Currency(Unit("yuan", "yuan")),
    "₩": Currency(Unit("won", "won")),
    "¢": Currency(_CENT),
}
SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion", "t": "trillion"}

SYMBOLS = {"&": "and", "+": "plus", "=": "equals", "@": "at", "%": "percent"}
ABBREVIATIONS = ["Mr", "Mrs", "Ms", "Dr", "Prof", "St", "vs"]
"""Words whose full stop does not end a sentence."""
