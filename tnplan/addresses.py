"""How URLs, e-mail addresses, file names and cells are written, and how they are read out."""

import string
from collections.abc import Callable, Mapping

import regex

from tnplan.run_ons import STOP_AFTER_AN_ADDRESS

_DOT = rf"(?!{STOP_AFTER_AN_ADDRESS})\."
_HOST = rf"[A-Za-z\d](?:[A-Za-z\d\-]|{_DOT}){{0,80}}"
_PATH = rf"(?:[/:?#](?:[A-Za-z\d/_~%?=&#+:\-]|{_DOT}){{0,200}})?"
_CLEAN_END = r"(?<=[A-Za-z\d/])"
"""Punctuation at the end belongs to the sentence."""

URL = rf"(?i:(?:https?|ftp)://|www\.){_HOST}{_PATH}{_CLEAN_END}"
# These two start in the middle, at "@example.com" or ".txt", because the word before them has
# been released by then, as any word is.
MAIL_HOST = rf"(?<=[A-Za-z\d])@{_HOST}{_PATH}{_CLEAN_END}"
_NEXT_NAME = r"(?=(?:\d{2,6}\.)?[a-z]{2})"  # The number is as in "smtp.163.com".
DOTTED_SUFFIX = rf"(?<=[A-Za-z][A-Za-z\d]{{1,3}})\.{_NEXT_NAME}{_HOST}{_PATH}{_CLEAN_END}"
_PATH_START = r"(?:file://|(?<=[\s\"'`(])[.~]{0,2})"
FILE_PATH = rf"{_PATH_START}(?:/(?:[A-Za-z\d_\-]|{_DOT}){{1,30}}){{2,10}}{_CLEAN_END}"

ADDRESS = f"{URL}|{MAIL_HOST}|{DOTTED_SUFFIX}|{FILE_PATH}"
ADDRESS_START = "[hHwWfF@./~]"

_ROW = r"[1-9]\d{0,6}(?![.,]?\d|[A-Za-z])"
_AMONG_CELLS = r"(?<=(?<![A-Za-z\d])=[!-~]{0,60}|\$[A-Z]\$\d[^\n]{0,80})"
FIXED_CELL = rf"\$[A-Z]{{1,3}}\${_ROW}|(?=[A-Z]\$|\$[A-Z]){_AMONG_CELLS}..{_ROW}"
"""A spreadsheet's "$A$1". As "A$1" is also money, it needs a formula or another cell before it."""

FIXED_CELL_START = "[$A-Z]"


def read_address(written: str, marks: Mapping[str, str], each_digit: Callable[[str], str]) -> str:
    """Words stay words, unless they have no vowel to say them with."""

    def read(part: str) -> str:
        if part.isdecimal():
            return each_digit(part)
        if part.isalpha():
            has_vowel = regex.search("(?i)[aeiouy]", part)
            return part if has_vowel else " ".join(part.upper())
        return marks.get(part, "")

    parts = regex.findall(r"[A-Za-z]+|\d+|.", written.rstrip("/"))
    readings = [read(part) for part in parts]
    return " ".join(reading for reading in readings if reading)


def read_cell(written: str, dollar_sign: str, number: Callable[[str], str]) -> str:
    """The signs are said, because they are what tells "$A$1" from "A1"."""
    column = written.rstrip(string.digits)
    row = written.removeprefix(column)
    names = [dollar_sign if character == "$" else character for character in column]
    return " ".join([*names, number(row)])
