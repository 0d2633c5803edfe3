"""`nativecursor align`: prints the time of each word in a recording."""

import json
import logging
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from observer import Tracker, Word
from observer.audio.files import read_audio_blocks
from observer.errors import AudioError, HeadError
from observer.files import replacing
from observer.timing import subtitles
from server.commands.options import read_text
from server.commands.outputs import STANDARD_INPUT, check_outputs, format_of
from server.errors import SetupError
from tnplan.letters import has_speech

log = logging.getLogger(__name__)

_FROM_STANDARD_INPUT = Path("-")

_LEVEL_SECONDS = 0.1
"""The audio's level is kept for each stretch of this length."""

_MIN_STRAY_SECONDS = 0.8
"""So much sound between two words is reported, if it is nearly as loud as the words are."""
_NEARLY_AS_LOUD = 0.3

_MAX_REPORTS = 20


def run(args: Namespace) -> None:
    audio = STANDARD_INPUT if args.audio == _FROM_STANDARD_INPUT else args.audio
    subtitle_format = args.subtitles and format_of(args.subtitles, subtitles.FORMATS, "--subtitles")
    inputs = [path for path in (audio, args.file, args.head) if path]
    check_outputs([args.subtitles] if args.subtitles else [], inputs)
    text = args.text if args.file is None else read_text(args.file)
    if not has_speech(text):
        raise SetupError("there is no text to align")

    tracker = Tracker(args.language, args.head, precision="auto")
    if tracker.head.about.matcher != "belief":
        raise HeadError("a local head cannot tell whether text matches audio: use a belief head")
    tracker.add_text(text)
    tracker.end_text()
    levels = _add_recording(tracker, audio)

    words = tracker.words()
    for word in words:
        print(json.dumps(word._asdict(), ensure_ascii=False).encode(errors="replace").decode())
    _report_mismatches(words, levels)
    if subtitle_format:
        content = subtitles.FORMATS[subtitle_format](tracker.subtitle_cues())
        with replacing(args.subtitles) as file:
            file.write(content.encode(errors="replace"))


def _add_recording(tracker: Tracker, path: Path) -> NDArray[np.float32]:
    """Give the tracker all of the audio. Return its peak in each _LEVEL_SECONDS."""
    levels: list[float] = []
    with tqdm(desc="aligning", unit="s of audio", leave=False, disable=None) as progress:
        for samples, rate in read_audio_blocks(path):
            block_start = tracker.seconds
            try:
                tracker.add_audio(samples, rate)
            except ValueError as error:
                raise AudioError(f"cannot use {path}: {error}") from error
            new_levels = int(tracker.seconds / _LEVEL_SECONDS) - len(levels)
            parts = np.array_split(np.abs(samples), new_levels) if new_levels else []
            levels += [part.max(initial=0) for part in parts]
            progress.update(int(tracker.seconds) - int(block_start))
    if not tracker.seconds:
        raise AudioError(f"{path} has no audio")
    tracker.end_audio()
    return np.array(levels, np.float32)


def _report_mismatches(words: list[Word], levels: NDArray[np.float32]) -> None:
    """Warn of each one. If most of the text is missing, it is the wrong text, and an error."""
    spoken = [word for word in words if has_speech(word.text)]
    num_missing = sum(word.start is None for word in spoken)
    summary = (
        f"the audio lacks {num_missing} of the text's {len(spoken)} words, whose times are null"
    )
    if 2 * num_missing > len(spoken):
        raise SetupError(f"the text does not match the audio: {summary}")
    if num_missing:
        log.warning("the text does not all match the audio: %s", summary)
    for start, end in list(_stray_sounds(spoken, levels))[:_MAX_REPORTS]:
        log.warning("the sound from %.1f to %.1f s does not match the text", start, end)


def _stray_sounds(words: list[Word], levels: NDArray[np.float32]) -> Iterator[tuple[float, float]]:
    """The start and the end, in seconds, of each gap between words that is not quiet."""
    edges = [time for word in words for time in (word.start, word.end) if time is not None]
    indices = [int(seconds / _LEVEL_SECONDS) for seconds in edges]
    stretches = np.split(levels, indices)  # A gap, a word, a gap, and so on.
    word_levels = np.concatenate([*stretches[1::2], [0]])
    loud = _NEARLY_AS_LOUD * np.median(word_levels)
    gap_starts = [0, *edges[1::2]]
    for start, gap in zip(gap_starts, stretches[::2], strict=True):
        if (gap > loud).sum() * _LEVEL_SECONDS >= _MIN_STRAY_SECONDS:
            yield start, start + len(gap) * _LEVEL_SECONDS
