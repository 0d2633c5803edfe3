"""Cues, and the shortcuts that keep most rules from being tried."""

import pytest
import regex

from tests.tnplan.support import CASES
from tnplan import english, mandarin, markup
from tnplan.cues import Cue
from tnplan.scanner import any_of, compile_pattern
from tnplan.scanner.outlines import SHAPE_OF_DIGITS, outline_of


@pytest.mark.parametrize(
    ("before", "holds"),
    [
        ("Your PIN is ", True),
        ("the last four digits are ", True),
        ("您的验证码是", True),
        ("Spin it for ", False),
        ("It is pink, ", False),
        ("Enter your pin. Then wait ", False),
        ("The PIN that we sent to you by post last week costs ", False),
    ],
)
def test_a_cue_is_a_whole_word_shortly_before_in_the_same_sentence(before, holds):
    cue = Cue(["pin", "last four", "验证码"], within=20)
    assert cue.holds(f"{before}9044", len(before)) == holds


def test_cues_may_overlap_and_may_say_what_follows_them():
    card = Cue(["card"], between=r"[ ]number:[ ]")
    number = Cue(["card number", "number"], across_sentences=True)
    assert card.holds("Card number: 1", 13)
    assert not card.holds("Card fee is: 1", 13)
    assert number.holds("Card number:\n1", 13)


def test_any_of_takes_the_longest_word_that_fits():
    pattern = regex.compile(any_of(["m", "mm", "mmHg", "m/s", "kg"]))
    assert pattern.findall("mmHg mmH m/s m/h kg k") == ["mmHg", "mm", "m/s", "m", "kg"]


def test_every_rule_has_an_outline():
    """One that has none is tried at every word or number, which slows them all."""
    rules = [*markup.RULES, *english.RULES, *mandarin.RULES]
    assert [rule.pattern for rule in rules if not outline_of(rule.pattern)] == []


def test_an_outline_fits_wherever_its_rule_matches():
    text = "\n" + "\n".join(case.text for case in CASES)
    shape = text.translate(SHAPE_OF_DIGITS)
    for rule in [*markup.RULES, *english.RULES, *mandarin.RULES]:
        outline = compile_pattern(outline_of(rule.pattern))
        for match in compile_pattern(rule.pattern).finditer(text):
            key = shape[match.start() : match.start() + 12]
            assert outline.match(key, partial=True), (rule.pattern, match[0])
