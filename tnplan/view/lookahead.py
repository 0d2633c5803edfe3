"""Matching on text that may yet grow."""

import regex

from tnplan.scanner import compile_pattern


class Undecided(Exception):
    """The answer depends on text that has not come."""


class Ahead:
    """The text from some place on."""

    def __init__(self, text: str, start: int, is_final: bool) -> None:
        self.text = text
        self.start = start
        self.is_final = is_final

    def match(self, pattern: str) -> regex.Match[str] | None:
        """Raises Undecided if later text could change the outcome."""
        if not self.is_final:
            undecided = compile_pattern(f"(?>{pattern})(*FAIL)")
            if undecided.match(self.text, self.start, partial=True):
                raise Undecided
        return compile_pattern(pattern).match(self.text, self.start)

    def after(self, match: regex.Match[str]) -> "Ahead":
        return Ahead(self.text, match.end(), self.is_final)
