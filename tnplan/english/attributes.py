"""Tells an amount that describes a noun, and so is singular: "a five dollar fee"."""

from tnplan.english.topics import word_before
from tnplan.english.words import ADJECTIVES, DETERMINERS, ONES, SIZED_NOUNS, SMALL_WORDS
from tnplan.scanner import Match, any_of

_ARTICLE = (
    rf"(?:\b(?i:{any_of(DETERMINERS)})|\p{{Lu}}\w{{1,16}}['’]s)[ ]"
    rf"(?:{any_of(ADJECTIVES)}[ ]|(?<=\b(?:a|an)[ ])[a-z]{{3,12}}[ ])?"
    # Other amounts may stand between, as in "a 20 x 30 ft room" or "a 5-year, $2M deal".
    r"(?:[$€£\d][^ ;]{0,12}(?:(?<!\d,|\.)[ ](?:(?:x|×|by|h|hr|ft|lb)[ ])?|[x×])){0,2}"
)
_COUNT = rf"\b(?i:{any_of(ONES[2:13])})[ ]|(?<![\w.])\d[ ]?[x×][ ]?"

DETERMINER = rf"(?P<determiner>(?P<count>(?<={_COUNT}))|(?<={_ARTICLE}))?"
"""It goes before the pattern for an amount, and NOUN goes after it."""

_WORD = rf"[ ](?!{any_of(SMALL_WORDS)}\b|[x×][ ])(?:\p{{L}}|\dK)"
_VERB = (
    r"[ ](?!(?:fee|payment|charge|bill|note|ticket|fixed|limited)s?\b)[a-z]{2,12}(?:[a-rt]s|ed)\b"
)
_NOUNS = (
    rf"(?<=[a-zA-Z.])(?=[ ]{any_of(SIZED_NOUNS)}s?\b)",
    # A length is seldom an amount of something, as a weight is in "200 g flour".
    rf"""(?<=[\d ](?:mm|cm)|\d["”″LVW])(?={_WORD})""",
    rf"(?(count)(?={_WORD})|(?!))",
    rf"(?(determiner)(?!{_VERB})(?={_WORD})|(?!))",
)
NOUN = f"(?P<noun>{'|'.join(_NOUNS)})?"


def describes_a_noun(match: Match) -> bool:
    """Whether the amount is the "$5" of "a $5 fee", or the "5-lb" of "5-lb bags"."""
    if match["determiner"] is not None and word_before(match) in ("a", "an"):
        return True
    return match["noun"] is not None or f"-{match['unit']}" in match[0]
