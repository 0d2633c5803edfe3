"""Mandarin readings."""

from tnplan.mandarin.rules import RULES

__all__ = ["RULES"]
