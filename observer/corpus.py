"""Recorded utterances: JSON Lines, gzipped if the name ends in .gz."""

import gzip
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from observer.errors import CorpusError
from observer.labels import Labels

_MOST_TOKENS = 1 << 17


class Utterance(BaseModel):
    voice: str
    codec: str
    frame_ms: Annotated[float, Field(gt=0, allow_inf_nan=False)]
    text: str
    tokens: Annotated[list[Annotated[int, Field(ge=0, lt=_MOST_TOKENS)]], Field(min_length=1)]
    units: list[tuple[int, int, FiniteFloat, FiniteFloat]] | None = None
    """Each word or Chinese character: its span in `text`, and its onset and end in seconds."""

    @model_validator(mode="after")
    def _units_follow_the_text(self) -> Self:
        previous = 0
        for start, end, _, _ in self.units or []:
            if not previous <= start <= end <= len(self.text):
                raise ValueError(f"the unit at {start} is out of order or outside the text")
            previous = end
        return self

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.text)

    def times_of(self, labels: Labels) -> NDArray[np.float64]:
        """Each label's onset and end, in frames: [labels, 2]. Letters share a word evenly."""
        times = np.zeros((len(labels), 2))
        for start, end, onset, offset in self.units or []:
            first, last = (bisect_right(labels.ends, edge) for edge in (start, end))
            edges = np.linspace(onset, offset, last - first + 1) * 1000 / self.frame_ms
            times[first:last, 0], times[first:last, 1] = edges[:-1], edges[1:]
        return np.maximum.accumulate(times.round(6))  # Labels in no unit take the last times.

    def reference(self) -> NDArray[np.intp]:
        """The text cursor at each frame, according to `units`."""
        return text_cursor(self.labels, reached_by(self.times_of(self.labels), len(self.tokens)))


def reached_by(times: NDArray[np.float64], frames: int) -> NDArray[np.intp]:
    """For each frame, how many labels have begun before it ends."""
    return np.searchsorted(times[:, 0], np.arange(frames) + 1)


def text_cursor(labels: Labels, positions: ArrayLike) -> NDArray[np.intp]:
    """For each frame, the end in the text of the furthest label so far."""
    return np.array([0, *labels.ends])[np.maximum.accumulate(np.asarray(positions, np.intp))]


def read_corpus(paths: Iterable[Path], need_units: bool = False) -> list[Utterance]:
    """Read files that were all recorded with one codec."""
    utterances: list[Utterance] = []
    for path in paths:
        opener = gzip.open if path.suffix == ".gz" else open
        try:
            with opener(path, "rt", encoding="utf-8-sig") as lines:
                utterances += (
                    _parse(line, f"{path}, line {number}", need_units)
                    for number, line in enumerate(lines, start=1)
                    if line.strip()
                )
        except (OSError, EOFError, UnicodeError) as error:
            raise CorpusError(f"cannot read {path} as JSON Lines in UTF-8: {error}") from error
    codecs = {f"{each.codec} at {each.frame_ms:g} ms" for each in utterances}
    if len(codecs) != 1:
        raise CorpusError(f"expected utterances of one codec, found {sorted(codecs) or 'none'}")
    return utterances


def resume_corpus(path: Path) -> list[Utterance]:
    """What an earlier recording left at `path`, if anything."""
    return read_corpus([path]) if path.exists() and path.stat().st_size else []


def append_to_corpus(path: Path, utterance: Utterance) -> None:
    """One write, and one gzip member, so that the file is whole whenever a recording stops."""
    line = f"{utterance.model_dump_json(exclude_none=True)}\n".encode()
    with path.open("ab", buffering=0) as file:
        file.write(gzip.compress(line) if path.suffix == ".gz" else line)


def _parse(line: str, place: str, need_units: bool) -> Utterance:
    try:
        utterance = Utterance.model_validate_json(line)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ", ".join([place, *map(str, fault["loc"])])
        raise CorpusError(f"{where}: {fault['msg']}") from None
    if need_units and utterance.units is None:
        raise CorpusError(f"{place}: no `units`, so there are no reference onsets")
    return utterance
