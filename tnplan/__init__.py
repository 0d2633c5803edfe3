"""Streaming text normalization: text in, stable spoken pieces with their spans out."""

from tnplan.plan import Piece, TNPlan

__all__ = ["Piece", "TNPlan"]
