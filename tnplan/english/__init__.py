"""English readings. The more particular an expression, the earlier its rule."""

from tnplan.english import codes, names, quantities, symbols, times

RULES = [
    *times.RULES,
    *codes.RULES,
    *times.LAST_RESORT,
    *quantities.RULES,
    *names.RULES,
    *symbols.RULES,
]
