"""Dates, years and seasons."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import each_digit, ordinal
from tnplan.mandarin.words import COPULA, COUNTS_NOTHING
from tnplan.numerals import DASH, DAY, DIGIT, ISO_DATE, MONTH, NO_MORE_DIGITS, YEAR
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_A_YEAR = r"[12１２]\d{3}"
_RECENT_YEAR = r"(?:19[4-9]\d|20[0-4]\d)(?<!2000)"
_AFTER_A_YEAR = any_of(words("届 赛季 财年 学年 款 版 级 上半年 下半年 Q1 Q2 Q3 Q4 H1 H2"))
_AFTER_A_SPAN = any_of(words("的历史 历史 的时间 之久 的文明 文明 的古 树龄"))
_SPAN = Cue(
    words("距今 长达 历时 已有 超过 将近 近 拥有 延续 持续 跨越 传承 约有"), between="了?[ ]?"
)
_ERA = Cue(
    words("公元 公元前 生于 卒于 建于 建立于 成书于 灭亡于"),
    between=r"[ ]?(?:\d{1,4}[ ]?年?[ ]?[\-–—~～至到]前?[ ]?)?",
)
_YEAR_LABEL = Cue(words("年份 年度 年款"), between=COPULA)
_PRICE = Cue(words("价 价格 仅 仅需 只要 满 减 余额 金额 共 约 达 第 数 量 等于"), between=COPULA)

_DATE_WORDS = words("""
    日期 截止 截至 将于 定于 已于 请于 生日 入住 退房 离店 出发 返程 去程 回程 到期 到期日
    还款日 账单日 有效期 送达 预计 预约 发货 开售 今天 明天 后天 昨天 活动 假期 即日起
""")
_SHORT_DATE = r"\d\d?[/.\-]\d\d?"
_DATE = Cue(
    _DATE_WORDS,
    between=rf"(?:时间)?[在至到]?{COPULA}[（(]?(?:{_SHORT_DATE}[ ]?[\-–—~～至到、和][ ]?)?",
)
_EXPIRY = Cue(words("有效期 到期 到期日 失效日期 EXP"), between=rf"(?:格式|时间)?[至到]?{COPULA}")
_CARD = Cue(["卡"], within=60)
_PLANS = words("出发 入住 退房 放假 开学 起飞 返程 发货 开售 到期 截止 当天")
"""Before one of these, even what looks like a decimal is a date."""

_EVENTS = words("""
    上午 下午 中午 早上 晚上 凌晨 零点 当日 当晚 之前 期间 送达 过期 失效 生效 开始 结束 上线 举行
    开赛 开幕 开奖 到账 到货 扣款 还款
""")
_AFTER_A_DATE = (
    r"[ ]?(?:[（(]?(?:周|星期)[一二三四五六日天]|\d\d?[:：]\d\d|前(?![后往进])"
    rf"|{any_of(_PLANS + _EVENTS)})"
)

RULES = Rules()


@RULES.of(
    DIGIT,
    rf"(?P<first>{_A_YEAR})[/\-–](?P<last>(?:19|20)?\d\d)(?=[ ]?(?:赛季|学年|财年|年度))",
)
@RULES.of(DIGIT, r"(?P<first>\d\d)[/\-–](?P<last>\d\d)(?=[ ]?(?:赛季|学年|财年))")
def _season(match: Match) -> str:
    """As in "2023/24赛季"."""
    return f"{each_digit(match['first'])}到{each_digit(match['last'])}"


_DAYS = rf"{MONTH}(?P<mark>[./]){DAY}[ ]?[\-–—~～至到][ ]?{MONTH}(?P=mark){DAY}"


@RULES.of(DIGIT, rf"{_DAYS}(?={_AFTER_A_DATE})")
@RULES.of(DIGIT, _DAYS + COUNTS_NOTHING, after=_DATE)
def _range_of_days(match: Match) -> str:
    """As in "10.1-10.7放假"."""
    days = zip(match.captures("month"), match.captures("day"), strict=True)
    return "到".join(f"{ordinal(month)}月{ordinal(day)}日" for month, day in days)


@RULES.of(DIGIT, r"(?P<month>0[1-9]|1[0-2])/(?P<year>[23]\d)(?![/\d])", after=_EXPIRY)
def _expiry(match: Match) -> str:
    """On a card it is a month and a year. On a coupon it is a day."""
    is_day = int(match["year"]) <= 31 and not _CARD.precedes(match)
    if is_day and match["month"][0] != "0":
        return f"{ordinal(match['month'])}月{ordinal(match['year'])}日"
    return f"{each_digit(match['year'])}年{ordinal(match['month'])}月"


# A month and a day need a leading zero or a word around them, or they would be a fraction.
@RULES.of(DIGIT, rf"(?=0\d[/\-]\d\d|\d\d/0){MONTH}[/\-]{DAY}(?![./:]?\d)(?![ ]?[点时月号日])")
@RULES.of(DIGIT, rf"{MONTH}/{DAY}(?=(?:[ ]?[\-–~～至到][ ]?{_SHORT_DATE})?{_AFTER_A_DATE})")
@RULES.of(DIGIT, rf"(?<![A-Za-z][ ]?){MONTH}\.{DAY}(?=[ ]?{any_of(_PLANS)})")
@RULES.of(DIGIT, rf"(?=\d\d-\d\d[ ]\d\d?:){MONTH}-{DAY}")
@RULES.of(DIGIT, rf"{MONTH}/{DAY}(?![/的]){COUNTS_NOTHING}", after=_DATE)
@RULES.of(
    DIGIT, rf"(?<=[在从至到自于][ ]?){MONTH}/(?P<day>1[1345789]|2\d|3[01])(?![/的]){COUNTS_NOTHING}"
)
@RULES.of(DIGIT, rf"{MONTH}[/.]{DAY}[ ]?(?P<suffix>[日号])(?![线楼均元])")
# A month with its year.
@RULES.of(DIGIT, rf"(?=0|1[0-2]){MONTH}[/\-]{YEAR}{NO_MORE_DIGITS}")
@RULES.of(DIGIT, rf"{YEAR}(?:[/\-](?=\d\d)|\.(?=0)){MONTH}{NO_MORE_DIGITS}(?![ ]?[元万%])")
# A whole date.
@RULES.of(DIGIT, rf"{MONTH}(?P<mark>[/\-]){DAY}(?P=mark){YEAR}{NO_MORE_DIGITS}")
@RULES.of(DIGIT, rf"{YEAR}(?P<mark>[/.]){MONTH}(?P=mark){DAY}(?=-\d)")
@RULES.of(DIGIT, rf"{ISO_DATE}(?:T(?=\d\d:)|(?P<suffix>[日号])(?![期程志]))?")
def _date(match: Match) -> str:
    year = f"{each_digit(match['year'])}年" if match["year"] else ""
    day = ordinal(match["day"]) + (match["suffix"] or "日") if match["day"] else ""
    return f"{year}{ordinal(match['month'])}月{day}"


_MORE_YEARS = rf"(?:[ ]?[、，,至到和与或及][ ]?{_A_YEAR}){{0,4}}"


# A recent year without its 年, as in "2026世界杯", "Office 2021" and "2020-2023".
@RULES.of(
    DIGIT,
    rf"(?P<first>{_RECENT_YEAR})(?=[ ]?\p{{Han}}|[）)》]){COUNTS_NOTHING}",
    unless=_PRICE,
)
@RULES.of(DIGIT, rf"(?<=[a-z][ ]?|FY)(?P<first>{_RECENT_YEAR}){COUNTS_NOTHING}")
@RULES.of(DIGIT, rf"(?P<first>{_RECENT_YEAR}){DASH}(?P<last>{_RECENT_YEAR}){COUNTS_NOTHING}")
@RULES.of(DIGIT, rf"(?P<first>{_A_YEAR}){COUNTS_NOTHING}", after=_YEAR_LABEL)
# A year before 年 or its like, unless it is a round length of time.
@RULES.of(
    DIGIT,
    rf"(?P<first>{_A_YEAR})(?:{DASH}(?P<last>{_A_YEAR}))?"
    rf"(?={_MORE_YEARS}[ ]?(?:年(?!{_AFTER_A_SPAN})|{_AFTER_A_YEAR}))"
    r"(?<![1-9]000(?=[ ]?[款级])|(?:20|1[0-8])00(?=[ ]?年(?:前(?!后)|来|以上)))",
    unless=_SPAN,
)
# Years of history, which may have three digits, as in "李白（701—762）".
@RULES.of(DIGIT, rf"(?P<first>\d{{3,4}})(?:{DASH}(?P<last>\d{{3,4}}))?(?=[ ]?年)", after=_ERA)
@RULES.of(
    DIGIT,
    rf"(?!\d{{1,2}}[05]0{DASH}\d{{1,2}}[05]0)(?P<first>1?\d{{3}})"
    rf"(?:(?<=\p{{Han}}[（(]\d{{3,4}}){DASH}(?P<last>1?\d{{3}})(?=[）)])"
    rf"|{DASH}(?P<last>1?\d{{3}})(?=[ ]?年))",
)
# A year without its century, as in "95后" and "98年出生".
@RULES.of(
    DIGIT,
    r"(?P<first>0\d(?=[ ]?[年级届款])|(?:[5-9][05]|0[05]|10)(?=[ ]?后(?![面来]))"
    r"|\d\d(?=年\d{1,2}月|赛季)"
    r"|[6-9]\d(?=年(?:出?生|的[，。人]|属)))",
)
def _year(match: Match) -> str:
    """A year is read digit by digit, unlike a length of time such as 2000年的历史."""
    years = [year for year in match.group("first", "last") if year]
    return "到".join(each_digit(year) for year in years)


@RULES.of(DIGIT, r"(?P<year>\d{3,4})[ ]?(?i:(?P<before>B\.?C)|A\.?D)(?![A-Za-z\d])\.?", unless=_ERA)
def _year_of_an_era(match: Match) -> str:
    """As in "221 BC"."""
    return f"{'公元前' if match['before'] else '公元'}{each_digit(match['year'])}年"


@RULES.of("0", r"0[1-9](?=[ ]?(?:[月日点时车排楼层]|号(?![线])))")
def _padded(match: Match) -> str:
    """The number of "03月", whose zero is silent."""
    return ordinal(match[0])
