"""Adds speech to a corpus, with an aligner's word times and with its audio if those are wanted."""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from observer.corpus import Utterance, append_to_corpus, describe_codec, resume_corpus, store_audio
from observer.training.aligners.base import ForcedAligner
from observer.training.screening import Audio, Unusable
from server.errors import SetupError

log = logging.getLogger(__name__)

_MAX_FAILURES_AT_START = 30
"""If the aligner fails so often before the corpus has an utterance, it will go on failing."""


class CorpusWriter:
    def __init__(
        self, path: Path, aligner: ForcedAligner | None = None, keep_audio: bool = False
    ) -> None:
        self.path = path
        self.aligner = aligner
        self.utterances = resume_corpus(path)  # All that the file holds.
        self._keep_audio = keep_audio
        self._alignments_tried = 0
        self._left_out: Counter[str] = Counter()  # By reason, since the last report.

    def check_codec(self, codec: str, frame_ms: float) -> None:
        """A corpus that mixed two codecs could not be read any more."""
        if not self.utterances:
            return
        new_codec = describe_codec(codec, frame_ms)
        own_codec = describe_codec(self.utterances[0].codec, self.utterances[0].frame_ms)
        if own_codec != new_codec:
            raise SetupError(f"{self.path} holds {own_codec}, not {new_codec}: name another file")

    def check_resumable(self, done: Sequence[Utterance]) -> None:
        """Utterances that will not be recorded again must already be as they are asked for."""
        if self._keep_audio and not all(each.audio for each in done):
            raise SetupError(f"{self.path} was recorded without --keep-audio: name another file")
        if self.aligner and any(each.aligner != self.aligner.name for each in done):
            raise SetupError(
                f"{self.path} was not aligned by {self.aligner.name}: name another file. If it has "
                "its audio, give it as --recordings to align it again"
            )

    def check_texts(self, texts: Sequence[str], language: str | None) -> None:
        if self.aligner:
            self.aligner.check_texts(texts, language)

    def add(self, utterance: Utterance, audio: Audio) -> None:
        """Raises Unusable, and writes nothing, if the aligner cannot time the utterance."""
        self.check_codec(utterance.codec, utterance.frame_ms)
        changes: dict[str, object] = {"audio": None}
        if self.aligner:
            self._alignments_tried += 1
            changes["units"] = self.aligner.align(audio, utterance.text, utterance.language)
            changes["aligner"] = self.aligner.name
        if self._keep_audio:  # It is written first, so that no line names a missing file.
            changes["audio"] = store_audio(self.path, audio.samples, audio.rate)
        utterance = utterance.model_copy(update=changes)
        append_to_corpus(self.path, utterance)
        self.utterances.append(utterance)

    def leave_out(self, place: str, reason: Unusable) -> None:
        log.info("left out %s: %s", place, reason)
        self._left_out[str(reason)] += 1
        if not self.utterances and self._alignments_tried >= _MAX_FAILURES_AT_START:
            raise SetupError(f"stopped, as nothing could be aligned. {self._describe_left_out()}")

    def report(self, held: int, wanted: int, noun: str) -> None:
        """Say how a run of additions went. It is an error if all were left out."""
        if self._left_out and not held:
            raise SetupError(f"nothing was recorded. {self._describe_left_out()}")
        if self._left_out:
            log.warning("%s", self._describe_left_out())
        self._left_out.clear()
        log.info("%s holds %d of the %d %s", self.path, held, wanted, noun)

    def _describe_left_out(self) -> str:
        reasons = "; ".join(f"{reason} ({n})" for reason, n in self._left_out.most_common())
        return f"{self._left_out.total()} left out: {reasons}"
