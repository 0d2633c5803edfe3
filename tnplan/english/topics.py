"""The words that show what a sentence is about, and so how its numbers are read."""

from tnplan.cues import Cue
from tnplan.english.words import DAYS, SHORT_DAYS
from tnplan.scanner import Match, before
from tnplan.tables.common_words import words

ABOUT_SEATS = Cue(words("seat seats seated aisle window row gate"), within=60)

_MATH_WORDS = words("""
    = ^ ÷ √ solve solving simplify simplifies simplified equation equals equal fraction
    fractions numerator denominator multiply multiplied multiplying divide divided dividing subtract
    subtracting sum quotient probability derivative integral slope factor factors expression
    evaluate calculate compute reciprocal reduces decimal answer polynomial coefficient function
    factorial root remainder expand differentiate
""")
ABOUT_MATH = Cue([*_MATH_WORDS, " + "], within=80)
SUM = Cue(
    [*words("calculate compute evaluate subtract solve simplify = + × ÷"), "what is", "what's"],
    within=24,
)
ABOUT_RATINGS = Cue(
    words("""
    rated rating ratings rate rates score scored scores scoring review reviews reviewers stars grade
    graded marks quiz test exam pain give gave got passed correct completed shot shooting went step
    page question attempt made hit finished satisfaction
    """),
    within=60,
)
ABOUT_EXPIRY = Cue(
    [
        *words("exp exp. expiry expiration expires expire expired expiring"),
        "valid thru",
        "valid until",
        "valid through",
        "good thru",
        "good through",
    ]
)
ABOUT_ODDS = Cue(
    words("odds bet bets bookmakers bookies favourite favorite priced outsider"), within=60
)
ABOUT_RATIOS = Cue(
    words("""
    ratio ratios scale dilute diluted dilution mix odds proportion contrast split leverage titer
    brew
    """),
    within=60,
)
ABOUT_TENNIS = Cue(
    [*words("tennis wimbledon tiebreak tiebreaker tie-break set sets"), "roland garros"], within=60
)
ABOUT_RECORDS = Cue(["record"], between=r"(?:[ ](?:is|of|was|to|now|at|stands)){0,3}:?[ ]")
BEFORE_RECORDS = Cue(
    words("improved improves improve improving moved moving went finished are now retired"),
    between=r"(?:[ ](?:her|him|them))?(?:[ ](?:to|now))?[ ]",
)
ABOUT_BATTING = Cue(words("batting batted bats hitting hit slugging ops obp"), within=30)
ABOUT_CRICKET = Cue(
    words("""
    posted innings wicket wickets overs cricket declared chasing chased stumps odi figures bowled
    """),
    within=80,
)
ABOUT_TENNIS_POINTS = Cue(words("serve serving served deuce point points"))
ABOUT_MATCH_EVENTS = Cue(
    words("goal goals scored header penalty booked substituted equalized equalised card"), within=60
)
ABOUT_SOCCER = Cue(
    words("""
    goal goals header half-time full-time aggregate drew draw premier fc united arsenal liverpool
    chelsea tottenham spurs madrid barcelona bayern stoppage equaliser
    """),
    within=100,
)
ABOUT_POINTS = Cue(
    words("font text type size lead scored bonus worth margin spread heading index"), within=40
)
ABOUT_TIME = Cue(
    words("""
    eta wait waiting takes took take timeout duration layover delay delayed late interval uptime
    lasts lasted runtime ttl expires cook bake simmer boil timer every
    """),
    between=r"(?:[ ](?:is|was|of|for|by|in|to|time|about|around|only|just|now|you|me)){0,3}:?[ ]~?",
)
ABOUT_RACES = Cue(
    words("""
    time times pace lap laps split finished finish ran run clocked record marathon best duration
    runtime length lasts elapsed
    """),
)
ABOUT_HEAT = Cue(
    words("""
    oven bake baking roast preheat heat heated cook fry temperature temperatures temp fever high
    highs low lows thermostat chill store reaches reach degrees weather forecast
    """),
    within=60,
)
ABOUT_CURRENT = Cue(
    words("""
    v volt volts current fuse breaker circuit charger charging draws draw output outlet adapter
    resistor supply rated cord wire
    """),
    within=60,
)
ABOUT_CHEMISTRY = Cue(
    words("solution concentration molarity moles mol acid titrate dilute of"), within=60
)
ABOUT_EYES = Cue(words("vision acuity eye eyes eyesight"), within=60)
ABOUT_PRINTERS = Cue(words("print prints printing printer scans scanner"), within=60)
ABOUT_COLORS = Cue(words("color colour colors colours hex background text css shade"), within=60)
ABOUT_BLOOD = Cue(words("blood donor donors donate"), within=30)
ABOUT_FLIGHTS = Cue(
    words("""
    flight flights fly flies flying airport depart departs departing arrive arrives arriving layover
    connect connects connection lands nonstop
    """),
    within=80,
)
ABOUT_MENUS = Cue(
    words(
        "go open tap click select choose navigate under settings menu file preferences tools edit"
    ),
    within=100,
)

_EARLIER_DATES = r"(?:\d\d?/\d\d?(?:[ ]?[\-–][ ]?|,[ ]|[ ](?:and|or|to)[ ])){0,3}"
BEFORE_DATE = Cue(
    [
        *DAYS,
        *SHORT_DAYS,
        *words("on due between until till dated effective starting date deadline ends"),
    ],
    between=rf"(?:[ ]is)?[.,:]{{0,2}}[ ]{_EARLIER_DATES}",
)

BEFORE_VERSE = Cue(
    words("""
    genesis exodus leviticus deuteronomy psalm psalms proverbs isaiah jeremiah micah matthew mark
    luke john acts romans corinthians galatians ephesians philippians hebrews revelation
    """),
    between="[ ]",
)

BEFORE_DECADES = words("the his her my your their our early late mid from low upper high lower")
NUMBERED_THINGS = words("""
    chapter part book volume act scene section article title phase stage type class grade level
    war bowl episode appendix annex tier division series mark psalm vol schedule unit factor
    algebra calculus physics chemistry quadrant
""")
"""After one of these, a Roman numeral is a plain number."""

RULERS = words("""
    Henry Edward George Charles James William Richard Elizabeth Mary Louis Philip Napoleon Frederick
    Peter Catherine Alexander Nicholas Ivan Paul John Pius Benedict Leo Gregory David Wilhelm Ramses
""")
"""After one of these, even a lone I, V or X is a Roman numeral."""


def range_joint(match: Match) -> str:
    """The word for the dash of the range that `match` is."""
    return "and" if word_before(match) == "between" else "to"


def word_before(match: Match) -> str:
    """In lower case, with any marks that are attached to it."""
    return before(match).removesuffix(" ").rpartition(" ")[2].lower().lstrip("\n(")
