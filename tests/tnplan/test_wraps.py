"""Odd spaces, hard wraps, and sentences that have lost their space."""

import textwrap

import pytest

from tests.tnplan.support import spoken, tidy_reading

PROSE = (
    "Mr. Holmes paid $5 million for the house on Baker Street in March 2019, and then spent "
    "8 hours a day on a well-known case for the Bank of England. It weighed 12 kg."
)


@pytest.mark.parametrize("space", "\xa0\u2009\u202f\u3000")
def test_any_space_is_a_space(space):
    assert tidy_reading(PROSE.replace(" ", space)) == spoken(PROSE)


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("10\u2009000", "10,000"),
        ("$1\u202f250\u202f300.50", "$1,250,300.50"),
        ("¥1\u202f250k", "¥1,250k"),
        ("25\xa0000\xa0km", "25,000 km"),
        ("555\u202f123\u202f4567", "555 123 4567"),
        ("612\xa0345\xa0678", "612 345 678"),
    ],
)
def test_a_thin_space_parts_thousands_as_a_comma_does(text, plain, language):
    assert tidy_reading(text, language) == tidy_reading(plain, language)


@pytest.mark.parametrize("nothing", ["\xad", "\u200b", "\u2060", "\ufeff", "\u200d", "&shy;"])
def test_an_invisible_character_is_nothing(nothing):
    text = f"{nothing}An extra{nothing}ordinary 1{nothing}5 k{nothing}g."
    assert tidy_reading(text) == "An extraordinary fifteen kilograms."


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n", "\n    "])
def test_prose_reads_the_same_at_any_width(line_end):
    for width in range(30, 80, 3):
        wrapped = line_end.join(textwrap.wrap(PROSE, width, break_on_hyphens=False))
        assert tidy_reading(wrapped).replace(".\n", ". ") == spoken(PROSE), wrapped


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("It cost $5\nmillion in all.", "It cost five million dollars in all."),
        ("It is well-\nknown.", "It is well-known."),
        ("Ask Dr.\nLee.", "Ask Doctor Lee."),
        ("I flew to New\nYork last week.", "I flew to New York last week."),
        ("The logo is\nNASA blue.", "The logo is NASA blue."),
        ("An extra\xad\nordinary day", "An extraordinary day"),
        ("- An item that\n  goes on\n- Another", "An item that goes on.\nAnother"),
        ("> A quotation that\n> goes on and\n> on.", "A quotation that goes on and on."),
        ("今天北京的天气非常好，适合大家出门\n散步。", "今天北京的天气非常好，适合大家出门散步。"),
        ("我们明天上午去北京\n开会。", "我们明天上午去北京开会。"),
        ("价格是5\n万元。", "价格是五万元。"),
    ],
)
def test_a_wrap_ends_no_sentence(text, reading):
    assert tidy_reading(text, "auto") == reading


@pytest.mark.parametrize(
    "text",
    [
        "1\n2\n3\none\ntwo",
        "apples\npears\nplums.",
        "Shopping list\nmilk\neggs",
        "Open the settings menu on your phone and look for the icon\nStep 2: Tap it",
        "Open the settings menu on your phone and look for the icon\n**Day two:** Tap it",
        "Open the settings menu on your phone and look for the icon\nNext, tap it.",
        "**优点**：价格便宜而且续航时间非常长适合学生使用\n**缺点**：屏幕一般",
        "$$x^2+y^2=1$$\n这是圆的方程。",
        "Here is what you will need to buy for the cake that we are making\n2 cups flour\n1 egg",
        "2 cups flour\n3 eggs\nsalt to taste",
        "John Smith\n12 Main Street\nSpringfield",
        "Name: Al\nStatus: sent to your home\nroom: 5\nfloor: 6",
        "Roses are red\nViolets are blue\nSugar is sweet\nAnd so are you.",
        "Dear Al,\nThanks.",
        "**Summary**\nthe rest is here.",
        "Here are the things that you will need to bring along\n- a pen\n1. ink",
        "```\nmake all of the\ntargets\n```",
        "One paragraph\n\nand another",
        "床前明月光\n疑是地上霜\n举头望明月",
        "姓名：张三\n城市：北京",
    ],
)
def test_lines_that_are_short_on_purpose_stay_apart(text):
    assert tidy_reading(text, "auto")
    assert spoken(text, "auto").count("\n") == text.count("\n")


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("I will check that.It is ready.", "I will check that. It is ready."),
        ("It is $5.Shipping is free.", "It is five dollars. Shipping is free."),
        ("We are in Paris.Trains run.", "We are in Paris. Trains run."),
        ("See example.com.It is new.", "See example dot com. It is new."),
        ("Try shop.com.Shipping is free.", "Try shop dot com. Shipping is free."),
        ("Open /etc/hosts.Then save.", "Open slash etc slash hosts. Then save."),
        ("Ready?Go!Now", "Ready? Go! Now"),
        ("Let me **check**.<b>The</b> end", "Let me check. The end"),
    ],
)
def test_sentences_that_run_on_get_their_space_back(text, reading):
    assert tidy_reading(text) == reading


@pytest.mark.parametrize(
    "name",
    [
        "Node.JS",
        "example.Com",
        "U.S.A",
        "System.IO",
        "Math.Round",
        "www.My-site.com",
        "`user.Name`",
        "f.Get()",
    ],
)
def test_a_name_with_a_stop_in_it_is_no_two_sentences(name):
    assert ". " not in tidy_reading(f"Use {name} here")
