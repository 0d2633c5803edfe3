"""Clock times and time zones."""

import regex

from tnplan.english import topics
from tnplan.english.numbers import after_the_hour, cardinal, counted, each_digit
from tnplan.english.topics import word_before
from tnplan.english.words import DAYS, MONTHS
from tnplan.numerals import CLOCK, DASH, DIGIT
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words

_ZONES = words("""
    UTC GMT ET EST EDT CT CST CDT MT MST MDT PT PST PDT BST CET CEST EET IST JST KST SGT HKT AEST
    AEDT Eastern Central Mountain Pacific
""")
_NEW_SENTENCE = rf"[ ](?!{any_of([*_ZONES, *DAYS, *MONTHS])}\b)\p{{Lu}}(?:\p{{Ll}}|[ '’])"
MERIDIEM = (
    rf"[ ]?(?P<meridiem>[aApP])\.?[mM]{WORD_END}"
    # Its stop, unless that ends the sentence.
    rf"(?:(?<=\.[mM])\.(?!{_NEW_SENTENCE}|\n|\Z))?"
)
_DECIMALS = r"(?:[.,](?P<decimals>(?<=\.)\d{1,9}|\d{3}(?!\d)))?"
_BEFORE_CLOCK_TIMES = words("at since until between from around before after by and to")
_DATE_BEFORE = regex.compile(r"(?:\d[T:]|\d,?[ ]|\[)\Z", regex.REVERSE)

RULES = Rules()


@RULES.of(
    DIGIT,
    rf"(?P<hour>\d\d?)[:：](?P<minute>[0-5]\d)[:：](?P<second>[0-5]\d)(?!:?\d){_DECIMALS}"
    rf"(?:{MERIDIEM}|(?P<utc>Z)\b|(?P<has_zone>(?=[ ]{any_of(_ZONES)}\b)))?",
)
def _with_seconds(match: Match) -> str:
    """Reads "2:05:09" as a time of day if anything shows it to be one, and else as a duration."""
    hours, minutes, seconds = map(int, match.group("hour", "minute", "second"))
    seconds_words = counted(seconds, "second")
    if match["decimals"] and int(match["decimals"]):
        seconds_words = f"{cardinal(seconds)} point {each_digit(match['decimals'])} seconds"
    if not _is_time_of_day(match):
        parts = [counted(hours, "hour"), counted(minutes, "minute"), seconds_words]
        while len(parts) > 1 and parts[-1] in ("zero minutes", "zero seconds"):
            parts.pop()
        return " ".join(parts)
    clock = _hour_and_minute(match)
    if seconds_words == "zero seconds":
        return clock + _meridiem_or_zone(match)
    if minutes == 0:  # "Ten and five seconds AM" would not sound like a time of day.
        return f"{clock}{_meridiem_or_zone(match)} and {seconds_words}"
    return f"{clock} and {seconds_words}{_meridiem_or_zone(match)}"


def _is_time_of_day(match: Match) -> bool:
    if match["meridiem"] or match["utc"] or match["has_zone"] is not None:
        return True
    if int(match["hour"]) > 23:
        return False
    if _DATE_BEFORE.search(before(match)):
        return True
    is_likely = int(match["hour"]) > 12 or word_before(match) in _BEFORE_CLOCK_TIMES
    return is_likely and not topics.ABOUT_RACES.precedes(match)


@RULES.of(DIGIT, rf"(?P<hour>1[0-2]|[1-9])(?::00)?(?={DASH}\d\d?(?::\d\d)?{MERIDIEM})")
def _first_hour(match: Match) -> str:
    """The 9 of "9-11 am"."""
    return cardinal(int(match["hour"]))


@RULES.of(DIGIT, rf"(?P<hour>1[0-2]|0?[1-9])(?:\.(?P<minute>[0-5]\d))?{MERIDIEM}")
@RULES.of(DIGIT, rf"{CLOCK}(?!:?\d|,\d{{3}})(?:{MERIDIEM}|[ ]?(?:hrs|h){WORD_END}|(?P<utc>Z)\b)?")
def _time(match: Match) -> str:
    """As in "14:05" or "2.05 p.m."."""
    return _hour_and_minute(match) + _meridiem_or_zone(match)


@RULES.of(
    DIGIT,
    r"(?P<hour>[01]\d|2[0-3])(?P<minute>[0-5]\d)(?<=\b(?:at|by|until)[ ]....)[ ]?(?:hrs|hours|h)\b",
)
@RULES.of(DIGIT, r"(?P<hour>0\d)(?P<minute>[0-5][05])(?<=\b(?:at|by|until)[ ]....)(?![ \-]?\d|\w)")
def _military_time(match: Match) -> str:
    """As in "at 0600" or "by 1430 hrs"."""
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


def _meridiem_or_zone(match: Match) -> str:
    """Such as " PM" or " UTC", with its leading space, or nothing."""
    if match["meridiem"]:
        return f" {match['meridiem'].upper()}M"
    return " UTC" if match["utc"] else ""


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
