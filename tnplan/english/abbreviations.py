"""Abbreviations and initials, which depend on the words around them."""

from collections.abc import Callable

from tnplan.english import short_forms
from tnplan.english.letters import join_names
from tnplan.english.words import LETTERED_THINGS, SENTENCE_STARTERS
from tnplan.scanner import Match, Rules, any_of, first_of

_SENTENCE_STARTER = rf"{any_of(SENTENCE_STARTERS)}\b"
_NAME_FOLLOWS = rf"[ ](?!{_SENTENCE_STARTER})\p{{Lu}}"
STANDS_ALONE = r"(?![\w'’\-]|\.[a-z])"
OWN_STOP = rf"(?:\.(?!\n|\Z|[a-z]|[ ]{_SENTENCE_STARTER})|{STANDS_ALONE})"
"""Takes a full stop that is the abbreviation's alone, and leaves one that ends the sentence."""

_ORDINAL = r"\d(?:st|nd|rd|th)"
_AFTER_NAME = (
    rf"(?<=(?:[\w,][ ](?!{_SENTENCE_STARTER}|Hotel|Port|Mont)\p{{Lu}}\w{{1,20}}|{_ORDINAL})[ ])"
)
_IN_ADDRESS = rf"(?<=(?:\p{{Lu}}[\w'’]{{1,20}}|{_ORDINAL})[ ])"
_UNIVERSITY_STATES = "(?:Ohio|Penn|Michigan|Florida|Oregon|Iowa|Kansas|Arizona|Oklahoma|Boise)"
_AFTER_A_ROAD = r"(?<=\d°[ ]?|\b(?:Ave|St|Avenue|Street)\.?[ ]|\bI-(?:\d|\d\d|\d\d\d)[ ]?)"


class Abbreviations(Rules):
    def add(
        self, readings: dict[str, str], pattern: str, *other_cases: Callable[[str], str]
    ) -> None:
        """`pattern` has {} where the abbreviation stands. `other_cases` are such as `str.lower`."""
        all_readings = {}
        for short, full in readings.items():
            for change_case in other_cases:
                all_readings[change_case(short)] = full
            all_readings[short] = full
        pattern = pattern.replace("{}", rf"(?P<short>{any_of(all_readings)})(?!\p{{L}})")

        @self.of(first_of(all_readings), pattern)
        def _in_full(match: Match) -> str:
            return all_readings[match["short"]]


RULES = Abbreviations()

# Titles. "Dr. Lee" is a doctor, but "Elm Dr. Apartments" follows a name and is not.
RULES.add(
    short_forms.TITLES_OR_STREETS,
    rf"(?!{_AFTER_NAME}\p{{Lu}}){{}}\.?(?={_NAME_FOLLOWS})",
    str.lower,
)
RULES.add(short_forms.TITLES, rf"{{}}(?:\.(?=[ ]|\Z)|(?<=Mr|Mrs|Ms|Prof)(?={_NAME_FOLLOWS}))")
RULES.add({"mr": "Mister", "mrs": "Missus"}, rf"{{}}\.?(?={_NAME_FOLLOWS})")

# Words that stand anywhere. "incl." is "included" at the end of a clause, and "including" in it.
RULES.add(
    {"incl": "included", "excl": "excluded"}, r"{}(?:\.(?=[,)])|(?=\.(?:\n|\Z|[ ]\p{Lu}\p{Ll})))"
)
RULES.add(short_forms.CONNECTIVES, rf"{{}}(?:\.(?![a-z])|{STANDS_ALONE})", str.capitalize)
RULES.add({"St": "State"}, rf"(?<=(?<!\d[ ])\b{_UNIVERSITY_STATES}[ ]){{}}{OWN_STOP}")
RULES.add(short_forms.SHORT_STREETS, _IN_ADDRESS + "{}" + OWN_STOP, str.lower)
RULES.add(short_forms.NAME_TRAILERS, "{}" + OWN_STOP)
RULES.add(short_forms.TRAILERS, "{}" + OWN_STOP, str.capitalize)
RULES.add(short_forms.LATIN, "{}" + OWN_STOP)
RULES.add(short_forms.LEADERS, r"{}\.(?=:|[ ][a-z\d$€£#])", str.capitalize)

# "Smith & Co.", "Roe v. Wade", "c. 1500", "2nd ed." and "AA batteries".
RULES.add({"Co": "Company"}, rf"(?<=&[ ]|\p{{Ll}}[ ]){{}}(?=\.){OWN_STOP}")
RULES.add({"v": "versus"}, r"(?<=\p{Lu}\w{1,20}[ ]){}\.?(?=[ ]\p{Lu})")
RULES.add({"c": "circa", "ca": "circa"}, r"{}\.(?=[ ]?\d{3,4}\b)")
RULES.add({"ed": "edition", "fl": "floor", "Fl": "floor"}, rf"(?<={_ORDINAL}[ ]){{}}{OWN_STOP}")
RULES.add({"AA": "double A", "AAA": "triple A"}, r"{}(?=[ ](?:batter|cell|alkaline|rat|or[ ]AA))")

# "Apt 4B" and "No. 5", but not "she said no. 5 people left".
RULES.add(short_forms.BEFORE_LABELS, r"{}\.?(?=[ ]\#?[A-Z]?\d)", str.lower)
RULES.add(
    short_forms.BEFORE_NUMBERS,
    r"(?!(?<=\b(?:said|says|say|is|or)[ ])no){}(?:\.|(?<=NO)(?=[ ]))(?=[ ]?\d|[ ][A-Z]{1,4}-?\d)",
    str.lower,
    str.upper,
)

RULES.add(
    {"no": "number", "No": "number"},
    r"(?<!\b(?:said|says|say|is|or|answer)[ ]){}\.(?=:|[ ](?:is|was)[ ])",
)

# "NW winds", "E 42nd St", "12 N. Main St." and "I-95 N".
RULES.add(short_forms.DIRECTIONS, r"{}(?=[ ](?:wind|breeze|swell|corner|gust))")
RULES.add(short_forms.DIRECTIONS, rf"{{}}\.?(?=[ ]\d{{0,2}}{_ORDINAL}[ ]\p{{Lu}})")
RULES.add(short_forms.DIRECTIONS, r"(?<=\d[ ]){}\.?(?=[ ][\p{Lu}\d]\w{1,20}[ ][\p{Lu}s])")
RULES.add(short_forms.DIRECTIONS, rf"{_AFTER_A_ROAD}{{}}{STANDS_ALONE}(?![ ]\p{{Lu}}|\d)")
RULES.add(
    short_forms.STATES,  # Those that can be something else need their ZIP code.
    r"(?<=\p{Lu}\p{Ll}{2,20},[ ]){}(?=,?[ ]\d{5}|(?<!OK|ID|MD|MS|MA|LA)(?:[.,)\n]|\Z))",
)


@RULES.of("[A-Z]", rf"[A-Z](?<!I|\d.|\b(?i:{any_of(LETTERED_THINGS)})[ ].)\.(?={_NAME_FOLLOWS})")
def _initial(match: Match) -> str:
    """As in "J. Smith", whose stop ends no sentence. The A of "A-Smith" is taken for no article."""
    return "A-" if match[0] == "A." else match[0][0]


@RULES.of("[A-Z]", rf"[A-Z](?:\.[A-Z]){{1,5}}{OWN_STOP}")
def _initials(match: Match) -> str:
    """As in "U.S.A."."""
    return join_names(list(match[0].replace(".", "")))
