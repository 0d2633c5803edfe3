"""Mandarin readings. The more particular an expression, the earlier its rule."""

from tnplan.mandarin import (
    abbreviations,
    arithmetic,
    codes,
    dates,
    measures,
    money,
    names,
    quantities,
    scores,
    signs,
    slashes,
    symbols,
    times,
)

BEFORE_MARKUP = [*symbols.BEFORE_MARKUP, *arithmetic.BEFORE_MARKUP]
"""For marks that Markdown would otherwise claim."""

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
    *abbreviations.RULES,
    *signs.RULES,
    *arithmetic.RULES,
    *measures.RULES,
    *quantities.RULES,
    *symbols.RULES,
]
