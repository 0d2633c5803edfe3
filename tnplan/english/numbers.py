"""Numbers in English words."""

from tnplan.english.words import IRREGULAR_ORDINALS, ONES, POWERS, TENS
from tnplan.numerals import Number, is_quantity


def cardinal(value: int) -> str:
    if value < 20:
        return ONES[value]
    if value < 100:
        tens, ones = divmod(value, 10)
        return TENS[tens - 2] + (f"-{ONES[ones]}" if ones else "")
    power = next(power for power in POWERS if power <= value)
    count, rest = divmod(value, power)
    return f"{cardinal(count)} {POWERS[power]}" + (f" {cardinal(rest)}" if rest else "")


def ordinal(value: int) -> str:
    words = cardinal(value)
    for ending, irregular in IRREGULAR_ORDINALS.items():
        if words.endswith(ending):
            return words.removesuffix(ending) + irregular
    return words[:-1] + "ieth" if words.endswith("y") else words + "th"


def each_digit(digits: str) -> str:
    return " ".join(ONES[int(digit)] for digit in digits)


def integer(digits: str) -> str:
    return cardinal(int(digits)) if is_quantity(digits) else each_digit(digits)


def decimal(number: Number) -> str:
    sign = "minus " if number.negative else ""
    fraction = f" point {each_digit(number.fraction)}" if number.fraction else ""
    return sign + integer(number.whole) + fraction
