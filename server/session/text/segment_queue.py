"""The text side of a session: from the client's fragments to segments that wait their turn."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from observer.timing.timeline import Timeline
from observer.timing.word_map import PlannedPiece
from server.backbones.base import ModelInfo, SegmentSizes
from server.session.events import Notice
from server.session.text.paragraphs import PARAGRAPH_PAUSE_MS, ParagraphEnds
from server.session.text.piece_queue import Flush, PieceQueue, ReadyPiece
from server.session.text.script_filter import ScriptFilter
from server.session.text.segment import Segment
from server.session.text.segmenter import Part, Segmenter
from server.settings import SessionSettings
from tnplan import TNPlan
from tnplan.boundaries import Boundary, final_boundary
from tnplan.detection import LanguageDetector
from tnplan.letters import has_han, has_speech
from tnplan.prosody import ProsodyTags

_CHARACTERS_PER_CALL = 256
"""Of spoken text, so that one long message cannot hold up other sessions."""

MAX_SEGMENTS_AHEAD = 3
"""The next segment with text is looked for among so many, because breaks may come first."""
_TAIL_LENGTH = 16

_NEVER_CLOSED = "the text ends inside a <think> block, a comment or a tag, which is not spoken"

_HALF_TAG = regex.compile(
    r"</?(?:[A-Za-z!][^<>]*)?\Z|&(?:#\w*|[a-z]*)\Z|\]\(|\A<(?:spell>|say-as |sub )"
)
"""Held text that is half of a tag, an entity or a link's address, or that awaits a closing tag."""

_GROWING_NUMBER = regex.compile(r"(?:\d[./\-]?|(?<!\d)\d{1,3},|(?<!\d)\d{1,2}:)\Z")
"""How held text ends that more digits could follow: "4", "1,", "10:" and the like."""


class TextRules(NamedTuple):
    """What a session's voices need of its text."""

    language: str
    candidates: Sequence[str]
    """Under "auto", the languages that the text may be in, the likeliest first. Empty means any."""
    segment_sizes: SegmentSizes
    scripts: Sequence[str] | None
    sample_rate: int


class SegmentQueue:
    def __init__(
        self,
        pieces: PieceQueue,
        rules: TextRules,
        script_filter: ScriptFilter,
        settings: SessionSettings,
        timeline: Timeline,
    ) -> None:
        self.segments: deque[Segment] = deque()  # The first is being spoken.
        self.is_closed = False
        self._rules = rules
        self._script_filter = script_filter
        self._settings = settings
        self._timeline = timeline
        self._pieces = pieces
        self._segmenter = Segmenter(rules.segment_sizes)
        self._prosody_tags = ProsodyTags()
        self._paragraph_ends = ParagraphEnds()
        self._detector = None
        if rules.language == "auto":
            self._detector = LanguageDetector(rules.candidates)
        self._events: list[PlannedPiece | Notice] = []
        self._flushed_length: int | None = None
        self._tail = ""  # The last characters since a flush or a finished sentence.
        self._last_text_at = math.inf  # Hidden text, such as a thought, does not count.
        self._last_fragment_at = math.inf

    @property
    def is_finished(self) -> bool:
        return self.is_closed and self._pieces.is_empty and not self.segments

    @property
    def deadline(self) -> float:
        """When `advance` next has something to do, if no text comes and no segment ends."""
        if not self._pieces.is_empty:
            return -math.inf if self._needs_text else math.inf
        return self._last_text_at + self._idle_ms() / 1000

    @property
    def _needs_text(self) -> bool:
        """One whole segment is prepared ahead of the one that is being spoken, past any pause."""
        for ahead, segment in enumerate(islice(self.segments, 1, None), start=1):
            if not segment.silence or ahead == MAX_SEGMENTS_AHEAD:
                return not segment.is_whole
        return True

    @property
    def idle_at(self) -> float:
        """When the client's text counts as having stopped, if no more comes."""
        return self._last_text_at + self._settings.unfinished_idle_ms / 1000

    def add(self, text: str, now: float) -> None:
        self._pieces.add(text)
        self._last_fragment_at = now
        if not self._pieces.is_in_hidden_text:
            self._tail = (self._tail + text[-_TAIL_LENGTH:])[-_TAIL_LENGTH:]
            self._last_text_at = now

    def flush(self) -> None:
        self._pieces.flush()
        self._tail = ""

    def close(self) -> None:
        self.flush()
        self.is_closed = True

    def advance(self, now: float) -> None:
        """Turn a little more of the text into segments, if they will soon be needed."""
        if self._pieces.is_empty and now >= self.deadline:
            self._stop_waiting(now)
        self._pieces.normalize()
        if self._pieces.is_in_hidden_text:
            self._tail = ""
        else:
            self._last_text_at = self._last_fragment_at
        ready = self._pieces.ready
        characters_left = _CHARACTERS_PER_CALL
        while ready and characters_left > 0 and self._needs_text:
            item = ready.popleft()
            if isinstance(item, Flush):
                self._add_flush(item)
            elif item.piece.start < 0:
                self._add_context(item)
            else:
                self._add_piece(item)
                characters_left -= len(item.piece.spoken) or 1
        if self.is_finished:
            self._script_filter.check_something_was_speakable()

    def pass_segment(self) -> None:
        """The first segment has been spoken."""
        segment = self.segments.popleft()
        if segment.flushed_length is not None:
            self._flushed_length = segment.flushed_length

    def take_events(self) -> list[PlannedPiece | Notice]:
        events = self._events
        self._events = []
        return events

    def take_flushed_length(self) -> int | None:
        """The length of the client's text at a flush that speech has now reached, if it has."""
        length = self._flushed_length
        self._flushed_length = None
        return length

    @property
    def _ends_sentence(self) -> bool:
        """The spoken text shows a sentence's end that a tag has come after."""
        held = self._pieces.held
        has_spoken_end = self._segmenter.is_at_sentence_end and not held
        has_written_end = final_boundary(self._tail) is Boundary.SENTENCE
        return has_spoken_end or has_written_end or _is_end_of_sentence(held)

    def _idle_ms(self) -> float:
        """How long after the last fragment the text that waits is spoken as it stands."""
        settings = self._settings
        held = self._pieces.held
        holds_speech = has_speech(held)
        if self._ends_sentence and not (holds_speech and _HALF_TAG.search(held)):
            # A full stop that is held, as in "3." or "Dr.", may turn out not to end the sentence,
            # and a line end that is held may be a wrap.
            is_doubtful = holds_speech or held.startswith(("\r", "\n"))
            return settings.doubtful_idle_ms if is_doubtful else settings.sentence_idle_ms
        if self._segmenter.has_open_segment:
            return settings.unfinished_idle_ms
        if holds_speech:
            return settings.number_idle_ms if _may_grow(held) else settings.unfinished_idle_ms
        return math.inf

    def _stop_waiting(self, now: float) -> None:
        """Finish the open segment, with the held text too unless that is better left to wait."""
        held = self._pieces.held
        if _is_end_of_sentence(held):
            takes_held = True
        elif _may_grow(held):
            takes_held = now >= self._last_text_at + self._settings.number_idle_ms / 1000
        else:
            # A lone "$" belongs to the number that is to come, and a ":" to the words before it.
            takes_held = has_speech(held) or final_boundary(held) is Boundary.CLAUSE
        if takes_held:
            self.flush()
        else:
            self._add_parts(self._segmenter.close())
            self._tail = ""

    def _add_flush(self, flush: Flush) -> None:
        self._add_parts(self._segmenter.close())
        if self.is_closed and self._pieces.is_empty and self._pieces.is_in_unclosed_block:
            self._events.append(Notice("skipped_text", _NEVER_CLOSED))
        if self.segments:
            self.segments[-1].flushed_length = flush.text_length
        else:
            self._flushed_length = flush.text_length

    def _add_context(self, ready: ReadyPiece) -> None:
        piece, written = ready
        self._timeline.add_context(piece, written)
        if not piece.is_hidden:
            self._prosody_tags.add(written)
        if self._detector and written != " " and not piece.is_hidden:
            self._follow_language(self._detector, ready)

    def _add_piece(self, ready: ReadyPiece) -> None:
        piece, written = ready
        spoken, notice = self._script_filter.apply(piece.spoken, self._rules.scripts)
        if spoken != piece.spoken:
            piece = piece._replace(spoken=spoken)
        if notice:
            self._events.append(notice)
        if written[0] == "<" and not piece.is_hidden:
            self._follow_prosody(written)
        planned = self._timeline.add_piece(piece, written)
        self._events.append(planned)
        paragraph_end = self._paragraph_ends.add(planned)
        if paragraph_end is not None:
            self._add_silence(paragraph_end, PARAGRAPH_PAUSE_MS)
        self._add_parts(self._segmenter.add(piece.spoken))
        if self._paragraph_ends.is_between_paragraphs:
            self._add_parts(self._segmenter.close())
        if self._detector and written != " " and not piece.is_hidden:
            self._follow_language(self._detector, ready)
        if piece.pause_ms:
            self._paragraph_ends.skip_next()
            self._add_silence(planned.spoken_start, piece.pause_ms)

    def _add_silence(self, spoken_offset: int, milliseconds: int) -> None:
        self._add_parts(self._segmenter.close())
        samples = milliseconds * self._rules.sample_rate // 1000
        self.segments.append(Segment(spoken_offset, is_whole=True, silence=samples))

    def _follow_prosody(self, tag: str) -> None:
        """A segment has one speed and one volume, so a change ends it."""
        before = self._prosody_tags.prosody
        self._prosody_tags.add(tag)
        if self._prosody_tags.prosody != before:
            self._add_parts(self._segmenter.close())

    def _follow_language(self, detector: LanguageDetector, ready: ReadyPiece) -> None:
        # The spoken form shows the language of a number, which the written form does not.
        detector.add(ready.piece.spoken.strip(" ") or ready.written)
        if self.segments and not self.segments[-1].is_whole:
            segment = self.segments[-1]
            # Mandarin with English words in it stays Mandarin.
            is_mixed = detector.language == "en" and has_han(segment.text)
            segment.language = "zh" if is_mixed else detector.language
            if final_boundary(ready.piece.spoken) is Boundary.SENTENCE:
                segment.earlier_languages.add(segment.language)

    def _add_parts(self, parts: list[Part]) -> None:
        for part in parts:
            if not self.segments or self.segments[-1].is_whole:
                if not has_speech(part.text):  # It is the rest of a segment that has been cut.
                    continue
                language = self._detector.language if self._detector else self._rules.language
                prosody = self._prosody_tags.prosody
                self.segments.append(Segment(part.start, language=language, prosody=prosody))
            self.segments[-1].text += part.text
            self.segments[-1].is_whole = part.last


def _is_end_of_sentence(held: str) -> bool:
    return final_boundary(held) is Boundary.SENTENCE and not _HALF_TAG.search(held)


def _may_grow(held: str) -> bool:
    """Whether speaking this text now could well misread it."""
    return bool(_HALF_TAG.search(held) or _GROWING_NUMBER.search(held))


def spoken_segments(text: str, language: str, info: ModelInfo) -> Iterator[str]:
    """The spoken segments that a session would make of `text`."""
    settings = SessionSettings()
    pieces = PieceQueue(TNPlan(language), settings)
    rules = TextRules(language, (), info.segments, info.scripts, info.sample_rate)
    queue = SegmentQueue(pieces, rules, ScriptFilter(), settings, Timeline())
    queue.add(text, now=0)
    queue.close()
    while not queue.is_finished:
        queue.advance(now=0)
        while queue.segments and queue.segments[0].is_whole:
            segment = queue.segments.popleft()
            if segment.text:
                yield segment.text
