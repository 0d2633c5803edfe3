"""Tells an amount that describes a noun, and so is singular: "a five dollar fee"."""

from tnplan.english.words import ADJECTIVES, DETERMINERS, ONES, SIZED_NOUNS, SMALL_WORDS
from tnplan.scanner import Match, any_of, before

# What stands before the noun. Looking back first spares most amounts the wait for the next word.
_AMOUNT = r"""[A-Z]{0,2}[$€£¥₹]?\d[\d,.\-–]{0,16}(?:[ \-]?[\p{L}°"”″'′/.]{1,8}){0,2}"""
_OTHER_AMOUNTS = r"(?:[$€£\d][^ ;]{0,12}(?:(?<!\d,|\.)[ ](?:(?:x|×|by|h|hr|ft|lb)[ ])?|[x×])){0,2}"
"""As in "a 20 x 30 ft room" or "a 5-year, $2M deal"."""

_ARTICLE = (
    rf"(?:\b(?i:{any_of(DETERMINERS)})|\p{{Lu}}\w{{1,16}}['’]s)[ ]"
    rf"(?:{any_of(ADJECTIVES)}[ ]|(?<=\b(?:a|an)[ ])[a-z]{{3,12}}[ ])?{_OTHER_AMOUNTS}"
)
_COUNT = rf"(?:\b(?i:{any_of(ONES[2:13])})[ ]|(?<![\w.])\d[ ]?[x×][ ]?)"

# What the noun looks like.
_WORD = rf"[ ](?!{any_of(SMALL_WORDS)}\b|[x×WDHL]\b)(?:\p{{L}}|\dK|(?<=V[ ])\d)"
_NO_VERBS = "(?:fee|payment|charge|bill|note|ticket|fixed|limited)s?"
_VERB = rf"[ ](?!{_NO_VERBS}\b)[a-z]{{2,12}}(?:[a-rt]s|ed)\b"

NOUN = (
    rf"(?P<noun>(?<=[a-zA-Z.])(?<!illion)(?=[ ]{any_of(SIZED_NOUNS)}s?\b)"
    r"|(?<=[$€£]\d{1,3})(?=[ ](?:bill|note)s?\b)"
    # The first side of 2" x 2" photos, after an article or a count.
    rf"""|(?<=(?:{_ARTICLE}|{_COUNT})[\d.]{{1,5}}["”″'′])(?=[ ]?[x×])"""
    # A length is seldom an amount of something, as a weight is in "200 g flour".
    rf"""|(?:(?<=[\d ](?:mm|cm|ft)|\d["”″]|{_COUNT}{_AMOUNT})"""
    rf"|(?<=\d[LVW]|{_ARTICLE}{_AMOUNT})(?!{_VERB}))(?={_WORD}))?"
)
"""It goes after the pattern for an amount, and takes no text."""


def describes_a_noun(match: Match) -> bool:
    """Whether the amount is the "$5" of "a $5 fee", or the "5-lb" of "5-lb bags"."""
    if match["noun"] is not None or f"-{match['unit']}" in match[0]:
        return True
    return before(match).endswith((" a ", " an ", "\nA ", ". A ", "\nAn ", " An "))
