"""Sentences with no space between them, as in "I will check that.It is ready".

Text arrives like this when a reply goes on after a tool call. The stop gets its space back.
"""

from tnplan.cues import IN_CODE
from tnplan.english.short_forms import TITLES, TITLES_OR_STREETS
from tnplan.english.words import SENTENCE_STARTERS
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_ENDINGS_OF_NAMES = words("Com Org Net Edu Gov Io Ai Co Dev App Js Py Txt Pdf Exe Json Html Md Csv")
_NAMESPACES = words("""
    System Microsoft Windows Console Math String Object Array File Path Data Text Collections
    Threading Node React Vue fmt os io http java self this
""")
_NOT_BEFORE_A_SENTENCE = any_of([*_NAMESPACES, *TITLES, *TITLES_OR_STREETS])

_WORD_END = rf"(?![\w(]|\.(?!{any_of(SENTENCE_STARTERS)}\b)[A-Za-z])"
_STARTER = rf"{any_of(SENTENCE_STARTERS)}{_WORD_END}"
_CAPITALIZED = rf"(?!{any_of(_ENDINGS_OF_NAMES)}\b)\p{{Lu}}\p{{Ll}}{{1,20}}{_WORD_END}"

_AFTER_A_DOMAIN = r"(?<=\.(?:com|org|edu|gov))"

STOP_AFTER_AN_ADDRESS = (
    rf"(?:\.(?={any_of(SENTENCE_STARTERS)}[ ,'’])|{_AFTER_A_DOMAIN}\.(?={_CAPITALIZED}[ ,]))"
)
"""The second stop of "example.com.It is", which is no part of the address."""

RULES = Rules()


@RULES.of(r"\.", rf"{_AFTER_A_DOMAIN}\.(?={_CAPITALIZED}[ ,])", unless=IN_CODE)
@RULES.of(r"\.", rf"(?<=[\w/]\w|[\d%)\"”\ufffc])\.(?={_STARTER})", unless=IN_CODE)
@RULES.of(
    r"\.",
    r"(?<=\p{L}\p{Ll}|[\d%)\"”\ufffc])"
    rf"(?<!\b{_NOT_BEFORE_A_SENTENCE}|[A-Za-z][./_][A-Za-z]{{1,20}})\.(?={_CAPITALIZED})",
    unless=IN_CODE,
)
def _with_its_space(match: Match) -> str:
    return f"{match[0]} "
