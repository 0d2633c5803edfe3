"""Abbreviations, initials and Roman numerals, which all depend on the words around them."""

from collections.abc import Callable

from tnplan.english import words
from tnplan.english.numbers import cardinal, ordinal
from tnplan.numerals import ROMAN, roman_value
from tnplan.scanner import Match, Rules, any_of, first_of

_STARTER = rf"{any_of(words.SENTENCE_STARTERS)}\b"
_NAME = rf"[ ](?!{_STARTER})\p{{Lu}}"
_ALONE = r"(?![\w'’\-]|\.[a-z])"
_END = rf"(?:\.(?!\n|\r|\Z|[a-z]|[ ]{_STARTER})|{_ALONE})"
"""Takes a full stop that is the abbreviation's alone, and leaves one that ends the sentence."""

_AFTER_NAME = rf"(?<=(?:[\w,][ ](?!{_STARTER})\p{{Lu}}\w{{1,20}}|\d(?:st|nd|rd|th))[ ])"
_IN_ADDRESS = r"(?<=(?:\p{Lu}\w{1,20}|\d(?:st|nd|rd|th))[ ])"
_CALENDAR = any_of([*words.MONTHS, *words.DAYS, *words.SHORT_MONTHS, *words.SHORT_DAYS])

RULES = Rules()


def _abbreviations(readings: dict[str, str], pattern: str, *cases: Callable[[str], str]) -> None:
    """`pattern` has {} where the abbreviation stands. It may be in `cases` as well as its own."""
    readings = {case(short): full for short, full in readings.items() for case in (*cases, str)}
    short = any_of(readings)  # Asked for first too, as looking behind costs more.
    pattern = rf"(?={short}\b)" + pattern.replace("{}", f"(?P<short>{short})")
    RULES.of(first_of(readings), pattern)(lambda match: readings[match["short"]])


_abbreviations(words.TITLES_OR_STREETS, rf"(?!{_AFTER_NAME}\p{{Lu}}){{}}\.?(?={_NAME})", str.lower)
_abbreviations(words.TITLES, rf"{{}}(?:\.(?=[ ])|(?<=Mr|Mrs|Ms|Prof)(?={_NAME}))")
_abbreviations(words.CONNECTIVES, rf"{{}}(?:\.(?![a-z])|{_ALONE})", str.capitalize)
_abbreviations(words.SHORT_STREETS, _IN_ADDRESS + "{}" + _END, str.lower)
_abbreviations(words.TRAILERS, "{}" + _END)
_abbreviations(
    words.BEFORE_NUMBERS,
    r"(?!(?<=\b(?:said|says|say|is|or)[ ])no){}(?:\.|(?<=NO)(?=[ ]))(?=[ ]?\d)",
    str.lower,
    str.upper,
)
_abbreviations(
    words.SHORT_MONTHS,
    rf"(?:(?<=\d(?:\w\w)?[ ]){{}}{_END}|{{}}\.?(?=[ \-]\d))",
    str.lower,
    str.upper,
)
_abbreviations(words.SHORT_DAYS, rf"(?<![Tt]he[ ]){{}}\.?(?=,?[ ](?:\d|{_CALENDAR}))")
_abbreviations(words.DIRECTIONS, r"(?<=\d[ ]){}\.?(?=[ ][\p{Lu}\d]\w{1,20}[ ][\p{Lu}s])")
_abbreviations(
    words.STATES,  # Those that can be something else need their ZIP code.
    r"(?<=\p{Lu}\p{Ll}{2,20},[ ]){}(?=,?[ ]\d{5}|(?<!OK|ID|MD|MS|MA|LA)(?:[.,)\n]|\Z))",
)


@RULES.of(
    first_of(words.DAYS + words.MONTHS), rf"(?P<first>{_CALENDAR})[\-–](?P<last>{_CALENDAR})\b"
)
@RULES.of("A", r"(?P<first>A)[\-–](?P<last>Z)\b")
def _span(match: Match) -> str:
    in_full = words.SHORT_MONTHS | words.SHORT_DAYS
    return " to ".join(in_full.get(name, name) for name in match.group("first", "last"))


@RULES.of(
    "[IVXLC]",
    rf"(?<=\b(?i:{any_of(words.NUMBERED_THINGS)})\.?[ ])"
    rf"(?!(?<=\b\p{{Ll}}{{1,9}}[ ])I[ '’]|[LC]\b){ROMAN}{_ALONE}",  # Not "the book I read".
)
@RULES.of("[Ⅰ-Ⅻⅰ-ⅻ]", "[Ⅰ-Ⅻⅰ-ⅻ]")
def _roman(match: Match) -> str:
    return cardinal(roman_value(match[0]))


@RULES.of(
    "[IVX]",
    rf"(?<=\b{any_of(words.RULERS)}[ ])"
    rf"(?!I[ ](?!of\b)\p{{Ll}}|.\.[ ]\p{{Lu}}){ROMAN}(?![\w\-]|['’][^s])",  # Not "John V. Smith".
)
def _ruler(match: Match) -> str:
    return f"the {ordinal(roman_value(match[0]))}"


@RULES.of("[IVX]", rf"(?=II|VI|XI[IV]|XV){ROMAN}{_ALONE}")
def _unmistakable_roman(match: Match) -> str:
    return cardinal(roman_value(match[0]))


@RULES.of("[A-Z]", rf"[A-Z](?<!I)\.(?={_NAME})|[A-Z](?:\.[A-Z]){{1,5}}{_END}")
def _initials(match: Match) -> str:
    return " ".join(match[0].replace(".", ""))
