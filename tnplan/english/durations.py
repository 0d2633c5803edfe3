"""Lengths of time that are written in several parts."""

import regex

from tnplan.english import topics
from tnplan.english.attributes import NOUN, describes_a_noun
from tnplan.english.numbers import after_the_hour, cardinal, counted, each_digit, number
from tnplan.english.units import PER, per_words
from tnplan.numerals import DIGIT
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules

_DURATION_UNITS = {"w": "week", "d": "day", "h": "hour", "m": "minute", "s": "second"}
_WITH_LETTERS = (
    r"\d\d?w[ ]?\dd",  # 20w3d
    r"\d{1,3}d[ ]?\d\d?h(?:[ ]?\d\d?m)?",  # 2d 4h
    r"\d{1,3}[ ]?h(?:rs?)?[ ]?\d\d?[ ]?m(?:[ ]?\d\d?s)?",  # 2h 15m
    r"\d\d?m[ ]?[0-5]?\d(?:\.\d{1,3})?s",  # 3m20s
    r"\d\d?h[0-5]\d(?![ ]?m|\d)",  # 1h30
)

RULES = Rules()


@RULES.of(DIGIT, r"(?P<minute>\d\d?):(?P<second>[0-5]\d)\.(?P<decimals>\d{1,3})(?![.:]?\d)")
@RULES.of(DIGIT, rf"(?P<minute>\d\d?):(?P<second>[0-5]\d)(?:[ ]?min)?(?=/(?:km|mi|100)){PER}")
@RULES.of(
    DIGIT, r"(?P<minute>2[5-9]|[3-5]\d):(?P<second>[0-5]\d)(?!:?\d)", unless=topics.ABOUT_RATIOS
)
def _race_time(match: Match) -> str:
    """Minutes and seconds, as in "1:45.23", "4:30/km" or "42:15"."""
    minutes = int(match["minute"])
    seconds = int(match["second"])
    if minutes + seconds == 100 and seconds % 10 == 0:  # A split, such as "60:40".
        return f"{cardinal(minutes)} {cardinal(seconds)}"
    if seconds == 0 and not match["decimals"]:
        return counted(minutes, "minute") + per_words(match)
    if minutes >= 20 and not match["decimals"]:
        return f"{counted(minutes, 'minute')} {counted(seconds, 'second')}{per_words(match)}"
    decimals = f" point {each_digit(match['decimals'])}" if match["decimals"] else ""
    return f"{cardinal(minutes)} {after_the_hour(seconds)}{decimals}{per_words(match)}"


@RULES.of(DIGIT, rf"(?<![\p{{Latin}}\d])(?:{'|'.join(_WITH_LETTERS)}){WORD_END}{NOUN}")
def _duration(match: Match) -> str:
    """As in "2h 15m", "3m20s" or "1h30"."""
    parts = []
    for amount, letter in regex.findall(r"([\d.]+)[ ]?([wdhms]?)", match[0]):
        unit = _DURATION_UNITS[letter or "m"]
        count = number(amount.removeprefix("0") or "0")
        is_singular = count == "one" or describes_a_noun(match)
        parts.append(f"{count} {unit}" if is_singular else f"{count} {unit}s")
    return " ".join(parts)


@RULES.of("[qQ]", r"[qQ](?P<least>\d\d?)(?:[\-–](?P<most>\d\d?))?(?:h|hr)\b")
def _dose_interval(match: Match) -> str:
    """As in a prescription's "q6h"."""
    hours = " to ".join(number(each) for each in match.group("least", "most") if each)
    return f"every {hours} hours"
