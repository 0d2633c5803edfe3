"""Numbers that count or measure something."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import count, each_digit, number
from tnplan.mandarin.units import UNIT, read_unit
from tnplan.mandarin.words import COUNTS_NOTHING, MEASURE
from tnplan.numerals import (
    AMOUNT,
    DASH,
    DIGIT,
    KEYCAP,
    LIST_ITEM,
    NUMBER,
    NUMBER_START,
    QUANTITY,
    RANGE_END,
    UNIT_ALONE_START,
    amounts,
)
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import pairs, words

_PARTS = {"%": "百分之", "％": "百分之", "‰": "千分之", "‱": "万分之"}

_ORDINAL = Cue(words("第 地下 表 图"), between=r"[ ]?(?:\d{1,2}[ ]?[、和或至到][ ]?)?")
_AFTER_AN_ORDINAL = (
    r"年级|日(?![游内])|折|星级|分之|次[方函根]|段奶|度[烫烧]伤|手[房车]|类[账卡医]|排[ ]?\d"
    r"|(?<=[在到至于楼栋座负B][ ]?2[ ]?)层|(?<=[排车][ ]?2[ ]?)座"
)
"""These start like a measure word, but the "2" before them is the second, and not two."""

_AFTER_TWO = rf"{MEASURE}|[大小室][ ]?[\d，。一两]|[大小]\p{{Han}}|(?<=分[ ]?2[ ]?)期"

# A letter that is a unit only where the sentence is about what it measures.
_UNITS_BY_TOPIC = (
    ("A 安", "电流 充电 快充 输出 输入 插座 额定 电源 空开 断路器 保险丝 V 电压 电阻"),
    ("M 兆, m 兆", "宽带 带宽 网速 流量 光纤 内存 文件 附件 缓存"),
    ("N 牛, J 焦耳", "力 做功 功 能量 热量 动能 势能"),
    ("K 开尔文", "色温 热力学 绝对零度"),
    ("U 单位", "胰岛素 注射 剂量"),
    ("t 吨", "载重 重量 产量 总重 排放"),
    ("d 天", "疗程 连用 周期 连服 有效期"),
)

RULES = Rules()

RULES.fixed(r"[\-–]", r"(?<=(?<![A-Za-z])(?P<series>[A-Z])\d{1,3})[\-–](?=(?P=series)\d)", "到")
# The dash of "5kg-10kg" and "100元-200元", whose ends have the same unit.
RULES.fixed(
    r"[\-–—]",
    r"(?<=\d[ ]?[万千]?(?P<unit>\p{Han}{1,3}|[A-Za-z℃°]{1,4})[ ]?)[\-–—]"
    r"(?=[ ]?[第\-]?[\d,.]{1,10}[ ]?[万千]?(?P=unit))",
    "到",
)


def _counted(match: Match) -> str:
    return "到".join(map(count, amounts(match)))


@RULES.of(DIGIT, r"(?<=\n[ \t]{0,16})(?P<amount>\d{1,2})、(?=[^\d])", kind="block")
@RULES.of(DIGIT, rf"{LIST_ITEM}(?=[ \p{{Han}}])", kind="block")
def _item(match: Match) -> str:
    return f"{number(match['amount'])}，"


@RULES.of(NUMBER_START, rf"(?P<amount>{NUMBER})(?:[%％]?{RANGE_END})?[ ]?(?P<part>[%％‰‱])")
def _percent(match: Match) -> str:
    def share(written: str) -> str:
        sign = "负" if written[0] in "-−" else ""  # It goes before 百分之.
        return sign + _PARTS[match["part"]] + number(written.lstrip("-−"))

    return "到".join(map(share, amounts(match)))


@RULES.of(DIGIT, rf"(?<=\d[ ]?[秒米块])\d\d(?![ ]?/){COUNTS_NOTHING}")
def _decimals_after_a_unit(match: Match) -> str:
    """As in "9秒83" and "1米75"."""
    return each_digit(match[0])


@RULES.of("p", rf"(?<![A-Za-z.])pp?\.[ ]?(?=\d){QUANTITY}(?:[ ]?页)?")
def _pages(match: Match) -> str:
    return f"第{'到'.join(map(number, amounts(match)))}页"


@RULES.of(
    DIGIT, r"(?<![A-Za-z\d])(?P<factor>\d(?:\.\d{1,8})?)[eE]\+?(?P<power>-?\d\d?)(?![A-Za-z\d])"
)
def _scientific(match: Match) -> str:
    return f"{number(match['factor'])}乘十的{number(match['power'])}次方"


@RULES.of(DIGIT, KEYCAP)
def _keycap(match: Match) -> str:
    return number(match[0][0])


@RULES.of(
    DIGIT,
    rf"(?<![NS])(?P<degrees>{AMOUNT})°(?:(?P<minutes>\d\d?)['′](?:(?P<seconds>{AMOUNT})[\"″])?"
    r"(?:[ ]?(?P<side>[NSEW])(?![A-Za-z]))?|[ ]?(?P<side>[NSEW])(?![A-Za-z]))",
)
def _coordinate(match: Match) -> str:
    side = {"N": "北纬", "S": "南纬", "E": "东经", "W": "西经", None: ""}[match["side"]]
    if before(match).rstrip().endswith(side):
        side = ""
    names = {"degrees": "度", "minutes": "分", "seconds": "秒"}
    return side + "".join(number(match[part]) + names[part] for part in names if match[part])


def _add_unit_of_a_topic(names: dict[str, str], topic: Cue) -> None:
    pattern = rf"{QUANTITY}[ ]?(?P<unit>{any_of(names)})(?![A-Za-z/级])"
    RULES.of(DIGIT, pattern, after=topic)(lambda match: _counted(match) + names[match["unit"]])


for _names, _topic in _UNITS_BY_TOPIC:
    _add_unit_of_a_topic(pairs(_names), Cue(words(_topic), within=20))


RULES.fixed("F", r"(?<=[在于到至楼厦场][ ]?\d\d?)F(?![A-Za-z\d座])", "楼")
RULES.fixed("M", r"(?<=\d)M(?=[ ]?的?(?:宽带|带宽|光纤|流量|网速))", "兆")


@RULES.of(DIGIT, rf"(?<![\"“][^\"”\n]{{0,30}})(?P<amount>{AMOUNT})[\"″](?![\dA-Za-z])")
def _inches(match: Match) -> str:
    return _counted(match) + "英寸"


RULES.of(UNIT_ALONE_START, rf"(?=[a-zμµ]{{2,4}}/|m/s|[㎡㎢㎥]){UNIT}(?<=/\w{{1,7}}|[㎡㎢㎥])")(
    read_unit
)


@RULES.of(NUMBER_START, QUANTITY + UNIT + "(?P<weight_class>(?<=[kK][gG])级)?")
def _measure(match: Match) -> str:
    spoken = _counted(match)
    unit = read_unit(match)
    if match["weight_class"]:
        unit = "公斤级"
    if unit.endswith("氏度"):  # A temperature is "below zero", and not "negative".
        spoken = "到".join(map(number, amounts(match)))
        spoken = spoken.replace("负", "" if before(match).endswith("零下") else "零下")
    return spoken + unit


_TEMPERATURE = Cue(words("温 温度 气温 冷冻 冷藏 冰箱 夜间 最低 天气 冬"))


@RULES.of(r"[\-−]", rf"{QUANTITY}(?=[ ]?(?:摄氏度|[至到][ ]?-?[\d.]{{1,4}}[ ]?(?:℃|°C|摄氏度)))")
@RULES.of(r"[\-−]", rf"{QUANTITY}(?=(?:[ ]?[至到][ ]?-?[\d.]{{1,4}})?[ ]?度)", after=_TEMPERATURE)
def _below_zero(match: Match) -> str:
    return _counted(match).replace("负", "零下")


# 2 is 两 before a measure word, also at either end of a range.
@RULES.of(
    NUMBER_START,
    rf"(?<![A-Za-z.])(?=-?2(?!\d)|\d(?:\.\d)?{DASH}2(?!\d)){QUANTITY}"
    rf"(?=(?:[ ]?[至到或、][ ]?\d{{1,2}})?[ ]?(?!{_AFTER_AN_ORDINAL})(?:{_AFTER_TWO}))",
    unless=_ORDINAL,
)
def _two(match: Match) -> str:
    return _counted(match)


@RULES.of(NUMBER_START, QUANTITY)
def _quantity(match: Match) -> str:
    return "到".join(map(number, amounts(match)))
