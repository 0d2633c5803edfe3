"""LaTeX is read as mathematics, and a price is not. The readings are model-labelled."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tnplan.support import pieces, spoken
from tnplan import LONGEST_HOLD, TNPlan
from tnplan.latex.speaker import read_formula

FORMULAS = [
    ("2x + 3 = 7", "two x plus three equals seven", "二x加三等于七"),
    (
        r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}",
        "x equals negative b plus or minus the square root of b squared minus four A c, "
        "all over two A",
        "x等于二a分之，负b加减根号下b的平方减四a c",
    ),
    (
        r"1 + \frac{x+1}{2}",
        "one plus the quantity x plus one, over two",
        "一加二分之括号x加一括号",
    ),
    ("2(x+3)^2", "two times the quantity x plus three, squared", "二乘括号x加三括号的平方"),
    (r"2\frac12", "two and one half", "二又二分之一"),
    (r"\sqrt[3]{27}", "the cube root of twenty-seven", "三次根号二十七"),
    (
        r"3 \times 10^{-8}",
        "three times ten to the power of negative eight",
        "三乘十的负八次方",
    ),
    ("f'(x_1)", "f prime of x sub one", "f撇x一"),
    (r"\log_2 8", "log base two of eight", "以二为底八的对数"),
    (r"\sin 30^\circ", "sine of thirty degrees", "sin三十度"),
    (
        r"\int_0^1 x^2\,\mathrm{d}x",
        "the integral from zero to one of x squared d x",
        "从零到一对x的平方d x积分",
    ),
    (r"\sum_{i=1}^n i", "the sum from i equals one to n of i", "从i等于一到n对i求和"),
    (
        r"\lim_{x \to 0} \frac{1}{x}",
        "the limit as x approaches zero of one over x",
        "当x趋近于零时，x分之一的极限",
    ),
    (r"9.8\,\text{m/s}^2", "nine point eight meters per second squared", "九点八米每平方秒"),
    (
        r"1\ \mathrm{mol}\cdot\mathrm{L}^{-1}",
        "one mole per liter",
        "一摩尔每升",
    ),
    ("C_5^2", "five choose two", "五选二的组合数"),
    (r"\frac{1}{2 \times 3}", "one over the quantity two times three", "括号二乘三括号分之一"),
    (r"2\ \mathrm{kg}", "two kilograms", "两千克"),
    (r"\boxed{25\%}", "twenty-five percent", "百分之二十五"),
    (r"\$1{,}042.50", "one thousand forty-two dollars and fifty cents", "一千零四十二点五美元"),
    (r"\left| -3 \right|", "the absolute value of negative three", "负三的绝对值"),
    ("P(A|B)", "P of A given B", "P A给定B"),
    (
        r"\{x \mid x > 0\}",
        "the set x such that x is greater than zero",
        "集合x，满足x大于零",
    ),
    ("[1,100]", "the closed interval from one to one hundred", "一到一百的闭区间"),
    (r"\text{Area} = \pi \mathbf{r}^2", "Area equals pi r squared", "Area等于派r的平方"),
    (
        r"\begin{cases} x = 1 \\ y = 2 \end{cases}",
        "x equals one; y equals two",
        "x等于一；y等于二",
    ),
    (
        r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}",
        "the matrix with rows one, two; three, four",
        "矩阵，各行是一，二；三，四",
    ),
    (r"x = \mystery{y}{3}", "x equals mystery y three", "x等于mystery y三"),
]


@pytest.mark.parametrize(("formula", "english", "mandarin"), FORMULAS)
def test_a_formula_is_read_between_any_delimiters(formula, english, mandarin):
    for template in "${}$", "$ {} $", "$${}$$", r"\({}\)", "\\[\n{}\n\\]":
        text = template.format(formula)
        assert spoken(text, "en") == english
        assert spoken(text, "zh") == mandarin


@pytest.mark.parametrize(
    "text",
    [
        "They cost $5 and $6.",
        "From $5-$10, or $ 5 - $ 10.",
        "US$5 or 6$",
        "$HOME/$USER and $MY_DIR/${NAME}",
        "Buy $AAPL, $TSLA and $F.",
        "$5 + $3 = $8",
        "Rated $$ or $$$ (so $$).",
        "这个$5，那个$6。",
        r"C:\Users\times\pi",
    ],
)
def test_prices_and_names_are_no_formula(text):
    assert max(piece.end - piece.start for piece in pieces([text], "auto")) <= len("$ 5 - $ 10")
    assert not any(
        text[piece.start] == text[piece.end - 1] == "$" and piece.end - piece.start > 3
        for piece in pieces([text], "auto")
    )


@pytest.mark.parametrize(
    "text", ["It costs $5 a", "It is $5, s", "It is $4.50, ", "$5.99 is ", "售价$5的书"]
)
def test_a_price_does_not_wait_for_a_closing_dollar(text):
    plan = TNPlan("auto")
    plan.feed(text)
    assert "$" not in plan.held


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("$x=2$ 是方程的解", "x等于二 是方程的解"),
        ("$a$, $b^2$ 是实数", "a, b的平方 是实数"),
        ("So $x=2$ it is", "So x equals two it is"),
        ("你好。$x=2$ is the root", "你好。x equals two is the root"),
        ("解是：$x=2$", "解是：x等于二"),
    ],
)
def test_a_formula_takes_the_language_of_its_sentence(text, reading):
    assert spoken(text, "auto") == reading


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"Use $\frac{1}{2} of it. Then $5.", "Use one half of it. Then five dollars."),
        (r"So \(x^2 is all that we have in 2024", "So x squared is all that we have in twenty"),
        (r"It is \boxed{42} in all", "It is forty-two in all"),
    ],
)
def test_a_formula_that_is_never_closed_ends_at_the_prose(text, reading):
    assert spoken(text).startswith(reading)


@pytest.mark.parametrize(("opener", "closer"), [("$$", "$$"), (r"\(", r"\)"), ("$", "$")])
def test_a_formula_longer_than_the_hold_loses_nothing(opener, closer):
    text = opener + r"\frac{x}{2} - y^{3} + " * 50 + f"z{closer} costs $5"
    reading = "x over two minus y cubed plus " * 50 + "z costs five dollars"
    assert spoken(text).split() == reading.split()
    plan = TNPlan("en")
    found = []
    for start in range(0, len(text), 50):
        found += plan.feed(text[start : start + 50])
        assert len(plan.held) < LONGEST_HOLD
    assert found + plan.finish() == pieces([text], "en")


TOKENS = r"""
    { } ( ) [ ] \{ \} | ^ _ & \\ \frac \sqrt \text \mathrm \sum \int \lim \sin \log \left \right.
    \begin{cases} \end{cases} \bar \binom \mathbb \odd \$ % ' ! , . / + - = x f d kg 1 2.5 ^\circ 圆
"""
formulas = st.lists(st.sampled_from(TOKENS.split()), max_size=16).map(" ".join)


@given(formulas, st.sampled_from(["en", "zh"]))
def test_any_formula_is_read_without_its_syntax_and_keeps_its_content(formula, language):
    reading = read_formula(f"{formula} {{q}}", language)
    assert not set(reading) & set("\\{}^_&0123456789")
    assert "q" in reading.replace("quantity", "").replace("equals", "").replace("square", "")


@settings(max_examples=30)
@given(formulas, st.sampled_from(["$", "$$", r"\(", r"\["]), st.sampled_from(["", "$", r"\]"]))
def test_pieces_do_not_depend_on_chunking(formula, opener, closer):
    text = f"So {opener}{formula}{closer} 的 end"
    assert pieces(text, "auto") == pieces([text], "auto")


@pytest.mark.parametrize("opener", ["{", "(", r"\frac{", r"\sqrt", r"\sin ", r"\sum ", "|", "x^{"])
def test_nesting_is_bounded(opener):
    assert "q" in read_formula(opener * 1000 + " q", "zh")


def test_chinese_inside_a_formula_settles_its_language():
    assert spoken(r"$$\text{速度} = 5$$", "auto") == "速度等于五"
