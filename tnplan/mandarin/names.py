"""Numbers that are part of a name: products, trains, services and well-known days."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import as_a_code, cardinal, each_digit, number
from tnplan.mandarin.words import COPULA, COUNTS_NOTHING
from tnplan.numerals import DIGIT, roman_value
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_SERVICES = (
    r"(?:955\d\d|95[1-3]\d\d|123(?:06|15|20|33|45|66|78)|1212[13]|100(?:86|10)|96110|11185|11183)"
)
"""The short telephone numbers of banks, carriers and public services."""

_WELL_KNOWN = r"985|211|996|618|40[1345]|50[234]"
"""Kinds of university, working hours, a sale, and the commonest errors of HTTP."""

_NOUNS_BY_NAME = {
    "110 119 120 122 114 999 911": "报警 急救 救护 求助 火警 指挥 中心 接警 查号 事件",
    "315": "晚会 消费者 维权 曝光 打假 当天 期间",
    "618 520 818 1111 1212": "大促 活动 期间 购物 年中 预售 促销 当天 狂欢 优惠 表白 专场",
    "985 211": "高校 大学 院校 工程 名校 毕业 学校 硕士 本科 、211 /211 和211 或211",
    "996 007": "工作 加班 模式",
    "360": "安全 浏览器 卫士 杀毒",
    "798": "艺术",
    "101": "大楼 大厦 观景",
    "201 304 316 430": "不锈钢 L不锈钢 食品级 钢",
    "400 800": "电话 热线 客服 开头",
    "88": "VIP",
    "95 98 99": "新， 新。 新的",
    "925": "银 纯银",
    "999": "足金 纯银 感冒",
}
_NAMED = "|".join(
    f"{any_of(words(numbers))}(?=[ ]?{any_of(words(nouns))})"
    for numbers, nouns in _NOUNS_BY_NAME.items()
)
_MAKER = Cue(
    words("""
        波音 空客 骁龙 天玑 麒麟 锐龙 酷睿 保时捷 标致 宝马 奔驰 沃尔沃 法拉利 诺基亚 歼
        985 985、 985/ 985和 985或
    """),
    between=r"[ ]?(?:[3579][ ])?",
)
_AMOUNT = Cue(
    words("""
        余额 金额 价格 售价 单价 总价 原价 现价 报价 额度 工资 月薪 收入 支出 合计 共计 总计
        共 约 达 人数 积分 步数 销量 数量 得分 分数 总分 成绩 考了 库存 结果 等于 = 答案 指数
        AQI IQ GDP BMI CPI TOP SPF PM2.5 PM10 GMAT GRE SAT TOEFL TOEIC ELO DPI PPI QPS
        TPS MTU RMB CNY USD HKD EUR JPY GBP Fortune Level Price Score Total Size Count
        HDL LDL PLT WBC RBC Hb HGB ALT AST GGT ALP UA Cr CK TG TC HR SBP DBP IgE AFP HCG
    """),
    between=COPULA,
)
"""What follows one of these is an amount, whatever it looks like."""

_BINARY = Cue(words("二进制 补码 原码 反码"), between=r"\p{Han}{0,4}[ ：:`]{0,3}")
_MARATHON = Cue(words("跑进 全马 半马 PB"), between=COPULA)
_PERMISSIONS = Cue(words("chmod umask 权限"), between=rf"(?:[ ]-R)?(?:设置为)?{COPULA}")

RULES = Rules()


@RULES.of(DIGIT, rf"(?:{_SERVICES}|{_WELL_KNOWN}){COUNTS_NOTHING}", unless=_AMOUNT)
@RULES.of(DIGIT, _NAMED)
# A dive.
@RULES.of(DIGIT, r"[1-6]0[1-9](?=[A-D](?![A-Za-z\d]))")
# A resolution.
@RULES.of(DIGIT, r"\d{3,4}(?=[pP](?!\p{Latin}))(?<=480|720|1080|1440|2160|360)")
@RULES.of(DIGIT, rf"\d{{3,4}}(?:-\d{{3}})?(?:{COUNTS_NOTHING}|(?=[A-Z]))", after=_MAKER)
@RULES.of(DIGIT, r"(?<=台北)101(?!\d)")
# As in "IP68" and "x86".
@RULES.of(DIGIT, r"(?<=IP)[4-6]\d(?!\d)|(?<=(?<![\w])[xX])(?:86|64)(?!\d)")
# A train or a flight.
@RULES.of(DIGIT, r"(?<=[A-Z][ ]?)\d{3,4}(?=[ ]?次)|(?<=[A-Z]{2})\d{4}(?![\d.])", unless=_AMOUNT)
# A model with its letters. A round number, as in "H100", is said whole.
@RULES.of(
    DIGIT,
    r"(?<=[A-Za-z]-?|[a-z]\d-)(?<!\d[ ]?[xX]|\d[A-Za-z]{1,3}-)"
    r"(?![1-9]0{2,3}(?!\d))\d{3,32}+(?!\.\d)",
    unless=_AMOUNT,
)
# A model after its brand, unless it ends like a price.
@RULES.of(
    DIGIT,
    r"(?<=[A-Z][A-Za-z]{1,12}[ ]|[A-Z]\d[ ])\d{3,6}+(?<!\D\d00|000|99|128|256|512|1024|2048|4096)"
    rf"(?:{COUNTS_NOTHING}|(?=[A-Z][ \p{{Han}}]))",
    unless=_AMOUNT,
)
def _name(match: Match) -> str:
    return "，".join(map(as_a_code, match[0].split("-")))


_STANDARD = Cue(words("GB GB/T ISO IEC IEEE EN RFC YY QB"), between=r"[ ]?")


@RULES.of(
    DIGIT,
    r"(?P<name>\d{3,5})(?:\.(?P<part>\d\d?))?(?:[\-:](?P<year>\d{4}))?(?<!00)",
    after=_STANDARD,
)
@RULES.of(DIGIT, r"(?P<name>802)\.(?P<part>\d{1,2})|(?<=H\.)(?P<name>26\d)")
def _standard(match: Match) -> str:
    """As in "GB/T 4806.9-2023", "802.11" and "H.264"."""
    part = f"点{as_a_code(match['part'])}" if match["part"] else ""
    year = f"杠{each_digit(match['year'])}" if match["year"] else ""
    return as_a_code(match["name"]) + part + year


_DAYS = {"5.1": "五一", "10.1": "十一", "6.1": "六一", "3.8": "三八", "5.4": "五四", "8.1": "八一"}
RULES.table(_DAYS, r"{}(?=[ ]?(?:假期|长假|小长假|黄金周|劳动节|国庆|儿童节|妇女节|青年节|建军节))")
RULES.table({"11.11": "双十一", "12.12": "双十二"}, r"{}(?=[ ]?(?:大促|活动|购物|狂欢|预售))")
RULES.fixed("7", "7-11(?=[ ]?便利)", "七幺幺")


@RULES.of(
    DIGIT,
    r"(?P<month>1[0-2]|[1-9])(?:[·•](?P<day>\d\d?)(?!\d)|\.(?P<day>15|18)(?=晚会|大促|消费者))",
)
def _day_as_a_name(match: Match) -> str:
    """As in "3·15"."""
    return number(match["month"]) + as_a_code(match["day"])


@RULES.of(
    "[IV]",
    r"(?<![A-Za-z])(?:I{1,3}|IV|VI{1,3})(?=(?:(?<=[IV\p{Han}][ ]?[IV])[ ])?[型期级类度代区段号])",
)
def _roman(match: Match) -> str:
    """As in "II型"."""
    return cardinal(roman_value(match[0]))


@RULES.of(DIGIT, r"(?P<tens>[1-9])(?:\.(?P<rest>[1-9]\d?)|(?P<rest>[1-9]))(?=[ ]?折)")
def _discount(match: Match) -> str:
    """Both "85折" and "8.5折" are 八五折."""
    return each_digit(match["tens"] + match["rest"])


@RULES.of(DIGIT, rf"[1-5][0-5]\d{COUNTS_NOTHING}", after=_MARATHON)
@RULES.of(DIGIT, r"[01]{2,32}(?=₂|[ ]?[（(]二进制)")
@RULES.of(DIGIT, r"[01]{2,32}(?![\d.])", after=_BINARY)
@RULES.of(DIGIT, r"[0-7]{3,4}(?![\d.])", after=_PERMISSIONS)
def _plain_digits(match: Match) -> str:
    """A binary number, the mode of a file, or a marathon's hours and minutes."""
    return each_digit(match[0])


@RULES.of(DIGIT, r"(?P<winter>\d?[05])[wW]-?(?P<summer>[1-6]0)(?![\dwW])")
def _motor_oil(match: Match) -> str:
    """As in "5W-30", which has no watts."""
    return f"{number(match['winter'])}W{number(match['summer'])}"


# The hyphen of a name such as 歼-20 negates nothing.
RULES.fixed(
    "-",
    r"(?<=[歼苏运轰直图米安伊]|米格|东风|红旗|新冠|欧米伽|[ωΩ])(?<!\d[ ]?.)-(?=\d{1,3}(?![\d.%]))",
    "",
)
