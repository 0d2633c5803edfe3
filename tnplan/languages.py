"""Which rules apply to the text at hand."""

import string
from collections.abc import Collection, Sequence
from functools import cache

from tnplan import english, latex, mandarin, markup, plain, run_ons
from tnplan.detection import LanguageDetector
from tnplan.joining import read_alone
from tnplan.markup import citations, ssml, verdicts
from tnplan.scanner import Rule, Scanner
from tnplan.tables.common_words import words
from tnplan.view.stream import View

_CHINESE = r"[\p{Han}，。、；：！？（）]"
_NO_ENGLISH_WORD_YET = r"(?<![ ][a-z]{2}[^\n.!?]{0,40})"
_NAMES_AND_FIGURES = r"(?:[A-Za-z\d+\-=×÷*/:%₀-₉²³]|\.(?![ ])|[ ](?![a-wyz])){1,24}"
_BEFORE_CHINESE = rf"(?=[ ]?{_CHINESE}|{_NO_ENGLISH_WORD_YET}{_NAMES_AND_FIGURES}{_CHINESE})"
"""Chinese comes next, or else after the name that opens a sentence, as in "iPhone 15 Pro 售价"."""

_COMMON_SHAPES = words("0 00 000 0000 00000 0.0 0.00 00.0 0,000 0:00 00:00 0-0 0/0 $0 $00 .")
_SAMPLE = """\
# A sample
<p class="a">It has **bold** &amp; [a link](b), and its
lines are wrapped at
Word 1234 or
第5个。</p><think>So does</think>
"""
"""Reading this compiles the patterns that are no rules."""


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
        self._setting = setting
        self._is_in_formula = False
        detector = self._detector
        self.scanner = _scanner_under_auto(detector.language) if detector else _scanner(setting)

    def add(self, piece: str) -> None:
        """Take the written form of each piece, once it has been read."""
        detector = self._detector
        if self._is_in_formula or len(piece) >= latex.SHORTEST_STRETCH:
            self._follow_formula(piece)
        if detector is None or piece == " ":
            return
        before = detector.language
        detector.add(piece)
        if detector.language != before:
            self.scanner = _scanner_under_auto(detector.language)

    def end_of_plain_chinese(self, text: str, start: int, end: int) -> int:
        """Where the Chinese characters at `start` end that need no rule, and no call to `add`."""
        detector = self._detector
        if self._is_in_formula or (detector is not None and not detector.is_sure_of_chinese):
            return start
        run = self.scanner.plain_chinese.match(text, start, end)
        return run.end() if run else start

    def _follow_formula(self, piece: str) -> None:
        """A formula that is too long for one piece has a scanner of its own for the rest."""
        detector = self._detector
        language = detector.language if detector else self._setting
        is_read = language in ("en", "zh")
        self._is_in_formula = is_read and latex.is_unfinished(piece, self._is_in_formula)
        if self._is_in_formula:
            self.scanner = _formula_scanner(language)
        else:
            self.scanner = _scanner_under_auto(language) if detector else _scanner(language)


def warm_up(languages: Collection[str]) -> None:
    """Compile now the patterns that would otherwise be compiled when text first needs them."""
    rule_sets = ["mixed", *languages] if len(languages) > 1 else languages
    for name in rule_sets:
        scanner = _scanner(name)
        scanner.compile_for(string.printable + "€¥£—“好")
        for number in _COMMON_SHAPES:
            for following in " .,，。好":
                _ = scanner[number + following]
        _ = scanner.plain_chinese
        read_alone(View().feed(_SAMPLE, is_final=True), scanner)


def _scanner_under_auto(language: str) -> Scanner:
    return _scanner("mixed" if language == "en" else language)


def _scanner(name: str) -> Scanner:
    """For "en", "zh" or "mixed". Any other language has only its markup taken out."""
    return _build_scanner(name if name in ("en", "zh", "mixed") else "other")


@cache
def _build_scanner(name: str) -> Scanner:
    before_markup: list[Rule] = []
    rules: list[Rule] = []
    if name != "other":
        before_markup = latex.opening_rules("zh" if name == "zh" else "en", may_switch=name != "en")
    if name == "mixed":  # English, except for an expression that Chinese follows.
        before_markup += map(_only_before_chinese, mandarin.BEFORE_MARKUP)
        rules += map(_only_before_chinese, mandarin.RULES)
    if name in ("en", "mixed"):
        rules += english.RULES
    if name == "zh":
        before_markup += mandarin.BEFORE_MARKUP
        rules += mandarin.RULES
    return Scanner([*before_markup, *_markup_rules(name), *rules, *run_ons.RULES, *plain.RULES])


def _markup_rules(name: str) -> list[Rule]:
    """Those that have something to say, and then those that are silent."""

    def reader(language: str) -> ssml.ReadText:
        return lambda text: read_alone(text, _scanner(language))

    rules: list[Rule] = ssml.alias_rules(reader(name))
    if name == "mixed":
        rules += map(_only_before_chinese, ssml.rules("zh", reader("zh")))
    if name != "other":
        rules += ssml.rules("zh" if name == "zh" else "en", reader(name))
        rules += verdicts.rules(name)
    return [*rules, *citations.RULES, *markup.RULES]


@cache
def _formula_scanner(language: str) -> Scanner:
    return Scanner([*latex.resuming_rules(language), *plain.RULES])


def _only_before_chinese(rule: Rule) -> Rule:
    return rule._replace(followed_by=_BEFORE_CHINESE)
