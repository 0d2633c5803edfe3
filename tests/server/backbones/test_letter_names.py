"""Letters by ear: what TNPlan writes, as the phonemizer of each embedded voice says it."""

import json
from pathlib import Path

import pytest
from piper import PiperConfig

from server.backbones.kokoro.english import AMERICAN, BRITISH
from server.backbones.kokoro.phonemes import spell
from server.backbones.piper.phonemes import Phonemizer
from server.backbones.piper.voices import DEFAULT_VOICE, find_voice
from server.backbones.waveform.words import find_words
from tests.tnplan.support import spoken


def piper(espeak_voice):
    config = json.loads(Path(f"{find_voice(DEFAULT_VOICE)}.json").read_bytes())
    phonemizer = Phonemizer(PiperConfig.from_dict(config | {"espeak": {"voice": espeak_voice}}))

    def say(text):
        phonemes = phonemizer.phonemes(text)
        return "".join(phonemes), find_words(text, phonemes, phonemizer.phonemes)

    return say


def kokoro(accent):
    def say(text):
        spelling = spell(text, accent)
        return spelling.phonemes, spelling.words

    return say


@pytest.fixture(
    scope="module",
    params=[(piper, "en-us"), (piper, "en-gb-x-rp"), (kokoro, AMERICAN), (kokoro, BRITISH)],
    ids=["piper-us", "piper-gb", "kokoro-us", "kokoro-gb"],
)
def sounds(request):
    """Gives each spoken word of a text with its own phonemes, without stress or length."""
    make, accent = request.param
    say = make(accent)

    def word_by_word(written):
        text = spoken(written)
        phonemes, words = say(text)
        return [
            (text[word.start : word.end], plain(phonemes[word.phoneme_start : word.phoneme_end]))
            for word in words
        ]

    return word_by_word


def plain(phonemes):
    """Kokoro writes "eɪ" as "A"."""
    return phonemes.replace("A", "eɪ").translate(str.maketrans("", "", "ˈˌːʲ "))


@pytest.mark.parametrize(
    "text",
    [
        "Go to gate A12 now.",
        "A12 is your gate.",
        "Seat 23A is by the window.",
        "Take vitamin A daily.",
        "Vitamin A Deficiency",
        "The APR is fixed.",
        "Your ETA is noon.",
        "We land at LAX today.",
        "The USA and the FDA agree.",
        "A and B differ.",
        "Plan A worked, so a Q&A session follows.",
        "Run an A/B test on the type-A group.",
        "Enter X7A9AA now.",
        "She got an A in math and an A+ overall.",
        "The U.S.A. team won.",
        "Come at 9 AM I think.",
        "John A. Smith has a Type A Personality.",
    ],
)
def test_a_capital_a_is_said_by_its_name(sounds, text):
    said = [sound for word, sound in sounds(text) if "A" in word and word.isupper()]
    assert said
    assert all("eɪ" in sound for sound in said)


@pytest.mark.parametrize("text", ["If a = 3, then a + b is 5.", "Choose (a) first."])
def test_a_small_a_is_a_letter_where_no_article_could_stand(sounds, text):
    assert {sound for word, sound in sounds(text) if word == "a"} == {"eɪ"}


@pytest.mark.parametrize(
    "text",
    [
        "A dog barked.",
        "Plan a trip.",
        "It rained. A 12-year-old won.",
        "Note: A fee applies.",
        'He said, "A dog barked."',
        "How To Bake A Cake",
        "THIS IS A TEST",
        "A CEO met a VIP.",
        "A U.S. citizen wore a T-shirt.",
        "That is a plus for a to-do list.",
    ],
)
def test_the_article_stays_an_article(sounds, text):
    said = [sound for word, sound in sounds(text) if word in ("a", "A")]
    assert said
    assert not any("eɪ" in sound for sound in said)


@pytest.mark.parametrize("word", ["NASA", "PIN", "SIM", "RAM", "STOP", "FREE", "THANKS", "WARNING"])
def test_a_word_in_capitals_stays_a_word(sounds, word):
    assert sounds(f"Say {word} now.")[1][1] == sounds(f"Say {word.lower()} now.")[1][1]


@pytest.mark.parametrize("letters", ["ICU", "DOB", "COPD", "USPS", "ROI", "IV"])
def test_an_initialism_is_spelled(sounds, letters):
    def middle(text):
        return "".join(sound for _, sound in sounds(text)[1:-1]).replace("ɹ", "")

    assert middle(f"Its {letters} changed.") == middle(f"Its {' '.join(letters)} changed.")
