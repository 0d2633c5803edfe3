"""How a unit is written after its number, and how it is read."""

from tnplan.english.attributes import describes_a_noun
from tnplan.english.unit_letters import unit_name
from tnplan.english.unit_names import DIVISORS, ENGLISH_UNITS
from tnplan.english.words import COUNTED_NOUNS, PROPER_ADJECTIVES
from tnplan.numerals import POWER, with_power
from tnplan.plain import WORD_END
from tnplan.scanner import Match, any_of
from tnplan.tables.common_words import words

_POWERS = {"2": "square ", "3": "cubic "}
_LETTERS_AND_SCALES = ["k", "M", "B", "T", "bn"]

_COUNTS_A_NOUN = r"(?<=\d[kKMB])(?=-[a-z]{3,12}\b(?<!ed|ible|capable|ready|brand))"
"""As in "a 1.3M-row table", but not in "3M-branded"."""

_SYMBOL = (
    rf"(?:[ ]|-(?=\p{{L}}{{2}}|L))?(?P<unit>{any_of([*ENGLISH_UNITS, *_LETTERS_AND_SCALES])})"
    # It is not the start of a word, of a code such as "A4", or of a power of a variable.
    rf"(?:(?<!\p{{L}})|{_COUNTS_A_NOUN}"
    r"|(?![\p{Latin}'’&]|-\p{Latin}|(?<=[A-Z]|\dd)\d|(?<=[ ][A-Z])-\d"
    r"|(?<=\d[sd])[¹²³⁴-⁹]))"
)
_AFTER_INCHES = any_of(
    words(
        "long wide tall deep thick apart of screen display monitor pan skillet chest waist inseam"
    )
)
_AFTER_MINUTES = r"ago|late|early|left|remaining|layover|by[ ](?:car|bus|train|taxi|metro|tram)"
_PLACE = r"[ ](?:\p{Lu}\p{Ll}|(?:the|a|an|this|that|your|our|my|their|stock)\b)"
"""As in "a 4x4 in Iceland"."""

# A bare "in" is a preposition, unless it is attached or among lengths, or nothing can follow it.
_INCHES = (
    rf"-?(?P<unit>in){WORD_END}(?!-)"
    rf"|(?<=(?:ft|ft\.|[x×])[ ]?[\d.]{{1,5}})[ ](?P<unit>in){WORD_END}(?!{_PLACE})"
    rf"|[ ](?P<unit>in)(?=[.,;)²³/]|[ ][x×(]\W?\d|[ ]{_AFTER_INCHES}\b)"
)
# A quotation mark is a unit only if it closes no quotation.
_MARKS = (
    r"""(?P<unit>[″′]|["”](?<!(?:[\s(\[{:=*]"|“)(?:[^"”\n]|\d"(?=[ ]?[x×])){0,100}.)"""
    r"""|['’](?![\w'’])(?<![\s(\[{:=*]['‘][^'’\n]{0,100}.))"""
)
OWN_STOP = (
    rf"(?:(?<=[a-zA-Z])\.(?=[,;:)/]|[ ](?:[a-z(×=–]|{any_of(PROPER_ADJECTIVES)}\b)"
    r"|(?<=(?:ft|lb|lbs|hr|hrs|min|yr|yrs)\.)[ ]\d)"
    # An ingredient on a line of its own is no sentence.
    r"|(?<=\n(?:[\-*•][ ])?[\d/ .½¼¾⅓⅔]{1,8}(?i:oz|lb|lbs|tsp|tbsp|c|qt))\.(?=[ ]))"
)
"""The full stop of an abbreviated unit, where the sentence goes on after it."""

PER = (
    r"(?:(?:(?<=[a-z])\.)?[ ]?/[ ]?"
    rf"(?P<per>{any_of(DIVISORS)})(?P<per_power>{POWER})?{WORD_END}){{1,2}}"
    r"(?:\.(?=[,;:)]|[ ][a-z(]))?"
)
"""As in "/h", "/month" or "/kg/day"."""

UNIT = (
    rf"(?:{_SYMBOL}|{_INCHES}|{_MARKS})(?P<power>{POWER}(?!\d)|⁻¹)?"
    rf"(?P<counts>(?<=\d[mB])(?=[ ]{any_of(COUNTED_NOUNS)}\b)|{_COUNTS_A_NOUN})?"
    rf"(?P<is_time>(?<=\dm)(?=[ ](?:{_AFTER_MINUTES})\b))?"
    rf"(?:{PER}|{OWN_STOP})?"
)


def per_words(match: Match) -> str:
    """Such as " per square meter", with its leading space, or nothing."""
    names = [DIVISORS[symbol].in_english(is_one=True) for symbol in match.captures("per")]
    if not names:
        return ""
    if match["per_power"] and names[-1] == "second":
        names[-1] = "second squared"
    else:
        names[-1] = with_power(names[-1], match["per_power"], _POWERS)
    return "".join(f" per {name}" for name in names)


def unit_words(match: Match, is_one: bool) -> str:
    """Such as " square meters per second", with its leading space, or nothing."""
    symbol = match["unit"]
    if not symbol:
        return per_words(match)
    name = unit_name(match)
    if name is None:
        return f" {symbol}{per_words(match)}"
    if match["power"] == "⁻¹":
        return f" per {name.in_english(is_one=True)}"
    spoken = name.in_english(is_one or describes_a_noun(match))
    return f" {with_power(spoken, match['power'], _POWERS)}{per_words(match)}"
