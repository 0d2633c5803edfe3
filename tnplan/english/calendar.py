"""The names of months and weekdays: their short forms, and ranges of them."""

from tnplan.english.abbreviations import OWN_STOP, Abbreviations
from tnplan.english.words import DAYS, MONTHS, SHORT_DAYS, SHORT_MONTHS
from tnplan.scanner import Match, any_of, first_of

_IN_FULL = SHORT_MONTHS | SHORT_DAYS
_NAME = any_of([*MONTHS, *DAYS, *_IN_FULL])
_AND = r"[ ](?:and|or|to|through|&)[ ]"
_DAY_OR_HOUR = r"\d\d?(?!\d|\.\d\D)"

RULES = Abbreviations()


@RULES.of(
    first_of(DAYS + MONTHS),
    rf"(?:(?P<first>{any_of(_IN_FULL)})\.?[ ]?|(?P<first>{_NAME}))"
    rf"[\-–][ ]?(?P<last>{_NAME})(?:{OWN_STOP}|\b)",
)
@RULES.of("A", r"(?P<first>A)(?:-(?=Z)|–)(?P<last>[B-Z])\b")
def _range(match: Match) -> str:
    """As in "Mon-Fri", "May-June" or "A-Z"."""
    return " to ".join(_IN_FULL.get(name, name) for name in match.group("first", "last"))


RULES.fixed("[-–]", rf"(?<={_NAME}[ ])[\-–](?=[ ]{_NAME})", "to")

# "Jan" and "Mar" are names too, so a month needs a day, a preposition or another month beside it.
RULES.add(
    SHORT_MONTHS,
    rf"(?:(?<=\d(?:\w\w)?[ ]){{}}{OWN_STOP}|{{}}\.?(?=[ \-]\d))",
    str.lower,
    str.upper,
)
RULES.add(SHORT_MONTHS, rf"(?<=\b(?:in|since|until|early|late|mid)[ \-]){{}}{OWN_STOP}")
RULES.add(SHORT_MONTHS, rf"{{}}\.?(?={_AND}{_NAME}\b)")
RULES.add({f"mid-{short}": f"mid-{full}" for short, full in SHORT_MONTHS.items()}, "{}" + OWN_STOP)

# "Sun", "Sat" and "Wed" are words too, and need the same.
RULES.add(
    SHORT_DAYS,
    rf"(?<![Tt]he[ ]){{}}\.?"
    rf"(?=,?[ ](?:{_DAY_OR_HOUR}|{_NAME}|(?:at|from)[ ]\d)|,?{_AND}{_NAME}|/{_NAME})",
)
RULES.add(
    SHORT_DAYS,
    rf"(?<=\b(?:on|next|last|this|every|until|by)[ ]|{_NAME}\.?(?:/|,[ ]|,?{_AND})){{}}{OWN_STOP}",
)
RULES.add(SHORT_DAYS, rf"(?!S|W|Mon[ ]\p{{Lu}}){{}}{OWN_STOP}")
