"""Recorded utterances: JSON Lines, gzipped if the name ends in .gz."""

import gzip
import hashlib
import io
import json
import os
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import numpy as np
import soundfile
from numpy.typing import ArrayLike, NDArray
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    ValidationError,
    model_validator,
)

from observer.errors import CorpusError
from observer.files import errors_named, replacing
from observer.labels import Labels
from observer.scripts import language_code

_MAX_VOCABULARY = 1 << 17
_RECORD_START = b'{"voice":'
_GZIP_FIRST_BYTE = b"\x1f"

Token = Annotated[int, Field(ge=0, lt=_MAX_VOCABULARY)]

Unit = tuple[int, int, FiniteFloat, FiniteFloat]
"""A word or a Chinese character: its span in the text, and its onset and end in seconds."""


def _as_language_code(value: object) -> str | None:
    """The field is optional, so a value that is not a code only leaves the language unknown."""
    return language_code(value) if isinstance(value, str) else None


def _as_name(value: object) -> str | None:
    """A corpus from another tool may use the same key for something else, which is ignored."""
    return value if isinstance(value, str) else None


_Name = Annotated[str | None, BeforeValidator(_as_name)]


class Utterance(BaseModel):
    voice: str
    codec: str
    frame_ms: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    language: Annotated[str | None, BeforeValidator(_as_language_code)] = None
    """A code such as "en", if it is known."""
    text: str
    tokens: Annotated[list[Token], Field(min_length=1)]
    units: list[Unit] | None = None
    aligner: _Name = None
    """The forced aligner that gave `units`, if one did."""
    audio: _Name = None
    """The audio file, if it was kept. The path starts at the corpus's folder."""
    source: _Name = None
    """The name of the recording that it was made from, if it was not synthesized."""
    source_digest: _Name = None
    """The start of the SHA-256 of that recording's file."""

    @model_validator(mode="after")
    def _units_follow_the_text(self) -> Self:
        previous_end = 0
        for start, end, _, _ in self.units or []:
            if not previous_end <= start <= end <= len(self.text):
                raise ValueError(f"the unit at {start} is out of order or outside the text")
            previous_end = end
        return self

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.text)

    def frame_end_seconds(self) -> NDArray[np.float64]:
        """[frames]: the time at which each frame ends."""
        return np.arange(1, len(self.tokens) + 1) * self.frame_ms / 1000

    def label_times(self, labels: Labels) -> NDArray[np.float64]:
        """[labels, 2]: each label's onset and end, in frames. Letters share a word evenly."""
        times = np.zeros((len(labels), 2))
        for start, end, onset_seconds, end_seconds in self.units or []:
            first = bisect_right(labels.ends, start)
            last = bisect_right(labels.ends, end)
            edges = np.linspace(onset_seconds, end_seconds, last - first + 1) * 1000 / self.frame_ms
            times[first:last, 0] = edges[:-1]
            times[first:last, 1] = edges[1:]
        # A label that is in no unit takes the times of the label before it.
        return np.maximum.accumulate(times.round(6))

    def reference(self) -> NDArray[np.intp]:
        """[frames]: the text cursor at each frame, according to `units`."""
        positions = labels_begun(self.label_times(self.labels), len(self.tokens))
        return text_cursor(self.labels, positions)


def labels_begun(label_times: NDArray[np.float64], num_frames: int) -> NDArray[np.intp]:
    """[frames]: how many labels have begun before each frame ends."""
    return np.searchsorted(label_times[:, 0], np.arange(num_frames) + 1)


def text_cursor(labels: Labels, positions: ArrayLike) -> NDArray[np.intp]:
    """[frames]: the offset in the text just after the furthest label so far."""
    furthest = np.maximum.accumulate(np.asarray(positions, np.intp))
    return np.array([0, *labels.ends])[furthest]


def read_corpus(paths: Iterable[Path], need_units: bool = False) -> list[Utterance]:
    """Read files that were all recorded with one codec."""
    utterances: list[Utterance] = []
    for path in paths:
        utterances += _parse_lines(read_lines(path), path, need_units)
    if not utterances:
        raise CorpusError("the corpus has no utterances")
    _check_one_codec(utterances)
    return utterances


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file, which may be gzipped, or have a BOM or any kind of newline."""
    opener = gzip.open if _is_gzipped(path) else open
    with _explaining_read_errors(path), opener(path, "rt", encoding="utf-8-sig") as file:
        lines = list(file)
    if any("\0" in line for line in lines):
        raise CorpusError(f"{path} is not UTF-8 text (it has NUL bytes): save it as UTF-8")
    return lines


def parse_utterance(line: str, place: str) -> Utterance:
    """`place` says where the line is, for the error."""
    try:
        return Utterance.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        field = ", ".join([place, *map(str, fault["loc"])])
        raise CorpusError(f"{field}: {fault['msg']}") from None


def resume_corpus(path: Path) -> list[Utterance]:
    """Return what an earlier recording left at `path`, and make the file ready to be added to.

    A last record that was cut short, as by a full disk, is dropped. The file is changed only once
    the rest of it has proved to be a corpus.
    """
    if not path.is_file():
        return []
    with _explaining_read_errors(path):
        content, is_intact = _read_until_cut(path)
        whole_lines = _end_with_whole_line(content)
        lines = io.StringIO(whole_lines.decode("utf-8-sig"), newline=None)
    utterances = list(_parse_lines(lines, path, need_units=False))
    _check_one_codec(utterances)
    if whole_lines != content or not is_intact:
        with replacing(path) as file:
            file.write(_as_stored(whole_lines, path))
    return utterances


def append_to_corpus(path: Path, utterance: Utterance) -> None:
    """Add one line, as a gzip member of its own, so that the file is whole after each call."""
    line = f"{utterance.model_dump_json(exclude_none=True)}\n".encode()
    size_before = path.stat().st_size if path.exists() else 0
    try:
        with errors_named(path), path.open("ab") as file:
            file.write(_as_stored(line, path))
    except OSError:
        if path.is_file():  # A full disk may have taken a part of the line.
            os.truncate(path, size_before)
        raise


def store_audio(corpus: Path, samples: NDArray[np.float32], rate: int) -> str:
    """Write a FLAC file in a folder beside the corpus, and return the value for `audio`.

    The file is named after its content, so that no later run can put other audio in its place.
    """
    content = io.BytesIO()
    soundfile.write(content, samples, rate, format="FLAC", subtype="PCM_16")
    corpus = corpus.resolve()
    stem = corpus.name.removesuffix(".gz").removesuffix(".jsonl")
    name = f"{stem}.audio/{hashlib.sha256(content.getvalue()).hexdigest()[:20]}.flac"
    path = corpus.parent / name
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        file.write(content.getvalue())
    return name


def audio_file_of(utterance: Utterance, corpus: Path) -> Path | None:
    """Where the utterance's audio is now, given where its corpus is."""
    return corpus.resolve().parent / utterance.audio if utterance.audio else None


def describe_codec(codec: str, frame_ms: float) -> str:
    return f"{codec} at {frame_ms:g} ms"


def _check_one_codec(utterances: Sequence[Utterance]) -> None:
    codecs = {describe_codec(each.codec, each.frame_ms) for each in utterances}
    if len(codecs) > 1:
        raise CorpusError(f"expected utterances of one codec, found {sorted(codecs)}")


def _is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _as_stored(lines: bytes, path: Path) -> bytes:
    return gzip.compress(lines) if _is_gzipped(path) else lines


@contextmanager
def _explaining_read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise CorpusError(f"{path} is damaged, or is not a gzip file: {error}") from error
    except UnicodeError as error:
        raise CorpusError(f"cannot read {path} as UTF-8 ({error}): save it as UTF-8") from error
    except OSError as error:
        raise CorpusError(f"cannot read {path}: {error.strerror}") from error


def _read_until_cut(path: Path) -> tuple[bytes, bool]:
    """The file's uncompressed content as far as it goes, and whether it ended where it should."""
    stored = path.read_bytes()
    if not _is_gzipped(path):
        return stored, True
    content = bytearray()
    try:
        with gzip.open(io.BytesIO(stored)) as file:
            while chunk := file.read1():
                content += chunk
    except EOFError:
        return bytes(content), False
    except gzip.BadGzipFile:
        # This is how gzip reports a member that was cut after the first byte of its header.
        if not stored.endswith(_GZIP_FIRST_BYTE):
            raise
        return bytes(content), False
    return bytes(content), True


def _end_with_whole_line(content: bytes) -> bytes:
    """Drop a last line that is only the start of a record, or else give it its newline."""
    last_line = content.rpartition(b"\n")[2]
    if not last_line:
        return content
    starts_like_a_record = _RECORD_START.startswith(last_line[: len(_RECORD_START)])
    if starts_like_a_record and not _is_complete_json(last_line):
        return content.removesuffix(last_line)
    return content + b"\n"


def _is_complete_json(line: bytes) -> bool:
    try:
        json.JSONDecoder().raw_decode(line.decode())
    except ValueError:
        return False
    return True


def _parse_lines(lines: Iterable[str], path: Path, need_units: bool) -> Iterator[Utterance]:
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        utterance = parse_utterance(line, place)
        if need_units and utterance.units is None:
            raise CorpusError(f"{place}: no `units`, so there are no reference onsets")
        yield utterance
