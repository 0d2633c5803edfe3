"""Numbers with a slash between them: a fraction, a rating, a date, a season or a dose."""

from typing import NamedTuple

import regex

from tnplan.english import code_cues, topics
from tnplan.english.dates import month_and_day
from tnplan.english.numbers import after_the_hour, fraction, in_pairs, number, year
from tnplan.english.topics import word_before
from tnplan.english.units import UNIT, unit_words
from tnplan.numerals import DIGIT, FRACTION_CHARACTER, plain_form
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words

_PART = r"\d{1,6}(?:\.\d{1,3})?"
_ENDS = r"(?![./:]?\d)"

_AFTER_SHARES = words("of cup cups teaspoon tablespoon inch pound ounce mile tablet stick full")
_AFTER_RATINGS = words("stars star rating score on from correct points")
_AFTER_BARE_NUMBERS = words("""
    ARM count ct shrimp split rule budget blend time net wetsuit ground lean grit
""")
_BEFORE_DATES = words("by from since before after through thru for to between")
_IDIOMS = {"24/7", "20/20", "9/11", "24/365", "50/50"}
_RARE_DENOMINATORS = set(range(13, 32)) - {15, 16, 20, 25}

_SMALL_FRACTION = regex.compile(r"(?<![\d/.])(?:1/[2-468]|2/[35]|3/[48]|5/[68])(?![\d/])")
_FIRST_DAY_OF_A_RANGE = regex.compile(r"\d/\d\d?[ ]?[\-–][ ]?\Z", regex.REVERSE)

RULES = Rules()


class _Pair(NamedTuple):
    left: float
    right: float
    is_whole: bool
    """Whether neither number is written with decimals."""

    @property
    def is_kitchen_fraction(self) -> bool:
        """Whether a measuring cup or a ruler has it."""
        on_a_ruler = self.right in (8, 16, 32) and self.left % 2 == 1
        return self.is_whole and self.left < self.right and (self.right <= 4 or on_a_ruler)

    @property
    def is_eyesight(self) -> bool:
        return self.left == 20 and self.right > 20 and self.right % 5 == 0

    @property
    def is_split(self) -> bool:
        """As in "80/20"."""
        return self.left + self.right == 100 and self.left % 5 == 0

    @property
    def is_likelier_a_date(self) -> bool:
        """Hardly anybody counts in twenty-eighths, or writes twelve halves."""
        is_rare = self.right in _RARE_DENOMINATORS or self.left > max(9, self.right)
        return is_rare and self.left <= 12 and self.right <= 31


@RULES.of(
    rf"\d|{FRACTION_CHARACTER}",
    rf"(?:(?P<whole>\d{{1,6}})[ ]?)?(?P<parts>{FRACTION_CHARACTER})(?:{UNIT})?",
)
@RULES.of(
    DIGIT,
    rf"(?P<whole>\d{{1,3}})[ \-](?P<parts>\d[/⁄]\d\d?|1\d/(?:16|32)){_ENDS}(?:ths?\b|{UNIT})?",
)
def _mixed_number(match: Match) -> str:
    """As in "½", "1½ tsp" or "2 1/2"."""
    numerator, denominator = regex.split("[/⁄]", plain_form(match["parts"]))
    share = fraction(int(numerator), int(denominator))
    if match["whole"]:
        share = f"{number(match['whole'])} and {regex.sub('^one ', 'a ', share)}"
    return share + unit_words(match, is_one=not match["whole"])


RULES.fixed(DIGIT, r"1/2(?=[ \-](?:price|off)\b)", "half")


@RULES.of(DIGIT, rf"(?P<first>(?:19|20)\d\d)/(?P<last>(?:19|20)?\d\d){_ENDS}")
@RULES.of(DIGIT, r"(?P<first>\d\d)/(?P<last>\d\d)(?=[ ](?:season|campaign|tax year)\b)")
def _season(match: Match) -> str:
    """As in "1998/99" or "the 23/24 season"."""
    last = match["last"]
    last_words = year(int(last)) if len(last) == 4 else after_the_hour(int(last))
    return f"{year(int(match['first']))} {last_words}"


@RULES.of(DIGIT, rf"(?P<month>0[1-9]|1[0-2])/(?P<year>[1-4]\d){_ENDS}", after=topics.ABOUT_EXPIRY)
@RULES.of(DIGIT, rf"(?P<month>0[1-9])/(?P<year>3[2-9]){_ENDS}")
def _expiry(match: Match) -> str:
    """As it is printed, which is right for a month and a year, and for a month and a day."""
    return f"{after_the_hour(int(match['month']))} {number(match['year'])}"


@RULES.of(
    DIGIT, rf"(?![12]/[234][ ])\d{{1,4}}(?:/\d{{1,4}}){{1,3}}(?=[ ]{any_of(_AFTER_BARE_NUMBERS)}\b)"
)
@RULES.of(DIGIT, r"[123]\d5/[2-8][05](?=[ ]?Z?R\d\d)|24/7/365\b")
def _bare_numbers(match: Match) -> str:
    """As in "the 50/30/20 rule", or a tire's "225/65R17"."""
    return " ".join(map(in_pairs, match[0].split("/")))


@RULES.of(DIGIT, r"(?<=\b(?:Gi|Fa|Te|Eth|eth|Ethernet))\d(?:/\d\d?){1,2}\b")
@RULES.of(DIGIT, rf"{_PART}(?:/{_PART}){{2,5}}")
def _list(match: Match) -> str:
    """As in "128/256/512", or the port "Gi0/1" of a switch."""
    return ", ".join(map(number, match[0].split("/")))


@RULES.of(
    DIGIT,
    rf"(?P<left>{_PART})[/⁄](?P<right>{_PART}){_ENDS}"
    rf"(?:(?P<ending>(?i:st|nd|rd|th)s?){WORD_END}|{UNIT}"
    # These only note what follows.
    rf"|(?=(?P<share_of>[ \-]{any_of(_AFTER_SHARES)})\b)"
    rf"|(?=[ ](?P<rated_in>{any_of(_AFTER_RATINGS)})\b)"
    r"|(?=[ ]?[\-–][ ]?(?P<last_day>\d\d?/\d)))?",
)
def _two_numbers(match: Match) -> str:
    """As in "3/4", "4.5/5", "120/80" or "on 3/14"."""
    left, right = match.group("left", "right")
    pair = _Pair(float(left), float(right), is_whole="." not in left + right)
    if match["unit"] or match["ending"] or match["share_of"]:
        joint = _joint_of_a_measure(match, pair)
    elif _is_date(match, pair):
        return month_and_day(int(left), int(right))
    else:
        joint = _joint(match, pair)
    if joint is not None:
        return f"{number(left)}{joint}{number(right)}{unit_words(match, is_one=False)}"
    share = fraction(int(left), int(right))
    if (match["share_of"] or "").startswith("-"):  # As in "a three quarter-inch pipe".
        share = share.removesuffix("s")
    return share + unit_words(match, is_one=" over " not in share)


def _is_among_fractions(match: Match) -> bool:
    return topics.ABOUT_MATH.precedes(match) or bool(_SMALL_FRACTION.search(before(match)[-60:]))


def _is_date(match: Match, pair: _Pair) -> bool:
    written = match[0]
    smaller, larger = sorted((pair.left, pair.right))
    if not (pair.is_whole and 1 <= smaller <= 12 and larger <= 31):
        return False
    if written == "24/7" or topics.ABOUT_ODDS.precedes(match):
        return False
    if written[0] == "0" or "/0" in written or topics.BEFORE_DATE.precedes(match):
        return True
    if pair.is_kitchen_fraction or written in _IDIOMS:
        return False
    if _is_among_fractions(match) or topics.ABOUT_RATINGS.precedes(match):
        return False
    is_in_a_range = bool(match["last_day"] or _FIRST_DAY_OF_A_RANGE.search(before(match)))
    return is_in_a_range or word_before(match) in _BEFORE_DATES


def _joint_of_a_measure(match: Match, pair: _Pair) -> str | None:
    """As `_joint`, for "1/2 cup", "120/80 mmHg" or "5/325 mg"."""
    if match["unit"] in ("mmHg", "mm Hg"):
        return " over "
    if pair.left < pair.right and not pair.is_whole and match["unit"] in ("MB", "GB", "TB"):
        return " of "
    is_share = pair.left < pair.right and (pair.right <= 16 or pair.right in (32, 64, 100))
    return None if pair.is_whole and (is_share or match["ending"]) else " slash "


def _joint(match: Match, pair: _Pair) -> str | None:
    """What is said between the two numbers, or None if they make a fraction."""
    if match[0] in _IDIOMS or (pair.is_eyesight and topics.ABOUT_EYES.precedes(match)):
        return " "
    if topics.ABOUT_ODDS.precedes(match):
        return " to "
    if _is_rating(match, pair):
        return " out of "
    if not pair.is_whole:
        return " over " if topics.ABOUT_MATH.precedes(match) else " slash "
    if pair.left < 50 and _is_among_fractions(match):
        return None
    if pair.right > 12 and not pair.is_kitchen_fraction and code_cues.PLACE.precedes(match):
        return " slash "
    if pair.is_split or pair.is_eyesight or pair.is_likelier_a_date:
        return " "
    if 1 < pair.left <= 10 and pair.right >= 300:  # The strengths of a tablet's two drugs.
        return " slash "
    is_tally = pair.left <= pair.right and 12 < pair.right <= 1000 and not pair.is_kitchen_fraction
    return " out of " if is_tally and word_before(match) not in ("", "is", "about") else None


def _is_rating(match: Match, pair: _Pair) -> bool:
    if pair.left > pair.right or pair.is_kitchen_fraction:
        return False
    if not pair.is_whole and pair.right in (4, 5, 10, 100):
        return True
    if topics.ABOUT_MATH.precedes(match):
        return False
    if match["rated_in"] or topics.ABOUT_RATINGS.precedes(match):
        return True
    return pair.right in (10, 100) and not _is_among_fractions(match)
