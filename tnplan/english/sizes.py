"""An x between numbers, which is "by" in a size and "times" in a product."""

from tnplan.cues import Cue
from tnplan.english.numbers import in_pairs
from tnplan.english.topics import ABOUT_MATH
from tnplan.numerals import AMOUNT, DIGIT
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import pairs, words

_AFTER_SIDES = words("""
    mm cm m yd yard yards meter meters metre metres in inch inches ft feet foot px pixel pixels pan
    baking dish grid matrix rug room board sheet photo print frame card cards tile tiles
""")
_SIDE = rf"{AMOUNT}(?:[ ]?[½¼¾])?"
_INCH_MARK = '["”″]'
_SIDE_ENDS = rf"(?:{_INCH_MARK}|['’′]|[ \-]?{any_of(_AFTER_SIDES)}\b)"
_X = "[x×]"
_ABOUT_SIZES = Cue(words("size sizes dimensions measuring paper canvas"))

BEFORE_MEASURES = Rules()
RULES = Rules()


@BEFORE_MEASURES.of(
    DIGIT,
    rf"(?P<width>\d{{3,4}})[ ]?{_X}[ ]?(?P<height>\d{{3,4}})(?![.,]?\d|[ ]?[=x×])"
    rf"(?:(?=[ ]pixel)|(?!{_SIDE_ENDS}|[ ]?(?:m?g|m[lL])\b))",
    unless=ABOUT_MATH,
)
def _resolution(match: Match) -> str:
    return f"{in_pairs(match['width'])} by {in_pairs(match['height'])}"


BEFORE_MEASURES.fixed(DIGIT, rf"1{_X}(?=/[a-z]{{2}}|[ ](?:a|per|daily|weekly|monthly)\b)", "once")

# The letters of 48"W x 24"D.
RULES.table(
    pairs("W wide, D deep, H high, L long"),
    rf"(?<=\d(?:{_INCH_MARK}|[ ]?cm[ ]|[ ]in\.[ ])[ ]?){{}}(?![\w\-'’])",
)
# A size has a length after it or before it, or an article: "55 x 40 cm", "9 in x 13", "a 3 x 5".
RULES.fixed(_X, rf"(?<=\d[ ]?){_X}(?=[ ]?{_SIDE}(?:[ ]?{_X}[ ]?{_SIDE})?{_SIDE_ENDS})", "by")
RULES.fixed(_X, rf"(?<=\d(?:{_SIDE_ENDS}\.?|{_INCH_MARK}?[ ]?[WHDL])[ ]?){_X}(?=[ ]?\d)", "by")
RULES.fixed(_X, rf"(?<=\b(?:a|an|size|measures)[ ][\d.]{{1,5}}[ ]){_X}(?=[ ]\d)", "by")
RULES.fixed(_X, rf"(?<=\d[ ]){_X}(?=[ ]\d)", "by", after=_ABOUT_SIZES, unless=ABOUT_MATH)
# With no spaces it is a size too, as in "4x4", except in "3x4=12" or "6x10²³".
RULES.fixed(_X, rf"(?<=\d){_X}(?=\d{{1,9}}[ ]?=|10[\^⁻²³⁴-⁹])", "times")
RULES.fixed(_X, rf"(?<=\d){_X}(?=\d)", "by", unless=ABOUT_MATH)
# "3 x 4", "3x faster" and "shirt x2". Any other x keeps its name, which misleads nobody.
RULES.fixed("x", r"(?<=[\d%)][ ]|\d)x(?=[ ]?[\d$€£(])(?<!\dx(?=[ ]?\())", "times")
RULES.fixed("x", r"(?<=\d)x(?=[ ](?:[a-zA-Z]{2}|a[ ])|/[a-z]{2})", "times", unless=ABOUT_MATH)
RULES.fixed("x", r"(?<=\p{L}{2}[ ]\(?)x(?=[ ]?\d\d?(?![\d_]))(?!86|64)", "times", unless=ABOUT_MATH)
