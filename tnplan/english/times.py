"""Clock times, time zones and durations."""

import regex

from tnplan.english import topics
from tnplan.english.attributes import NOUN, describes_a_noun
from tnplan.english.numbers import after_the_hour, cardinal, counted, each_digit, number
from tnplan.english.topics import word_before
from tnplan.english.units import PER, per_words
from tnplan.english.words import DAYS, MONTHS
from tnplan.numerals import CLOCK, DASH, DIGIT
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words

_ZONES = words("""
    UTC GMT ET EST EDT CT CST CDT MT MST MDT PT PST PDT BST CET CEST EET IST JST KST SGT HKT AEST
    AEDT Eastern Central Mountain Pacific
""")
_MERIDIEM = (
    rf"[ ]?(?P<meridiem>[aApP])\.?[mM]{WORD_END}"
    # Its stop, unless that ends the sentence.
    rf"(?:(?<=\.[mM])\.(?![ ](?!{any_of([*_ZONES, *DAYS, *MONTHS])}\b)\p{{Lu}}(?:\p{{Ll}}|[ '’])|\n|\Z))?"
)
_DECIMALS = r"(?:[.,](?P<decimals>(?<=\.)\d{1,9}|\d{3}(?!\d)))?"
_BEFORE_CLOCK_TIMES = words("at since until between from around before after by and to")
_DATE_BEFORE = regex.compile(r"(?:\d[T:]|\d,?[ ]|\[)\Z", regex.REVERSE)
_DURATION_UNITS = {"w": "week", "d": "day", "h": "hour", "m": "minute", "s": "second"}

RULES = Rules()


@RULES.of(
    DIGIT,
    r"\d{1,3}:\d{1,3}(?:[\-–](?P<last>\d{1,3}))?(?!\d|[ ]?[aApP]\.?[mM]\b)",
    after=topics.BEFORE_VERSE,
)
def _verse(match: Match) -> str:
    chapter, verse = regex.findall(r"\d+", match[0])[:2]
    last = f" to {number(match['last'])}" if match["last"] else ""
    return f"{number(chapter)} {number(verse)}{last}"


@RULES.of(
    DIGIT,
    r"(?P<left>\d\d?):(?P<right>[1-9]\d)(?![:.,]?\d|[ ]?[aApP]\.?[mM]\b)",
    after=topics.ABOUT_RATIOS,
)
@RULES.of(
    DIGIT,
    r"(?P<left>\d\d?):(?P<right>[1-9]\d)(?=(?:[ ][a-z]{2,12}-to-[a-z]{2,12})?[ ](?:ratio|scale|dilution|aspect|mix)\b)",
)
def _ratio_like_a_time(match: Match) -> str:
    return f"{number(match['left'])} to {number(match['right'])}"


@RULES.of(DIGIT, r"(?P<minute>\d\d?):(?P<second>[0-5]\d)\.(?P<decimals>\d{1,3})(?![.:]?\d)")
@RULES.of(DIGIT, rf"(?P<minute>\d\d?):(?P<second>[0-5]\d)(?:[ ]?min)?(?=/(?:km|mi|100)){PER}")
@RULES.of(
    DIGIT, r"(?P<minute>2[5-9]|[3-5]\d):(?P<second>[0-5]\d)(?!:?\d)", unless=topics.ABOUT_RATIOS
)
def _race_time(match: Match) -> str:
    """Minutes and seconds, as in "1:45.23", "4:30/km" or "42:15"."""
    minutes = int(match["minute"])
    seconds = int(match["second"])
    if minutes + seconds == 100 and seconds % 10 == 0:
        return f"{cardinal(minutes)} {cardinal(seconds)}"
    if seconds == 0 and not match["decimals"]:
        return counted(minutes, "minute") + per_words(match)
    if minutes >= 20 and not match["decimals"]:
        return f"{counted(minutes, 'minute')} {counted(seconds, 'second')}{per_words(match)}"
    return f"{cardinal(minutes)} {after_the_hour(seconds)}{_decimals(match)}{per_words(match)}"


def _decimals(match: Match) -> str:
    return f" point {each_digit(match['decimals'])}" if match["decimals"] else ""


@RULES.of(
    DIGIT,
    rf"(?P<hour>\d\d?)[:：](?P<minute>[0-5]\d)[:：](?P<second>[0-5]\d)(?!:?\d){_DECIMALS}"
    rf"(?:{_MERIDIEM}|(?P<utc>Z)\b|(?P<has_zone>(?=[ ]{any_of(_ZONES)}\b)))?",
)
def _with_seconds(match: Match) -> str:
    """A time of day if anything shows it to be one, and otherwise a duration."""
    hours, minutes, seconds = map(int, match.group("hour", "minute", "second"))
    seconds_words = counted(seconds, "second")
    if match["decimals"] and int(match["decimals"]):
        seconds_words = f"{cardinal(seconds)}{_decimals(match)} seconds"
    if not _is_time_of_day(match):
        return f"{counted(hours, 'hour')} {counted(minutes, 'minute')} {seconds_words}"
    clock = _hour_and_minute(match)
    if seconds_words != "zero seconds":
        clock += f" and {seconds_words}"
    return clock + _meridiem(match) + (" UTC" if match["utc"] else "")


def _is_time_of_day(match: Match) -> bool:
    if match["meridiem"] or match["utc"] or match["has_zone"] is not None:
        return True
    if int(match["hour"]) > 23:
        return False
    if (
        _DATE_BEFORE.search(before(match))
        or int(match["hour"]) > 12
        and not topics.ABOUT_RACES.precedes(match)
    ):
        return True
    return word_before(match) in _BEFORE_CLOCK_TIMES and not topics.ABOUT_RACES.precedes(match)


@RULES.of(DIGIT, rf"(?P<hour>1[0-2]|[1-9])(?::00)?(?={DASH}\d\d?(?::\d\d)?{_MERIDIEM})")
def _first_hour(match: Match) -> str:
    """The 9 of "9-11 am"."""
    return cardinal(int(match["hour"]))


@RULES.of(DIGIT, rf"(?P<hour>1[0-2]|0?[1-9])(?:\.(?P<minute>[0-5]\d))?{_MERIDIEM}")
@RULES.of(DIGIT, rf"{CLOCK}(?!:?\d|,\d{{3}})(?:{_MERIDIEM}|[ ]?(?:hrs|h){WORD_END}|(?P<utc>Z)\b)?")
def _time(match: Match) -> str:
    """As in "14:05" or "2.05 p.m."."""
    return _hour_and_minute(match) + _meridiem(match) + (" UTC" if match["utc"] else "")


@RULES.of(
    DIGIT,
    r"(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5]\d)(?<=\b(?:at|by|until)[ ]....)[ ]?(?:hrs|hours|h)\b",
)
@RULES.of(DIGIT, r"(?P<hour>0\d)(?P<minute>[0-5][05])(?<=\b(?:at|by|until)[ ]....)(?![ \-]?\d|\w)")
def _military_time(match: Match) -> str:
    hour = after_the_hour(int(match["hour"]))
    minute = int(match["minute"])
    words = f"{hour} {after_the_hour(minute) if minute else 'hundred'}"
    return words if match[0].isdecimal() else f"{words} hours"


def _hour_and_minute(match: Match) -> str:
    hour = int(match["hour"])
    minute = int(match["minute"] or 0)
    if minute:
        return f"{cardinal(hour)} {after_the_hour(minute)}"
    if match["meridiem"]:
        return cardinal(hour)
    if match["hour"] == "00":
        return "midnight"
    return f"{cardinal(hour)} hundred" if hour > 12 else f"{cardinal(hour)} o'clock"


def _meridiem(match: Match) -> str:
    return f" {match['meridiem'].upper()}M" if match["meridiem"] else ""


@RULES.of(
    r"[+\-−]",
    r"(?<=\b(?:UTC|GMT)[ ]?|:\d\d:\d\d(?:\.\d{1,9})?[ ]?)(?P<sign>[+\-−])"
    r"(?:(?<=[TC][ ]?.)(?P<hour>[01]?\d)|(?P<hour>[01]\d)(?=:?\d\d))"
    r"(?::?(?P<minute>[034][05]))?(?!:?\d)",
)
def _offset_from_utc(match: Match) -> str:
    """As in "UTC-5" or "14:22:01+05:30"."""
    sign = "plus" if match["sign"] == "+" else "minus"
    minutes = int(match["minute"] or 0)
    hours = f"{sign} {cardinal(int(match['hour']))}"
    return f"{hours} {cardinal(minutes)}" if minutes else hours


@RULES.of(r"[\-–]", rf"(?<=\d[ ]?)[\-–](?=[ ]?\d\d?(?::\d\d)?{_MERIDIEM})")
@RULES.of(
    r"[\-–]",
    r"(?<=(?::\d\d|0s|\d[ ]?[aApP]\.?[mM]\.?|noon)[ ]?)[\-–](?=[ ]?(?:\d|noon|midnight))",
)
def _dash_between_times(match: Match) -> str:
    return "and" if topics.BETWEEN.precedes(match) else "to"


@RULES.of(
    DIGIT,
    r"(?<![\p{Latin}\d])(?:\d\d?w[ ]?\dd|\d{1,3}d[ ]?\d\d?h(?:[ ]?\d\d?m)?"
    r"|\d{1,3}[ ]?h(?:rs?)?[ ]?\d\d?[ ]?m(?:[ ]?\d\d?s)?"
    r"|\d\d?m[ ]?[0-5]?\d(?:\.\d{1,3})?s"
    rf"|\d\d?h[0-5]\d(?![ ]?m|\d)){WORD_END}{NOUN}",
)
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
