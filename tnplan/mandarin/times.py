"""Clock times, durations, and the dash between two of them."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import cardinal, count, each_digit, number
from tnplan.mandarin.words import COPULA
from tnplan.numerals import CLOCK, DIGIT
from tnplan.scanner import Match, Rules, before
from tnplan.tables.common_words import words

_MERIDIEMS = {"a": "上午", "p": "下午"}
_PARTS_OF_THE_DAY = tuple(words("上午 下午 中午 早上 晚上 凌晨 傍晚 早 晚"))

_LINK = rf"(?:是|为|约|仅|只有|达到?|了|在|到|至|控制在|保持在|提高到|提升到)?{COPULA}"
_EARLIER_TIME = r"(?:[\d:]{4,8}[ ]?[\-–~～至到][ ]?)?"
_DURATION = Cue(
    words("""
        成绩 用时 耗时 时长 历时 纪录 完赛 跑出 游出 跑进 配速 圈速 片长 全长 剩余 还剩 倒计时
        计时 PB 最好成绩 完赛时间 运行时间 通话时间 全马 半马
    """),
    between=_LINK + _EARLIER_TIME,
)
_LONG_RACE = Cue(words("马拉松 全马 半马 铁人三项 飞行 车程"))
_PACE = Cue(["配速"], within=20)
_STOPWATCH = (
    r"(?:(?P<hours>\d{1,2})[:：])?(?P<minutes>\d{1,2})[:：](?P<seconds>[0-5]\d)"
    r"(?:\.(?P<fraction>\d{1,3}))?(?!:?\d)"
)

RULES = Rules()


def _after_the_hour(value: int) -> str:
    """Minutes and seconds keep their leading zero."""
    return f"零{cardinal(value)}" if 0 < value < 10 else cardinal(value)


_PRIMES = r"(?P<minutes>\d{1,2})['′’](?P<seconds>[0-5]\d)(?:[\"″”]|'')(?P<fraction>\d\d)?"
_AFTER_A_DURATION = (
    r"[ ]?(?:/[ ]?(?:km|公里)|每公里|的?(?:成绩|配速)|完赛|处(?![理于])|[打刷][破新])"
)


# As in 5'30", but for the minutes and seconds of an angle.
@RULES.of(DIGIT, rf"{_PRIMES}(?<!°.{{4,8}})")
# As in "1:45.32", "5:30/km" and "成绩2:01:39".
@RULES.of(DIGIT, r"(?P<minutes>\d{1,2}):(?P<seconds>[0-5]\d)\.(?P<fraction>\d{1,3})(?!\d)")
@RULES.of(DIGIT, rf"{_STOPWATCH}(?={_AFTER_A_DURATION})")
@RULES.of(DIGIT, _STOPWATCH, after=_PACE)
@RULES.of(DIGIT, _STOPWATCH, after=_DURATION)
def _duration(match: Match) -> str:
    hours = int(match["hours"] or 0)
    minutes = int(match["minutes"])
    seconds = int(match["seconds"])
    may_be_hours = not match["hours"] and not match["fraction"] and 0 < minutes < 7
    if may_be_hours and _LONG_RACE.precedes(match) and not _PACE.precedes(match):
        hours, minutes, seconds = minutes, seconds, 0  # A marathon of "3:30" took hours.
    spoken = f"{count(str(hours))}小时" if hours else ""
    if minutes or (hours and seconds):
        spoken += f"{_after_the_hour(minutes) if hours else count(str(minutes))}分"
    if seconds or match["fraction"] or not spoken:
        spoken += f"{_after_the_hour(seconds) if spoken else count(str(seconds))}秒"
    return spoken + each_digit(match["fraction"] or "")


@RULES.of(
    DIGIT,
    r"(?:(?P<hours>\d{1,3})[ ]?h[ ]?(?P<minutes>\d{1,2})(?:[ ]?m(?:in)?)?"
    r"|(?P<minutes>\d{1,3})m(?:in)?(?=[ ]?\d{1,2}s))(?:[ ]?(?P<seconds>\d{1,2})s)?(?![A-Za-z\d])",
)
def _abbreviated_duration(match: Match) -> str:
    """As in "2h15m", whose "m" is no meter."""
    names = {"hours": "小时", "minutes": "分" if match["seconds"] else "分钟", "seconds": "秒"}
    return "".join(count(str(int(match[part]))) + names[part] for part in names if match[part])


_MILLISECONDS = r"(?<=:\d\d:\d\d)[.,](?P<fraction>\d{3,6})"
_MERIDIEM = r"[ ]?(?i:(?P<meridiem>[ap])\.?m(?![a-z])\.?)"
_SAID_AGAIN = r"分(?![钟别开配发析手])|点(?![击名评])"  # As in "14:30分".


@RULES.of(
    DIGIT,
    rf"{CLOCK}(?:{_MILLISECONDS})?(?!:?\d)(?P<utc>Z(?![A-Za-z]))?(?:{_MERIDIEM}|{_SAID_AGAIN})?",
)
@RULES.of(DIGIT, r"(?P<hour>1[0-2]|[1-9])[ ]?(?i:(?P<meridiem>[ap])m)(?![A-Za-z\d])")
def _time(match: Match) -> str:
    """As in "14:30", "08:15:30Z" and "3pm"."""
    minute = int(match["minute"] or 0)
    second = int(match["second"] or 0)
    spoken = "世界标准时间" if match["utc"] else ""
    if match["meridiem"] and not before(match).rstrip().endswith(_PARTS_OF_THE_DAY):
        spoken += _MERIDIEMS[match["meridiem"].lower()]
    spoken += count(str(int(match["hour"]))) + "点"
    if minute or second:
        spoken += f"{_after_the_hour(minute)}分"
    if second or match["fraction"]:
        fraction = f"点{each_digit(match['fraction'])}" if match["fraction"] else ""
        spoken += f"{_after_the_hour(second)}{fraction}秒"
    return spoken


@RULES.of(
    r"[+\-−]",
    r"(?<=UTC|GMT|UTC[ ]|GMT[ ]|:\d\d:\d\d(?=[+]))(?P<sign>[+\-−])"
    r"(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?!\d)",
)
def _time_zone(match: Match) -> str:
    """As in "UTC+8" and "14:30:00+05:30"."""
    spoken = ("加" if match["sign"] == "+" else "减") + cardinal(int(match["hours"]))
    has_minutes = int(match["minutes"] or 0) > 0
    return f"{spoken}小时{number(match['minutes'])}分" if has_minutes else spoken


# The dash between two times, dates or days of the week.
_DASH = r"(?:[\-–~～]|—{1,2})"
_NEXT_TIME = r"(?:\d|次日|凌晨|[上下中]午|[早晚]上?[ ]?\d|至今|今)"
RULES.fixed(
    r"[\-–—~～]",
    rf"(?<=[:：]\d\d[ ]?(?:[AaPp][Mm][ ]?)?|\d[ ]?[年月日号点时][半初底]?[ ]?"
    r"|\d[/.\-]\d\d?[/.\-]\d\d?[ ]?)"
    rf"{_DASH}(?=[ ]?{_NEXT_TIME})(?![ ]?[\d.]{{1,5}}[ ]?[℃°度%])",
    "到",
)
RULES.fixed(
    r"[\-–—~～]",
    rf"(?<=[周期初][一二三四五六日天][ ]?){_DASH}(?=[ ]?(?:周|星期|初)?[一二三四五六七八日天])",
    "到",
)
