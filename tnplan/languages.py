"""Which rules apply to the text at hand."""

from functools import cache

import regex

from tnplan import english, mandarin, plain
from tnplan.scanner import Rule, Scanner

_RULES = {"en": english.RULES, "zh": mandarin.RULES}
_BEFORE_CHINESE = r"(?=[ ]?[\p{Han}，。、；：！？])"
# A lone Greek letter is a symbol, and says nothing about the language around it.
_SCRIPT = regex.compile(r"(?P<en>\p{Latin})|(?P<han>\p{Han})|(?P<other>(?!\p{Greek}$)\p{L})")


@cache
def scanner_for(language: str, detects: bool) -> Scanner:
    rules = _RULES.get(language, [])
    if detects and language == "en":
        chinese = [Rule(f"(?>{r.pattern}){_BEFORE_CHINESE}", r.read) for r in mandarin.RULES]
        rules = chinese + rules
    return Scanner(rules + plain.RULES)


def language_after(piece: str, language: str) -> str:
    """The language in force once `piece` has been read."""
    script = _SCRIPT.match(piece)
    if script is None:
        return language
    if script.lastgroup == "han":  # Japanese and Korean use these characters too.
        return "other" if language == "other" else "zh"
    return str(script.lastgroup)
