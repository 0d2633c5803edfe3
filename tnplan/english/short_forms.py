"""Abbreviations and what they stand for, grouped by what must stand beside them."""

from tnplan.tables.common_words import pairs, words

TITLES = pairs("""
    Mr Mister, Mrs Missus, Ms Miz, Prof Professor, Rev Reverend, Hon Honorable, Gen General,
    Maj Major, Col Colonel, Capt Captain, Lt Lieutenant, Sgt Sergeant, Sen Senator, Gov Governor,
    Rep Representative, Pres President, Drs Doctors, Cpl Corporal, Adm Admiral, Fr Father
""")
TITLES_OR_STREETS = pairs("Dr Doctor, St Saint, Mt Mount, Ft Fort")
"""What these are before a name."""

SHORT_STREETS = pairs("""
    Dr Drive, St Street, Ave Avenue, Blvd Boulevard, Rd Road, Ln Lane, Hwy Highway, Pkwy Parkway,
    Ct Court, Pl Place, Sq Square, Cir Circle, Ter Terrace, Fwy Freeway, Expy Expressway
""")
STREETS = [*SHORT_STREETS, *SHORT_STREETS.values(), *words("Way Plaza Loop Trail Crescent")]
DIRECTIONS = pairs("""
    N North, S South, E East, W West, NW Northwest, NE Northeast, SW Southwest, SE Southeast
""")

CONNECTIVES = pairs("""
    vs versus, e.g for example, i.e that is, approx approximately, incl including, excl excluding,
    esp especially, cf compare, a.k.a A-K-A, aka A-K-A, w/o without, b/c because, c/o care of,
    attn attention
""")
"""Abbreviations that lead into more, so that their full stop never ends a sentence."""

LEADERS = pairs("""
    min minimum, max maximum, est estimated, exp expires, ref reference, conf confirmation,
    reg regular, orig originally, temp temperature, tel telephone, bal balance, avail available,
    dep departs, arr arrives, med medium, lg large, sm small, doz dozen, adj adjusted
""")
"""Abbreviations only with their full stop, in the middle of a sentence."""

NAME_TRAILERS = pairs("""
    Jr Junior, Sr Senior, Inc Incorporated, Ltd Limited, ltd limited, oz ounces, Corp Corporation,
    Bros Brothers, Univ University, Assn Association, Intl International, Int'l International,
    Ph.D P H D, Utd United,
    Mfg Manufacturing, Assoc Association, Natl National, Hosp Hospital, Ctr Center, Svc Service,
    WWII World War Two, WWI World War One, Rx prescription,
    YoY year over year, MoM month over month, QoQ quarter over quarter, Ctrl Control, CTRL Control,
    Cmd Command, Esc Escape
""")
TRAILERS = pairs("""
    etc et cetera, dept department, appt appointment, acct account, amt amount, qty quantity,
    pkg package, avg average, govt government, misc miscellaneous, pmt payment, txn transaction,
    bldg building, mgmt management, intl international, lbs pounds, tbsp tablespoon,
    tsp teaspoon, hrs hours, mins minutes, yrs years, wks weeks, pcs pieces, pts points, ea each,
    mgr manager, asst assistant, ctrl control, asap A-S-A-P
""")
"""Abbreviations whose full stop may end a sentence too. These may start with a capital as well."""

BEFORE_NUMBERS = pairs("""
    No number, Nos numbers, Vol volume, Fig figure, Ext extension, p page, pp pages,
    Pg page, Ch chapter, Chap chapter, Sec section, Eq equation, Ex exercise, Art article,
    Para paragraph, Ver version, Ep episode, Fl floor, Op opus, Pt part
""")
"""Abbreviations only when their full stop and a number follow."""

BEFORE_LABELS = pairs(
    "Apt apartment, Ste suite, Rm room, Rte route, Rd round, Wk week, Hwy highway, Flt flight"
)
"""The same, but they need no full stop."""

LATIN = pairs("""
    b.i.d twice a day, t.i.d three times a day, q.i.d four times a day, q.d once a day,
    p.r.n as needed, q.h.s at bedtime, p.o by mouth, p.a per annum
""")

STATES = pairs("""
    AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
    DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
    KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
    MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada,
    NH New Hampshire, NJ New Jersey, NM New Mexico, NY New York, NC North Carolina,
    ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island,
    SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia,
    WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming, DC D C
""")
