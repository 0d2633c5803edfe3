"""How URLs, e-mail addresses and file names are written, and the way that they are read out."""

from collections.abc import Callable, Mapping

import regex

_HOST = r"[A-Za-z\d][A-Za-z\d.\-]{0,80}"
_PATH = r"(?:[/:?#][A-Za-z\d/._~%?=&#+:\-]{0,200})?"
_LAST = r"(?<=[A-Za-z\d/])"

URL = rf"(?i:(?:https?|ftp)://|www\.){_HOST}{_PATH}{_LAST}"
# The word before has been released by now, as any word is.
MAIL_HOST = rf"(?<=[A-Za-z\d])@{_HOST}{_PATH}{_LAST}"
SUFFIX = rf"(?<=[A-Za-z][A-Za-z\d]{{1,3}})\.(?=[a-z]{{2}}){_HOST}{_PATH}{_LAST}"
FILE_PATH = rf"(?:file://|(?<=[\s\"'`(])[.~]{{0,2}})(?:/[A-Za-z\d_.\-]{{1,30}}){{2,10}}{_LAST}"
ADDRESS, ADDRESS_START = f"{URL}|{MAIL_HOST}|{SUFFIX}|{FILE_PATH}", "[hHwWfF@./~]"


def read_address(written: str, marks: Mapping[str, str], each_digit: Callable[[str], str]) -> str:
    """Words stay words, unless they have no vowel to say them with."""

    def read(part: str) -> str:
        if part.isdecimal():
            return each_digit(part)
        if part.isalpha():
            return part if regex.search("(?i)[aeiouy]", part) else " ".join(part.upper())
        return marks.get(part, "")

    parts = regex.findall(r"[A-Za-z]+|\d+|.", written.rstrip("/"))
    return " ".join(filter(None, map(read, parts)))
