"""Marks the letters in English text that espeak would not say by their names.

espeak takes every "a" that a word follows for the article, so "vitamin A daily" comes out with
"uh". It says the letter's name if a hyphen is attached, and the hyphen itself makes no sound.
"""

import regex

from tnplan.english.capitals import SHORT_WORDS, WORDS_WHEN_SHOUTED, is_initialism
from tnplan.english.words import LETTERED_THINGS
from tnplan.scanner import any_of
from tnplan.tables.common_words import words

_NEVER_AFTER_THE_ARTICLE = any_of(
    words("""
    a an the and or nor but is isn't was are were has had have does did to through of in on at for
    from with by as if then than that when because equals squared cubed divided versus would should
    could stands comes gives goes overall
    """)
)
_OPERATOR = "(?:plus|minus|times|over)"
_OPERAND = r"(?:\p{L}|one|two|three|four|five|six|seven|eight|nine|ten)\b(?!['’\-])"
_OPENING_MARKS = r"""["'“‘(]"""

_CASES = (
    # What follows cannot follow an article: "A and B", "a squared", "A B C" or "a plus b".
    rf"[Aa](?=[ ]+{_NEVER_AFTER_THE_ARTICLE}\b(?!-))",
    r"A(?=[ ]+(?!U [SKN]\b)\p{L}(?![\w'’\-]))",
    rf"[Aa](?=[ ]+{_OPERATOR}[ ]+{_OPERAND})",
    # It is quoted or bracketed alone, or has a slash after it: "(a)" or "A/B".
    r"""[Aa](?=["”)/]|['’](?!\w))""",
    # It names one of several, even in a title: "Vitamin A Deficiency".
    rf"(?<=\b(?i:{any_of(LETTERED_THINGS)})[ ]+)A",
    # It ends a spelled word, or stands inside one: "E-T-A" or "twenty-three-A".
    r"(?<=\b[A-HJ-Z][ ]|\b[A-Z]-)A|(?<=\w-)A(?!-)",
    # Inside a sentence the article is a capital only in a title, where the next word is one too.
    rf"(?<=[\w,&/+=][ ]*)A(?![ ]+{_OPENING_MARKS}?\p{{Lu}}\p{{L}})",
    r"(?<=\b\p{Ll}[\w\-]*,?[ ]+)A",
)
_LETTER_A = regex.compile(rf"\b(?=[Aa]\b(?!['’]\w))(?:{'|'.join(_CASES)})-?")
_HYPHEN_BEFORE_A = regex.compile(r"-(?=A- )")
_AM_AFTER_AN_HOUR = regex.compile(r"(?<=\p{Ll} )AM\b")
"""Among other capitals, espeak takes it for the verb."""

_A_IN_MIXED_CASE = regex.compile(r"(?<=\p{Ll})A\b")
"""As in "HbA", which espeak splits into two words."""

_CAPITALS = regex.compile(
    r"\b(?:(?<=[Tt]he )|(?!WHO))(?P<word>[A-Z]{3,5})(?P<ending>['’]?s)?\b(?!['’]\w)"
)


def mark_letters(text: str) -> str:
    """Spell out initialisms, and make each A that is a letter a word of its own with a hyphen."""
    text = _AM_AFTER_AN_HOUR.sub("A-M", text)
    text = _A_IN_MIXED_CASE.sub("-A", text)
    text = _mark_letter_a(text)
    return _CAPITALS.sub(_word_or_letters, text)


def _mark_letter_a(text: str) -> str:
    return _HYPHEN_BEFORE_A.sub(" ", _LETTER_A.sub("A- ", text))


def _word_or_letters(capitals: regex.Match[str]) -> str:
    word = capitals["word"]
    if word in SHORT_WORDS or word in WORDS_WHEN_SHOUTED:
        return capitals[0].lower()  # espeak would spell "PIN" and "RAM".
    if not is_initialism(word):
        return capitals[0]
    letters = _mark_letter_a("-".join(word))
    return letters.rstrip("- ") + "'s" if capitals["ending"] else letters
