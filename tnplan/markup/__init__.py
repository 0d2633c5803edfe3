"""Rules for what marks a text up. Tags and bold are gone by then: `tnplan.view` takes them out."""

from tnplan.markup.markdown import RULES, SPELLED, mark_name

__all__ = ["RULES", "SPELLED", "mark_name"]
