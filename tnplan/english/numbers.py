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


def each_digit(written: str) -> str:
    return " ".join(ONES[int(digit)] for digit in written if digit.isdecimal())


def number(written: str) -> str:
    negative, whole, fraction = Number.parse(written)
    words = cardinal(int(whole)) if is_quantity(whole) else each_digit(whole)
    if fraction:
        words = f"{words if written.lstrip('-−')[0] != '.' else ''} point {each_digit(fraction)}"
    return ("minus " if negative else "") + words.lstrip()


def after_the_hour(value: int) -> str:
    """As the minutes of a time and the end of a year are read."""
    return f"oh {ONES[value]}" if value < 10 else cardinal(value)


def year(value: int) -> str:
    century, rest = divmod(value, 100)
    if not century or (century % 10 == 0 and rest < 10):
        return cardinal(value)
    return f"{cardinal(century)} {after_the_hour(rest) if rest else 'hundred'}"


def fraction(above: int, below: int) -> str:
    names = {2: "half", 4: "quarter"}
    if below < 2 or above >= below > 4:  # A rating or a blood pressure is no share of a whole.
        return f"{cardinal(above)} over {cardinal(below)}"
    name = names.get(below) or ordinal(below).removeprefix("one ")
    return f"{cardinal(above)} {name if above == 1 else plural(name)}"


def plural(words: str) -> str:
    for ending, changed in ("y", "ies"), ("lf", "lves"), ("x", "xes"):
        if words.endswith(ending):
            return words.removesuffix(ending) + changed
    return words + "s"
