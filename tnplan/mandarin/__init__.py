"""Mandarin readings. The more particular an expression, the earlier its rule."""

from tnplan.mandarin import codes, quantities, symbols, times

NUMERIC_RULES = [*times.RULES, *codes.RULES, *quantities.RULES]
RULES = [*NUMERIC_RULES, *symbols.RULES]
