"""Percentages, list numbers, and at last any number that no other rule has read."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import count, each_digit, number
from tnplan.mandarin.words import COUNTS_NOTHING, MEASURE
from tnplan.numerals import (
    DASH,
    DIGIT,
    KEYCAP,
    LIST_ITEM,
    NUMBER,
    NUMBER_START,
    QUANTITY,
    RANGE_END,
    amounts,
)
from tnplan.scanner import Match, Rules
from tnplan.tables.common_words import words

_PARTS = {"%": "百分之", "％": "百分之", "‰": "千分之", "‱": "万分之"}

_ORDINAL = Cue(words("第 地下 表 图"), between=r"[ ]?(?:\d{1,2}[ ]?[、和或至到][ ]?)?")
_AFTER_AN_ORDINAL = (
    r"年级|日(?![游内])|折|星级|分之|次[方函根]|段奶|度[烫烧]伤|手[房车]|类[账卡医]|排[ ]?\d"
    r"|(?<=[在到至于楼栋座负B][ ]?2[ ]?)层|(?<=[排车][ ]?2[ ]?)座"
)
"""These start like a measure word, but the "2" before them is the second, and not two."""

_AFTER_TWO = rf"{MEASURE}|[大小室][ ]?[\d，。一两]|[大小]\p{{Han}}|(?<=分[ ]?2[ ]?)期"

RULES = Rules()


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
    """As in "pp. 35-41"."""
    return f"第{'到'.join(map(number, amounts(match)))}页"


@RULES.of(
    DIGIT, r"(?<![A-Za-z\d])(?P<factor>\d(?:\.\d{1,8})?)[eE]\+?(?P<power>-?\d\d?)(?![A-Za-z\d])"
)
def _scientific(match: Match) -> str:
    """As in "1e-5"."""
    return f"{number(match['factor'])}乘十的{number(match['power'])}次方"


@RULES.of(DIGIT, KEYCAP)
def _keycap(match: Match) -> str:
    return number(match[0][0])


# 2 is 两 before a measure word, also at either end of a range.
@RULES.of(
    NUMBER_START,
    rf"(?<![A-Za-z.])(?=-?2(?!\d)|\d(?:\.\d)?{DASH}2(?!\d)){QUANTITY}"
    rf"(?=(?:[ ]?[至到或、][ ]?\d{{1,2}})?[ ]?(?!{_AFTER_AN_ORDINAL})(?:{_AFTER_TWO}))",
    unless=_ORDINAL,
)
def _two(match: Match) -> str:
    return "到".join(map(count, amounts(match)))


@RULES.of(NUMBER_START, QUANTITY)
def _quantity(match: Match) -> str:
    return "到".join(map(number, amounts(match)))
