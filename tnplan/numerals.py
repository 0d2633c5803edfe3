"""How numbers are written, whatever the language they are read in."""

from typing import NamedTuple

from tnplan.scanner import Match

INTEGER = r"(?P<whole>\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,32})"
AMOUNT = rf"(?:{INTEGER}|(?<![\w.])(?=\.\d))(?:\.(?P<fraction>\d{{1,32}}))?"
# After a letter, a digit or a closing sign, a hyphen joins two things and negates nothing.
SIGN = r"(?P<minus>(?<![\p{Latin}\d%％)\-])[\-−])?"
NUMBER = SIGN + AMOUNT
PERCENT = NUMBER + r"[ ]?[%％]"
DOTTED = r"\d{1,4}(?:\.\d{1,4}){2,7}"
KEYCAP = r"(?P<whole>\d)\ufe0f?\u20e3"

_LONGEST_QUANTITY = 15


class Number(NamedTuple):
    negative: bool
    whole: str
    """Digits without separators."""
    fraction: str

    @classmethod
    def of(cls, match: Match) -> "Number":
        whole = (match["whole"] or "0").replace(",", "")
        return cls(bool(match["minus"]), whole, match["fraction"] or "")


def is_quantity(digits: str) -> bool:
    """False for what people read digit by digit: "007", or a card number."""
    return len(digits) == 1 or (int(digits[0]) != 0 and len(digits) <= _LONGEST_QUANTITY)
