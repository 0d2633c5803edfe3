"""Units and counts that only English abbreviates, or that it writes in several ways."""

from tnplan.tables.common_words import pairs, words
from tnplan.tables.units import PER_UNITS, UNITS, Name

_OTHER_SPELLINGS = pairs("""
    Tbsp tbsp, TBSP tbsp, Tbs tbsp, tbs tbsp, tbsps tbsp, Tsp tsp, TSP tsp, tsps tsp, Oz oz, OZ oz,
    ozs oz, Lb lb, Lbs lb, LB lb, LBS lb, kgs kg, kms km, Km km, yds yd, Hr h, Hrs h, Min min,
    Mins min, MPH mph, KPH kph, MPG mpg, RPM rpm, BPM bpm, FPS fps, gb GB,
    mb MB, kb KB, tb TB, ghz GHz, Ghz GHz, Mhz MHz, hz Hz, kwh kWh, KWh kWh, mah mAh, ug μg, gm g,
    Cal cal, cals cal, sqm ㎡, kmph kph, ltr L, gals gal
""")

_ENGLISH_ONLY = pairs("""
    qt quart, qts quart, wk week, wks week, mo month, mos month, pc piece, pcs piece, pk pack,
    pkg package, doz dozen|dozen, ct count|count, pax passenger, pts point, reb rebound,
    rebs rebound, ast assist, asts assist, stl steal, blk block, ppg point per game|points per game,
    PPG point per game|points per game, bps basis point, bp basis point, kt knot, kts knot, kn knot,
    nmi nautical mile, ac acre, psi P-S-I|P-S-I, dpi D-P-I|D-P-I, ppi P-P-I|P-P-I, Mb megabit,
    Gb gigabit, Kb kilobit, pp page, req request, reqs request, gsm G-S-M|G-S-M,
    inHg inch of mercury|inches of mercury, fpm foot per minute|feet per minute,
    cmH2O centimeter of water|centimeters of water, ppb part per billion|parts per billion,
    wpm word per minute|words per minute, spm step per minute|steps per minute, lx lux|lux,
    mSv millisievert, mOsm milliosmole, MJ megajoule, GJ gigajoule, TWh terawatt hour, pF picofarad,
    mH millihenry|millihenries, Tbps terabit per second|terabits per second, ly light year,
    MBps megabyte per second|megabytes per second, pkt packet, btl bottle, pkgs package,
    yo year old|years old, y/o year old|years old, MP megapixel, lm lumen,
    sqft square foot|square feet, lb-ft pound-foot|pound-feet, ft-lb foot-pound, ft-lbs foot-pound,
    pt pint, c cup, d day, N newton, J joule, A amp, K kelvin|kelvin,
    F degree Fahrenheit|degrees Fahrenheit, C degree Celsius|degrees Celsius
""")

_IN_TWO_PARTS = {
    "fl oz": "fluid ounce",
    "sq ft": "square foot|square feet",
    "sq in": "square inch|square inches",
    "sq mi": "square mile",
    "sq cm": "square centimeter",
    "cu m": "cubic meter",
    "cu yd": "cubic yard",
    "sq yd": "square yard",
    "cu ft": "cubic foot|cubic feet",
    "cu in": "cubic inch|cubic inches",
}
"""The first part may have a full stop of its own."""

ENGLISH_UNITS = {
    **UNITS,
    **{written: UNITS[usual] for written, usual in _OTHER_SPELLINGS.items()},
    **{written: Name(name) for written, name in _ENGLISH_ONLY.items()},
    **{
        written.replace(" ", gap): Name(name)
        for written, name in _IN_TWO_PARTS.items()
        for gap in (" ", ". ", ".")
    },
    "mm Hg": UNITS["mmHg"],
    "° F": UNITS["°F"],
    "° C": UNITS["°C"],
}

DIVISORS = {
    **{written: name for written, name in ENGLISH_UNITS.items() if written not in set("ACFJKNc")},
    **PER_UNITS,
    **{written: Name(name) for written, name in pairs("ea item, pp person, mth month").items()},
}
"""What may follow a slash that means "per"."""

IMPERIAL_UNITS = words(
    "°F ℉ F oz lb lbs cup cups tsp tbsp Tbsp in inch inches ft feet mi mph gal qt"
)
