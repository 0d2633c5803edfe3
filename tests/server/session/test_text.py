"""Segments, the timeline and subtitles."""

import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from observer.timing.timeline import Timeline
from server.session.text.piece_queue import PieceQueue
from server.session.text.script_filter import ScriptFilter
from server.session.text.segment_queue import SegmentQueue, TextRules, spoken_segments
from server.settings import SessionSettings
from tests.support.client import fragments
from tests.support.scripted import ScriptedBackbone
from tnplan import TNPlan

INFO = ScriptedBackbone().info
texts = st.lists(
    st.sampled_from(
        [
            *"., \n“”。，好!👩-",
            "word",
            "Dr.",
            "3",
            "99%",
            "x" * 70,
            "9" * 30,
            "é",
            "**",
            "1. ",
            "#",
            "code 1234",
            "(",
            "<spell>A1B</spell>",
        ]
    ),
    max_size=40,
).map("".join)


def planned(chunks):
    timeline = Timeline()
    rules = TextRules("auto", (), INFO.segments, INFO.scripts, INFO.sample_rate)
    queue = SegmentQueue(
        PieceQueue(TNPlan(), SessionSettings()), rules, ScriptFilter(), SessionSettings(), timeline
    )
    segments = []

    def take_whole_segments():
        while queue.deadline == -math.inf or (queue.segments and queue.segments[0].is_whole):
            queue.advance(now=0)
            if queue.segments and queue.segments[0].is_whole:
                segments.append(queue.segments.popleft())

    for chunk in chunks:
        queue.add(chunk, now=0)
        take_whole_segments()
    queue.close()
    take_whole_segments()
    return timeline, [(segment.start, segment.text) for segment in segments]


@pytest.mark.parametrize(
    ("text", "segments"),
    [
        (
            '"Hi!" Dr. Lee paid $3.50. Go',
            ['"Hi!"', "Doctor Lee paid three dollars and fifty cents.", "Go"],
        ),
        ("See example.com, now\n\n- then", ["See example dot com, now\n", "then"]),
        ('Check that.It is "on."Go', ["Check that.", 'It is "on."', "Go"]),
        ("नमस्ते। कैसे हो؟ ठीक", ["नमस्ते।", "कैसे हो؟", "ठीक"]),
        ("好。“走吧！”他说", ["好。", "“走吧！”", "他说"]),
        ("a, " + "word " * 12 + "end, b", ["a, " + "word " * 12 + "end,", "b"]),
    ],
)
def test_segments_end_at_sentences_and_at_clauses_once_long(text, segments):
    assert list(spoken_segments(text, "auto", INFO)) == segments


@given(texts, st.integers(0, 99))
def test_segments_are_bounded_lose_nothing_and_ignore_chunking(text, seed):
    _, segments = planned([text])
    assert planned(fragments(text, random.Random(seed), 1, 9))[1] == segments
    assert all(len(spoken.encode()) <= INFO.segments.limit for _, spoken in segments)
    assert sum(spoken.count("好") for _, spoken in segments) == text.count("好")


@given(texts)
def test_the_cursor_never_retreats(text):
    timeline, _ = planned([text])
    cursors = [timeline.word_map.cursor(half / 2) for half in range(4 * len(text) + 1)] + [
        timeline.word_map.cursor(math.inf)
    ]
    for column in zip(*cursors[:-1], strict=True):
        assert list(column) == sorted(column)
    assert cursors[-2].raw <= cursors[-1].raw == len(text)


@pytest.mark.parametrize(
    ("text", "stops"),
    [
        ("Hi, (you) 42%!", ["", "Hi,", "Hi, ", "Hi, (you)", "Hi, (you) ", "Hi, (you) 42%!"]),
        ("ok👩‍🍳 go", ["", "ok👩‍🍳", "ok👩‍🍳 ", "ok👩‍🍳 go"]),
        ("说：“涨99%”", ["", "说：", "说：“涨", "说：“涨99%”"]),
    ],
)
def test_the_cursor_stands_only_between_pieces_and_takes_punctuation_along(text, stops):
    timeline, _ = planned([text])
    assert (
        sorted({text[: timeline.word_map.cursor(position).raw] for position in range(40)}) == stops
    )


def test_hindsight_revises_only_the_points_that_an_answer_needs():
    timeline, _ = planned(["ab cd ef"])
    asked = []
    for attempt, (live, better) in enumerate([([1, 1, 5], [2, 4, 5]), ([7, 8], [8, 8])]):
        timeline.offer_revision(
            lambda attempt=attempt, better=better: asked.append(attempt) or better
        )
        for frame, position in enumerate(live, start=1 + 3 * attempt):
            timeline.record(frame * 100, position)
    assert (timeline.position_at(100), timeline.position_at(200), asked) == (2, 4, [0])


def test_a_retraction_changes_what_was_heard_but_no_anchor_moves_back():
    timeline, _ = planned(["ab cd ef"])
    timeline.offer_revision(lambda: [8, 8])
    timeline.record(100, 2)
    assert timeline.record(200, 8).raw == 8
    timeline.retract_to(3)
    assert timeline.record(300, 5).raw == 8
    assert [timeline.position_at(sample) for sample in (100, 200, 300)] == [3, 3, 5]
