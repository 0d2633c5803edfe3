"""Which rules apply to the text at hand."""

import string
from collections.abc import Collection, Sequence
from functools import cache

from tnplan import english, mandarin, markup, plain
from tnplan.detection import LanguageDetector
from tnplan.scanner import Rule, Scanner

_BEFORE_CHINESE = r"(?=[ ]?[\p{Han}，。、；：！？])"


class RuleSelector:
    """Keeps `scanner` in step with the language, where the setting lets that change.

    With "auto" it may become any language. With "zh", an English phrase is read in English.
    """

    def __init__(self, setting: str, candidates: Sequence[str]) -> None:
        self._detector: LanguageDetector | None = None
        if setting == "auto":
            self._detector = LanguageDetector(candidates)
        elif setting == "zh":
            self._detector = LanguageDetector(["zh"])
        detector = self._detector
        self.scanner = _scanner_under_auto(detector.language) if detector else _scanner(setting)

    def add(self, piece: str) -> None:
        """Take the written form of each piece, once it has been read."""
        detector = self._detector
        if detector is None or piece == " ":
            return
        before = detector.language
        detector.add(piece)
        if detector.language != before:
            self.scanner = _scanner_under_auto(detector.language)


def warm_up(languages: Collection[str]) -> None:
    """Compile now the patterns that would otherwise be compiled when text first needs them."""
    rule_sets = ["mixed", *languages] if len(languages) > 1 else languages
    for name in rule_sets:
        _scanner(name).compile_for(string.printable + "€¥£—“好")


def _scanner_under_auto(language: str) -> Scanner:
    return _scanner("mixed" if language == "en" else language)


def _scanner(name: str) -> Scanner:
    """For "en", "zh" or "mixed". Any other language has only its markup taken out."""
    return _build_scanner(name if name in ("en", "zh", "mixed") else "other")


@cache
def _build_scanner(name: str) -> Scanner:
    rules: list[Rule] = []
    if name == "mixed":  # English, except for a number that Chinese follows.
        rules += [_only_before_chinese(rule) for rule in mandarin.NUMERIC_RULES]
    if name in ("en", "mixed"):
        rules += english.RULES
    if name == "zh":
        rules += mandarin.RULES
    return Scanner([*markup.RULES, *rules, *plain.RULES])


def _only_before_chinese(rule: Rule) -> Rule:
    return rule._replace(pattern=f"(?>{rule.pattern}){_BEFORE_CHINESE}")
