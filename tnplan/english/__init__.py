"""English readings."""

from tnplan.english.rules import RULES

__all__ = ["RULES"]
