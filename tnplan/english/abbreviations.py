"""Abbreviations and initials, which depend on the words around them."""

from collections.abc import Callable

from tnplan.english import short_forms, words
from tnplan.english.letters import join_names
from tnplan.scanner import Match, Rules, any_of, first_of

_SENTENCE_STARTER = rf"{any_of(words.SENTENCE_STARTERS)}\b"
_NAME_FOLLOWS = rf"[ ](?!{_SENTENCE_STARTER})\p{{Lu}}"
STANDS_ALONE = r"(?![\w'’\-]|\.[a-z])"
_OWN_STOP = rf"(?:\.(?!\n|\r|\Z|[a-z]|[ ]{_SENTENCE_STARTER})|{STANDS_ALONE})"
"""Takes a full stop that is the abbreviation's alone, and leaves one that ends the sentence."""

_AFTER_NAME = rf"(?<=(?:[\w,][ ](?!{_SENTENCE_STARTER})\p{{Lu}}\w{{1,20}}|\d(?:st|nd|rd|th))[ ])"
_IN_ADDRESS = r"(?<=(?:\p{Lu}[\w'’]{1,20}|\d(?:st|nd|rd|th))[ ])"
_CALENDAR = any_of([*words.MONTHS, *words.DAYS, *words.SHORT_MONTHS, *words.SHORT_DAYS])

RULES = Rules()


def _add_abbreviations(
    readings: dict[str, str], pattern: str, *other_cases: Callable[[str], str]
) -> None:
    """`pattern` has {} where the abbreviation stands. `other_cases` are such as `str.lower`."""
    all_readings = {}
    for short, full in readings.items():
        for change_case in other_cases:
            all_readings[change_case(short)] = full
        all_readings[short] = full
    any_short = any_of(all_readings)
    pattern = pattern.replace("{}", rf"(?P<short>{any_short})(?!\p{{L}})")

    @RULES.of(first_of(all_readings), pattern)
    def _in_full(match: Match) -> str:
        return all_readings[match["short"]]


@RULES.of(
    first_of(words.DAYS + words.MONTHS),
    rf"(?P<first>{_CALENDAR})(?:(?<=\b\p{{L}}{{3,5}})(?<!March|April)\.?[ ]?)?[\-–][ ]?(?P<last>{_CALENDAR})(?:{_OWN_STOP}|\b)",
)
@RULES.of("A", r"(?P<first>A)(?:-(?=Z)|–)(?P<last>[B-Z])\b")
def _range_of_names(match: Match) -> str:
    """As in "Mon-Fri", "May-June" or "A-Z"."""
    in_full = words.SHORT_MONTHS | words.SHORT_DAYS
    return " to ".join(in_full.get(name, name) for name in match.group("first", "last"))


RULES.fixed("[-–]", rf"(?<={_CALENDAR}[ ])[\-–](?=[ ]{_CALENDAR})", "to")
# "Dr. Lee" is a doctor, but "Elm Dr. Apartments" follows a name and is not.
_add_abbreviations(
    short_forms.TITLES_OR_STREETS,
    rf"(?!{_AFTER_NAME}\p{{Lu}}){{}}\.?(?={_NAME_FOLLOWS})",
    str.lower,
)
_add_abbreviations(
    short_forms.TITLES, rf"{{}}(?:\.(?=[ ]|\Z)|(?<=Mr|Mrs|Ms|Prof)(?={_NAME_FOLLOWS}))"
)
_add_abbreviations({"mr": "Mister", "mrs": "Missus"}, rf"{{}}\.?(?={_NAME_FOLLOWS})")
_add_abbreviations(
    {"incl": "included", "excl": "excluded"}, r"{}(?:\.(?=[,)])|(?=\.(?:\n|\Z|[ ]\p{Lu}\p{Ll})))"
)
_add_abbreviations(short_forms.CONNECTIVES, rf"{{}}(?:\.(?![a-z])|{STANDS_ALONE})", str.capitalize)
# "Main St." and "5th Ave."
_add_abbreviations(short_forms.SHORT_STREETS, _IN_ADDRESS + "{}" + _OWN_STOP, str.lower)
_add_abbreviations(short_forms.NAME_TRAILERS, "{}" + _OWN_STOP)
_add_abbreviations(short_forms.TRAILERS, "{}" + _OWN_STOP, str.capitalize)
_add_abbreviations(short_forms.LATIN, "{}" + _OWN_STOP)
_add_abbreviations(short_forms.LEADERS, r"{}\.(?=:|[ ][a-z\d$€£#])", str.capitalize)
_add_abbreviations({"Co": "Company"}, rf"(?<=&[ ]|\p{{Ll}}[ ]){{}}(?=\.){_OWN_STOP}")
_add_abbreviations({"v": "versus"}, r"(?<=\p{Lu}\w{1,20}[ ]){}\.?(?=[ ]\p{Lu})")
_add_abbreviations({"c": "circa", "ca": "circa"}, r"{}\.(?=[ ]?\d{3,4}\b)")
_add_abbreviations(short_forms.BEFORE_LABELS, r"{}\.?(?=[ ]\#?[A-Z]?\d)", str.lower)
# "No. 5", but not "she said no. 5 people left".
_add_abbreviations(
    short_forms.BEFORE_NUMBERS,
    r"(?!(?<=\b(?:said|says|say|is|or)[ ])no){}(?:\.|(?<=NO)(?=[ ]))(?=[ ]?\d|[ ][A-Z]{1,4}-?\d)",
    str.lower,
    str.upper,
)
# A month needs a day beside it, and a weekday needs a date after it.
_add_abbreviations(
    words.SHORT_MONTHS,
    rf"(?:(?<=\d(?:\w\w)?[ ]){{}}{_OWN_STOP}|{{}}\.?(?=[ \-]\d))",
    str.lower,
    str.upper,
)
_add_abbreviations(
    words.SHORT_MONTHS, rf"(?<=\b(?:in|since|until|early|late|mid)[ \-]){{}}{_OWN_STOP}"
)
_add_abbreviations(
    words.SHORT_DAYS,
    rf"(?<![Tt]he[ ]){{}}\.?(?=,?[ ](?:\d\d?(?![\d]|\.\d[^\d])|{_CALENDAR}|(?:at|from)[ ]\d|(?:and|or|to|through|&)[ ]{_CALENDAR})|/{_CALENDAR})",
)
_add_abbreviations(
    words.SHORT_DAYS,
    rf"(?:(?<=\b(?:on|next|last|this|every|until|by)[ ]|{_CALENDAR}\.?(?:/|,[ ]|,?[ ](?:and|or|to|through|&)[ ]))|(?!S|W|Mon[ ]\p{{Lu}})){{}}{_OWN_STOP}",
)
_add_abbreviations({"ed": "edition"}, rf"(?<=\d(?:st|nd|rd|th)[ ]){{}}{_OWN_STOP}")
_add_abbreviations(
    {f"mid-{short}": f"mid-{month}" for short, month in words.SHORT_MONTHS.items()},
    "{}" + _OWN_STOP,
)
_add_abbreviations(
    {"AA": "double A", "AAA": "triple A"}, r"{}(?=[ ](?:batter|cell|alkaline|rat|or[ ]AA))"
)
_add_abbreviations(words.SHORT_MONTHS, rf"{{}}\.?(?=[ ](?:and|or|to|through)[ ]{_CALENDAR}\b)")
_add_abbreviations(short_forms.DIRECTIONS, r"{}(?=[ ](?:wind|breeze|swell|corner|gust))")
_add_abbreviations(short_forms.DIRECTIONS, r"{}\.?(?=[ ]\d{1,3}(?:st|nd|rd|th)[ ]\p{Lu})")
# "12 N. Main St."
_add_abbreviations(short_forms.DIRECTIONS, r"(?<=\d[ ]){}\.?(?=[ ][\p{Lu}\d]\w{1,20}[ ][\p{Lu}s])")
_add_abbreviations(
    short_forms.DIRECTIONS,
    rf"(?<=\d°[ ]?|\b(?:Ave|St|Avenue|Street)\.?[ ]|\bI-(?:\d|\d\d|\d\d\d)[ ]?){{}}{STANDS_ALONE}(?![ ]\p{{Lu}}|\d)",
)
_add_abbreviations(
    short_forms.STATES,  # Those that can be something else need their ZIP code.
    r"(?<=\p{Lu}\p{Ll}{2,20},[ ]){}(?=,?[ ]\d{5}|(?<!OK|ID|MD|MS|MA|LA)(?:[.,)\n]|\Z))",
)


@RULES.of("[A-Z]", rf"[A-Z](?<!I)\.(?={_NAME_FOLLOWS})|[A-Z](?:\.[A-Z]){{1,5}}{_OWN_STOP}")
def _initials(match: Match) -> str:
    """As in "J. Smith" or "U.S.A.", whose stops end no sentence."""
    return join_names(list(match[0].replace(".", "")))
