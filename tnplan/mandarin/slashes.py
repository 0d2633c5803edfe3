"""What a slash means: a fraction, a blood pressure, a rating, a choice, or "per"."""

import regex

from tnplan.cues import Cue
from tnplan.mandarin.numbers import cardinal, count, number
from tnplan.mandarin.units import PER, UNIT, read_per, read_unit
from tnplan.mandarin.words import MEASURE
from tnplan.numerals import AMOUNT, DIGIT, FRACTION_CHARACTER, NUMBER_START, SIGN, plain_form
from tnplan.scanner import Match, Rules, before
from tnplan.tables.common_words import words

_BLOOD_PRESSURE = Cue(words("血压 高压 低压 收缩压 BP mmHg"), within=50, across_sentences=True)
_RATING = Cue(words("评分 打分 得分 评价 评级 满意度 成绩 分数 GPA 绩点 考了 豆瓣 好评"), within=12)
_MATHEMATICS = Cue(words("= + × ÷ 等于 分数 化简 约分 计算 斜率 倒数 解得"), within=8)

_OPTIONAL_UNIT = f"(?:{UNIT})?"

RULES = Rules()


def _unit(match: Match) -> str:
    return read_unit(match) if match["unit"] else ""


_PRESSURES = (
    r"(?P<high>(?:[12]\d\d|[7-9]\d)(?:[\-~～]\d{2,3})?)[ ]?/[ ]?"
    r"(?P<low>\d{2,3}(?:[\-~～]\d{2,3}(?![/\d]))?)(?![/\d])"
)


@RULES.of(
    DIGIT, rf"{_PRESSURES}(?:[ ]?(?P<mercury>mm[ ]?[Hh]g)|(?![ ]?[分个]))", after=_BLOOD_PRESSURE
)
@RULES.of(DIGIT, rf"{_PRESSURES}(?:[ ]?(?P<mercury>mm[ ]?[Hh]g)|(?=[ ]?毫米汞柱))")
def _blood_pressure(match: Match) -> str:
    """As in "120/80mmHg". People say the two numbers with only a pause between them."""
    high = "到".join(map(number, regex.findall(r"\d+", match["high"])))
    low = "到".join(map(number, regex.findall(r"\d+", match["low"])))
    return f"{high}，{low}" + ("毫米汞柱" if match["mercury"] else "")


@RULES.of(
    DIGIT, r"(?<=第[ ]?)(?P<place>\d{1,3})/(?P<total>\d{1,4})[ ]?(?P<noun>[页步期题集章轮关项天])"
)
def _place_in_a_series(match: Match) -> str:
    """As in "第2/5页"."""
    noun = match["noun"]
    return f"{number(match['place'])}{noun}，共{count(match['total'])}{noun}"


_FULL_MARKS = r"(?P<full>(?:[45]|10|100|120|150)(?:\.0)?)(?![./]?\d)"


@RULES.of(
    DIGIT, rf"(?P<given>{AMOUNT})[ ]?/[ ]?{_FULL_MARKS}(?:[ ]?(?P<mark>[分星]))?", after=_RATING
)
@RULES.of(DIGIT, rf"(?P<given>{AMOUNT})/{_FULL_MARKS}[ ]?(?P<mark>[分星])(?![钟之期])")
@RULES.of(DIGIT, r"(?P<given>\d\.\d\d?)/(?P<full>5|10)(?![./]?\d)")
def _rating(match: Match) -> str:
    """As in "评分9/10" and "4.8/5"."""
    is_grade_average = match["full"] in ("4", "4.0")
    mark = match["mark"] or ("" if is_grade_average else "分")
    return f"{count(match['given'])}{mark}，满分{number(match['full'])}{mark}"


@RULES.of(DIGIT, r"(?<=(?<![A-Za-z])[LCT])(?P<upper>\d\d?)/(?P<lower>\d\d?)(?![\d/])")
def _vertebrae(match: Match) -> str:
    """As in "L4/5"."""
    return f"{number(match['upper'])}杠{number(match['lower'])}"


@RULES.of(r"[\dπ]", r"(?P<factor>\d{1,2})?π/(?P<parts>\d{1,3})(?![\d.])")
def _part_of_pi(match: Match) -> str:
    """As in "2π/3"."""
    factor = number(match["factor"]) if match["factor"] else ""
    return f"{number(match['parts'])}分之{factor}派"


@RULES.of("1", r"1/(?P<parts>\d\.\d\d?)(?=[ ]?(?:英寸|[\"″]))")
def _sensor_size(match: Match) -> str:
    """As in "1/1.3英寸"."""
    return f"{number(match['parts'])}分之一"


@RULES.of(DIGIT, r"(?P<beats>[2-9]|12)/(?P<note>[248])(?=[ ]?拍)")
def _time_signature(match: Match) -> str:
    """As in "3/4拍", which is 四三拍."""
    return number(match["note"]) + number(match["beats"])


RULES.fixed("2", r"24/7(?!\d)", "全天候")


@RULES.of(
    rf"\d|{FRACTION_CHARACTER}",
    rf"(?P<whole>\d{{0,6}})(?P<parts>{FRACTION_CHARACTER}){_OPTIONAL_UNIT}",
)
@RULES.of(
    DIGIT, rf"(?<![A-Za-z])(?P<whole>[1-9])[ ](?P<parts>[1-7]/[2348])(?![/\d]){_OPTIONAL_UNIT}"
)
def _mixed_number(match: Match) -> str:
    """As in "1½" and "1 1/2 tsp"."""
    whole = f"{number(match['whole'])}又" if match["whole"] else ""
    return whole + _fraction(*regex.split("[/⁄]", plain_form(match["parts"]))) + _unit(match)


def _fraction(numerator: str, denominator: str) -> str:
    return f"{cardinal(int(denominator))}分之{cardinal(int(numerator))}"


@RULES.of(
    NUMBER_START,
    rf"(?P<sign>{SIGN})(?P<parts>{AMOUNT}(?:[/⁄]{AMOUNT}){{1,5}})(?!:\d){_OPTIONAL_UNIT}",
)
def _fraction_or_choice(match: Match) -> str:
    """Numbers that make no likely fraction are listed, as sizes and instalments are."""
    parts = regex.split("[/⁄]", match["parts"])
    sign = "负" if match["sign"] else ""
    is_mathematics = len(parts) == 2 and _MATHEMATICS.precedes(match)
    if len(parts) == 2 and "".join(parts).isdecimal():
        numerator, denominator = map(int, parts)
        are_sizes = numerator >= 8 and (match["unit"] or before(match)[-1].isupper())
        is_likely = numerator < max(denominator, 30) or denominator < 10
        if is_mathematics or (is_likely and not are_sizes):
            return sign + _fraction(*parts) + _unit(match)
    return sign + ("除以" if is_mathematics else "、").join(map(number, parts)) + _unit(match)


_AMOUNTS = (
    r"[\d一两二三四五六七八九十半][ ]?\p{Han}{1,4}",  # 2片
    r"\d[ ]?[A-Za-zμ%℃]{1,4}",  # 500ml
    r"[¥￥$€£][\d,.]{1,10}",
    r":\d\d|\d[\"″]",  # The pace "5:30".
    r"\^\d\d?|[⁰¹²³⁴-⁹]",  # 10^9
    r"[元次]|/\p{Han}{1,2}",  # A unit alone, and the "/人" of "200元/人/晚".
)
_AFTER_AN_AMOUNT = f"(?<=(?:{'|'.join(_AMOUNTS)})[ ]?)"
_AFTER_A_PRICE = r"(?<=[\d万][ ]?[美欧港日]?[元块][ ]?|[¥￥$€£][\d,.]{1,10})"
_PER_WHAT = rf"(?:{MEASURE}|[月季期房床单桌车队班株胎]|半年|百)"

# As in "5元/kg", "5元/每斤" and "2片/次". With a number after it, as in "3天/2晚", it is silent.
RULES.of("/", _AFTER_AN_AMOUNT + PER)(read_per)
RULES.fixed("/", rf"{_AFTER_AN_AMOUNT}/[ ]?每", "每")
RULES.fixed("/", rf"{_AFTER_AN_AMOUNT}/(?=[ ]?{_PER_WHAT})", "每")
# A strength, as in "125mg/5mL" and "180kJ/100g".
RULES.fixed(
    "/",
    r"(?<=\d[ ]?(?:[mμ]?g|mcg|IU|kJ|kcal|[毫微]?克|千[焦卡])[ ]?)/"
    r"(?=[ ]?(?:[\d.]{1,4}[ ]?(?:m[lL]|毫升)|100[ ]?[g克]))",
    "每",
)
# A price may be for anything.
RULES.fixed("/", rf"{_AFTER_A_PRICE}/(?=[ ]?\p{{Han}}[^\d])(?![ ]?[含约共])", "每")
