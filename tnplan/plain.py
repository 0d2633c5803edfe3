"""Text that is read as written or not at all, in any language."""

from tnplan.scanner import Match, Rule

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
LETTER = rf"[\p{{L}}--{_UNSPACED}]"
"""A letter of a script that puts spaces between words."""

_WORD = rf"{LETTER}(?:{LETTER}|\p{{M}}|['’\-](?={LETTER})){{0,63}}"
_PICTURE = r"\p{Extended_Pictographic}[\ufe0e\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]{0,8}"
_EMOJI = rf"\p{{Regional_Indicator}}{{1,2}}|{_PICTURE}(?:\u200d{_PICTURE}){{0,7}}"
_EMPHASIS = r"`|(?<!\d[ ]?)\*|\*(?![ ]?\d)|(?<=(?:^|\n)#{0,5})#(?=[# ])"


def as_written(match: Match) -> str:
    return match[0]


def silent(match: Match) -> str:
    return ""


RULES = [
    Rule(_WORD, as_written),
    Rule(r"\d(?:[.,]?\d){0,31}", as_written),
    Rule(r"[\n\v\f\x85\u2028\u2029]", lambda _: "\n"),
    Rule(r"\s", lambda _: " "),
    Rule(_EMOJI, silent),
    Rule(_EMPHASIS, silent),
    Rule(r"[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Variation_Selector}\p{Emoji_Modifier}]", silent),
    Rule(r"(?s:.)", as_written),
]
