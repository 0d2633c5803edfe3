"""LaTeX formulas, read as mathematics in English and in Mandarin."""

from tnplan.latex.delimiters import SHORTEST_STRETCH, is_unfinished
from tnplan.latex.rules import opening_rules, resuming_rules

__all__ = ["SHORTEST_STRETCH", "is_unfinished", "opening_rules", "resuming_rules"]
