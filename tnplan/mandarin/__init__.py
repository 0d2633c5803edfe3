"""Mandarin readings. The more particular an expression, the earlier its rule."""

from tnplan.mandarin import (
    arithmetic,
    codes,
    dates,
    money,
    names,
    quantities,
    scores,
    slashes,
    symbols,
    times,
)

RULES = [
    *codes.ANNOUNCED,
    *dates.RULES,
    *scores.BEFORE_TIMES,
    *times.RULES,
    *scores.RULES,
    *codes.RULES,
    *money.RULES,
    *slashes.RULES,
    *names.RULES,
    *arithmetic.RULES,
    *quantities.RULES,
    *symbols.RULES,
]
