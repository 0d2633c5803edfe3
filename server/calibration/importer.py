"""Makes a corpus of recordings that have transcripts."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from observer.audio.files import read_audio_blocks
from observer.corpus import Utterance
from observer.errors import AudioError
from observer.labels import Labels
from observer.training.recordings import Recording, list_recordings
from observer.training.screening import MAX_SECONDS, Audio, Unusable, check_pace
from server.calibration.corpus_writer import CorpusWriter
from server.calibration.tokenizers import Tokenizer, load_tokenizer
from server.settings import ModelSettings
from tnplan import TNPlan


class _Entry(NamedTuple):
    recording: Recording
    voice: str
    language: str | None
    text: str  # In its spoken form.
    source: str | None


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
        for entry in tqdm(missing, "encoding", total, initial=len(held), disable=None):
            try:
                audio = _read_audio(entry.recording)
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
            return _Entry(recording, known.voice, language, known.text, known.source)
        source = recording.audio.name
        if recording.offset:
            source += f"#t={recording.offset}"
        text = _spoken_form(recording.transcript, language)
        return _Entry(recording, self.voice, language, text, source)

    def _split_by_presence(
        self, utterances: Sequence[Utterance]
    ) -> tuple[list[Utterance], list[_Entry]]:
        """The utterances that stand for an entry, and the entries that have none."""
        unclaimed = defaultdict(list)
        for utterance in utterances:
            unclaimed[utterance.voice, utterance.source, utterance.text].append(utterance)
        held = []
        missing = []
        for entry in self._entries:
            if matches := unclaimed[entry.voice, entry.source, entry.text]:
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
        )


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


def _read_audio(recording: Recording) -> Audio:
    """Decoding stops as soon as the recording has ended, or has proved too long."""
    if not recording.audio.is_file():
        raise Unusable("the audio file is missing")
    blocks = []
    position = 0  # In samples.
    try:
        for samples, rate in read_audio_blocks(recording.audio):
            start = round(recording.offset * rate)
            end = start + round(min(recording.duration or np.inf, MAX_SECONDS + 1) * rate)
            if position + len(samples) > start:
                blocks.append(samples[max(start - position, 0) : end - position])
            position += len(samples)
            if position >= end:
                break
    except AudioError as error:
        raise Unusable("the audio file cannot be decoded") from error
    if not any(map(len, blocks)):
        raise Unusable("the audio is empty")
    audio = Audio(np.concatenate(blocks), rate)
    if audio.seconds > MAX_SECONDS:
        raise Unusable(f"the audio is longer than {MAX_SECONDS} s, so cut it into sentences")
    if not np.isfinite(audio.samples).all():
        raise Unusable("the audio file cannot be decoded")
    return audio
