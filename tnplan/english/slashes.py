"""What a slash means: a fraction, a rating, a date, a season, a rate or a choice."""

import regex

from tnplan.english import topics
from tnplan.english.dates import month_and_day
from tnplan.english.numbers import after_the_hour, fraction, in_pairs, number, year
from tnplan.english.topics import word_before
from tnplan.english.unit_names import DIVISORS, IMPERIAL_UNITS
from tnplan.english.units import UNIT, unit_words
from tnplan.numerals import DIGIT, FRACTION_CHARACTER, plain_form
from tnplan.plain import WORD_END
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words
from tnplan.tables.units import PER_UNITS

_PART = r"\d{1,6}(?:\.\d{1,3})?"
_ENDS = r"(?![./:]?\d)"
_SHARE_OF = any_of(words("of cup cups teaspoon tablespoon inch pound ounce mile tablet stick full"))
_RATED_IN = any_of(words("stars star rating score on from correct points"))
_IDIOMS = {"24/7", "20/20", "9/11", "24/365", "50/50"}
_ODD_DENOMINATORS = set(range(13, 32)) - {15, 16, 20, 25}
_FIRST_CHOICES = words("he him his true yes on pass")
_SECOND_CHOICES = words("she her hers false no off fail")
_BEFORE_DATES = words("by from since before after through thru for to between")
_SMALL_FRACTION = regex.compile(r"(?<![\d/.])(?:1/[2-468]|2/[35]|3/[48]|5/[68])(?![\d/])")
_FIRST_DAY = regex.compile(r"\d/\d\d?[ ]?[\-–][ ]?\Z", regex.REVERSE)
_LAST_UNIT = regex.compile(r"[°℉℃]?\p{L}*(?=\.?[ ]?\Z)")

RULES = Rules()


@RULES.of(
    rf"\d|{FRACTION_CHARACTER}",
    rf"(?:(?P<whole>\d{{1,6}})[ ]?)?(?P<parts>{FRACTION_CHARACTER})(?:{UNIT})?",
)
@RULES.of(
    DIGIT,
    rf"(?P<whole>\d{{1,3}})[ \-](?P<parts>\d[/⁄]\d\d?|1\d/(?:16|32)){_ENDS}"
    rf"(?:ths?\b|{UNIT})?",
)
def _mixed_number(match: Match) -> str:
    """As in "½", "1½ tsp" or "2 1/2"."""
    numerator, denominator = regex.split("[/⁄]", plain_form(match["parts"]))
    share = fraction(int(numerator), int(denominator))
    if match["whole"]:
        share = f"{number(match['whole'])} and {regex.sub('^one ', 'a ', share)}"
    return share + unit_words(match, is_one=not match["whole"])


@RULES.of(DIGIT, rf"(?P<first>(?:19|20)\d\d)/(?P<last>(?:19|20)?\d\d){_ENDS}")
@RULES.of(DIGIT, r"(?P<first>\d\d)/(?P<last>\d\d)(?=[ ](?:season|campaign|tax year)\b)")
def _season(match: Match) -> str:
    last = match["last"]
    last_words = year(int(last)) if len(last) == 4 else after_the_hour(int(last))
    return f"{year(int(match['first']))} {last_words}"


@RULES.of(DIGIT, rf"(?P<month>0[1-9]|1[0-2])/(?P<year>[1-4]\d){_ENDS}", after=topics.ABOUT_EXPIRY)
@RULES.of(DIGIT, rf"(?P<month>0[1-9]|1[0-2])/(?P<year>3[2-9]){_ENDS}(?<=\b0....)")
def _expiry(match: Match) -> str:
    """As it is printed, which is right for a month and a year, and for a month and a day."""
    return f"{after_the_hour(int(match['month']))} {number(match['year'])}"


@RULES.of(DIGIT, r"(?:24/7/365|\d\d?(?:/\d\d?){2,3}(?=[ ](?:rule|split|budget|blend|ratio)))\b")
@RULES.of(
    DIGIT,
    r"\d{1,3}/\d{1,3}(?=[ ](?:ARM|count|ct|shrimp|split|rule|time|net|wetsuit|ground|lean)\b)|[123]\d5/[2-8][05](?=[ ]?Z?R\d\d)",
)
def _run_of_numbers(match: Match) -> str:
    return " ".join(map(in_pairs, match[0].split("/")))


@RULES.of(DIGIT, r"(?<=\b(?:Gi|Fa|Te|Eth|eth|Ethernet))\d(?:/\d\d?){1,2}\b")
@RULES.of(DIGIT, rf"{_PART}(?:/{_PART}){{2,5}}")
def _choices(match: Match) -> str:
    """As in "128/256/512"."""
    return ", ".join(map(number, match[0].split("/")))


@RULES.of(
    DIGIT,
    rf"(?P<left>{_PART})[/⁄](?P<right>{_PART}){_ENDS}"
    rf"(?:(?P<ending>(?i:st|nd|rd|th)s?){WORD_END}|{UNIT}"
    rf"|(?P<is_share>(?P<is_size>(?=-))?(?=[ \-]{_SHARE_OF}\b))|(?P<is_first_day>(?=[ ]?[\-–][ ]?\d\d?/\d))"
    rf"|(?P<is_rated>(?=[ ]{_RATED_IN}\b)))?",
)
def _pair(match: Match) -> str:
    left = match["left"]
    right = match["right"]
    if _is_date(match):
        return month_and_day(int(left), int(right))
    joint = _joint(match)
    if joint is None:
        share = fraction(int(left), int(right))
        if match["is_size"] is not None:  # As in "a three quarter inch pipe".
            share = share.removesuffix("s")
        return share + unit_words(match, is_one=" over " not in share)
    return f"{number(left)}{joint}{number(right)}{unit_words(match, is_one=False)}"


def _is_kitchen_fraction(left: float, right: float) -> bool:
    return left < right and (right in (2, 3, 4) or (right in (8, 16, 32) and left % 2 == 1))


def _has_fraction_before(match: Match) -> bool:
    return _SMALL_FRACTION.search(before(match)[-60:]) is not None


def _is_date(match: Match) -> bool:
    written = match[0]
    if match.end() != match.end("right") or match["is_share"] is not None or "." in written:
        return False
    smaller, larger = sorted(map(int, match.group("left", "right")))
    if written in _IDIOMS - {"9/11"} or not (1 <= smaller <= 12 and larger <= 31):
        return False
    if topics.ABOUT_ODDS.precedes(match):
        return False
    if written[0] == "0" or "/0" in written or topics.BEFORE_DATE.precedes(match):
        return True
    if _is_kitchen_fraction(int(match["left"]), int(match["right"])) or written in _IDIOMS:
        return False
    if topics.ABOUT_MATH.precedes(match) or topics.ABOUT_RATINGS.precedes(match):
        return False
    if _has_fraction_before(match):
        return False
    return (
        match["is_first_day"] is not None
        or word_before(match) in _BEFORE_DATES
        or _ends_a_range(match)
    )


def _ends_a_range(match: Match) -> bool:
    return _FIRST_DAY.search(before(match)) is not None


def _joint(match: Match) -> str | None:
    """What is said between the two numbers, or None if they make a fraction."""
    left = float(match["left"])
    right = float(match["right"])
    has_decimals = "." in match["left"] + match["right"]
    if match["unit"] or match["ending"] or match["is_share"] is not None:
        if match["unit"] in ("mmHg", "mm Hg"):
            return " over "
        is_share = left < right and (right <= 16 or right in (32, 64, 100)) and not has_decimals
        return None if is_share or match["ending"] and not has_decimals else " slash "
    is_eyesight = left == 20 and right % 5 == 0 and right > 20
    if match[0] in _IDIOMS or (is_eyesight and topics.ABOUT_EYES.precedes(match)):
        return " "
    if topics.ABOUT_ODDS.precedes(match):
        return " to "
    if left <= right and (match["is_rated"] is not None or topics.ABOUT_RATINGS.precedes(match)):
        is_share = _is_kitchen_fraction(left, right) or topics.ABOUT_MATH.precedes(match)
        if has_decimals or not is_share:
            return " out of "
    if topics.ABOUT_MATH.precedes(match) or (left < 50 and _has_fraction_before(match)):
        return " over " if has_decimals else None
    if left <= right and (right in (10, 100) or (has_decimals and right in (4, 5))):
        return " out of "
    if topics.PLACE.precedes(match) and not _is_kitchen_fraction(left, right) and right > 12:
        return " slash "
    # Hardly anybody counts in twenty-eighths. Said bare, it is right for a date too.
    may_be_date = (
        left <= 12 and right <= 31 and (left > max(9, right) or right in _ODD_DENOMINATORS)
    )
    is_split = left + right == 100 and left % 5 == 0
    if not has_decimals and (is_split or is_eyesight or may_be_date):
        return " "
    if has_decimals:
        return " over "
    if 1 < left <= 10 and right >= 300:  # The strengths of a tablet's two drugs.
        return " slash "
    is_tally = left <= right <= 1000 and right > 12 and not _is_kitchen_fraction(left, right)
    return " out of " if is_tally and word_before(match) not in ("", "is", "about") else None


@RULES.of(
    "/",
    r"(?<=\d[ ]?(?:[°℉℃]\p{L}?|\p{L}{1,6}\.?|mL/min)[ ]?)/"
    r"(?=[ ]?[\d.,]{1,7}[ ]?(?P<unit>[°℉℃]\p{L}?|\p{L}{1,6}))",
)
def _between_measures(match: Match) -> str:
    """The slash of "100 mg/5 mL", of "350°F/175°C", or of "5 mg/325 mg"."""
    last_unit = _LAST_UNIT.search(before(match)[-10:])
    left = last_unit[0] if last_unit else ""
    right = match["unit"]
    if (left in IMPERIAL_UNITS) != (right in IMPERIAL_UNITS) and right not in ("h", "hr", "min"):
        return "or"
    is_rate = left != right and right in ("m", "mL", "ml", "L", "g", "kg", "km", "h", "hr", "hours")
    return "per" if is_rate else ","


@RULES.of(
    "/", rf"(?<=[\p{{Ll}}%])/(?P<per>{any_of(PER_UNITS)}|hr|min|sec|kg|lb|oz|[mµμ]L|km){WORD_END}"
)
@RULES.of("/", r"(?<=\p{Lu}{2}|\d[ ]U|0[⁰¹²³⁴-⁹]{1,2}|\^\d\d?)/(?P<per>mL|dL|L|kg|s)\b")
def _per(match: Match) -> str:
    """As in "2 tablets/day", but not in "day/night"."""
    name = DIVISORS[match["per"]].in_english(is_one=True)
    is_choice = word_before(match) in PER_UNITS
    return f"or {name}" if is_choice else f"per {name}"


RULES.fixed("/", r"(?<=\d[kKM]?[ ][a-z]{2,12})/s\b", "per second")
RULES.fixed("/", r"(?<=\bf)/(?=\d)", " ")  # A lens's aperture.
RULES.fixed("/", r"(?<=\b\d\d?)/(?=[$€£]\d)(?<![$€£][\d.,]{1,9}/)", "for")
RULES.fixed("/", r"(?<=\d[ ][a-z]{2,12}s)/(?=[a-z]{2,12}[a-rt-z]\b)", "per")
RULES.fixed("/", r"(?<=\d[ ]?(?:min|mg|g|oz|cal|kcal|GB|hrs|hours|minutes))/(?=[a-z]{3})", "per")
RULES.fixed("/", r"(?<=[$€£]\d[\d.,]{0,9})/(?=\d|[a-z]{3}|sq)", "per")
RULES.fixed("/", r"(?<=[\d)][ ])/(?=[ ][\d(])", "divided by")
# "x/2", "(a + b)/2" and "dy/dx" are quotients.
RULES.fixed("/", r"(?<=(?:\b|\d)[a-zπ]|[)²³π])/(?=[\d(√])|(?<=[\d)])/(?=[(√π]|[a-z]\b)", "over")
RULES.fixed("/", r"(?<=\b[a-z])/(?=[a-z]\b)", "over", after=topics.ABOUT_MATH)
# "and/or", "I/O" and "A/B" have no word for their slash.
RULES.fixed("/", r"(?<=\band)/(?=or\b)|(?<=\b[A-Z])/(?=[A-Z]\b(?!/))(?<!\b[A-Z]/[A-Z]/)", " ")
RULES.fixed(
    "/", rf"(?<=\b(?i:{any_of(_FIRST_CHOICES)}))/(?=(?i:{any_of(_SECOND_CHOICES)})\b)", "or"
)
RULES.fixed("/", r"(?<=\p{L}{2}[ ])/(?=[ ]\p{L}{2})", "slash")
RULES.fixed("[wW]", r"[wW]/(?![a-z]\b|/)", "with")
