"""`nativecursor calibrate`: records a voice, trains a head on it, and installs one that passes."""

import hashlib
import logging
import re
from argparse import Namespace
from itertools import product
from pathlib import Path
from typing import NamedTuple

from torch import Tensor

from observer.audio import mimi
from observer.corpus import Utterance
from observer.default_heads import SHIPPED_HEAD
from observer.evaluation.metrics import all_cursors
from observer.evaluation.plot import plot_trajectories
from observer.evaluation.replay import replay
from observer.evaluation.validation import reason_to_reject, split_for_validation
from observer.models.head import Head, load_head, save_head
from observer.training.languages import with_languages
from observer.training.loop import train
from server.backbones.codecs import codebook_of
from server.calibration.corpus_writer import CorpusWriter
from server.calibration.recorder import Recorder, named_language
from server.calibration.tokenizers import qwen_checkpoint
from server.commands.corpus_options import aligner_from, importer_from, read_sentences
from server.commands.options import settings_from
from server.commands.outputs import check_outputs, files_behind
from server.errors import SetupError
from server.settings import Settings
from server.voices.catalog import Voice

log = logging.getLogger(__name__)

# The default number of lines for each voice and language.
LINES_TO_ADAPT = 160
_LINES_FROM_SCRATCH = 1000

EPOCHS_TO_ADAPT = 12


class _Files(NamedTuple):
    corpus: Path
    plot: Path
    head: Path


class _Material(NamedTuple):
    """What a head is made from, and where it goes."""

    utterances: list[Utterance]
    languages: set[str]
    codebook: Tensor | None
    base_head: Head | None
    files: _Files


def run(args: Namespace) -> None:
    settings = settings_from(args)
    if args.sentences and args.recordings:
        raise SetupError("give either --sentences to speak or --recordings, not both")
    # The models that record are gone once this returns. Training needs the memory.
    collect = _import_recordings if args.recordings else _record_voices
    utterances, languages, codebook, base_head, files = collect(args, settings)

    epochs = EPOCHS_TO_ADAPT if base_head else None
    head = train(utterances, codebook, epochs=epochs, start_from=base_head)
    _report(head, utterances, files.plot)
    _check_validated(head, languages)
    sha256 = save_head(head, files.head)
    print(f"installed {files.head}\nSHA-256 {sha256}")


def _record_voices(args: Namespace, settings: Settings) -> _Material:
    lines = read_sentences(args.sentences) if args.sentences else None
    if lines is not None and len(args.language or []) != 1:
        raise SetupError("--sentences needs one --language")
    _make_folders(settings)

    with aligner_from(args, settings) as aligner:
        recorder = Recorder(settings)
        info = recorder.info
        choices = product(args.speaker or [""], args.language or recorder.default_languages())
        voices = [recorder.voices.exactly(speaker, language) for speaker, language in choices]
        languages = {voice.style.language for voice in voices}
        files = _files_for(info.name, {voice.id for voice in voices}, args, settings)

        base_head = _head_to_adapt(info.codec, languages)
        max_lines = args.lines or (LINES_TO_ADAPT if base_head else _LINES_FROM_SCRATCH)
        corpus = CorpusWriter(files.corpus, aligner)
        utterances = _record(recorder, voices, lines, max_lines, corpus)
    codebook = codebook_of(info.codec, info.name) if info.codebook is None else info.codebook
    return _Material(utterances, languages, codebook, base_head, files)


def _import_recordings(args: Namespace, settings: Settings) -> _Material:
    speaker, *other_speakers = args.speaker or [""]
    language, *other_languages = args.language or ["auto"]
    if other_speakers or other_languages:
        raise SetupError("--recordings takes at most one --speaker and one --language")
    max_lines = args.lines or _LINES_FROM_SCRATCH
    importer = importer_from(args.recordings, settings, speaker, language, max_lines)
    _make_folders(settings)
    checkpoint = qwen_checkpoint(settings.model)
    origin = "\n".join([checkpoint or mimi.CODEC, *(str(p.resolve()) for p in args.recordings)])
    files = _files_for(origin, {importer.voice}, args, settings)

    with aligner_from(args, settings) as aligner:
        utterances = with_languages(importer.import_into(CorpusWriter(files.corpus, aligner)))
    codec = utterances[0].codec
    languages = {utterance.language or "auto" for utterance in utterances}
    base_head = _head_to_adapt(codec, languages)
    return _Material(utterances, languages, codebook_of(codec, checkpoint), base_head, files)


def _make_folders(settings: Settings) -> None:
    (settings.text_progress.heads_dir / "corpora").mkdir(parents=True, exist_ok=True)


def _files_for(origin: str, voice_ids: set[str], args: Namespace, settings: Settings) -> _Files:
    """The same origin and voices always get the same names, so that a second run resumes.

    Each aligner has a corpus of its own, but its head replaces that of another.
    """
    readable = re.sub(r"[^A-Za-z0-9_]+", "-", min(voice_ids))[:60].strip("-")
    name = f"{readable}-{_digest([origin, *sorted(voice_ids)])}"
    corpus_name = f"{name}-{_digest([args.aligner])}" if args.aligner else name
    heads_dir = settings.text_progress.heads_dir
    files = _Files(
        corpus=heads_dir / "corpora" / f"{corpus_name}.jsonl.gz",
        plot=heads_dir / f"{name}.png",
        head=heads_dir / f"{name}.pt",
    )
    # The configured head is not an input here, and may be the very one that is being renewed.
    configured_head = settings.text_progress.native_head_path
    inputs = [file for file in files_behind(args, settings) if file != configured_head]
    check_outputs(files, [*inputs, args.sentences] if args.sentences else inputs)
    return files


def _digest(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:8]


def _head_to_adapt(codec: str, languages: set[str]) -> Head | None:
    """A head that already follows these languages learns another voice from minutes of speech."""
    if codec != mimi.CODEC:
        return None
    head = load_head(SHIPPED_HEAD.locate(), SHIPPED_HEAD.sha256)
    return head if languages.issubset(head.about.languages) else None


def _record(
    recorder: Recorder,
    voices: list[Voice],
    lines: list[str] | None,
    max_lines: int,
    corpus: CorpusWriter,
) -> list[Utterance]:
    """Record what the corpus lacks, and return all of it."""
    # Every voice's text is checked before the first is recorded.
    all_segments = [recorder.segments_of(lines, voice, max_lines) for voice in voices]
    for voice, segments in zip(voices, all_segments, strict=True):
        corpus.check_texts(segments, named_language(voice))
    language_of_text: dict[str, str | None] = {}
    for voice, segments in zip(voices, all_segments, strict=True):
        recorder.record_into(corpus, voice, segments)
        language_of_text |= dict.fromkeys(segments, named_language(voice))

    if not corpus.utterances:
        raise SetupError("no head was installed: the model did not bring any sentence to an end")
    for utterance in corpus.utterances:  # What was already there need not name its language.
        utterance.language = utterance.language or language_of_text.get(utterance.text)
    return corpus.utterances


def _report(head: Head, utterances: list[Utterance], plot: Path) -> None:
    _, held_out = split_for_validation(utterances)
    shown = held_out or utterances
    plot_trajectories(shown, all_cursors(shown, replay(head, shown)), plot)
    for name, figure in head.about.validation.items():
        print(f"{name:12}{figure:g}")
    print(f"trajectories: {plot}")


def _check_validated(head: Head, languages: set[str]) -> None:
    reason = reason_to_reject(head.about.validation)
    if reason:
        raise SetupError(f"no head was installed: {reason}. More --lines may help")
    failed = sorted(languages - set(head.about.languages) - {"auto"})
    remedy = "More --lines may help" if failed else "Name it with --language"
    if not head.about.languages:
        raise SetupError(f"no head was installed: it is validated for no language. {remedy}")
    if failed:
        log.warning("the head is not validated for %s. %s", ", ".join(failed), remedy)
