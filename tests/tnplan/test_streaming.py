"""The guarantees that hold for any text, however it is cut."""

import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import resources
import tnplan
from tests.tnplan.support import CASES, pieces
from tnplan import LONGEST_HOLD, Piece, TNPlan

FRAGMENTS = [
    *"0123456789,.-–~:/%$€¥£ \n\r'\"#+=()@^²½°增长个年第万，。",
    *(
        "st",
        "rd",
        "Dr",
        "No",
        "a",
        "B",
        " million",
        "bn",
        "US",
        "000",
        "１２",
        "٣",
        "é",
        "\u0301",
        "pm",
    ),
    *(
        "👩",
        "\u200d",
        "🍳",
        "\ufe0f",
        "\u20e3",
        "🇫",
        "π",
        "да",
        "の",
        "2024",
        "May ",
        "code ",
        "km",
        "II",
    ),
]
MARKUP = [
    *"*_`[]<>|!\\",
    "](",
    "```",
    "<break",
    ' time="1s"',
    "/>",
    "<spell>",
    "</spell>",
    "https://",
    "---",
]
LAYOUT = [
    *"\n\n\xa0\u202f\xad\u200b\u2011\ufeff&;✅❌☐【】†",
    *(
        "\r\n",
        "\n  ",
        " \n",
        "\n> ",
        "\n- ",
        "\n# ",
        "\n1. ",
        "the\n",
        "Mr.\n",
        "It cost ",
        "Name: ",
    ),
    *("&amp;", "&nbsp;", "&#x27;", "&#", "&lt;", "**", "***", "~~", "[x] ", "[ ] ", ".It", "?Then"),
    *("[3]", "[^1]", "[1, 2]", "[a]: https://b.c", "][", "---\n", "title: "),
]
TAGS = [
    *("<think>", "</think>", "<!--", "-->", "<script ", "</script>", "<b>", "</b>", "<P>", "</p>"),
    *("<br>", "<li>", "<h1>", "<td>", "</tr>", "<s>", "</s>", "<sup>", "</sup>", "<sub>", "</sub>"),
    *(
        '<a href="',
        '">',
        '<sub alias="2 g">',
        "</say-as>",
        '<mark name="m"/>',
        "<String>",
        "x" * 170,
    ),
    *(f'<say-as interpret-as="{kind}">' for kind in ("date", "digits", "ordinal", "characters")),
]
excerpts = st.builds(
    lambda case, at: case.text[at : at + 12], st.sampled_from(CASES), st.integers(0, 30)
)
anything = (
    st.sampled_from(FRAGMENTS + MARKUP)
    | st.sampled_from(LAYOUT + TAGS)
    | excerpts
    | st.characters()
)
languages = st.sampled_from(["en", "zh", "auto", "de"])


def joined(parts):
    return st.lists(parts, max_size=20).map("".join)


def test_holds_only_what_later_text_could_change():
    mandarin = TNPlan("zh")
    assert [piece.spoken for piece in mandarin.feed("增长了99")] == ["增", "长", "了"]
    assert mandarin.feed("%，") == [Piece(3, 6, "百分之九十九"), Piece(6, 7, "，")]
    english = TNPlan("en")
    assert english.feed("3") == english.feed("rd") == []
    assert english.feed(" try") == [Piece(0, 3, "third"), Piece(3, 4, " ")]
    assert english.feed("!") == [Piece(4, 7, "try")]


@pytest.mark.parametrize("text", ["Plain words come out at once, ", "a <3", "a < b ", "if <b and "])
def test_plain_text_and_a_bracket_that_opens_no_tag_do_not_stall(text):
    plan = TNPlan("en")
    plan.feed(text)
    assert plan.held in ("", "3")


@given(joined(anything), languages)
def test_nothing_is_held_once_plain_words_have_followed_it(text, language):
    plan = TNPlan(language)
    plan.feed(f"{text}\n{'z ' * 190}")
    assert plan.held == ""


@pytest.mark.parametrize(("language", "folder"), [("en", "english"), ("zh", "mandarin")])
def test_no_word_that_the_rules_mention_makes_one_stall(language, folder):
    files = (Path(tnplan.__file__).parent / folder).glob("*.py")
    source = "".join(file.read_text("utf-8") for file in files)
    for word in set(re.findall(r"[A-Za-z]+|[一-龥]{1,4}", source)):
        for follower in " 1234", "-3", ". 5", "是5", " IV", " no. 3", " Dr. A":
            plan = TNPlan(language)
            plan.feed(f"{word}{follower}\n{'z ' * 30}")
            assert plan.held == ""


def test_ordinary_prose_is_released_word_by_word():
    plan = TNPlan("en")
    sentences = Path(resources.__file__).parent / "sentences" / "en.txt"
    for word in sorted(set(re.findall(r"\b[a-z]{4,}\b", sentences.read_text("utf-8")))):
        plan.feed(f"{word} ")
        assert plan.held == ""


def test_digits_of_other_scripts_stay_as_written():
    assert "".join(piece.spoken for piece in pieces(["٣\U00010d44 3"], "en")) == "٣\U00010d44 three"


def test_an_emoji_sequence_is_one_silent_piece():
    assert pieces("👩🏽‍🍳🇫🇷", "en") == [Piece(0, 4, ""), Piece(4, 6, "")]


@given(joined(anything), languages, st.data())
def test_pieces_tile_the_input_and_do_not_depend_on_chunking(text, language, data):
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), max_size=6)))
    whole = pieces([text], language)
    assert pieces([text[a:b] for a, b in pairwise([0, *cuts, len(text)])], language) == whole
    assert pieces(text, language) == whole
    assert [piece.start for piece in whole] + [len(text)] == [0] + [piece.end for piece in whole]
    assert all(piece.start < piece.end for piece in whole)


@given(joined(st.sampled_from(FRAGMENTS) | st.characters(categories=["L", "N"])), languages)
def test_no_letter_or_digit_outside_markup_vanishes(text, language):
    for piece in pieces([text], language):
        written = text[piece.start : piece.end]
        assert any(map(str.isalnum, piece.spoken)) or not any(map(str.isalnum, written))


@pytest.mark.parametrize("filler", ["<b>", "\u200b", "&shy;", "<!---->"])
def test_no_amount_of_markup_keeps_a_number_waiting(filler):
    text = f"5{filler * 450} kg"
    plan = TNPlan("en")
    for character in text:
        plan.feed(character)
        assert len(plan.held) < LONGEST_HOLD
    assert pieces(text, "en") == pieces([text], "en")


@pytest.mark.parametrize("text", ["It is done.\n", "Is it?\r\n", "好了。\n", "# Title\n", "Why?"])
def test_the_end_of_a_sentence_is_not_held(text):
    plan = TNPlan()
    plan.feed(text)
    assert plan.held == ""


@pytest.mark.parametrize("after", ["\n", "<", "*"])
def test_a_word_does_not_wait_for_the_markup_after_it(after):
    plan = TNPlan("en")
    plan.feed(f"Some words{after}")
    assert plan.held == after


@pytest.mark.parametrize(
    "start", ["", "https://a", "[a](", "<spell>", "<break ", "x@", "code ", " /"]
)
@pytest.mark.parametrize("language", ["en", "zh", "auto"])
def test_holding_is_bounded(start, language):
    for unit in (
        "7",
        "1,000",
        "a",
        "a-",
        "1.",
        "a/",
        "1-",
        "👩\u200d",
        "-",
        "aaaaaaaaaaaaaaaaaaaaaaaaaaaaa/",
    ):
        plan = TNPlan(language)
        text = start + unit * (900 // len(unit))
        for at in range(0, len(text), 7):
            plan.feed(text[at : at + 7])
            assert len(plan.held) < LONGEST_HOLD - 7
