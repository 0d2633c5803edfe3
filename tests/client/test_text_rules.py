import pytest

from nativecursor_client.text_rules import end_of_whole_sentences, without_markup


@pytest.mark.parametrize(
    "marked",
    [
        "|Do not",
        "One. Two!| Thr",
        'He said "go."| Then',
        "**Done.**| Next",
        "It is 42.| It costs $3.",
        "Hi.| It is 3.5 or",
        "Hi.| Ask Dr. Smi",
        "Hi.| Ask J. R. Tol",
        "Steps:|\n1. Open th",
        "- one\r\n- two|\r\n- thr",
        'Hi.<mark name="a"/>| Th',
        "你好。|今天",
    ],
)
def test_whole_sentences_end_at_the_bar(marked):
    assert end_of_whole_sentences(marked.replace("|", "")) == marked.index("|")


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<think>They want\n2 + 2.</think>It is<!-- a note --> 4.", "It is 4."),
        ("# Hi\n- **bold** and _soft_ `code`", "Hi\nbold and soft code"),
        ("See [the terms](https://example.com) and [the refund", "See the terms and the refund"),
        ('<mark name="a"/>Go <spell>A1', "Go A1"),
        ("2 * 3 < 7 in snake_case [sic]", "2 * 3 < 7 in snake_case [sic]"),
    ],
)
def test_markup_is_removed_and_other_signs_stay(text, plain):
    assert without_markup(text) == plain
