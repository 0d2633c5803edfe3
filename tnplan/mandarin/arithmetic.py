"""Calculations in plain text."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import number
from tnplan.mandarin.words import COUNTS_NOTHING
from tnplan.numerals import AMOUNT, DIGIT, SUPERSCRIPT, plain_form
from tnplan.scanner import Match, Rules
from tnplan.tables.common_words import words

_MATHEMATICS = Cue(words("= 计算 化简 求解 求值 方程 不等式 函数 式子 分解 展开 等于"), within=30)

_CALCULATE = Cue(words("计算 算一下 算一算 口算 化简"), between=r"[ ：:]{0,2}[\d./+×÷\- ]{0,24}")
_VARIABLE = r"(?<![A-Za-z]{3})[a-zπα-ω]"
_OPERAND_BEFORE = rf"(?:[\d)）²³%]|{_VARIABLE})[ ]?"

BEFORE_MARKUP = Rules()
"""A star that would otherwise be taken for emphasis."""

BEFORE_MARKUP.fixed(r"\*", r"(?<=\d[ ]?[\p{Han}A-Za-z]{1,3})\*(?=\d)", "乘")

RULES = Rules()

# As in "a > b", "<7%" and "x>y".
RULES.table(
    {"<": "小于", ">": "大于", "＜": "小于", "＞": "大于"},
    r"(?:(?<=[\w)）%|][ ]){}(?=[ ])|{}(?=[ ]?[\-−¥$]?\d)"
    r"|(?<=[\w)）|]){}(?=[a-zπ](?![a-z>/])|\p{Han}))",
)


@RULES.of(DIGIT, rf"{AMOUNT}(?=[ ]?-[ ]?\d[\d.]{{0,8}}+[ ]?(?:等于|的差|的结果|得|[+×÷]))")
@RULES.of(DIGIT, rf"{AMOUNT}(?=[ ]?-[ ]?\d[\d.]{{0,8}}+{COUNTS_NOTHING})", after=_CALCULATE)
def _minuend(match: Match) -> str:
    """It starts no range."""
    return number(match[0])


# A hyphen between numbers is a minus if the words around them ask for a result.
RULES.fixed("-", r"(?<=\d[ ]?)-(?=[ ]?\d[\d./]{0,8}+[ ]?(?:的差|的结果|得|[+×÷]))", "减")
RULES.fixed("-", r"(?<=\d[ ]?)-(?=[ ]?\d)", "减", after=_CALCULATE)
# Otherwise it joins two fractions into a range, as in "1/3-1/2杯".
RULES.fixed(r"[\-–]", r"(?<=\d/\d\d?[ ]?)[\-–](?=[ ]?\d\d?(?:/\d\d?)?+(?![ ]?[=+\-]))", "到")
# A hyphen is a minus in an equation, or beside a power, a bracket or a variable with its factor.
_MINUS = rf"(?<={_OPERAND_BEFORE})[\-−–]"
# As in "x-1=0", "化简x-y", "a²-b²" and "y=-x".
RULES.fixed(
    r"[\-−–]", rf"{_MINUS}(?=[ A-Za-z\d.+*×÷/()（）^%\-²³√π¥￥$]{{1,24}}(?:[=＝≈<>≤≥]|等于))", "减"
)
RULES.fixed(
    r"[\-−–]", rf"{_MINUS}(?=[ ]?(?:[\d(√π]|[a-z](?![a-z]{{2}})))(?<!\d-)", "减", after=_MATHEMATICS
)
RULES.fixed(r"[\-−–]", r"(?<=(?:[²³]|\^\d|[\d(][a-cnxyz])[ ]?)[\-−–](?=[ ]?[\da-z(])", "减")
RULES.fixed(r"[\-−]", r"(?<=[=(（][ ]?)[\-−](?=[a-z(√π])", "负")
# The coordinates of a point.
RULES.fixed(",", r"(?<=[点标为是A-Z][ ]?[(（]-?[\d.]{1,5}),(?=[ ]?-?[\d.]{1,5}[)）])", "逗号")

# Brackets that change the order of a calculation are said.
_SUM = r"[A-Za-z\d.²³√π ×÷*]{1,12}[+\-−][A-Za-z\d.²³√π ×÷*+\-−]{1,16}"
_BINDS_BEFORE = (
    r"(?:[×÷*√]|[\d)）][ ]?[/\-−]|(?<![A-Za-z\d])\d{1,3}(?=[(（][\d]{0,3}[a-z])|[)）](?=[(（]))[ ]?"
)
_BINDS_AFTER = r"[ ]?[×÷*/^²³]|[(（]"
# As in "(x-2)(x+3)", "2×(3+5)" and "(3+5)×2".
RULES.fixed("[(（]", rf"(?<=[)）])[(（](?={_SUM}[)）])", "乘括号")
RULES.fixed("[(（]", rf"(?<={_BINDS_BEFORE})[(（](?={_SUM}[)）])", "括号")
RULES.fixed("[(（]", rf"[(（](?={_SUM}[)）](?:{_BINDS_AFTER}))", "括号")
RULES.fixed("[)）]", rf"(?<={_BINDS_BEFORE}[(（]{_SUM})[)）]", "括号")
RULES.fixed("[)）]", rf"(?<=[(（]{_SUM})[)）](?={_BINDS_AFTER})", "括号")

# A slash divides between terms, and an "x" multiplies between sizes.
RULES.fixed("/", r"(?<=[\d)][ ])/(?=[ ][\d(])|(?<=[)²³!π]|\d[a-z])/(?=[\d(a-z√])", "除以")
RULES.fixed(
    "/", rf"(?<=\d|{_VARIABLE})/(?=[\d(√π]|[a-z](?![a-z]{{2}}))", "除以", after=_MATHEMATICS
)
RULES.fixed(
    "[xX]",
    r"(?<=\d(?:[ ]?(?:[cm]m|m[lL]|k?g))?[ ]?)[xX](?=[ ]?\d)"
    r"|(?<=\p{Han}[ ]?)x(?=\d{1,2}(?![\d=+\-]))",
    "乘",
    unless=_MATHEMATICS,
)
RULES.fixed("[xX]", r"(?<=\d[ ]?)[xX](?=[ ]?\d)", "乘")
# As in "5!=120".
RULES.fixed("[!！]", r"(?<=\d|(?<![A-Za-z])n)!(?=[ ]?[=＝×/][ ]?[\d(n])", "的阶乘")


@RULES.of("[²³⁴⁺⁻]", rf"(?<=[A-Za-z₀-₉])(?P<charge>[²³⁴])?(?P<sign>⁺|⁻(?!{SUPERSCRIPT}))")
def _charge(match: Match) -> str:
    """Of an ion, as in "Fe³⁺"."""
    amount = number(plain_form(match["charge"])) if match["charge"] else ""
    return amount + ("正" if match["sign"] == "⁺" else "负")


@RULES.of(
    rf"[\^⁻ⁿ]|{SUPERSCRIPT}",
    rf"\^(?:(?P<power>-?\d{{1,6}}(?:\.\d{{1,4}})?|[a-z](?![a-z]))|\((?P<power>-?\d{{1,6}})\))"
    rf"|(?P<power>⁻?{SUPERSCRIPT}{{1,6}}|ⁿ)",
)
def _power(match: Match) -> str:
    power = plain_form(match["power"])
    exponent = power if power.isalpha() else number(power)
    return {"2": "的平方", "3": "的立方"}.get(power, f"的{exponent}次方")
