"""Under "auto", it takes real evidence to leave English or Mandarin."""

import pytest

from tnplan import TNPlan
from tnplan.boundaries import Boundary, final_boundary
from tnplan.detection import LanguageDetector


def pieces(text, language="auto"):
    plan = TNPlan(language)
    return plan.feed(text) + plan.finish()


def spoken(text, language="auto"):
    return "".join(piece.spoken for piece in pieces(text, language))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("特斯拉Model Y售价263,900元，涨了5%。", "zh"),
        ("iPhone 15 Pro Max 售价9999元", "zh"),
        ("RTX 4090 24GB 显存够用", "zh"),
        ("CPU占用85%，内存是DDR4 3200 MHz", "zh"),
        ("3 + 5 = 8，对吗", "zh"),
        ("Y轴的最大值是25%", "zh"),
        ("奈雪の茶卖25元", "zh"),
        ("La Mer面霜1500元", "zh"),
        ("日语ありがとう是5个音", "zh"),
        ("俄语спасибо有7个字母", "zh"),
        ("Las Vegas hotels cost $42.50 per night.", "en"),
        ("Um, okay. Total: $42.50", "en"),
        ("Um, um, um, 3", "en"),
        ("Der Spiegel: €5", "en"),
        ("Les Misérables runs 3 hours", "en"),
        ("MIT tuition: $60,000", "en"),
        ("Café au lait, crème brûlée: $12", "en"),
        ("Gracias! Total: $42.50", "en"),
        ("El Niño y La Niña: 2 patterns", "en"),
        ("The word ich appears 3 times", "en"),
        ("Спасибо means thanks in 1 word", "en"),
        ("Привет! Total: $42.50", "en"),
        ("Tokyo (東京) has 37 million people", "en"),
        ("Beijing (北京): 21.5 million", "en"),
        ("The word 东京 has 2 strokes", "en"),
        ("Pokémon (ポケモン): $5", "en"),
    ],
)
def test_a_name_or_a_borrowed_word_leaves_the_numbers_read(text, language):
    assert spoken(text) == spoken(text, language)
    assert not any(character.isdigit() for character in spoken(text))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Tengo 3 gatos", "es"),
        ("El precio de la casa es 3 mil", "es"),
        ("Der Zug ist um 3 da", "de"),
        ("Guten Tag. Zimmer 12", "de"),
        ("Le train est à 3 heures", "fr"),
        ("Il prezzo della stanza è 80", "it"),
        ("Eu tenho 3 gatos", "pt"),
        ("Ik heb 3 katten", "nl"),
        ("Bilet kosztuje 3 złote", "pl"),
        ("iPhone стоит 3 тысячи", "ru"),
        ("私は3個", "ja"),
        ("사과 3개", "ko"),
        ("मेरे पास 3 हैं", "und"),
    ],
)
def test_another_language_is_named_and_passed_through(text, language):
    detector = LanguageDetector()
    for piece in pieces(text):
        if text[piece.start] != " ":
            detector.add(text[piece.start : piece.end])
    assert (spoken(text), detector.language) == (text, language)


@pytest.mark.parametrize("foreign", ["Ich habe 3 Katzen. ", "У меня 3 кота. ", "りんごを3個。"])
@pytest.mark.parametrize(("home", "read"), [("The total is 3", "three"), ("我有3只", "三只")])
def test_english_and_mandarin_come_back_with_their_next_sentence(foreign, home, read):
    assert spoken(foreign + home).startswith(foreign)
    assert spoken(foreign + home).endswith(read)


@pytest.mark.parametrize(
    ("text", "boundary"),
    [
        *((f"word{mark}", Boundary.SENTENCE) for mark in [*".!?…。！？।॥؟۔።։\n", '."', "?) "]),
        *((f"word{mark}", Boundary.CLAUSE) for mark in ",;:—，、；：،؛"),
        *((text, Boundary.NONE) for text in ["", "word", "3.5", "a-", "(a)"]),
    ],
)
def test_boundaries_in_any_script(text, boundary):
    assert final_boundary(text) is boundary


def test_an_english_sentence_after_a_mandarin_one_is_english():
    assert spoken("你好。Total: $5").endswith("five dollars")


def test_text_stays_within_the_languages_that_it_may_be_in():
    plan = TNPlan("auto", candidates=["en", "zh"])
    found = plan.feed("C'est la vie. $5") + plan.finish()
    assert found[-1].spoken == "five dollars"
