"""English word tables."""

from tnplan.tables.common_words import pairs, words

ONES = words("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
""")
TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
SCALE_LETTERS = {"k": "thousand", "m": "million", "b": "billion", "bn": "billion", "t": "trillion"}
IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}

MONTHS = words(
    "January February March April May June July August September October November December"
)
SHORT_MONTHS = {month[:3]: month for month in MONTHS if month != "May"} | {"Sept": "September"}
DAYS = words("Monday Tuesday Wednesday Thursday Friday Saturday Sunday")
SHORT_DAYS = {day[:3]: day for day in DAYS} | {"Tues": "Tuesday", "Thurs": "Thursday"}

TITLES = pairs("""
    Mr Mister, Mrs Missus, Ms Miz, Prof Professor, Rev Reverend, Hon Honorable, Gen General,
    Maj Major, Col Colonel, Capt Captain, Lt Lieutenant, Sgt Sergeant, Sen Senator, Gov Governor
""")
TITLES_OR_STREETS = pairs("Dr Doctor, St Saint, Mt Mount")
"""What these are before a name."""

SHORT_STREETS = pairs("""
    Dr Drive, St Street, Ave Avenue, Blvd Boulevard, Rd Road, Ln Lane, Hwy Highway, Pkwy Parkway,
    Ct Court
""")
STREETS = [*SHORT_STREETS, *SHORT_STREETS.values(), "Way", "Place", "Terrace"]
DIRECTIONS = pairs(
    "N North, S South, E East, NW Northwest, NE Northeast, SW Southwest, SE Southeast"
)

CONNECTIVES = pairs("vs versus, e.g for example, i.e that is, approx approximately")
"""Abbreviations that lead into more, so that their full stop never ends a sentence."""

TRAILERS = pairs("""
    etc et cetera, Jr Junior, Sr Senior, Inc Incorporated, Ltd Limited, Corp Corporation,
    Bros Brothers, Dept Department, dept department, Ph.D P H D, lbs pounds
""")
"""Abbreviations whose full stop may end a sentence too."""

BEFORE_NUMBERS = pairs("""
    No number, Nos numbers, Vol volume, Fig figure, Apt apartment, Ste suite, ext extension,
    p page, pp pages
""")
"""Abbreviations only when a number follows."""

STATES = pairs("""
    AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
    DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
    KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
    MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
    NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina,
    ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
    SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
    WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming
""")

SENTENCE_STARTERS = words("""
    The A An It Its This That These Those There Then They He She We You I If In On At As But And So
    For To When What Where Which Who How Why Please Turn Take Let Your Our My His Her Do Is Are
""")
"""Capitalized words that are no names, and so show that a sentence has ended."""

BEFORE_CODES = words("""
    code codes pin passcode password otp zip zipcode postcode order flight ticket tracking
    confirmation reference booking account card id serial license licence plate passport invoice
    policy extension ext dial call phone tel fax mobile ssn isbn uid
""")
"""After one of these, a longer number is read digit by digit."""

BEFORE_YEARS = words(
    "in since until till from by before after during circa year the early late mid of"
)
BEFORE_DECADES = words("the his her my your their early late mid from")
NOT_PLURALS = words("is was has as its this his us does plus thus always")
NUMBERED_THINGS = words("""
    chapter part book volume act scene section article title phase stage type class grade level
    war bowl episode appendix annex tier division series mark psalm vol
""")
"""After one of these, a Roman numeral is a plain number."""

RULERS = words("""
    Henry Edward George Charles James William Richard Elizabeth Mary Louis Philip Napoleon Frederick
    Peter Catherine Alexander Nicholas Ivan Paul John Pius Benedict Leo Gregory David Wilhelm
""")
"""After one of these, even a lone I, V or X is a Roman numeral."""
