"""Addresses, versions, options and the other things that are typed at a computer."""

import regex

from tnplan.addresses import (
    ADDRESS,
    ADDRESS_START,
    FIXED_CELL,
    FIXED_CELL_START,
    read_address,
    read_cell,
)
from tnplan.cues import Cue
from tnplan.english.codes import each_character
from tnplan.english.numbers import each_digit, in_pairs, number
from tnplan.english.topics import ABOUT_COLORS
from tnplan.numerals import DIGIT, IP_ADDRESS, VERSION
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words
from tnplan.tables.symbols import ADDRESS_MARKS, column

_MARKS = column(ADDRESS_MARKS, "en")
_HEX = r"[\dA-Fa-f]"
_SUFFIXES = any_of(words("ing ed ly er est tion ish ness ful less able"))
_SOFTWARE = Cue(
    words("version versions python ios ipados macos node php ruby java kernel"),
    within=60,
)

RULES = Rules()
LAST_RESORT = Rules()
"""For numbers that have turned out to have no unit."""


def _address_digits(digits: str) -> str:
    """Digit by digit, as in "one nine two", but for round numbers such as ten or three thousand."""
    is_round = regex.fullmatch("[1-3]0|[1-9]000", digits)
    return number(digits) if is_round else each_digit(digits)


# The part before the @ of "j.doe-2@example.com".
@RULES.of(r"[.\-_]", r"(?<=\w)[.\-_](?=[\w.\-+]{1,32}@\w)")
@RULES.of("[a-z]", r"[a-z]{1,20}(?:-[a-z]{1,20}){1,3}(?=@\w)")
# ".env", the end of "2024.pdf", and a scheme by itself.
@RULES.of(r"\.", r"(?<=[ (`\"*])\.(?:[a-zA-Z][a-z\d]{1,12}|[A-Z]{3,4})\b")
@RULES.of(r"\.", r"(?<=\d)\.[a-z][a-z\d]{1,4}\b")
@RULES.of(":", r"(?<=[a-z])://")
@RULES.of(ADDRESS_START, ADDRESS)
def _address(match: Match) -> str:
    words = read_address(match[0], _MARKS, _address_digits).replace("dot J P G", "dot jpeg")
    return f"{words} slash slash" if match[0] == "://" else words


@RULES.of(DIGIT, rf"(?:{IP_ADDRESS}|\d{{3}}(?:\.\d{{1,3}}){{3}}(?!\.?\d))(?::\d{{1,5}})?")
@RULES.of(":", r"(?<=localhost):\d{2,5}\b")
def _ip_address(match: Match) -> str:
    """As in "10.0.0.1:8080", or the port of "localhost:3000"."""
    return read_address(match[0], _MARKS, _address_digits)


@RULES.of(FIXED_CELL_START, FIXED_CELL)
def _fixed_cell(match: Match) -> str:
    return read_cell(match[0], "dollar", number)


# A Windows path.
RULES.fixed(":", r"(?<=\b[A-Z]):(?=\\)", "colon")
RULES.fixed(
    r"\\",
    r"\\(?:(?<=(?:\b[A-Z]:|%|\\|\bHK[A-Z_][A-Z_]{1,20})\\(?:[^\n,;]{0,80}\\)?)|(?=\\\w))",
    "backslash",
)
# The length of a network's prefix, as in "10.0.0.0/24".
RULES.fixed("/", r"(?<=\d\.\d{1,3}\.\d{1,3}|[ ])/(?=\d\d?\b)(?<![\d)][ ]/)", "slash")


@RULES.of(r"[\dA-Fa-f]", rf"{_HEX}{{2}}(?P<mark>[:\-])(?:{_HEX}{{2}}(?P=mark)){{4}}{_HEX}{{2}}\b")
@RULES.of(DIGIT, rf"0[xX]{_HEX}{{1,32}}\b|0b[01]{{2,32}}\b")
def _hexadecimal(match: Match) -> str:
    """As in "0x1F04", or a MAC address."""
    return each_character(match[0])


@RULES.of("#", rf"\#(?=\d{{0,5}}[A-Fa-f]|0){_HEX}{{6}}\b")
@RULES.of("#", rf"\#(?:{_HEX}{{6}}|{_HEX}{{3}})\b", after=ABOUT_COLORS)
def _color(match: Match) -> str:
    """As in "#FF5733"."""
    return f"hash {each_character(match[0])}"


@RULES.of(DIGIT, r"802\.(?P<part>11|1|3)(?P<letters>[a-zA-Z]{0,2})\b")
def _network_standard(match: Match) -> str:
    """As in "802.11ac"."""
    standard = f"{in_pairs('802')} dot {number(match['part'])}"
    return f"{standard} {each_character(match['letters'])}".rstrip()


@RULES.of(DIGIT, r"(?<=\bv)\d{1,2}\.[1-9]\d(?![.,]?\d)")
@LAST_RESORT.of(DIGIT, r"\d{1,2}\.[1-9]\d(?![.,\-–]?\d|x|[ ]sec)", after=_SOFTWARE)
@RULES.of(DIGIT, VERSION)
def _version(match: Match) -> str:
    """As in "2.10.3", "v2.10" or "Python 3.11"."""
    return " point ".join(map(number, match[0].split(".")))


@RULES.of("-", rf"(?<=[ `(])(?:--(?=[a-z]{{2}})|-(?!{_SUFFIXES}\b)(?P<letters>[a-zA-Z]{{1,4}})\b)")
def _option(match: Match) -> str:
    """As in "--force" or "-rf"."""
    letters = match["letters"]
    if not letters:
        return "dash dash"
    is_word = len(letters) > 3 and regex.search("[aeiou]", letters)
    return f"dash {letters if is_word else each_character(letters)}"


RULES.fixed("D", r"(?<=\+[ ]?)Del\b", "Delete")
# A ticker is said without its sign, but a shell's variable is not.
RULES.fixed(r"\$", r"\$(?!HOME|PATH|USER|PWD|SHELL)(?=[A-Z]{2,5}\b)", "")
