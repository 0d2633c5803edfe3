"""Letters that are said by their names, as in "APR" or "A12"."""

import regex

from tnplan.cues import Cue
from tnplan.english.capitals import WORDS_WHEN_SHOUTED, needs_spelling
from tnplan.english.topics import ABOUT_FLIGHTS
from tnplan.scanner import Match, Rules, before
from tnplan.tables.common_words import words

_ENDS = r"(?![\p{Latin}\p{M}]|['’][A-Z])"
_LETTER_CODE = Cue(
    words("confirmation reference locator pnr ticker symbol swift bic plate"),
    between=r"(?:[ ](?:code|number|symbol|is)){0,3}[:#( ]{1,3}",
)
_SHOUTED = regex.compile(r"\b[A-Z]+[ ,]+\Z", regex.REVERSE)

RULES = Rules()


def spell(letters: str) -> str:
    """Such as "A-P-R". A voice takes an A for the article unless it starts a hyphenated word."""
    return regex.sub(r"(?<!A)-A-", " A-", "-".join(letters))


def join_names(names: list[str]) -> str:
    """The names of the letters and digits of a code, with a hyphen after each A as in `spell`."""
    return regex.sub(r"\bA ", "A-", " ".join(names))


# A booking reference, a ticker, or an airport such as SEA.
@RULES.of("[A-Z]", rf"[A-Z]{{3,11}}{_ENDS}", after=_LETTER_CODE)
@RULES.of(
    "[A-Z]", rf"(?<=\b(?:from|to|at|via)[ ]|[(–]|→[ ]?)[A-Z]{{3}}{_ENDS}", after=ABOUT_FLIGHTS
)
@RULES.of("[A-Z]", rf"(?<=(?:NASDAQ|NYSE|Nasdaq):[ ]?)[A-Z]{{2,5}}{_ENDS}")
def _letter_code(match: Match) -> str:
    return spell(match[0])


@RULES.of("[A-Z]", rf"(?P<capitals>[A-Z]{{2,5}})(?P<plural>['’]?s)?{_ENDS}")
def _capitals(match: Match) -> str:
    """Spells "APR" and "APIs", and leaves "NASA" and "STOP"."""
    capitals = match["capitals"]
    is_shouted_word = capitals in WORDS_WHEN_SHOUTED and _SHOUTED.search(before(match))
    # In a transcript a lone O stands for zero, so a word that has one is left to the voice.
    if is_shouted_word or "O" in capitals or not needs_spelling(capitals):
        return match[0]
    return spell(capitals) + ("'s" if match["plural"] else "")


RULES.fixed("A", r"A(?=[1-9])", "A-")
