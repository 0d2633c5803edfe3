"""Lists recordings and their transcripts, in the layouts that speech data sets come in."""

import csv
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from observer.corpus import Utterance, audio_file_of, parse_utterance, read_lines
from observer.errors import CorpusError
from observer.scripts import language_code

_AUDIO_SUFFIXES = (
    *(".wav", ".flac", ".mp3", ".ogg", ".oga", ".opus", ".m4a", ".mp4", ".aac"),
    *(".webm", ".aif", ".aiff", ".au", ".caf", ".wma", ".sph"),
)
_TRANSCRIPT_SUFFIXES = (".txt", ".normalized.txt", ".lab")
_MANIFEST_SUFFIXES = (".jsonl", ".json", ".ndjson", ".gz")
_LIST_NAMES = ("metadata.csv", "metadata.jsonl", "manifest.jsonl", "manifest.json")
_AUDIO_FOLDERS = (".", "wavs", "wav", "clips", "audio")
_PUNCTUATION = ",;"  # Those separators of a table that prose has too.
_MAX_TITLE_ROWS = 10  # Above a table's header.

# What the fields of a manifest or the columns of a table are called, the preferred first.
_AUDIO_FIELDS = (
    *("audio_filepath", "audio_path", "audio_file", "audio", "file_name", "filename"),
    *("wav_filename", "wav", "path", "file", "id"),
)
_TEXT_FIELDS = ("normalized_text", "text", "transcript", "transcription", "sentence")
_LANGUAGE_FIELDS = ("language", "lang", "locale")


@dataclass(frozen=True)
class Recording:
    place: str
    """Where it is listed, for messages."""
    audio: Path
    """The file, which may be missing."""
    transcript: str
    language: str | None = None
    offset: float = 0
    duration: float | None = None
    """With `offset`, the part of the file that the transcript is for, in seconds."""
    utterance: Utterance | None = None
    """The line of a corpus that it comes from, which has its tokens already."""


class _Row(NamedTuple):
    place: str
    cells: list[str]


def list_recordings(path: Path) -> list[Recording]:
    """`path` is a folder, a table such as metadata.csv, or a manifest in JSON Lines."""
    if path.is_dir():
        lists = [path / name for name in _LIST_NAMES if (path / name).is_file()]
        if lists:
            return list_recordings(lists[0])
        recordings = list(_from_folder(path))
    elif path.suffix.lower() in _AUDIO_SUFFIXES:
        raise CorpusError(f"{path} is one recording: name its folder, or a list of recordings")
    elif path.suffix.lower() in _MANIFEST_SUFFIXES:
        recordings = list(_from_manifest(path))
    else:
        recordings = list(_from_table(path))
    if not any(recording.transcript.strip() for recording in recordings):
        raise CorpusError(
            f"{path} has no recordings with transcripts: expected audio files with .txt files of "
            "the same names, a metadata.csv, or a manifest in JSON Lines"
        )
    return recordings


def _from_folder(folder: Path) -> Iterator[Recording]:
    files = sorted(_visible_files(folder, visited=set()))
    by_lower_case = {str(path).lower(): path for path in files}
    existing = set(files)
    for audio in files:
        if audio.suffix.lower() not in _AUDIO_SUFFIXES:
            continue
        names = [audio.with_name(audio.stem + suffix) for suffix in _TRANSCRIPT_SUFFIXES]
        names.append(audio.with_name(f"{audio.name}.txt"))
        found = [
            name if name in existing else by_lower_case.get(str(name).lower()) for name in names
        ]
        transcript = next(("".join(read_lines(path)) for path in found if path), "")
        yield Recording(str(audio), audio, transcript)


def _visible_files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """The files at any depth. Links are followed, but into no folder twice."""
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    # What is hidden is seldom a recording: the "._name.wav" that macOS leaves, or a ".Trash".
    for path in sorted(folder.glob("[!.]*")):
        if path.is_dir():
            yield from _visible_files(path, visited)
        elif path.is_file():
            yield path


def _from_manifest(path: Path) -> Iterator[Recording]:
    for number, line in enumerate(read_lines(path), start=1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            fields = json.loads(line)
        except ValueError:
            fields = None
        if not isinstance(fields, dict):
            raise CorpusError(f"{place}: expected a JSON object on each line")
        if "tokens" in fields and "codec" in fields:
            yield _from_utterance(parse_utterance(line, place), path, place)
        else:
            yield _from_fields(fields, path.parent, place)


def _from_utterance(utterance: Utterance, corpus: Path, place: str) -> Recording:
    audio = audio_file_of(utterance, corpus)
    if audio is None:
        raise CorpusError(f"{place} has no audio: record the corpus with --keep-audio")
    return Recording(place, audio, utterance.text, utterance.language, utterance=utterance)


def _from_table(path: Path) -> Iterator[Recording]:
    lines = read_lines(path)
    separator = _find_separator(lines)
    rows = _split_rows(lines, separator, path)
    header_index = _find_header(rows)
    if header_index is None:
        # Where the separator can be part of a transcript, a longer row is a mistake.
        widths = [len(row.cells) for row in rows if len(row.cells) > 1] or [2]
        width = min(widths) if separator in _PUNCTUATION else max(widths)
        columns = _guess_columns(rows, width)
    else:
        columns = [_field_name(cell) for cell in rows[header_index].cells]
        rows = rows[header_index + 1 :]

    for place, cells in rows:
        if any(cells[len(columns) :]):
            raise CorpusError(
                f"{place}: expected {len(columns)} fields. Put quotes around a transcript that has "
                f"{separator!r} in it"
            )
        fields = dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))
        yield _from_fields(fields, path.parent, place)


def _find_separator(lines: list[str]) -> str:
    """The one that most lines have first. Transcripts have commas too, but only after the name."""
    votes: Counter[str] = Counter()
    for line in lines:
        if found := re.search(r"[|\t]", line) or re.search(f"[{_PUNCTUATION}]", line):
            votes[found[0]] += 1
    return votes.most_common(1)[0][0] if votes else "|"


def _split_rows(lines: list[str], separator: str, path: Path) -> list[_Row]:
    if separator in _PUNCTUATION:
        return _parse_csv(lines, separator, path, has_quoting=True)
    # In LJSpeech and Common Voice a quotation mark is only text, and often has no partner. But
    # the same files have proper quoting once a spreadsheet has saved them.
    with suppress(CorpusError):
        rows = _parse_csv(lines, separator, path, has_quoting=True)
        if not any("\n" in cell for row in rows for cell in row.cells):
            return rows
    return _parse_csv(lines, separator, path, has_quoting=False)


def _parse_csv(lines: list[str], separator: str, path: Path, has_quoting: bool) -> list[_Row]:
    reader = csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    rows = []
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                rows.append(_Row(f"{path}, line {reader.line_num}", cells))
    except csv.Error as error:
        raise CorpusError(f"{path}, line {reader.line_num}: {error}") from error
    return rows


def _find_header(rows: list[_Row]) -> int | None:
    for index, row in enumerate(rows[: _MAX_TITLE_ROWS + 1]):
        names = {_field_name(cell) for cell in row.cells}
        if names.intersection(_AUDIO_FIELDS) and names.intersection(_TEXT_FIELDS):
            return index
    return None


def _guess_columns(rows: list[_Row], width: int) -> list[str]:
    """Name the columns of a table without a header. The first is the audio file.

    LJSpeech has the text and then its normalized form. Others have a speaker before or after the
    text, which holds far less once its repeats are set aside.
    """
    sizes = {}
    for index in range(1, width):
        values = {row.cells[index] for row in rows if index < len(row.cells)}
        sizes[index] = sum(map(len, values))
    text_indices = [index for index, size in sizes.items() if size > max(sizes.values()) / 2] or [1]
    columns = ["audio"] + [""] * (width - 1)
    columns[text_indices[-1]] = "normalized_text"
    columns[text_indices[0]] = "text"
    return columns


def _from_fields(fields: Mapping[str, Any], folder: Path, place: str) -> Recording:
    fields = {_field_name(name): value for name, value in fields.items()}
    audio = _first_of(fields, _AUDIO_FIELDS)
    if isinstance(audio, dict):  # Hugging Face's data sets export their audio so.
        audio = audio.get("path")
    if not isinstance(audio, str | int) or "\0" in str(audio):
        raise CorpusError(f"{place}: expected the name of an audio file, as in `audio_filepath`")
    text = _first_of(fields, _TEXT_FIELDS)
    if not fields.keys() & _TEXT_FIELDS or not isinstance(text, str | int | None):
        raise CorpusError(f"{place}: expected a transcript, as in `text`")

    # Without an offset, the duration is only the file's, and is often rounded.
    offset = _seconds(fields, "offset", place)
    return Recording(
        place,
        audio=_find_audio(str(audio), folder),
        transcript="" if text is None else str(text),
        language=language_code(str(_first_of(fields, _LANGUAGE_FIELDS) or "")),
        offset=offset or 0,
        duration=None if offset is None else _seconds(fields, "duration", place),
    )


def _field_name(name: str) -> str:
    return re.sub("[ -]", "_", name.strip().lower())


def _first_of(fields: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "")), None)


def _seconds(fields: Mapping[str, Any], name: str, place: str) -> float | None:
    value = _first_of(fields, (name,))
    if value is None:
        return None
    if not re.fullmatch(r"\d+\.?\d*(e-\d+)?", str(value)):
        raise CorpusError(f"{place}: `{name}` must be a number of seconds, such as 1.5")
    return float(value)


def _find_audio(name: str, folder: Path) -> Path:
    """A list may leave out the suffix and the usual subfolder, and may come from Windows."""
    name = name.strip().replace("\\", "/")
    for subfolder in _AUDIO_FOLDERS:
        for suffix in ("", *_AUDIO_SUFFIXES, ".WAV"):
            candidate = folder / subfolder / f"{name}{suffix}"
            if os.path.isfile(candidate):  # Unlike Path's, this takes a name that is too long.
                return candidate
    # Some tools write paths from the folder that they were run in.
    return Path(name) if os.path.isfile(name) else folder / name
