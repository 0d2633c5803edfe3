"""English readings. The more particular an expression, the earlier its rule."""

from tnplan.english import (
    abbreviations,
    arithmetic,
    codes,
    computing,
    dates,
    integers,
    letters,
    money,
    phones,
    quantities,
    romans,
    scores,
    slashes,
    symbols,
    times,
)

RULES = [
    # Shapes that can be only one thing.
    *quantities.MARKERS,
    *dates.RULES,
    *computing.RULES,
    *times.RULES,
    *phones.RULES,
    *money.RULES,
    *codes.RULES,
    *integers.BEFORE_MEASURES,
    *arithmetic.BEFORE_MEASURES,
    *scores.RULES,
    *slashes.RULES,
    # A number with a unit is an amount. One without may be a code or a year.
    *quantities.RULES,
    *integers.RULES,
    *quantities.LAST_RESORT,
    # Words and signs.
    *abbreviations.RULES,
    *romans.RULES,
    *arithmetic.RULES,
    *letters.RULES,
    *symbols.RULES,
]
