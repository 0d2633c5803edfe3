"""Numbers that a dash or a colon joins, and that make no range: scores, records and ratios."""

import regex

from tnplan.english import topics
from tnplan.english.numbers import in_pairs, number
from tnplan.numerals import AMOUNT, DIGIT, NO_FRACTION, NO_MORE_DIGITS
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words
from tnplan.tables.units import Name

_SET = r"[0-7][\-–][0-7]"
_TIEBREAK = r"(?:[ ]?\(\d\d?(?:[\-–]\d\d?)?\))?"
_POINTS = "(?:0|15|30|40)"
_WON_SET = r"(?:[67][\-–][0-7]|[0-5][\-–][67])"
_AFTER_SCORES = words("""
    win victory loss defeat draw lead down up at in on to with after against over thanks and but
    away overall this last since when before that for
""")
_SCORE_ENDS = rf"{NO_MORE_DIGITS}(?=[.,;:!?)\n]|\Z|[ ](?:\(|{any_of(_AFTER_SCORES)}\b))"
"""Anything else after the numbers may be what a range counts, as in "your goal is 3-4 km"."""

_RESULTS = {"W": Name("win"), "D": Name("draw"), "L": Name("loss|losses")}
_BETWEEN_RESULTS = r"(?:,?[ ](?:and[ ])?|-)"
_NO_TIME = r"(?![:.,]?\d|[ ]?[aApP]\.?[mM]\b)"

BEFORE_TIMES = Rules()
"""These look like clock times."""

RULES = Rules()


def _numbers(match: Match) -> list[str]:
    return [number(digits) for digits in regex.findall(r"\d+", match[0])]


@BEFORE_TIMES.of(
    DIGIT,
    rf"\d{{1,3}}:\d{{1,3}}(?:[\-–](?P<last>\d{{1,3}}))?{_NO_TIME}",
    after=topics.BEFORE_VERSE,
)
def _verse(match: Match) -> str:
    """As in "John 3:16-18"."""
    chapter, verse = regex.findall(r"\d+", match[0])[:2]
    last = f" to {number(match['last'])}" if match["last"] else ""
    return f"{number(chapter)} {number(verse)}{last}"


@BEFORE_TIMES.of(
    DIGIT,
    rf"(?P<left>\d\d?):(?P<right>[1-9]\d){_NO_TIME}",
    after=topics.ABOUT_RATIOS,
)
@BEFORE_TIMES.of(
    DIGIT,
    r"(?P<left>\d\d?):(?P<right>[1-9]\d)"
    r"(?=(?:[ ][a-z]{2,12}-to-[a-z]{2,12})?[ ](?:ratio|scale|dilution|aspect|mix)\b)",
)
def _ratio_like_a_time(match: Match) -> str:
    """As in "a ratio of 1:15" or "a 1:12 scale"."""
    return f"{number(match['left'])} to {number(match['right'])}"


@RULES.of(DIGIT, rf"{_POINTS}[\-–]{_POINTS}{_SCORE_ENDS}", after=topics.ABOUT_TENNIS_POINTS)
@RULES.of(
    DIGIT,
    rf"(?:(?:0|15|30)[\-–]40|40[\-–](?:0|15|30))(?<=\b(?:down|up)[ ](?:....|.....)){_SCORE_ENDS}",
)
@RULES.of(DIGIT, rf"(?<={_SET}{_TIEBREAK},?[ ]){_WON_SET}{NO_MORE_DIGITS}")
@RULES.of(DIGIT, rf"{_WON_SET}(?={_TIEBREAK},?[ ]{_SET}(?!\d))")
@RULES.of(DIGIT, rf"(?:[67][\-–][0-6]){NO_MORE_DIGITS}", after=topics.ABOUT_TENNIS)
def _tennis_set(match: Match) -> str:
    """As in "6-4, 3-6", or the points "15-40"."""
    return " ".join(_numbers(match)).replace("zero", "love")


@RULES.of(DIGIT, r"\d\d?[\-–]\d\d?(?=[ ](?:split|rotation|formation|zone|defense)\b)")
@RULES.of(DIGIT, rf"50[\-–]50{NO_MORE_DIGITS}")
def _arrangement(match: Match) -> str:
    """As in "a 2-3 zone", "the 7-10 split" or "50-50"."""
    return " ".join(_numbers(match))


@RULES.of(DIGIT, r"\d\d?[\-–]\d\d?(?=[ ]record\b)")
@RULES.of(DIGIT, rf"\d\d?[\-–]\d\d?{_SCORE_ENDS}", after=topics.ABOUT_RECORDS)
def _wins_and_losses(match: Match) -> str:
    """As in "a 10-2 record"."""
    return " and ".join(_numbers(match))


@RULES.of(DIGIT, rf"\d\d?[\-–]\d\d?{_SCORE_ENDS}", after=topics.BEFORE_RECORDS)
def _record_or_range(match: Match) -> str:
    """A range never falls, so "went 72-10" is a record, though "are 3-4" may not be."""
    wins, losses = map(int, regex.findall(r"\d+", match[0]))
    return (" and " if wins > losses else " to ").join(_numbers(match))


@RULES.of(DIGIT, rf"\d{{2,3}}[/\-]\d{NO_MORE_DIGITS}", after=topics.ABOUT_CRICKET)
@RULES.of(DIGIT, rf"(?<=\b(?:figures[ ]of|took)[ ])\d/\d\d{NO_MORE_DIGITS}(?![ ]of\b)")
@RULES.of(
    DIGIT,
    rf"\d{{3}}/\d(?<=\b(?:on|reached|were|made|scored|to)[ ].....){NO_MORE_DIGITS}",
    unless=topics.ABOUT_MATH,
)
@RULES.of(DIGIT, r"\d{2,3}/\d(?=[ ](?:in|off|after|from)[ ][\d.]{1,4}[ ]overs)")
def _runs_and_wickets(match: Match) -> str:
    """As in cricket's "287/6" or "figures of 4/23"."""
    return " for ".join(_numbers(match))


@RULES.of(DIGIT, rf"(?P<goals>\d)[\-–](?P=goals){NO_MORE_DIGITS}{NO_FRACTION}(?![ ]?=)")
@RULES.of(DIGIT, rf"\d[\-–]\d{_SCORE_ENDS}", after=topics.ABOUT_SOCCER)
def _goals(match: Match) -> str:
    """As in soccer's "2-0". A tie such as "1-1" is no range in any game."""
    nothing = "nil" if topics.ABOUT_SOCCER.precedes(match) else "zero"
    return " ".join(_numbers(match)).replace("zero", nothing)


@RULES.of(
    DIGIT,
    rf"(?P<count>\d\d?)(?P<letter>[DL])(?<=\d[WD]{_BETWEEN_RESULTS}\d\d?[DL])\b(?<!W[ ]\d\dL)",
)
@RULES.of(DIGIT, rf"(?P<count>\d\d?)(?P<letter>W)(?=(?![ ]\d\dL){_BETWEEN_RESULTS}\d\d?[DL]\b)")
def _results(match: Match) -> str:
    """As in "12W, 5D and 7L", but not in the trouser size "34W 32L"."""
    return (
        f"{number(match['count'])} {_RESULTS[match['letter']].in_english(int(match['count']) == 1)}"
    )


@RULES.of(DIGIT, rf"(?<![\w\-])\d\d?(?:[\-–]\d\d?){{2,4}}{NO_MORE_DIGITS}")
def _run(match: Match) -> str:
    """A formation such as "4-4-2", or a record such as "20-3-1", which is no "twenty-three"."""
    numbers = _numbers(match)
    return (", " if any(each.endswith("ty") for each in numbers) else " ").join(numbers)


@RULES.of(r"\.", r"(?<=[ /])\.[1-9]\d\d(?!\d)", after=topics.ABOUT_BATTING)
def _batting_average(match: Match) -> str:
    """Reads ".312" as "three twelve"."""
    return in_pairs(match[0][1:])


@RULES.of(DIGIT, rf"7[0-8]7-(?:[1-9]00|10|[89]){NO_MORE_DIGITS}(?!,\d)")
def _airliner(match: Match) -> str:
    """As in "737-800"."""
    return " ".join(map(in_pairs, match[0].split("-")))


@RULES.of(DIGIT, rf"{AMOUNT}(?:(?::|[ ]:[ ]){AMOUNT}){{1,3}}")
def _ratio(match: Match) -> str:
    """As in "16:9" or "3:1:1"."""
    return " to ".join(number(each.strip()) for each in match[0].split(":"))
