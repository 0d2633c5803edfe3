"""Dates, years and clock times."""

from tnplan.mandarin.numbers import cardinal, count, each_digit
from tnplan.mandarin.words import AFTER_SPANS_OF_YEARS, BEFORE_SPANS_OF_YEARS, SCORE_WORDS
from tnplan.numerals import CLOCK, DASH, DAY, DIGIT, ISO_DATE, MONTH, UNFOLLOWED, YEAR
from tnplan.scanner import Match, Rules, any_of

_A_YEAR = r"[12１２]\d{3}"
_HALVES = {"a": "上午", "p": "下午", "": ""}

RULES = Rules()


@RULES.of(DIGIT, rf"(?=0|1[0-2]){MONTH}[/\-]{YEAR}{UNFOLLOWED}")
@RULES.of(DIGIT, rf"{YEAR}(?:[/\-](?=\d\d)|\.(?=0)){MONTH}{UNFOLLOWED}")
@RULES.of(DIGIT, rf"{MONTH}(?P<mark>[/\-]){DAY}(?P=mark){YEAR}{UNFOLLOWED}")
@RULES.of(DIGIT, ISO_DATE)
def _date(match: Match) -> str:
    day = f"{cardinal(int(match['day']))}日" if match["day"] else ""
    return f"{each_digit(match['year'])}年{cardinal(int(match['month']))}月{day}"


@RULES.of(
    DIGIT,
    rf"(?<!{any_of(BEFORE_SPANS_OF_YEARS)}[ ]?)(?P<first>{_A_YEAR})(?:{DASH}(?P<last>{_A_YEAR}))?"
    rf"(?=[ ]?(?:年(?!{any_of(AFTER_SPANS_OF_YEARS)})|届|赛季|财年|学年|Q[1-4]))",
)
@RULES.of(DIGIT, r"(?P<first>0\d(?=年)|\d0(?=后)|\d\d(?=年\d{1,2}月))")
def _year(match: Match) -> str:
    return "到".join(map(each_digit, filter(None, match.group("first", "last"))))


@RULES.of("0", r"0[1-9](?=[月日号点时])")
def _padded(match: Match) -> str:
    return cardinal(int(match[0]))


@RULES.of(
    DIGIT,
    rf"(?<!{any_of(SCORE_WORDS)}[是为：: ]{{0,2}}|[比得]分\p{{Han}}{{1,4}}){CLOCK}(?!:?\d)"
    r"(?:[ ]?(?i:(?P<half>[ap])\.?m(?![a-z])\.?))?",
)
def _time(match: Match) -> str:
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    words = f"{_HALVES[(match['half'] or '').lower()]}{count(str(hour))}点"
    if minute or second:
        words += f"{'零' if 0 < minute < 10 else ''}{cardinal(minute)}分"
    return words + (f"{'零' if second < 10 else ''}{cardinal(second)}秒" if second else "")


RULES.fixed(r"[\-–~～]", r"(?<=[:：]\d\d[ ]?|\d[年月日号点])[\-–~～](?=[ ]?\d)", "到")
