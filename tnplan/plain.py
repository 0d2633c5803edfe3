"""Text that is read as written or not at all, in any language. These rules come last."""

from tnplan.scanner import Match, Rules

LETTER = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}]]"
"""A letter of a script that puts spaces between words."""

WORD_END = rf"(?!{LETTER})"

_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
_INVISIBLE = r"[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\p{Emoji_Modifier}\u20e3]"
_NEWLINE = r"[\n\v\f\x85\u2028\u2029]"

_GREEK, _NOT_GREEK = r"[\p{L}&&\p{Greek}]", rf"[{LETTER}--\p{{Greek}}]"  # Two words in "mcΔT".


def _word(letter: str) -> str:
    return rf"{letter}(?:{letter}|\p{{M}}|['’\-](?={letter})){{0,63}}"


RULES = Rules()
RULES.fixed(_NEWLINE, _NEWLINE, "\n")
RULES.fixed(r"\r", r"\r", "")
RULES.fixed(r"[\s--[ ]]", r"\s", " ")
RULES.fixed(r"\p{Regional_Indicator}", r"\p{Regional_Indicator}{1,2}", "")
RULES.fixed(r"[\p{Extended_Pictographic}--\p{L}]", rf"{_PICTURE}(?:\u200d{_PICTURE}){{0,7}}", "")
RULES.fixed(_INVISIBLE, _INVISIBLE, "")


@RULES.of(r"(?s:.)", r"(?s:.)")
@RULES.of(r"\d", r"\d(?:[.,]?\d){0,31}")
@RULES.of(_GREEK, _word(_GREEK))
@RULES.of(_NOT_GREEK, _word(_NOT_GREEK))
def _as_written(match: Match) -> str:
    return match[0]
