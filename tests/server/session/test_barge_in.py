"""What an assistant needs after an interruption: a clean history, marks, and a way to go on."""

import random
import re

import pytest

from tests.support.client import FIREHOSE, fragments
from tests.support.scripted import FRAME, ScriptedBackbone, said
from tests.support.serving import serving


@pytest.fixture(scope="module")
def backbone():
    return ScriptedBackbone(autoregressive=False, has_durations=True)


@pytest.fixture(scope="module")
def server(backbone):
    """Each character of the spoken text takes one frame, and the cursor is exact."""
    with serving(lambda _: backbone) as running:
        yield running


def answers(client):
    """The answer after each frame."""
    return [client.interrupt(sample) for sample in range(0, client.samples + 1, FRAME)]


def distinct(values):
    return list(dict.fromkeys(values))


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("order #42 is", ["order", "order ", "order #42", "order #42 "]),
        ("are **two** ok", ["are", "are ", "are **two**", "are **two** "]),
        ("See [the fee](http://a.b) ok", ["See", "See ", "See [the", "See [the "]),
        ("Do:\n1. Mix\n- Bake it", ["Do:", "Do:\n", "Do:\n1. Mix", "Do:\n1. Mix\n"]),
        ('He said "no" <b>ok', ["He", "He ", "He said", "He said ", 'He said "no"']),
        ("请看**重点**吧", ["请", "请看", "请看**重", "请看**重点**"]),
        ("步骤\n2、打开", ["步", "步骤", "步骤\n", "步骤\n2、打"]),
        ("is ~~$5~~ $4", ["is", "is ", "is ~~$5", "is ~~$5~~"]),
        ("- [x] Mix it", ["- [x] Mix", "- [x] Mix "]),
        ("in C# ok", ["in", "in C", "in C#"]),
    ],
)
def test_an_opening_mark_passes_with_what_it_opens(client, text, stops):
    client.speak(list(text))
    heard = distinct(answer["heard"] for answer in answers(client))
    assert heard[: len(stops) + 1] == ["", *stops]
    client.speak([text])
    assert {text[: int(anchor["raw_codepoint_end"])] for anchor in client.anchors} <= set(heard)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("## Title\n\n- **Bold** and _it_\n1. `a_b*` ~~x~~", "Title\n\nBold and it\n1. a_b* x"),
        ("See [the fee](http://a.b/c) [sic] \\* ![a cat](c.png)", "See the fee [sic] * a cat"),
        ('<b>Hi</b><break time="0s"/>code <spell>K7Q</spell><mark name="m"/>', "Hi code K7Q"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a · b\n\n1 · 2 "),
        ("> 2 * 3 < 7\x07\u202e 👩‍🍳\r\n```py\n# x\n```", "2 * 3 < 7 👩‍🍳\n\n# x\n"),
        ("snake_case costs $4.50, 好。", "snake_case costs $4.50, 好。"),
    ],
)
def test_heard_plain_is_the_text_as_a_reader_sees_it(client, text, plain):
    client.speak(fragments(text, random.Random(0)))
    found = answers(client)
    assert found[-1]["heard_plain"] == plain
    assert all(plain.startswith(answer["heard_plain"].rstrip()) for answer in found)


@pytest.mark.parametrize(
    ("text", "said_so_far", "heard", "partial", "partial_spoken"),
    [
        (
            "It is $129.99.",
            "It is one hundred twenty-nine d",
            "It is ",
            "$129.99",
            "one hundred twenty-nine",
        ),
        (
            "It is $129.99.",
            "It is one hundred twenty-ni",
            "It is ",
            "$129.99",
            "one hundred twenty",
        ),
        ("It is $129.99.", "It is on", "It is ", "$129.99", ""),
        ("涨了99%。", "涨了百分之九", "涨了", "99%", "百分之九"),
        ("1. Stir well", "one, St", "", "1. Stir", "one"),
        ("Use code 904417.", "Use code nine zero fo", "Use code 90", "4", ""),
        ("Call (555) 123-4567", "Call five five five, one", "Call (555) 1", "", ""),
        ("<spell>A1-B2</spell>", "A, one, dash, ", "<spell>A1-", "B", "dash"),
        ("拨打110", "拨打幺幺", "拨打11", "", ""),
        ("Pi is 3.14", "Pi is three point one f", "Pi is ", "3.14", "three point one"),
    ],
)
def test_progress_inside_an_expression(client, text, said_so_far, heard, partial, partial_spoken):
    client.speak([text])
    answer = client.interrupt(len(said_so_far) * FRAME)
    assert (answer["heard"], answer["partial"]) == (heard, partial)
    assert answer["partial_spoken"] == partial_spoken


@pytest.mark.parametrize(
    "text",
    [
        "Your one-time passcode is 904417.",
        "Henry VIII had 6 wives in 1540.",
        "Call +1 (555) 123-4567 or type <spell>A1B2C3</spell> now.",
        "Steps:\n1. Pay **$5** to Dr. Lee\n2. Go",
        "验证码是904417，请拨打110。",
    ],
)
def test_continuing_from_any_cut_keeps_the_reading(client, backbone, text):
    def reading(text, **config):
        backbone.spoken.clear()
        client.speak([text], **config)
        return re.findall(r"\w", " ".join(spoken for _, spoken in backbone.spoken))

    whole = reading(text)
    lengths = []
    for heard in distinct(answer["heard"] for answer in answers(client))[:-1]:
        rest = reading(text[len(heard) :], previous_text=heard)
        assert rest == whole[len(whole) - len(rest) :]
        assert client.interrupt(client.samples)["heard"] == text[len(heard) :]
        lengths.append(len(rest))
    assert lengths == sorted(lengths, reverse=True) and lengths[0] == len(whole) > lengths[-1]


def test_previous_text_is_silent_while_the_text_is_awaited(client):
    client.send("start", config=FIREHOSE | {"previous_text": "It was **Henry. Henry "})
    client.send("get_capabilities")
    client.expect("capabilities")
    client.send("text", text="VIII** ruled")
    client.send("end")
    client.finish()
    assert said(client.audio) == "the eighth ruled"
    assert client.interrupt(len("the eighth") * FRAME)["heard_plain"] == "VIII"


def test_a_plain_history_joins_to_its_continuation(client):
    client.speak([" all"], previous_text="**Hi**")
    assert client.interrupt(client.samples)["heard_plain"] == " all"


@pytest.mark.parametrize("seed", range(3))
def test_each_mark_comes_once_at_the_next_words_onset(client, seed):
    text = (
        '<mark name="start"/>Look <mark name="a"/><mark name=\'b c\' />here. <mark name="wait"/>'
        '<break time="400ms"/><mark name="go"/>Go.<mark name="end"/>'
    )
    client.speak(fragments(text, random.Random(seed)))
    assert said(client.audio) == "look here " + " " * 5 + "go "
    marks = [event["meta"] for event in client.events_of("mark")]
    frames = {mark["name"]: int(mark["output_sample"]) // FRAME for mark in marks}
    assert list(frames.items()) == [
        ("start", 0), ("a", 5), ("b c", 5), ("wait", 10), ("go", 15), ("end", 18),
    ]  # fmt: skip
    assert [int(mark["raw_codepoint"]) for mark in marks] == [
        tag.start() for tag in re.finditer("<mark", text)
    ]
    assert client.interrupt(6 * FRAME)["marks"] == ["start", "a", "b c"]


def test_a_mark_before_a_tool_call_does_not_wait_for_the_next_word(client):
    client.send("start")
    client.send("text", text='Watch.<mark name="wave"/>')
    assert int(client.expect("mark")["meta"]["output_sample"]) == len("Watch.") * FRAME


def test_words_come_with_their_spans_and_samples(client):
    text = "## To do\n1. Pay **$2** (now)\n- 好的 [\n"
    client.speak(list(text), output_policy={"emit_word_events": True})
    words = client.events_of("word")
    assert [word["text"] for word in words] == [
        "## To", "do", "1. Pay", "**$2**", "(now)", "- 好", "的", "[",
    ]  # fmt: skip
    samples = []
    for word in words:
        meta = {key: int(value) for key, value in word["meta"].items()}
        assert text[meta["raw_codepoint_start"] : meta["raw_codepoint_end"]] == word["text"]
        samples += [meta["output_sample_start"], meta["output_sample_end"]]
    assert samples == sorted(samples) and samples[-1] <= client.samples
