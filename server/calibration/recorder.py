"""Records a model's voices into a corpus, from which a head is trained and judged."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import torch
from torch import Tensor
from tqdm import tqdm

from observer.corpus import Utterance
from observer.training.screening import Audio, Unusable
from server.backbones.base import Backbone, SlotFault, Step
from server.backbones.loading import load_backbone, load_cloner
from server.calibration import sentences
from server.calibration.corpus_writer import CorpusWriter
from server.errors import Refusal, SetupError
from server.session.speech.guard import longest_plausible
from server.session.text.segment_queue import spoken_segments
from server.settings import Settings
from server.voices.catalog import Voice, Voices

_MAX_REMOTE_REQUESTS = 4  # At one time. Another server has other callers, and limits.
_POLL_SECONDS = 0.005


class Recorder:
    """A model that is loaded for recording."""

    @torch.inference_mode()
    def __init__(self, settings: Settings) -> None:
        self._backbone = load_backbone(settings.model, settings.upstream)
        self._backbone.capture(None)
        self.info = self._backbone.info
        cloner = load_cloner(self._backbone)
        self.voices = Voices([(self.info, cloner)], settings.voices, settings.model.default_speaker)

    def default_languages(self) -> list[str]:
        """The model's languages that have built-in sentences, or else its first."""
        if self.info.is_remote:  # Its languages are only assumed, and its speech may cost money.
            return list(self.info.languages[:1])
        languages = [each for each in self.info.languages if each in sentences.LANGUAGES]
        return languages or list(self.info.languages[:1])

    def segments_of(
        self, lines: Sequence[str] | None, voice: Voice, max_lines: int | None
    ) -> list[str]:
        """The spoken segments of the first `max_lines` of `lines`, or of the built-in sentences."""
        language = voice.style.language
        if lines is None:
            lines = sentences.built_in(language)
        with_text = ((number, line) for number, line in enumerate(lines, start=1) if line.strip())
        segments: list[str] = []
        for number, line in islice(with_text, max_lines):
            try:
                segments += spoken_segments(line, language, self.info)
            except Refusal as refusal:
                raise Refusal(refusal.code, f"line {number}: {refusal}") from None
        if not segments:
            raise SetupError("there is no text to record")
        return segments

    @torch.inference_mode()
    def record_into(self, corpus: CorpusWriter, voice: Voice, segments: Sequence[str]) -> None:
        """Add to the corpus whichever of these segments it lacks in this voice."""
        corpus.check_codec(self.info.codec, self.info.frame_seconds * 1000)
        corpus.check_texts(segments, named_language(voice))
        wanted = Counter(segments)
        done = [
            each for each in corpus.utterances if each.voice == voice.id and each.text in wanted
        ]
        corpus.check_resumable(done)
        missing = wanted - Counter(each.text for each in done)
        held = len(segments) - missing.total()

        speech = speak(self._backbone, voice, missing.elements())
        for utterance, audio in tqdm(
            speech, "recording", len(segments), initial=held, disable=None
        ):
            try:
                corpus.add(utterance, audio)
                held += 1
            except Unusable as reason:
                corpus.leave_out(f"segment {segments.index(utterance.text) + 1}", reason)
        corpus.report(held, len(segments), "segments")


class _InProgress(NamedTuple):
    text: str
    tokens: list[int]
    audio: list[Tensor]


def record(backbone: Backbone, voice: Voice, segments: Iterable[str]) -> Iterator[Utterance]:
    """The segments as utterances, in the order in which they end."""
    return (utterance for utterance, _ in speak(backbone, voice, segments))


def speak(
    backbone: Backbone, voice: Voice, segments: Iterable[str]
) -> Iterator[tuple[Utterance, Audio]]:
    """Speak the segments in all slots at once, with no engine and no session.

    A segment that the model fails to end is left out.
    """
    info = backbone.info
    waiting = iter(segments)
    in_progress: dict[int, _InProgress] = {}

    def start_next(slot: int) -> None:
        text = next(waiting, None)
        if text is not None:
            backbone.begin(slot)
            backbone.feed(slot, text, last=True)
            in_progress[slot] = _InProgress(text, tokens=[], audio=[])

    num_slots = min(backbone.slots, _MAX_REMOTE_REQUESTS) if info.is_remote else backbone.slots
    for slot in range(num_slots):
        backbone.open(slot, replace(voice.style, whole_text=True))
        start_next(slot)

    while in_progress:
        for step in _step(backbone, list(in_progress)):
            text, tokens, audio = in_progress[step.slot]
            audio.append(step.audio.clone())  # It may be a view of a buffer that is used again.
            is_too_long = len(tokens) * info.frame_seconds >= longest_plausible(text)
            if step.end is None and not is_too_long:
                tokens.append(step.token)
                continue
            if step.end == "eos" and tokens:
                utterance = Utterance(
                    voice=voice.id,
                    codec=info.codec,
                    frame_ms=info.frame_seconds * 1000,
                    language=named_language(voice),
                    text=text,
                    tokens=tokens,
                    units=backbone.word_times(step.slot),
                )
                yield utterance, Audio(torch.cat(audio).numpy(), info.sample_rate)
            del in_progress[step.slot]
            start_next(step.slot)


def _step(backbone: Backbone, slots: list[int]) -> list[Step]:
    try:
        steps = backbone.step(slots, urgent=0)
    except SlotFault as fault:
        if isinstance(fault.__cause__, Refusal):  # Such as another server's, with its reason.
            raise fault.__cause__ from None
        raise
    if not steps and backbone.info.is_remote:  # Every slot is waiting for the network.
        time.sleep(_POLL_SECONDS)
    return steps


def named_language(voice: Voice) -> str | None:
    return None if voice.style.language == "auto" else voice.style.language
