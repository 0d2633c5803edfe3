"""The table of readings, and ways to run a whole text through a plan."""

import re
from pathlib import Path
from typing import NamedTuple

from tnplan import TNPlan


class Case(NamedTuple):
    language: str
    text: str
    reading: str


def _read_cases(language):
    """After its header, a file has a line of "text => reading" for each case."""
    _header, *lines = Path(__file__).with_name(f"{language}.txt").read_text("utf-8").splitlines()
    return [Case(language, *line.replace("\\n", "\n").split(" => ")) for line in lines]


CASES = _read_cases("en") + _read_cases("zh")


def pieces(chunks, language, lexicon=None):
    """A string for `chunks` is fed one character at a time."""
    plan = TNPlan(language, lexicon)
    return [piece for chunk in chunks for piece in plan.feed(chunk)] + plan.finish()


def tidy_reading(text, language="en"):
    """The reading without spare spaces, having checked that it does not depend on chunking."""
    assert pieces(text, language) == pieces([text], language)
    reading = re.sub(" +", " ", spoken(text, language))
    return re.sub(r"(?<=[\n，]) | (?=[\n,.，。])", "", reading).strip()


def spoken(text, language="en", lexicon=None):
    return "".join(piece.spoken for piece in pieces([text], language, lexicon))
