"""What is said for each kind of text."""

import pytest

from tests.tnplan.support import CASES, pieces, spoken
from tnplan import Piece


def audible(text):
    """Without spacing and the punctuation that is only a pause. A symbol left unread stays."""
    return "".join(each for each in text.casefold() if each not in " \n.,;:!?'\"-–()。，、：；")


@pytest.mark.parametrize(("language", "text", "reading"), CASES, ids=[case.text for case in CASES])
def test_readings(language, text, reading):
    assert audible(spoken(text, language)) == audible(reading)
    assert pieces(text, language) == pieces([text], language)


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("I have 3 cats", "I have three cats"),
        ("99%的人有3只", "百分之九十九的人有三只"),
        ("У меня 3 кота", "У меня 3 кота"),
        ("りんごを3個", "りんごを3個"),
        ("Ich habe **3** Katzen", "Ich habe 3 Katzen"),
        ("The café is 3 km away", "The café is three kilometers away"),
    ],
)
def test_auto_decides_for_each_expression(text, reading):
    assert spoken(text, "auto") == reading


def test_another_language_passes_through():
    assert spoken("Es sind 3,5 km & 20% mehr", "de") == "Es sind 3,5 km & 20% mehr"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("Ask Dr. Lee. He is in the U.S. now.", "Ask Doctor Lee. He is in the U S now."),
        ("It is on Main St. Then turn.", "It is on Main Street. Then turn."),
        ("Come at 5 p.m. Bring tea, etc.", "Come at five PM. Bring tea, et cetera."),
        ("# Title\n- one\n- two!\nwrapped\nline", "Title.\n\none.\ntwo!\nwrapped\nline"),
        ("Ask John A. Smith or J. Lee.", "Ask John A-Smith or J Lee."),
        ("A4 or snake_case", "A-four or snake case"),
    ],
)
def test_full_stops_stand_where_sentences_and_blocks_end(text, reading):
    assert spoken(text) == reading


def test_a_break_is_one_piece_however_it_is_cut():
    found = pieces(["a<bre", 'ak time="400ms"/>b<break time="99s"/>'], "en")
    assert found[1] == Piece(1, 22, " ", pause_ms=400)
    assert found[3].pause_ms == 10_000


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("O'Shea", "O’Shea"),
        ("O’Shea", "O'Shea"),
        ("O'Shea", "O&#39;Shea"),
        ("New York", "New\nYork"),
        ("New York", "New\xa0York"),
        ("New\xa0York", "New York"),
        ("sql server", "SQL \r\n  server"),
        ("New York", "New  York"),
        ("New  York", "New York"),
        ("Beyoncé", "Beyonce\u0301"),
        ("Zoe\u0308", "Zoë"),
        ("<laugh/>", "<laugh/>"),
        ("Kubernetes", "Kuber\xadnetes"),
    ],
)
def test_a_lexicon_entry_is_found_however_it_is_typeset(entry, text):
    lexicon = {entry: "found"}
    assert spoken(f"Ask {text} now.", "en", lexicon) == "Ask found now."
    assert pieces(text, "en", lexicon) == pieces([text], "en", lexicon)


@pytest.mark.parametrize("text", ["cafe\u0301", "café", "New\n\nYork"])
def test_a_lexicon_entry_is_not_found_in_other_words(text):
    assert spoken(text, "en", {"cafe": "found", "New York": "found"}) == text


def test_a_lexicon_goes_before_the_rules():
    lexicon = {
        "SQL": "sequel",
        "SQL Server": "the server",
        "nginx": "engine x",
        "3M": "three em",
        "重庆": "崇庆",
    }
    text = "SQL, SQLite, SQL Server, NGINX and 3M 在重庆"
    assert (
        spoken(text, "auto", lexicon) == "sequel, SQLite, the server, engine x and three em 在崇庆"
    )
    assert pieces(text, "auto", lexicon) == pieces([text], "auto", lexicon)
