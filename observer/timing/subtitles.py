"""SRT and WebVTT, from a timeline."""

import html
from collections.abc import Iterator
from itertools import accumulate, zip_longest
from typing import NamedTuple

import regex

from observer.timing.timeline import TimedWord, Timeline
from tnplan.boundaries import Boundary, final_boundary

# A line holds 42 Latin letters, or 16 Chinese characters.
_LINE_WIDTH = 42
_WIDE_CHARACTER_WIDTH = 2.6
_MAX_LINES = 2

_MIN_SECONDS = 1.0
_MAX_SECONDS = 7.0
_LINGER_SECONDS = 0.4

_CLAUSE_BONUS = 0.25
"""Text is split at a comma, if that is less than this share of it further from its middle."""

_WIDE = regex.compile(r"[\p{East_Asian_Width=Wide}\p{East_Asian_Width=Fullwidth}]")
_INSIDE_SRT_MARKUP = regex.compile(r"(?<=[<{&\\])|(?<=--)(?=>)")
_WORD_JOINER = "\u2060"


class Cue(NamedTuple):
    """`start` and `end` are in seconds."""

    start: float
    end: float
    text: str


class _Phrase(NamedTuple):
    """Plain text that is never split, with the space after it. Its times are in seconds."""

    text: str
    start: float
    end: float
    boundary: Boundary


def cues(timeline: Timeline, samples: int, rate: int) -> list[Cue]:
    sentences = _join_brief_ones(list(_sentences(_phrases(timeline, rate))))
    groups = [group for sentence in sentences for group in _split_to_fit(sentence)]
    found = []
    for group, next_group in zip_longest(groups, groups[1:]):
        start = group[0].start
        latest = next_group[0].start if next_group else samples / rate
        end = min(max(group[-1].end + _LINGER_SECONDS, start + _MIN_SECONDS), latest)
        found.append(Cue(start, end, _in_lines(group)))
    return found


def srt(cues: list[Cue]) -> str:
    """SRT has no escapes. An invisible word joiner keeps players from seeing a tag."""
    return "".join(
        f"{number}\n{_times(cue, ',')}\n{_INSIDE_SRT_MARKUP.sub(_WORD_JOINER, cue.text)}\n\n"
        for number, cue in enumerate(cues, start=1)
    )


def webvtt(cues: list[Cue]) -> str:
    blocks = (f"{_times(cue, '.')}\n{html.escape(cue.text, quote=False)}\n\n" for cue in cues)
    return "WEBVTT\n\n" + "".join(blocks)


FORMATS = {"srt": srt, "vtt": webvtt}
"""The writer for each file suffix."""


def _phrases(timeline: Timeline, rate: int) -> Iterator[_Phrase]:
    words = list(timeline.timed_words())
    first: TimedWord | None = None
    for word, next_word in zip_longest(words, words[1:]):
        first = first or word
        end = next_word.start if next_word else timeline.word_map.text_length
        if next_word is None or _may_split(timeline, word, next_word):
            start = 0 if first is words[0] else first.start
            text = timeline.plain_text.between(start, end)
            if not (first.was_skipped and word.was_skipped):
                marks = text.rstrip(" ").removesuffix(".") if word.has_own_stop else text
                seconds = (first.first_sample / rate, word.last_sample / rate)
                yield _Phrase(text, *seconds, final_boundary(marks))
            first = None


def _may_split(timeline: Timeline, word: TimedWord, next_word: TimedWord) -> bool:
    """At a space, or beside a Chinese character, but never after a list number."""
    if next_word.start == word.start:
        return False
    text = timeline.plain_text.between(word.start, next_word.start)
    next_text = timeline.plain_text.between(next_word.start, next_word.end)
    return any(map(str.isspace, text[1:])) or _WIDE.search(text[-1:] + next_text[:1]) is not None


def _sentences(phrases: Iterator[_Phrase]) -> Iterator[list[_Phrase]]:
    sentence = []
    for phrase in phrases:
        sentence.append(phrase)
        if phrase.boundary is Boundary.SENTENCE:
            yield sentence
            sentence = []
    if sentence:
        yield sentence


def _join_brief_ones(sentences: list[list[_Phrase]]) -> Iterator[list[_Phrase]]:
    """A sentence that would only flash past shares a cue with the next, if that fits."""
    current: list[_Phrase] = []
    for sentence in sentences:
        is_brief = current and sentence[0].start - current[0].start < _MIN_SECONDS
        if is_brief and not current[-1].text.endswith("\n") and _fits(current + sentence):
            current += sentence
            continue
        if current:
            yield current
        current = sentence
    if current:
        yield current


def _split_to_fit(phrases: list[_Phrase]) -> Iterator[list[_Phrase]]:
    if len(phrases) == 1 or _fits(phrases):
        yield phrases
        return
    for half in _halves(phrases):
        yield from _split_to_fit(half)


def _fits(phrases: list[_Phrase]) -> bool:
    if phrases[-1].end - phrases[0].start > _MAX_SECONDS - _LINGER_SECONDS:
        return False
    if _width(_one_line(phrases)) > _MAX_LINES * _LINE_WIDTH:
        return False
    return all(_width(line) <= _LINE_WIDTH for line in _in_lines(phrases).splitlines())


def _in_lines(phrases: list[_Phrase]) -> str:
    if len(phrases) == 1 or _width(_one_line(phrases)) <= _LINE_WIDTH:
        return _one_line(phrases)
    return "\n".join(map(_one_line, _halves(phrases)))


def _halves(phrases: list[_Phrase]) -> tuple[list[_Phrase], list[_Phrase]]:
    widths = list(accumulate(_width(phrase.text) for phrase in phrases))

    def cost(count: int) -> float:
        off_middle = abs(widths[count - 1] / (widths[-1] or 1) - 0.5)
        ends_clause = phrases[count - 1].boundary is not Boundary.NONE
        return off_middle - _CLAUSE_BONUS * ends_clause

    count = min(range(1, len(phrases)), key=cost)
    return phrases[:count], phrases[count:]


def _one_line(phrases: list[_Phrase]) -> str:
    return " ".join("".join(phrase.text for phrase in phrases).split())


def _width(text: str) -> float:
    return len(text) + (_WIDE_CHARACTER_WIDTH - 1) * len(_WIDE.findall(text))


def _times(cue: Cue, separator: str) -> str:
    return f"{_timestamp(cue.start, separator)} --> {_timestamp(cue.end, separator)}"


def _timestamp(seconds: float, separator: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{separator}{milliseconds:03}"
