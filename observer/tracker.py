"""Ties speech from any source to its text: the cursor, word times, and what was heard."""

import math
import operator
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from numpy.typing import ArrayLike

from observer import word_shapes
from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_encoder
from observer.audio.precision import fastest_dtype
from observer.audio.stream import TokenStream
from observer.default_heads import SHIPPED_HEAD
from observer.errors import HeadError
from observer.models.head import Head, load_head
from observer.scripts import language_code
from observer.timing.listener import listener_lead
from observer.timing.subtitles import Cue, cues
from observer.timing.timeline import Heard as Heard
from observer.timing.timeline import Timeline
from observer.timing.words import WordTime, WordTimer
from observer.tracking.belief_follower import BeliefFollower
from observer.tracking.follower import Follower, Match
from observer.tracking.local_follower import LocalFollower
from observer.tracking.transcript import Transcript
from tnplan import TNPlan

_TICKS_PER_SECOND = 1000
"""The timeline counts samples. Here they are milliseconds, whatever the rate of the audio."""

_UNSEEN_LABELS = 2
"""Speech that stops dead can end with this many letters in a frame that is not yet whole."""


class Word(NamedTuple):
    """What stands between spaces, with its punctuation. In Chinese it is a character."""

    text: str
    start: float | None
    """In seconds. Both times are None for a word that the audio does not have."""
    end: float | None
    span: tuple[int, int]
    """Its place in the text, in code points."""


class Tracker:
    """Follows one speaker through one text. Text and audio may come in any order and any pieces.

    `head` is a head's file, in place of the shipped head. `lexicon` is TNPlan's. With `precision`
    "auto", Mimi runs in bfloat16 where that is faster, and a time may then differ by a frame with
    the sizes of the chunks. One thread at a time may use a tracker.
    """

    def __init__(
        self,
        language: str = "auto",
        head: str | Path | Head | None = None,
        lexicon: dict[str, str] | None = None,
        precision: Literal["float32", "auto"] = "float32",
    ) -> None:
        if precision not in ("float32", "auto"):
            raise ValueError(f"precision is float32 or auto: got {precision!r}")
        self.head = head if isinstance(head, Head) else _load_head(head)
        self._precision = precision
        self._timeline = Timeline()
        self._timer = WordTimer(self._timeline.sample_at, _TICKS_PER_SECOND)
        plan = TNPlan(_checked_language(language, self.head), lexicon)
        self._transcript = Transcript(plan, self.head, self._timeline, self._timer)

        self._audio: TokenStream | None = None
        self._tokens: list[int] = []
        self._is_audio_whole = False
        follow = BeliefFollower if self.head.about.matcher == "belief" else LocalFollower
        self._follower: Follower = follow(self.head, self._transcript, self._tokens)

        # The timeline ends in a guess, which each update takes back. These say what is settled.
        self._settled_points = self._timeline.num_points
        self._settled_position = 0  # In labels.
        self._settled_words: list[Word] = []
        self._guessed_words: list[Word] = []
        self._cursor = 0
        self._is_up_to_date = True

    # Text and speech in.

    def add_text(self, text: str) -> None:
        if not isinstance(text, str):
            raise TypeError(f"text is a str: got {type(text).__name__}")
        if self._transcript.is_whole:
            raise ValueError("the text has ended")
        self._transcript.add(text)
        self._is_up_to_date = False

    def end_text(self) -> None:
        self._transcript.end()
        self._is_up_to_date = False

    @torch.inference_mode()
    def add_audio(self, samples: ArrayLike, sample_rate: int) -> None:
        """[samples] or [samples, channels]: floats with full scale at 1, or int16 or int32."""
        self._check_audio_is_open()
        if self._audio is None:
            self._audio = self._open_token_stream()
        self._audio.add(samples, sample_rate)
        self._is_up_to_date = False

    def add_tokens(self, tokens: Iterable[int]) -> None:
        """Codebook-0 tokens of the head's codec, one for each frame, in place of audio."""
        self._check_audio_is_open()
        if self._audio is not None:
            raise ValueError("this tracker has had audio, and cannot also take tokens")
        checked = [operator.index(token) for token in tokens]
        if not all(0 <= token < self.head.model.tokens for token in checked):
            raise ValueError(f"this head's tokens are from 0 to {self.head.model.tokens - 1}")
        self._tokens += checked
        self._is_up_to_date = False

    def end_audio(self) -> None:
        """No more speech will come. Once the text has ended too, `words` has all of it."""
        if self._audio is not None and not self._is_audio_whole:
            self._audio.end()
        self._is_audio_whole = True
        self._is_up_to_date = False

    # Answers.

    @property
    def seconds(self) -> float:
        """How much speech there has been."""
        return self._audio.seconds if self._audio else len(self._tokens) * self.head.frame_seconds

    @property
    def cursor(self) -> int:
        """The offset in the text up to which it has been spoken. It never moves back."""
        self._update()
        return self._cursor

    def words(self) -> list[Word]:
        """The words that speech has passed. Those of the last five seconds may yet be revised."""
        self._update()
        return self._settled_words + self._guessed_words

    def heard(self, seconds: float = math.inf) -> Heard:
        """What a listener has heard who stopped after so many seconds."""
        if not seconds >= 0:
            raise ValueError(f"seconds is 0 or more: got {seconds}")
        self._update()
        labels = self._transcript.labels
        played = min(seconds, self.seconds)
        offset = self._timeline.position_at(self._tick(played))
        lead = listener_lead(labels, bisect_right(labels.ends, offset))
        has_heard_part = 0 < played < self.seconds
        tick = self._tick(max(played + lead, 0) if has_heard_part else played)
        return self._timeline.heard(self._transcript.text, tick)

    def subtitle_cues(self) -> list[Cue]:
        """For `observer.timing.subtitles.srt` and `webvtt`. Words without times are left out."""
        self._update()
        return cues(self._timeline, self._tick(self.seconds), _TICKS_PER_SECOND)

    # From tokens to the timeline. The work waits until an answer is asked for.

    @torch.inference_mode()
    def _update(self) -> None:
        if self._is_up_to_date:
            return
        if self._audio is not None:
            self._tokens += self._audio.take_tokens()

        self._timeline.rewind(self._settled_points)
        settled = self._follower.settle(self._is_audio_whole)
        self._settled_position = self._record(settled, self._settled_position)
        self._settled_points = self._timeline.num_points
        self._settled_words += self._take_words(self._timer, self._timeline.last_sample)

        position = self._record(self._follower.guess(), self._settled_position)
        is_at_end = self._record_end_of_text(position)
        now = self._tick(self.seconds) + 1
        self._guessed_words = self._take_words(self._timer.copy(), now, is_at_end)
        self._is_up_to_date = True

    def _record(self, matches: Iterable[Match], reached: int) -> int:
        """Enter the matches that follow position `reached`. Return where they end."""
        labels = self._transcript.labels
        frame_seconds = self.head.frame_seconds
        for match in matches:
            start_tick = self._tick(match.first_frame * frame_seconds)
            self._timeline.record(start_tick, labels.offset(reached))
            if match.start > reached:
                self._timeline.skip(start_tick, labels.offset(match.start))
            for frames, position in enumerate(match.positions, start=match.first_frame + 1):
                self._advance(self._tick(frames * frame_seconds), labels.offset(position))
            reached = int(match.positions[-1])
        return reached

    def _record_end_of_text(self, position: int) -> bool:
        """Return whether no word is left to wait for."""
        if not self._transcript.is_whole:
            return False
        labels = self._transcript.labels
        end_tick = self._tick(self.seconds)
        last_word_length = word_shapes.labels_before(labels.shapes[-1]) + 1 if labels else 1
        if len(labels) - position <= min(last_word_length - 1, _UNSEEN_LABELS):
            self._timeline.record(end_tick, labels.offset(len(labels)))
            self._advance(end_tick, math.inf)
            return True
        if self._is_audio_whole:  # This lies just after the audio, so that it is never heard.
            self._timeline.skip(end_tick + 1, len(labels.text))
        return self._is_audio_whole

    def _advance(self, tick: int, offset: float) -> None:
        self._cursor = max(self._cursor, self._timeline.record(tick, offset).raw)

    def _take_words(self, timer: WordTimer, tick: int, is_at_end: bool = False) -> list[Word]:
        return [self._as_word(time) for time in timer.take(tick, is_at_end, is_at_end)]

    def _as_word(self, time: WordTime) -> Word:
        span = (time.raw_offset, time.raw_offset + len(time.text))
        if time.letters and self._timeline.was_skipped(*time.letters):
            return Word(time.text, None, None, span)
        last_tick = self._tick(self.seconds)
        start = min(time.start, last_tick) / _TICKS_PER_SECOND
        end = min(time.end, last_tick) / _TICKS_PER_SECOND
        return Word(time.text, start, end, span)

    def _tick(self, seconds: float) -> int:
        """The last frame may reach past the end of the audio, but no time does."""
        return min(round(seconds * _TICKS_PER_SECOND), int(self.seconds * _TICKS_PER_SECOND + 1e-6))

    def _check_audio_is_open(self) -> None:
        if self._is_audio_whole:
            raise ValueError("the audio has ended")

    def _open_token_stream(self) -> TokenStream:
        if self._tokens:
            raise ValueError("this tracker has had tokens, and cannot also take audio")
        if self.head.about.codec != mimi.CODEC:
            raise HeadError(f"the head does not read {mimi.CODEC}: give it tokens, and not audio")
        return TokenStream(mimi_encoder(torch.device("cpu"), fastest_dtype(self._precision)))


def _load_head(path: str | Path | None) -> Head:
    return _shipped_head() if path is None else load_head(Path(path))


@cache
def _shipped_head() -> Head:
    return load_head(SHIPPED_HEAD.locate(), SHIPPED_HEAD.sha256)


def _checked_language(language: str, head: Head) -> str:
    """The code in a tag such as "en-US", if the head can follow that language."""
    if language == "auto":
        return language
    code = language_code(str(language))
    if code is None or not head.has_labels_for(code):
        raise HeadError(f"the head cannot follow the language {language!r}: give a code such as en")
    return code
