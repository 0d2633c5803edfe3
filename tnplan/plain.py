"""Text that is read as written or not at all, in any language. These rules come last."""

from tnplan.scanner import Match, Rules

LETTER = r"[\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}]]"
"""A letter of a script that puts spaces between words."""

WORD_END = rf"(?!{LETTER})"

_EMOJI = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
_INVISIBLE = r"[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\p{Emoji_Modifier}\u20e3\ufffc]"
_NEWLINE = r"[\n\v\f\x85\u2028\u2029]"

# Greek letters make words of their own, so that the Δ of "mcΔT" can be read as a symbol.
_GREEK = r"[\p{L}&&\p{Greek}]"
_NOT_GREEK = rf"[{LETTER}--\p{{Greek}}]"


def _word(letter: str) -> str:
    """A pattern for letters with their accents, and the apostrophes and hyphens between them."""
    return rf"{letter}(?:{letter}|\p{{M}}|['’\-](?={letter})){{0,63}}"


RULES = Rules()
RULES.fixed(_NEWLINE, _NEWLINE, "\n")
RULES.fixed(r"[\s--[ ]]", r"\s", " ")
# Flags, emoji with all that is joined to them, and invisible characters are silent.
RULES.fixed(r"\p{Regional_Indicator}", r"\p{Regional_Indicator}{1,2}", "")
RULES.fixed(r"[\p{Extended_Pictographic}--\p{L}]", rf"{_EMOJI}(?:\u200d{_EMOJI}){{0,7}}", "")
RULES.fixed(_INVISIBLE, _INVISIBLE, "")
# The bar of an absolute value, in a language that has no words for it.
RULES.fixed(r"\|", r"\|", ",")


@RULES.of(r"(?s:.)", r"(?s:.)", kind="plain")
@RULES.of(r"\d", r"\d(?:[.,]?\d){0,31}", kind="plain")
@RULES.of(_GREEK, _word(_GREEK), kind="plain")
@RULES.of(_NOT_GREEK, _word(_NOT_GREEK), kind="plain")
def _as_written(match: Match) -> str:
    """A word, a number that no language reads, or failing those any one character."""
    return match[0]
