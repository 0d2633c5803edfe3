"""Makes a corpus of recordings that have transcripts."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from observer.corpus import Utterance
from observer.labels import Labels
from observer.training.recordings import Recording, list_recordings
from observer.training.screening import Audio, Unusable, check_pace
from server.calibration.corpus_writer import CorpusWriter
from server.calibration.recording_reader import RecordingReader
from server.calibration.tokenizers import Tokenizer, load_tokenizer
from server.settings import ModelSettings
from tnplan import TNPlan

_DIGEST_LENGTH = 16  # In hexadecimal digits.


class _Entry(NamedTuple):
    recording: Recording
    voice: str
    language: str | None
    text: str  # In its spoken form.
    source: str | None
    source_digest: str | None


class Importer:
    def __init__(
        self,
        sources: Sequence[Path],
        settings: ModelSettings,
        speaker: str,
        language: str | None,
        max_lines: int | None,
    ) -> None:
        """Read the transcripts of the first `max_lines` recordings of each source.

        `language` is for those that do not name their own.
        """
        self._settings = settings
        self._digest_of = cache(_digest_of)  # Many recordings may be parts of one file.
        self.voice = f"recordings:{speaker or '(unnamed)'}"
        self._entries = [
            self._entry_for(recording, language)
            for source in sources
            for recording in list_recordings(source)[:max_lines]
        ]

    def import_into(self, corpus: CorpusWriter) -> list[Utterance]:
        """Add to the corpus whichever recordings it lacks. Return the utterances of all of them."""
        texts_by_language = defaultdict(list)
        for entry in self._entries:
            texts_by_language[entry.language].append(entry.text)
        for language, texts in texts_by_language.items():
            corpus.check_texts(texts, language)

        held, missing = self._split_by_presence(corpus.utterances)
        corpus.check_resumable(held)
        total = len(self._entries)
        reader = RecordingReader()
        missing = _in_reading_order(missing)
        for entry in tqdm(missing, "encoding", total, initial=len(held), disable=None):
            try:
                audio = reader.read(entry.recording)
                _screen(entry, audio, has_aligner=corpus.aligner is not None)
                corpus.add(self._encode(entry, audio), audio)
                held.append(corpus.utterances[-1])
            except Unusable as reason:
                corpus.leave_out(entry.recording.place, reason)
        corpus.report(len(held), total, "recordings")
        return held

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self._settings)

    def _entry_for(self, recording: Recording, default_language: str | None) -> _Entry:
        language = recording.language or default_language
        if known := recording.utterance:
            return _Entry(
                recording, known.voice, language, known.text, known.source, known.source_digest
            )
        source = recording.audio.name.encode(errors="replace").decode()  # It may not be UTF-8.
        if recording.offset:
            source += f"#t={recording.offset}"
        text = _spoken_form(recording.transcript, language)
        return _Entry(
            recording, self.voice, language, text, source, self._digest_of(recording.audio)
        )

    def _split_by_presence(
        self, utterances: Sequence[Utterance]
    ) -> tuple[list[Utterance], list[_Entry]]:
        """The utterances that stand for an entry, and the entries that have none."""
        unclaimed = defaultdict(list)
        for utterance in utterances:
            unclaimed[_identity(utterance)].append(utterance)
        held = []
        missing = []
        for entry in self._entries:
            if matches := unclaimed[_identity(entry)]:
                held.append(matches.pop())
            else:
                missing.append(entry)
        return held, missing

    def _encode(self, entry: _Entry, audio: Audio) -> Utterance:
        if known := entry.recording.utterance:
            # A model's own tokens are not quite those that its audio would be encoded to.
            return known.model_copy(update={"language": entry.language})
        return Utterance(
            voice=entry.voice,
            codec=self._tokenizer.codec,
            frame_ms=self._tokenizer.frame_ms,
            language=entry.language,
            text=entry.text,
            tokens=self._tokenizer(audio),
            source=entry.source,
            source_digest=entry.source_digest,
        )


def _identity(item: _Entry | Utterance) -> tuple[str | None, ...]:
    """A name is not enough: speakers who read the same prompts often have the same file names."""
    return item.voice, item.source, item.source_digest, item.text


def _screen(entry: _Entry, audio: Audio, has_aligner: bool) -> None:
    if not Labels(entry.text):
        raise Unusable("there is no transcript")
    if not has_aligner:  # An aligner is a better judge, which noise does not mislead.
        check_pace(audio, entry.text)


def _spoken_form(transcript: str, language: str | None) -> str:
    plan = TNPlan(language or "auto")
    # A transcript's line breaks are only wrapping, but TNPlan would take them for pauses.
    pieces = plan.feed(" ".join(transcript.split())) + plan.finish()
    return " ".join("".join(piece.spoken for piece in pieces).split())


def _digest_of(path: Path) -> str | None:
    """None if the file is missing."""
    if not os.path.isfile(path):
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]


def _in_reading_order(entries: Sequence[_Entry]) -> list[_Entry]:
    """The files in the order of the list, and the parts of each file from its start to its end."""
    by_file = defaultdict(list)
    for entry in entries:
        by_file[entry.recording.audio].append(entry)
    return [
        entry
        for parts in by_file.values()
        for entry in sorted(parts, key=lambda part: part.recording.offset)
    ]
