from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tnplan import Piece, TNPlan

FRAGMENTS = [
    *"0123456789,.-%$€¥£ \n'*#增长了个年第万，。",
    *("st", "rd", "th", "Dr", "a", "B", " million", "bn", "US", "000", "１２", "é", "\u0301"),
    *("👩", "\u200d", "🍳", "\ufe0f", "\u20e3", "🇫", "🇷", "π", "да", "の", "2024"),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=24).map("".join)
languages = st.sampled_from(["en", "zh", "auto", "de"])


def plan(chunks, language):
    planner = TNPlan(language)
    return [piece for chunk in chunks for piece in planner.feed(chunk)] + planner.finish()


def spoken(text, language):
    return "".join(piece.spoken for piece in plan([text], language))


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("0, 13, 27, 100", "zero, thirteen, twenty-seven, one hundred"),
        ("1000 or 1,000", "one thousand or one thousand"),
        ("2,500,019", "two million five hundred thousand nineteen"),
        ("1,2,3", "one,two,three"),
        ("007", "zero zero seven"),
        ("1st 22nd 3rd 12th 40th", "first twenty-second third twelfth fortieth"),
        ("3 things", "three things"),
        ("-3.05 and .5", "minus three point zero five and zero point five"),
        ("It is 3.", "It is three."),
        ("4.3% or 99 %", "four point three percent or ninety-nine percent"),
        ("$42.50", "forty-two dollars and fifty cents"),
        ("$1, $0.01, £2.5", "one dollar, one cent, two pounds and fifty pence"),
        ("$2.5B or $3 million", "two point five billion dollars or three million dollars"),
        ("$5 more", "five dollars more"),
        ("$0.005", "zero point zero zero five dollars"),
        ("5 € for 2 $3 cups", "five euros for two three dollars cups"),
        ("GPT-4 on A4", "GPT-four on A four"),
        ("3.11.7", "three point eleven point seven"),
        ("**Salt** & oil👩‍🍳", "Salt and oil"),
    ],
)
def test_english_readings(text, reading):
    assert spoken(text, "en") == spoken(text, "auto") == reading


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("数：10、15、110、1005", "数：十、十五、一百一十、一千零五"),
        ("有20000和100010", "有两万和十万零一十"),
        ("共100,000,001人", "共一亿零一人"),
        ("第2名有2个", "第二名有两个"),
        ("是-3.14", "是负三点一四"),
        ("99%的人", "百分之九十九的人"),
        ("价格¥1,299.00，或$2万", "价格一千二百九十九元，或两万美元"),
        ("1995年还剩１２个", "一九九五年还剩十二个"),
    ],
)
def test_mandarin_readings(text, reading):
    assert spoken(text, "zh") == spoken(text, "auto") == reading


def test_other_languages_get_no_number_words():
    assert spoken("Es sind 3,5 Meter", "de") == "Es sind 3,5 Meter"
    assert spoken("У меня 3 кота", "auto") == "У меня 3 кота"


def test_holds_only_what_later_text_could_change():
    mandarin = TNPlan("zh")
    assert [piece.spoken for piece in mandarin.feed("增长了99")] == ["增", "长", "了"]
    assert mandarin.feed("%") == [Piece(3, 6, "百分之九十九")]
    english = TNPlan("en")
    assert english.feed("3") == english.feed("rd") == []
    assert english.feed(" try") == [Piece(0, 3, "third"), Piece(3, 4, " ")]
    assert english.feed(".") == [Piece(4, 7, "try"), Piece(7, 8, ".")]


def test_an_emoji_sequence_is_one_silent_piece():
    assert plan("👩🏽‍🍳🇫🇷", "en") == [Piece(0, 4, ""), Piece(4, 6, "")]


@given(texts, languages, st.data())
def test_pieces_do_not_depend_on_chunking(text, language, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
    chunks = [text[a:b] for a, b in pairwise([0, *cuts, len(text)])]
    assert plan(chunks, language) == plan(text, language) == plan([text], language)


@given(texts, languages)
def test_pieces_tile_the_input_and_lose_no_letter_or_digit(text, language):
    pieces = plan([text], language)
    assert [piece.start for piece in pieces] + [len(text)] == [0] + [p.end for p in pieces]
    for start, end, reading in pieces:
        assert start < end
        assert reading or not any(map(str.isalnum, text[start:end]))


@pytest.mark.parametrize("unit", ["7", "1,000", "a", "a-", "1.", "👩\u200d", "$9", "#"])
@pytest.mark.parametrize("language", ["en", "zh", "auto"])
def test_holding_is_bounded(unit, language):
    planner = TNPlan(language)
    for character in unit * 200:
        planner.feed(character)
        assert len(planner.held) <= 100
