"""Pauses, histories and words for text with paragraphs, wraps, tags and thoughts."""

import pytest

from server.session.text.paragraphs import PARAGRAPH_PAUSE_MS
from server.session.text.segment_queue import spoken_segments
from tests.server.session.test_time import Rig
from tests.support.scripted import FRAME, ScriptedBackbone, said
from tests.support.serving import serving

WORDS = {"emit_word_events": True}


@pytest.fixture(scope="module")
def server():
    """Each character of the spoken text takes one frame, and the cursor is exact."""
    backbone = ScriptedBackbone(autoregressive=False, has_durations=True)
    with serving(lambda _: backbone) as running:
        yield running


def added_silence(client, text):
    """In samples, of which a millisecond has 24."""
    spoken = "".join(spoken_segments(text, "auto", ScriptedBackbone().info))
    return client.samples - len(spoken) * FRAME


@pytest.mark.parametrize(
    ("text", "pauses"),
    [
        ("One.\nTwo. Six.", 0),
        ("\n\nOne.\n\n", 0),
        ("One.\n\n\nTwo.", 1),
        ("# One\nTwo.\r\n\r\nSix.", 2),
        ("<h2>One</h2>\n<p>Two.</p>\n<p>Six.</p>", 2),
        ("- One\n- Two", 0),
    ],
)
def test_a_heading_or_a_paragraph_is_followed_by_a_longer_pause(client, text, pauses):
    for fragments in [text], list(text):
        client.speak(fragments)
        assert added_silence(client, text) == pauses * PARAGRAPH_PAUSE_MS * 24


def test_a_break_takes_the_place_of_that_pause(client):
    text = 'One.\n\n<break time="80ms"/>\n\nTwo.'
    client.speak([text])
    assert added_silence(client, text) == 80 * 24


def test_a_mark_that_starts_a_paragraph_comes_after_the_pause(client):
    client.speak(['One.\n\n<mark name="m"/>Two.'])
    (mark,) = client.events_of("mark")
    assert int(mark["meta"]["output_sample"]) >= len("One.") * FRAME + PARAGRAPH_PAUSE_MS * 24


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("<think>Is it 4? So.</think>\n\nIt is **$5** million.", "It is $5 million."),
        (
            "---\ntitle: x\n---\nR&amp;D is a well-\nknown\nextra\xadcost.",
            "R&D is a well-known extracost.",
        ),
        ('<p class="a">One<!-- b --></p><ul><li>Two</li></ul>', "One\n\nTwo\n"),
        ("It grew [3]. So[^1] arr[2]【1†a】 did.", "It grew. So arr[2] did."),
        ('<sub alias="World">W</sub> <say-as interpret-as="digits">123</say-as>', "W 123"),
        ("- [x] Pay ~~$5~~ $4\n- ❌ Tea", "☑ Pay $5 $4\n❌ Tea"),
        ("List<Item> and `<b>`", "List<Item> and <b>"),
        ("> [!NOTE]", "[!NOTE]"),
        ("<tr><td>a</td><td>b</td></tr>", "a · b\n"),
    ],
)
def test_the_history_has_all_of_the_text_and_the_plain_one_no_markup(client, text, plain):
    for fragments in [text], list(text):
        client.speak(fragments)
        answers = [client.interrupt(at) for at in range(0, client.samples + FRAME, FRAME)]
        assert answers[-1]["heard_plain"] == plain
        for answer in answers:
            assert answer["heard"] + answer["partial"] + answer["unheard"] == text
            assert plain.startswith(answer["heard_plain"].rstrip())
            assert "think" not in answer["partial"]


def test_hidden_text_is_in_no_word(client):
    text = "<think>So it is.</think>It<!-- a b --> cost $5\nmillion [3]."
    client.speak(list(text), output_policy=WORDS)
    words = client.events_of("word")
    assert [word["text"] for word in words] == ["It", "cost", "$5\nmillion", "[3]."]
    for word in words:
        assert text[int(word["meta"]["raw_codepoint_start"]) :].startswith(word["text"])


def test_words_are_parted_where_sentences_are(client):
    client.speak(["One<br>Two.The end"], output_policy=WORDS)
    assert [word["text"] for word in client.events_of("word")] == ["One<br>", "Two.", "The", "end"]


def test_text_that_ends_inside_a_thought_gets_a_warning(client):
    client.speak(["Hi. <think>So"])
    assert said(client.audio).strip() == "hi"
    assert [warning["meta"]["code"] for warning in client.events_of("warning")] == ["skipped_text"]
    client.speak(["Hi.\n[a]: https://b.c"])
    assert not client.events_of("warning")


def test_a_sentence_is_spoken_without_waiting_for_the_next_paragraph():
    rig = Rig(paced=False)
    rig.write("It is done.\n", now=0)
    assert rig.said == "It is done.\n|"


@pytest.mark.parametrize("opening", ["<think>", "<!--"])
def test_the_sentence_before_hidden_text_does_not_wait_for_its_end(opening):
    rig = Rig(paced=False)
    rig.write(f"Let me see.{opening}", now=0)
    for tick in range(1, 5):
        rig.write("and so on ", now=tick * 0.05)
        rig.session.poll(tick * 0.05)
    assert rig.said.endswith("|")


def test_a_stop_inside_a_thought_does_not_cut_the_sentence_after_it():
    rig = Rig(paced=False)
    rig.write("<think>So.", now=0)
    rig.write("</think>It is ", now=5)
    rig.session.poll(5.5)
    assert rig.said == "It is "


def test_a_slow_wrap_is_still_no_sentence_end():
    rig = Rig(paced=False)
    rig.write("It is rather\n", now=0)
    rig.session.poll(0.5)
    rig.write("slow ", now=0.5)
    assert rig.said == "It is rather slow "


@pytest.mark.parametrize(
    ("start", "rest"),
    [("Sure.</", "p>Go "), ("Sure.<", "think>So</think>Go "), ("Sure.&", "nbsp;Go ")],
)
def test_half_a_tag_after_a_stop_is_not_recited(start, rest):
    rig = Rig(paced=False)
    rig.write(start, now=0)
    rig.session.poll(0.5)
    assert rig.said.startswith("Sure")
    assert rig.session.deadline > 0.5
    rig.write(rest, now=0.5)
    rig.end_segment(now=0.5)
    while rig.session.deadline <= 0.5:  # The pause after a paragraph comes in parts.
        rig.session.poll(0.5)
    assert rig.said.replace("|", " ").replace(".", " ").split() == ["Sure", "Go"]
