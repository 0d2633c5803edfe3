"""The words that show what a number is: a code, a label, a score, a date or a sum."""

from tnplan.cues import Cue
from tnplan.english.words import DAYS, SHORT_DAYS
from tnplan.scanner import Match, any_of, before
from tnplan.tables.common_words import words

_MARKS = r"[:#*`\"'“(.…•=\n ]{1,8}"
_NUMBER_SIGN = r"(?i:\.?[ ]?(?:numbers?|nos?\.|num\.?|ids?|\#))"
_LINKS = any_of(
    words("""
    is are was were us me them at on in with to of be will should now your our the number numbers
    no. reads as directly either toll-free free
    """)
)
_EARLIER_CODES = r"(?:[A-Z\d][A-Z\d\-]{2,15}(?:,[ ]|,?[ ](?:or|and|to)[ ])){0,4}"
"""The first codes of a list, whose cue holds for the last one too."""

_PREFIX = r"(?:[A-Z]{1,3}[ \-]?)?"

_SECRETS = [
    *words("code codes pin pins passcode password otp cvv cvc digits zip zipcode postcode"),
    *("last four", "last 4"),
]
_ALWAYS_CODES = [
    *_SECRETS,
    *words("""
    extension id ids serial ssn isbn issn uid imei sku upc rx tracking confirmation reference
    routing iban clabe bsb mrn npi ein pid vin phone tel telephone fax mobile dial chmod permissions
    ending hotline helpline lifeline voicemail combination squawk
    """),
    *("ends in", "ends with", "starts with", "starting with", "beginning with"),
]
_SOMETIMES_CODES = words("""
    order orders flight flights ticket tickets booking account accounts acct card cards license
    licence plate passport invoice invoices policy claim case check cheque prescription
    prescriptions member membership transaction receipt item batch lot reservation incident bug pr
    visa mastercard amex checking savings call calling text texting ring ext ref conf employee
    patient customer student request confirmation rma po
""")

CODE = Cue(
    _ALWAYS_CODES,
    within=64,
    between=rf"(?!\.[ \n]\Z)(?:[ ](?i:{_LINKS})){{0,4}}{_MARKS}{_EARLIER_CODES}{_PREFIX}",
)
"""What follows is read digit by digit: "your PIN is now 4417"."""

CODE_OR_COUNT = Cue(
    _SOMETIMES_CODES,
    within=64,
    between=rf"(?:[ ](?:us|me|them))?(?:[ ](?:at|on))?{_NUMBER_SIGN}?{_MARKS}{_EARLIER_CODES}{_PREFIX}",
)
"""The same, unless the number counts something: "order 4417", but "order 500 chairs"."""

NAMED_NUMBER = Cue(
    words("number numbers"), within=64, between=rf"(?:,|[ ](?:is|are|was))?{_MARKS}{_EARLIER_CODES}"
)
SECRET_IS = Cue(_SECRETS, within=64, between=r"[^.\n]{0,56}(?:[ ](?:is|are|was|to|be)|:)[ ]")
"""As in "the code that we sent to your phone is 4417"."""

ABOUT_CODES = Cue(
    [
        *_ALWAYS_CODES,
        *_SOMETIMES_CODES,
        *words("number numbers reply sms enter verification set model part"),
    ],
    within=80,
)
ABOUT_CALLS = Cue(words("call calling dial text ring phone contact emergency emergencies"), 80)
ABOUT_CARDS = Cue(words("card cards account accounts number visa mastercard amex phone"), 80)

_LABELS = words("""
    room rooms rm suite ste apt apartment unit cabin stateroom locker bus route rte highway hwy interstate
    exit form forms error errors status http port ports cessna tcp udp boeing airbus embraer rtx gtx rx geforce
    radeon ryzen model series s&p ftse nikkei russell fortune section rule channel box platform gate
    train windows office microsoft math bio chem econ psych physics biology chemistry cs iso rfc
    indy daytona levi's formula build vlan
""")
LABEL = Cue(
    [*_LABELS, "error code", "status code", "response code", "exit code"],
    within=48,
    between=rf"{_NUMBER_SIGN}?\.?:?[ /]\#?{_EARLIER_CODES}",
)
"""What follows is read in pairs of digits: "room four twelve"."""

PLACE = Cue(
    words("""
    seat seats gate gates row rows room apt apartment unit flat suite exit terminal platform section
    size sizes figure fig table question problem exercise form class grade bus route stage type
    runway level model cabin berth car coach bay lot part step line box schedule
    """),
    between=r"\.?(?:[ ](?:is|are|number|to|now|from)){0,3}:?[ ](?:\d\w{1,3}(?:,[ ]|,?[ ](?:and|or|to)[ ]|[/–\-])){0,4}",
)
"""A letter after the number is a letter, and no unit: "seat 23F"."""

ABOUT_SEATS = Cue(words("seat seats seated aisle window row gate"), 60)

_MATH_WORDS = words("""
    = ^ ÷ √ solve solving simplify simplifies simplified equation equals equal fraction
    fractions numerator denominator multiply multiplied multiplying divide divided dividing subtract
    subtracting sum product quotient probability derivative integral slope factor factors expression
    evaluate calculate compute reciprocal reduces decimal answer polynomial coefficient function
    factorial square root prime remainder expand differentiate
""")
ABOUT_MATH = Cue([*_MATH_WORDS, " + "], within=80)
SUM = Cue(
    [*words("calculate compute evaluate subtract solve simplify = + × ÷"), "what is", "what's"], 24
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
ABOUT_ODDS = Cue(words("odds bet bets bookmakers bookies favourite favorite priced outsider"), 60)
ABOUT_RATIOS = Cue(
    words("""
    ratio ratios scale dilute diluted dilution mix odds proportion contrast split leverage titer
    """),
    within=60,
)
ABOUT_TENNIS = Cue(
    [*words("tennis wimbledon tiebreak tiebreaker tie-break set sets"), "roland garros"], 60
)
ABOUT_RECORDS = Cue(["record"], between=r"(?:[ ](?:is|of|was|to|now|at|stands)){0,3}:?[ ]")
BEFORE_RECORDS = Cue(
    words("improved improves improve improving moved moving went finished are now"),
    between=r"(?:[ ](?:her|him|them))?(?:[ ](?:to|now))?[ ]",
)
ABOUT_BATTING = Cue(words("batting batted bats hitting hit slugging ops obp"), 30)
ABOUT_CRICKET = Cue(
    words(
        "posted innings wicket wickets overs cricket declared chasing chased stumps odi t20 figures bowled"
    ),
    80,
)
ABOUT_TENNIS_POINTS = Cue(words("serve serving served deuce point points"))
ABOUT_FOOTBALL = Cue(
    words("goal goals scored header penalty booked substituted equalized equalised card"), 60
)
ABOUT_SOCCER = Cue(
    words("""
    goal goals header half-time full-time aggregate drew draw premier fc united arsenal liverpool
    chelsea tottenham spurs madrid barcelona bayern stoppage equaliser
    """),
    within=100,
)
ABOUT_POINTS = Cue(
    words("font text type size lead scored bonus worth margin spread heading index"), 40
)
ABOUT_TIME = Cue(
    words("""
    eta wait waiting takes took take timeout duration layover delay delayed late interval uptime
    lasts lasted runtime ttl expires cook bake simmer boil timer every
    """),
    within=16,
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
ABOUT_CHEMISTRY = Cue(words("solution concentration molarity moles mol acid titrate dilute of"), 60)
ABOUT_EYES = Cue(words("vision acuity eye eyes eyesight"), 60)
ABOUT_PRINTERS = Cue(words("print prints printing printer scans scanner"), 60)
ABOUT_COLORS = Cue(words("color colour colors colours hex background text css shade"), 60)
ABOUT_BLOOD = Cue(words("blood donor donors donate"), 60)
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
    100,
)

BEFORE_DATE = Cue(
    [
        *DAYS,
        *SHORT_DAYS,
        *words("on due between until till dated effective starting date deadline ends"),
    ],
    between=r"(?:[ ]is)?[.,:]{0,2}[ ](?:\d\d?/\d\d?(?:[ ]?[\-–][ ]?|,[ ]|[ ](?:and|or|to)[ ])){0,3}",
)
BETWEEN = Cue(["between"], between=r"[ ][$€£]?[\d:.,]{1,12}[ ]?[\w.%°]{0,4}[ ]?")
"""The dash after one amount is "and"."""

BEFORE_VERSE = Cue(
    words("""
    genesis exodus leviticus deuteronomy psalm psalms proverbs isaiah jeremiah micah matthew mark
    luke john acts romans corinthians galatians ephesians philippians hebrews revelation
    """),
    between="[ ]",
)

BEFORE_YEARS = words("""
    in since until till from by before after during circa year the early late mid of fiscal
""")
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


def word_before(match: Match) -> str:
    """In lower case, with any marks that are attached to it."""
    return before(match).removesuffix(" ").rpartition(" ")[2].lower().lstrip("\n(")
