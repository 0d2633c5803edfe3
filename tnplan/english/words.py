"""The English words for numbers and dates, and the small words that show a sentence's shape."""

from tnplan.tables.common_words import pairs, words

ONES = words("""
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen
""")
TENS = words("twenty thirty forty fifty sixty seventy eighty ninety")
POWERS = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
SHORT_SCALES = pairs("""
    k thousand, m million, mm million, mn million, mil million, b billion, bn billion, t trillion,
    tn trillion, cr crore
""")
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
SHORT_DAYS = {day[:3]: day for day in DAYS} | pairs("Tues Tuesday, Thur Thursday, Thurs Thursday")

SENTENCE_STARTERS = words("""
    The A An It Its This That These Those There Then They He She We You I If In On At As But And So
    For To When What Where Which Who How Why Please Turn Take Let Your Our My His Her Do Is Are
    Would Can Could Should Will Shall Does Did Here After Before Once Also However Just Be Don
""")
"""Capitalized words that are no names, and so show that a sentence has ended."""

SMALL_WORDS = words("""
    a an the and or but nor so of to in on at by for from with without into onto over under as than
    what where how why whose whether however though although unless whereas versus vs
    that which who you your i we they he she it its is are was were be been has have had will would
    can could should may might must do does did if when while because until before after since per
    each every plus minus up down off out back away ago more less extra total today tomorrow
    yesterday now then once twice this these those not left remaining already still between
    free later earlier instead only just about around across behind above below within there here
    long wide tall high deep thick thin apart across short longer wider taller higher lower
    deeper thicker shorter larger smaller bigger further farther north south east west came went
    took gave got made fell rose means gives equals makes works fits needs though although where
    along through against near beyond overnight overall either both all no any rather last next
    stands shows covers weighs costs holds seems sounds suits
    daily yet
    represents corresponds becomes leaves looks
""")
"""Words that are no nouns, and so are not what an amount before them describes."""

DETERMINERS = words("a an the your this that our my his her their its each every one another")

ADJECTIVES = words("""
    flat small large new standard one-time monthly annual daily weekly yearly additional extra
    optional refundable non-refundable single full free quick short long easy typical usual pending
    recent same minimum maximum modest hefty low
""")
"""These often stand between an article and an amount, as in "a flat $5 fee"."""

NOT_PLURALS = words("""
    is was has as its this his us does plus thus always perhaps unless towards afterwards seems
    looks means marks remains shows says gives makes takes comes goes includes ends starts begins
    appears indicates belongs expires
""")

SIZED_NOUNS = words("""
    cans tin jar bottle bag carton pack package packet block cube chunk piece slice strip round
    tablet capsule pill dose vial pan dish tray tub container dumbbell plate repeat interval sprint
    race final run screen monitor display TV charger battery drive batteries
    outlet pajamas reward cable lens bulb glass
    glasses kettle jug tank model plan limit ball recovery recoveries variant version fillet steak
    portion serving sachet stick pot tube roll loaf patty patties walk ride hike loop swim session
    break
""")
"""A measure before one of these gives the size of each, as in "400 g tins"."""

LETTERED_THINGS = words("""
    vitamin hepatitis terminal concourse gate option section appendix series class zone type row lot
    grade group tier level building exhibit division serie
""")
"""A capital after one of these is a letter, and no initial or article."""

BEFORE_AMOUNTS = words("""
    is are costs cost pay paid owe total only nearly almost roughly approximately exactly have has
    need just all than showed shows sold got
""")

COUNTED_NOUNS = words("""
    people users subscribers followers views viewers customers members visitors residents passengers
    downloads copies units shares tokens parameters rows records dollars euros pounds years fans
    Americans Britons Europeans Australians Canadians adults children homes households jobs tourists
""")
"""What is counted in millions and billions."""

PROPER_ADJECTIVES = words("""
    Parmesan Parmigiano Pecorino Greek Dijon Italian French Swiss Spanish Mexican Thai Japanese
    Chinese Korean English American Dutch Worcestershire Kosher Yukon Roma Granny Cheddar Gruyère
    Brussels Sriracha Tabasco Cajun Arborio Basmati Kalamata Monterey Russet Nutella Marsala
""")
"""Capitalized words that go on with a recipe's sentence, as in "8 oz. Greek yogurt"."""
