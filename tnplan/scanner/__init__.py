"""Finds the next piece of text, and decides whether it is complete."""

from tnplan.scanner.dispatch import FIRST_CHINESE, LAST_CHINESE, Choice, Scanner, key_at
from tnplan.scanner.patterns import any_of, compile_pattern, first_of
from tnplan.scanner.rules import LOOKBEHIND, Condition, Kind, Match, Reader, Rule, Rules, before

__all__ = [
    "FIRST_CHINESE",
    "LAST_CHINESE",
    "LOOKBEHIND",
    "Choice",
    "Condition",
    "Kind",
    "Match",
    "Reader",
    "Rule",
    "Rules",
    "Scanner",
    "any_of",
    "before",
    "compile_pattern",
    "first_of",
    "key_at",
]
