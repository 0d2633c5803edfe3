"""SSML's `<say-as>` and `<sub>`, in the short form that the view gives their tags."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tnplan.english import numbers as english
from tnplan.english.words import MONTHS
from tnplan.mandarin import numbers as mandarin
from tnplan.numerals import roman_value
from tnplan.scanner import Match, Rules
from tnplan.view.requests import LONGEST_ALIAS

_LONGEST_SPELLING = 64
_CONTENT = r"(?P<content>[^<\n\ufffc]{0,120})"
_SAY_AS = rf"<say-as[ ](?P<kind>[a-z]{{1,20}})[ ](?P<format>[a-z]{{0,20}})>{_CONTENT}</say-as>"
_SUB = rf"<sub[ ](?P<alias>[^<>\n]{{0,{LONGEST_ALIAS}}})>{_CONTENT}</sub>"

_NUMBER = re.compile(r"-?[0-9][0-9,]{0,18}(?:\.[0-9]{1,18})?")
_WHOLE_NUMBER = re.compile(r"(?P<digits>[0-9][0-9,]{0,14})(?:st|nd|rd|th|\.)?")
_ROMAN = re.compile(r"[IVXLCDM]{1,15}")
_DATE = re.compile(r"[0-9]{1,8}(?:[\-/. ][0-9]{1,4}){0,2}")
_DIGITS_OF_DATE_FIELDS = {"y": 4, "m": 2, "d": 2}

ReadText = Callable[[str], str]
"""Reads a text by the ordinary rules of a language."""


class _Date(NamedTuple):
    year: str | None
    month: int | None
    day: int | None


def _english_date(date: _Date) -> str:
    words = [MONTHS[date.month - 1]] if date.month else []
    if date.day:
        words.append(english.ordinal(date.day) + ("," if date.year else ""))
    if date.year:
        read_year = english.year if len(date.year) > 2 else english.after_the_hour
        words.append(read_year(int(date.year)))
    return " ".join(words)


def _mandarin_date(date: _Date) -> str:
    year = f"{mandarin.each_digit(date.year)}年" if date.year else ""
    month = f"{mandarin.cardinal(date.month)}月" if date.month else ""
    day = f"{mandarin.cardinal(date.day)}日" if date.day else ""
    return year + month + day


class _Wording(NamedTuple):
    number: Callable[[str], str]
    ordinal: Callable[[int], str]
    each_digit: Callable[[str], str]
    telephone_digits: Callable[[str], str]
    date: Callable[[_Date], str]
    comma: str
    bleep: str


_WORDINGS = {
    "en": _Wording(
        number=english.number,
        ordinal=english.ordinal,
        each_digit=english.each_digit,
        telephone_digits=english.each_digit,
        date=_english_date,
        comma=", ",
        bleep="beep",
    ),
    "zh": _Wording(
        number=mandarin.number,
        ordinal=lambda value: f"第{mandarin.cardinal(value)}",
        each_digit=mandarin.each_digit,
        telephone_digits=mandarin.as_a_code,
        date=_mandarin_date,
        comma="，",
        bleep="哔",
    ),
}


def rules(language: str, read_text: ReadText) -> Rules:
    """The rule for `<say-as>`, in "en" or "zh"."""
    found = Rules()

    @found.of("<", _SAY_AS)
    def _say_as(match: Match) -> str:
        content = match["content"].strip()
        kind = match["kind"]
        layout = match["format"]
        if kind == "number" and layout in ("ordinal", "digits", "telephone"):
            kind = layout
        reading = _as_asked(content, kind, layout, _WORDINGS[language], read_text)
        if match.string[match.start() - 1] == "第":
            reading = reading and reading.removeprefix("第")
        return reading or read_text(content)

    return found


def alias_rules(read_text: ReadText) -> Rules:
    """For any language."""
    found = Rules()
    found.of("<", _SUB)(lambda match: read_text(match["alias"]))
    return found


def _as_asked(
    content: str, kind: str, layout: str, wording: _Wording, read_text: ReadText
) -> str | None:
    """None where the ordinary reading is the one asked for, or the content is not of its kind."""
    match kind:
        case "characters" | "character" | "spellout" | "verbatim" | "letters":
            return _spelled(content, wording, read_text)
        case "digits" | "numberdigit":
            return _by_digit(content, wording.each_digit, wording, read_text)
        case "telephone" | "phone":
            return _by_digit(content, wording.telephone_digits, wording, read_text)
        case "cardinal" | "number" if _NUMBER.fullmatch(content):
            return wording.number(re.sub("^0+(?=[0-9])", "", content))
        case "cardinal" | "number" if _ROMAN.fullmatch(content):
            return wording.number(str(roman_value(content)))
        case "ordinal" if whole := _WHOLE_NUMBER.fullmatch(content):
            return wording.ordinal(int(whole["digits"].replace(",", "")))
        case "ordinal" if _ROMAN.fullmatch(content):
            return wording.ordinal(roman_value(content))
        case "date" if date := _parse_date(content, layout):
            return wording.date(date)
        case "time":
            return read_text(re.sub(r"^([0-9]{1,2})[.h]?([0-5][0-9])(?![0-9:])", r"\1:\2", content))
        case "fraction":
            return read_text(content.replace("+", " "))
        case "expletive" | "bleep":
            return wording.bleep
    return None


def _spelled(content: str, wording: _Wording, read_text: ReadText) -> str:
    starts = range(0, len(content), _LONGEST_SPELLING)
    parts = (content[start : start + _LONGEST_SPELLING] for start in starts)
    return wording.comma.join(read_text(f"<spell>{part}</spell>") for part in parts)


def _by_digit(
    content: str, each_digit: Callable[[str], str], wording: _Wording, read_text: ReadText
) -> str:
    """Dashes, spaces and brackets part the groups. Letters and a leading plus are read as usual."""
    groups = re.findall(r"[0-9０-９]+|^\+|[^\W\d_]+", content)
    readings = [each_digit(group) or read_text(group) for group in groups]
    return wording.comma.join(readings)


def _parse_date(content: str, layout: str) -> _Date | None:
    """`layout` gives the order of the fields, as "dmy" and "yyyymmdd" do."""
    if not _DATE.fullmatch(content):
        return None
    values = re.findall("[0-9]+", content)
    order = "".join(dict.fromkeys(letter for letter in layout if letter in "ymd"))
    if not order:
        year_comes_first = len(values[0]) >= 4
        order = "ymd" if year_comes_first else "my" if len(values[-1]) == 4 else "md"
        if len(values) == 3 and not year_comes_first:
            order = "mdy"
        elif len(values[0]) <= 4:
            order = order[: len(values)]
    if len(values) == 1 and len(order) > 1:
        values = _split_fields(values[0], order)
    if len(values) != len(order):
        return None
    fields = dict(zip(order, values, strict=True))
    month = int(fields["m"]) if "m" in fields else None
    day = int(fields["d"]) if "d" in fields else None
    if month not in (None, *range(1, 13)) or day not in (None, *range(1, 32)):
        return None
    return _Date(fields.get("y"), month, day) if len(fields.get("y", "")) <= 4 else None


def _split_fields(digits: str, order: str) -> list[str]:
    """For a date with no separators, such as "20250305"."""
    pattern = "".join(f"(.{{{_DIGITS_OF_DATE_FIELDS[field]}}})" for field in order)
    fields = re.fullmatch(pattern, digits)
    return list(fields.groups()) if fields else []
