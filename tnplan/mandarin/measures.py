"""Numbers with a unit of measure."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import count, number
from tnplan.mandarin.units import UNIT, read_unit
from tnplan.numerals import (
    AMOUNT,
    DIGIT,
    NUMBER_START,
    QUANTITY,
    UNIT_ALONE_START,
    amounts,
)
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import pairs, words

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

# The dash of "Q1-Q3", whose ends have the same letter.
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


@RULES.of(
    DIGIT,
    rf"(?<![NS])(?P<degrees>{AMOUNT})°(?:(?P<minutes>\d\d?)['′](?:(?P<seconds>{AMOUNT})[\"″])?"
    r"(?:[ ]?(?P<side>[NSEW])(?![A-Za-z]))?|[ ]?(?P<side>[NSEW])(?![A-Za-z]))",
)
def _coordinate(match: Match) -> str:
    """As in "39°54′N"."""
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


# As in "在3F" and "100M宽带".
RULES.fixed("F", r"(?<=[在于到至楼厦场][ ]?\d\d?)F(?![A-Za-z\d座])", "楼")
RULES.fixed("M", r"(?<=\d)M(?=[ ]?的?(?:宽带|带宽|光纤|流量|网速))", "兆")


@RULES.of(DIGIT, rf"(?<![\"“][^\"”\n]{{0,30}})(?P<amount>{AMOUNT})[\"″](?![\dA-Za-z])")
def _inches(match: Match) -> str:
    """As in 6.1", unless the mark closes a quotation."""
    return _counted(match) + "英寸"


@RULES.of(UNIT_ALONE_START, rf"(?=[a-zμµ]{{2,4}}/|m/s|[㎡㎢㎥]){UNIT}(?<=/\w{{1,7}}|[㎡㎢㎥])")
def _unit_alone(match: Match) -> str:
    """Such as "km/h", which needs no number before it to be a unit."""
    return read_unit(match)


@RULES.of(NUMBER_START, QUANTITY + UNIT + "(?P<weight_class>(?<=[kK][gG])级)?")
def _measure(match: Match) -> str:
    """As in "5kg" and "18~25℃"."""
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
    """As in "气温-18度" and "-5至3℃"."""
    return _counted(match).replace("负", "零下")
