"""Numbers that name something, and are read in pairs of digits: "room four twelve"."""

from tnplan.english import code_cues, topics
from tnplan.english.identifiers import INTEGER_ENDS, NOT_COUNTING
from tnplan.english.numbers import each_digit, in_pairs, number, plural
from tnplan.english.short_forms import STREETS
from tnplan.english.topics import range_joint
from tnplan.english.words import ONES
from tnplan.numerals import DIGIT, NO_MORE_DIGITS
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_NAMED_BY_NUMBER = any_of(
    words("error errors status response page plan plans form forms MAX Dreamliner Ti Pro Series")
)
_BEFORE_PLURALS = rf"\p{{L}}-|\d[x×]|\b[A-Z]|\b{any_of([*ONES[2:], 'all'])}[ ]"
_TIMED = any_of(words("rest interval sprint break hold clip"))

_SHAPES = (
    # "1420 Elm Street" and "12 N. Main St."
    rf"[1-9]\d{{2,4}}(?=[A-D]?(?:[ ][\p{{Lu}}\d]\w{{0,15}}\.?){{1,3}}[ ]{any_of(STREETS)}\b)",
    r"[1-9]\d?(?=[ ][NW]\.?[ ](?:\p{Lu}\p{Ll}|\d\d?[a-z]{2}))",
    # "1080p"
    r"(?:240|360|480|720|1080|1440|2160)(?=[pi]\b)",
    # "401(k)", "1099-INT" and "1040EZ"
    r"(?:40[13]|457|501)(?=\([a-z]\)|[kKb]\b)|109[589](?=-[A-Z])|1040(?=-?[A-Z])",
    # "a 404 means"
    r"(?<=\b[Aa][ ])(?:40[0-9]|429|50[1-4])(?=[.,](?!\d)|[ ](?:means|is|when|if|from|on)\b)",
    # "the 787"
    r"(?<=\b(?:[Tt]he|a)[ ])7[2-8]7(?=[.,](?!\d)|[ ](?:is|has|was|and|or|on|with|to)\b)",
    # "a 529 plan" and "a 502 or 504 error"
    rf"(?:[345][0-2]\d|7[0-8]7|1040|1099)(?=(?:[ ](?:or|and)[ ]\d{{3}})?[ ]{_NAMED_BY_NUMBER}\b)",
)

BEFORE_MEASURES = Rules()
"""The letters after these numbers are no units."""

RULES = Rules()
LAST_RESORT = Rules()


# After capitals it is a model, a flight or a standard, such as "ISO 9001".
@LAST_RESORT.of(
    DIGIT, rf"\d{{4}}(?<=\b(?:[A-Z]{{2,5}}|\d[A-Z])[ ]....){INTEGER_ENDS}{NOT_COUNTING}"
)
@RULES.of(DIGIT, rf"\d{{3,4}}{INTEGER_ENDS}{NOT_COUNTING}", after=code_cues.LABEL)
def _label(match: Match) -> str:
    return in_pairs(match[0])


for _shape in _SHAPES:
    BEFORE_MEASURES.of(DIGIT, _shape)(_label)


@BEFORE_MEASURES.of(DIGIT, rf"(?<={_BEFORE_PLURALS})(?P<name>[1-9]\d{{0,2}})s\b(?![ ]{_TIMED})")
@BEFORE_MEASURES.of(
    DIGIT,
    r"(?<!\b(?:in|for|after|to|at|about)[ ])(?P<name>[1-9]\d[1-46-9]|1099|1040)s\b",
    unless=topics.ABOUT_TIME,
)
def _plural(match: Match) -> str:
    """As in "737s", "W-2s" or "2x4s", whose s is no second."""
    return plural(in_pairs(match["name"]))


@LAST_RESORT.of(DIGIT, rf"(?P<first>[2-9]\d\d|[1-9]\d{{3}})-(?P<last>\d{{3,4}}){NO_MORE_DIGITS}")
def _range_or_model(match: Match) -> str:
    """A range never falls."""
    first, last = match.group("first", "last")
    if int(first) > int(last) and len(last) == 4:
        return f"{each_digit(first)}, {each_digit(last)}"
    if int(first) > int(last):
        return f"{in_pairs(first)}, {in_pairs(last)}"
    return f"{number(first)} {range_joint(match)} {number(last)}"
