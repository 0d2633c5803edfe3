"""One attempt at speaking one segment: what the engine has made of it, and where that is."""

from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from server.engine.messages import AppendText, Progress
from server.metrics import Metrics
from server.session.events import DURATIONS_ESTIMATE, ROUGH_ESTIMATE, Estimate
from server.session.speech.effects import TimeStretcher, amplify
from server.session.speech.guard import Guard, first_unreached_word, start_of_word_at
from server.session.speech.native_cursor import NativeCursor
from server.session.speech.upstream_guard import UpstreamGuard
from server.session.speech.voice_router import Assignment
from server.session.text.segment import Segment

_NO_AUDIO = np.zeros(0, np.float32)

_SLOWEST_PACE = 0.7
"""A stretch of speech goes at least this fast, as a share of the voice's average rate."""


class Place(NamedTuple):
    """Where speech is in the segment's text at the end of its first `frames` frames."""

    frames: int
    offset: float
    estimate: Estimate


class Shortfall(NamedTuple):
    """An attempt has ended with text that is not known to have been spoken."""

    offset: int
    """Where that text starts in the segment."""
    can_retry: bool
    """Whether `offset` is near enough to where speech broke off for it to go on from there."""
    is_exact: bool
    """Whether the places given out so far stop there too, or may have run ahead."""


class Attempt:
    def __init__(self, segment: Segment, assignment: Assignment, metrics: Metrics) -> None:
        info = assignment.model.info
        head = assignment.cursor_source.head
        self.segment = segment
        self.tempo = assignment.tempo
        self.played_frame_seconds = info.frame_seconds / self.tempo
        self.frames_delivered = 0
        self.end: str | None = None  # Why it stops, once that is known.
        self._info = info
        self._assignment = assignment
        self._metrics = metrics
        self._stretcher = TimeStretcher(self.tempo, info.sample_rate) if self.tempo != 1 else None
        self._cursor = NativeCursor(head, info.frame_seconds) if head else None
        self._guard = Guard(info.frame_seconds) if info.autoregressive else None
        self._upstream_guard = None
        if info.is_remote and self._cursor and not self._guard:
            self._upstream_guard = UpstreamGuard(
                self._cursor.labels, info.frame_seconds, info.sample_rate
            )
        self._chars_sent = 0
        self._end_sent = False
        self._tokens = array("l")
        self._frames_placed = 0
        self._samples_sent_early = 0  # Of frames that are still to come.
        self._speech_frames = 0  # Those in which the model was not stuck.

    @property
    def frames_made(self) -> int:
        return len(self._tokens)

    @property
    def is_over(self) -> bool:
        return self.end is not None and self.frames_delivered == self.frames_made

    def samples_in(self, frames: int) -> int:
        """What so many of its frames come to when they are played, at the model's sample rate."""
        return round(frames * self._info.frame_samples / self.tempo)

    def unsent_text(self) -> AppendText | None:
        """The text that the engine does not have yet."""
        segment = self.segment
        text = segment.text[self._chars_sent :]
        if not text and self._end_sent == segment.is_whole:
            return None
        self._chars_sent = len(segment.text)
        self._end_sent = segment.is_whole
        if self._cursor is None:
            return AppendText(text, (), segment.is_whole)
        self._cursor.extend(text, segment.languages)
        return AppendText(text, self._cursor.codes, segment.is_whole)

    def advance(self, progress: Progress) -> tuple[NDArray[np.float32], list[Place]]:
        """Take a step's report. Return the audio to deliver, and the frames newly placed."""
        step = progress.step
        was_cut = self.end is not None  # Then only the audio of earlier tokens is still wanted.
        if not was_cut and step.end != "eos":
            self._tokens.append(step.token)
        audio = self._take_audio(progress)
        places = []
        if not was_cut:
            self._watch(progress, audio)
            self.end = step.end or self._fault()
            places = self._place_frames(progress)
        if self.is_over and self.end != "eos":
            audio = self._fade_out(audio)
        if self._samples_sent_early:
            repeated_samples = min(self._samples_sent_early, len(audio))
            self._samples_sent_early -= repeated_samples
            audio = audio[repeated_samples:]
        return self._with_effects(audio), places

    def take_early(self, audio: NDArray[np.float32]) -> NDArray[np.float32]:
        """Take audio that has come ahead of its frames. Return the audio to deliver."""
        self._samples_sent_early += len(audio)
        return self._with_effects(audio)

    def finish(self) -> Shortfall | None:
        """Once it is over: what was left unspoken, if anything may have been."""
        shortfall = self._shortfall() if self._guard else self._upstream_shortfall()
        if self.end == "eos" and shortfall is None:
            self._assignment.rate.learn(self.segment.text, self._usual_seconds(self._speech_frames))
        return shortfall

    def positions_in_hindsight(self) -> list[float]:
        """Better positions in the session's spoken text for the frames that were placed, if any."""
        if self._cursor is None:
            return []
        offsets = self._cursor.offsets_in_hindsight(self._tokens, self._frames_placed)
        return [self.segment.start + offset for offset in offsets]

    def _with_effects(self, audio: NDArray[np.float32]) -> NDArray[np.float32]:
        if self._stretcher:
            audio = self._stretcher.write(audio, last=self.is_over)
        return amplify(audio, self._assignment.volume)

    def _take_audio(self, progress: Progress) -> NDArray[np.float32]:
        if not progress.step.audio.numel():
            return _NO_AUDIO
        frame_samples = self._info.frame_samples
        frames_owed = self.frames_made - self.frames_delivered
        audio = progress.step.audio.numpy()[: frames_owed * frame_samples]
        self.frames_delivered += len(audio) // frame_samples
        return audio

    def _fade_out(self, audio: NDArray[np.float32]) -> NDArray[np.float32]:
        """Over the last frame, so that a cut does not click."""
        frames = len(audio) / self._info.frame_samples
        return audio * np.linspace(frames, 0, len(audio), dtype=np.float32).clip(max=1)

    def _watch(self, progress: Progress, audio: NDArray[np.float32]) -> None:
        """Show the step to the guard and to the cursor."""
        is_speech = progress.step.end != "eos"
        if self._guard and is_speech:
            self._guard.add_token(progress.step.token)
            if len(audio):
                self._guard.add_audio(audio.reshape(-1, self._info.frame_samples))
            is_speech = not self._guard.is_stuck
        self._speech_frames += is_speech
        cursor = self._cursor
        if cursor and progress.observation is None:
            self._cursor = None
            self._metrics.fallbacks.labels("observer_fault").inc()
        elif cursor and progress.observation and cursor.is_following:
            cursor.observe(progress.observation, is_speech)
            if self._upstream_guard:
                self._upstream_guard.add_audio(audio)
                self._upstream_guard.observe(progress.observation)
            if cursor.has_stalled:
                self._metrics.fallbacks.labels("stalled").inc()

    def _fault(self) -> str | None:
        if self._upstream_guard and self._upstream_guard.has_run_on:
            # An attempt must end on a whole frame, so not while a later one's audio is out.
            return "runaway" if self._samples_sent_early <= self._info.frame_samples else None
        if self._guard is None:
            return None
        cursor = self._cursor
        is_whole = self.segment.is_whole
        if is_whole and cursor and cursor.is_trusted and cursor.has_run_on:
            return "runaway"
        return self._guard.fault(self.segment.text, is_whole)

    def _place_frames(self, progress: Progress) -> list[Place]:
        observation = progress.observation
        text_offset = progress.step.text_offset
        cursor = self._cursor
        first = self._frames_placed + 1
        last = self.frames_made
        if cursor and observation and cursor.is_following:
            if not self.end:  # The head looks ahead, so it has yet to place the newest frames.
                last = min(observation.frames, last)
            places = [Place(at, *cursor.place(observation)) for at in range(first, last + 1)]
        elif text_offset is not None:
            places = [Place(at, text_offset, DURATIONS_ESTIMATE) for at in range(first, last + 1)]
        else:
            offset = self._offset_by_rate(self._speech_frames)
            places = [Place(at, offset, ROUGH_ESTIMATE) for at in range(first, last + 1)]
        self._frames_placed += len(places)
        return places

    def _shortfall(self) -> Shortfall | None:
        if not self.frames_made:  # It ended before it began, which takes no cursor to see.
            return Shortfall(0, can_retry=True, is_exact=True)
        cursor = self._cursor
        if cursor and cursor.is_validated and cursor.is_confident:
            if cursor.has_stalled and self.end == "eos":
                return None  # The speech was healthy, and it was the cursor that lost its way.
            offset = first_unreached_word(cursor.labels, cursor.furthest_position)
            if offset is None:
                return None
            return Shortfall(offset, can_retry=True, is_exact=not cursor.has_stalled)
        if self.end == "eos":
            return None
        if self.end == "length":  # Nothing says when the speech turned into babble.
            return Shortfall(0, can_retry=False, is_exact=False)
        offset = self._first_word_in_doubt()
        return None if offset is None else Shortfall(offset, can_retry=True, is_exact=False)

    def _upstream_shortfall(self) -> Shortfall | None:
        cursor = self._cursor
        if self._upstream_guard is None or cursor is None:
            return None
        offset = self._upstream_guard.first_dropped_word(self._offset_by_rate(self.frames_made))
        if offset is None:
            return None
        # Going on from an unvalidated cursor could say a word twice.
        return Shortfall(offset, can_retry=cursor.is_validated, is_exact=True)

    def _first_word_in_doubt(self) -> int | None:
        """After a loop or silence, with no validated cursor to say where it began.

        The guess errs early, because a word said twice does less harm than a word that is lost.
        """
        assert self._guard
        text = self.segment.text
        healthy_frames = max(self.frames_made - self._guard.stuck_frames - 1, 0)
        cursor = self._cursor
        if cursor is None or not cursor.is_confident or cursor.has_stalled:
            return start_of_word_at(text, self._offset_by_rate(healthy_frames * _SLOWEST_PACE))
        # An unvalidated cursor is believed only as far as the time that has passed bears it out.
        by_time = start_of_word_at(text, self._offset_by_rate(healthy_frames / _SLOWEST_PACE))
        by_cursor = first_unreached_word(cursor.labels, cursor.furthest_position)
        return min((each for each in (by_time, by_cursor) if each is not None), default=None)

    def _offset_by_rate(self, frames: float) -> int:
        return self._assignment.rate.offset(self.segment.text, self._usual_seconds(frames))

    def _usual_seconds(self, frames: float) -> float:
        """How long so many frames' worth of text takes at the voice's usual speed."""
        return frames * self._info.frame_seconds * self._assignment.style.speed
