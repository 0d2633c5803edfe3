"""Cues hold plain text, in lines and times that can be read."""

import pytest

from observer.timing import subtitles
from observer.timing.timeline import Timeline
from tnplan import TNPlan

RATE = 1000


def cues_for(text, seconds_per_character=0.07):
    timeline = Timeline()
    plan = TNPlan()
    pieces = plan.feed(text) + plan.finish()
    for piece in pieces:
        timeline.add_piece(piece, text[piece.start : piece.end])
    length = sum(len(piece.spoken) for piece in pieces)
    step = round(seconds_per_character * RATE)
    for position in range(1, length + 1):
        timeline.record(position * step, position)
    return subtitles.cues(timeline, length * step, RATE)


def test_markup_is_gone_and_a_list_number_is_on_its_own_cue():
    text = (
        "# The **plan** for today\n\n1. Call <b>555-123-4567</b> now\x07\n"
        '2. Read [the guide](http://a.b)<break time="1s"/> twice\n- Rest for a while'
    )
    assert [cue.text for cue in cues_for(text)] == [
        "The plan for today",
        "1. Call 555-123-4567 now",
        "2. Read the guide twice",
        "Rest for a while",
    ]


@pytest.mark.parametrize(
    ("text", "pace", "line_length"),
    [
        ("Yes. No. " + "Some longer words go on and on, " * 12 + "and then they stop.", 0.07, 42),
        ("one two three four five six seven eight nine ten " * 2, 0.3, 42),
        ("好。" + "今天的天气非常好，我们打算一起去公园散步然后吃饭" * 4 + "。", 0.25, 16),
    ],
)
def test_cues_are_of_a_readable_length_and_duration(text, pace, line_length):
    cues = cues_for(text, pace)
    assert "".join("".join(cue.text for cue in cues).split()) == "".join(text.split())
    times = [time for cue in cues for time in (cue.start, cue.end)]
    assert times == sorted(times)
    for cue in cues[1:]:
        lines = cue.text.splitlines()
        assert len(lines) <= 2 and max(map(len, lines)) <= line_length
        assert 1 <= cue.end - cue.start <= 7
        assert not any(line.startswith(("，", "。", ",")) for line in lines)


def test_brief_sentences_share_a_cue():
    assert [cue.text for cue in cues_for("Yes. No. Maybe so.")] == ["Yes. No. Maybe so."]


def test_the_users_text_stays_text():
    cues = cues_for("Use <font>x --> {\\an8} & go.")
    srt = subtitles.srt(cues)
    vtt = subtitles.webvtt(cues)
    assert srt.startswith("1\n00:00:00,070 --> ") and vtt.startswith("WEBVTT\n\n00:00:00.070 --> ")
    for written in srt, vtt:
        assert written.count("-->") == len(cues) and "<font>" not in written
    assert "{\\" not in srt and "&lt;font&gt;" in vtt


def test_the_stop_of_an_abbreviation_ends_no_cue():
    text = "Please go and ask Dr. Lee about it. She sells pens, ink, etc. They are cheap today."
    assert [cue.text for cue in cues_for(text)] == [
        "Please go and ask Dr. Lee about it.",
        "She sells pens, ink, etc.",
        "They are cheap today.",
    ]
