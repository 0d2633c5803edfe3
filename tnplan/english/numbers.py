"""Numbers in English words."""

from functools import lru_cache

import regex

from tnplan.english.words import IRREGULAR_ORDINALS, ONES, POWERS, TENS
from tnplan.numerals import Number, is_quantity

_INDIAN_GROUPING = regex.compile(r",\d\d,")


@lru_cache(maxsize=4096)
def cardinal(value: int) -> str:
    if value < 20:
        return ONES[value]
    if value < 100:
        tens, ones = divmod(value, 10)
        words = TENS[tens - 2]  # The table starts at twenty.
        return f"{words}-{ONES[ones]}" if ones else words
    power = next(power for power in POWERS if power <= value)
    count, rest = divmod(value, power)
    words = f"{cardinal(count)} {POWERS[power]}"
    return f"{words} {cardinal(rest)}" if rest else words


def in_lakhs(value: int) -> str:
    """As India counts: "two lakh thirty-five thousand"."""
    crores, rest = divmod(value, 10**7)
    lakhs, rest = divmod(rest, 10**5)
    parts = [(crores, " crore"), (lakhs, " lakh"), (rest, "")]
    return " ".join(cardinal(count) + name for count, name in parts if count)


def ordinal(value: int) -> str:
    words = cardinal(value)
    for ending, irregular in IRREGULAR_ORDINALS.items():
        if words.endswith(ending):
            return words.removesuffix(ending) + irregular
    return words[:-1] + "ieth" if words.endswith("y") else words + "th"


def each_digit(written: str) -> str:
    return " ".join([ONES[int(digit)] for digit in written if digit.isdecimal()])


def number(written: str) -> str:
    """Any written number, with its sign, separators and decimals."""
    if written.isdecimal():  # Most numbers are this simple.
        return cardinal(int(written)) if is_quantity(written) else each_digit(written)
    parsed = Number.parse(written)
    words = ["minus"] if parsed.negative else []
    starts_with_point = written.lstrip("-−").startswith(".")
    if not starts_with_point:
        whole = parsed.whole
        read = in_lakhs if _INDIAN_GROUPING.search(written) else cardinal
        words.append(read(int(whole)) if is_quantity(whole) else each_digit(whole))
    if parsed.fraction:
        words += ["point", each_digit(parsed.fraction)]
    return " ".join(words)


def after_the_hour(value: int) -> str:
    """As the minutes of a time and the end of a year are read."""
    return f"oh {ONES[value]}" if value < 10 else cardinal(value)


def year(value: int) -> str:
    """In two halves, as in "nineteen oh five", except for years such as 2005."""
    century, rest = divmod(value, 100)
    if century == 0 or (century % 10 == 0 and rest < 10):
        return cardinal(value)
    if rest == 0:
        return f"{cardinal(century)} hundred"
    return f"{cardinal(century)} {after_the_hour(rest)}"


def in_pairs(digits: str) -> str:
    """As a room or a model is named: "four twelve", or "ten eighty"."""
    if len(digits) > 4 or not is_quantity(digits):
        return each_digit(digits)
    return year(int(digits))


def fraction(numerator: int, denominator: int) -> str:
    is_improper = numerator >= denominator
    has_usual_name = denominator <= 100 or numerator == 1 or denominator == 1000
    if denominator < 2 or not has_usual_name or (is_improper and denominator > 4):
        return f"{cardinal(numerator)} over {cardinal(denominator)}"
    names = {2: "half", 4: "quarter"}
    name = names.get(denominator) or ordinal(denominator).removeprefix("one ")
    return f"{cardinal(numerator)} {name if numerator == 1 else plural(name)}"


def counted(count: int, noun: str) -> str:
    return f"{cardinal(count)} {noun if count == 1 else plural(noun)}"


def plural(words: str) -> str:
    for ending, changed in ("ty", "ties"), ("lf", "lves"), ("x", "xes"):
        if words.endswith(ending):
            return words.removesuffix(ending) + changed
    return words + "s"
