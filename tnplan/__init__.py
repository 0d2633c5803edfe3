"""Streaming text normalization: text in, stable spoken pieces with their spans out."""

from tnplan.languages import warm_up
from tnplan.plan import LONGEST_HOLD, Piece, TNPlan

__all__ = ["LONGEST_HOLD", "Piece", "TNPlan", "warm_up"]
