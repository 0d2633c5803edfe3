"""Respells the Latin letters inside a Mandarin sentence, so that espeak says them as meant.

espeak expects English. To it the "CA" of a flight is "kah", the "AB" of a triangle is "ab", and
"sin" is a wrong. An English phrase inside the sentence is left to it.
"""

import regex

from tnplan.scanner import any_of
from tnplan.tables.common_words import words

_LETTERS = regex.compile(r"(?<![\p{L}'’])[A-Za-z]+(?![\p{L}'’])")
_ENGLISH_PHRASE = regex.compile(r"[A-Za-z][a-z]+[ ](?:[a-z]{2}|a\b)|\b(?:I|an?|A)[ ][a-z]{3}")
_LETTER_NAMES = {"A": "eigh", "I": "eye"}
"""espeak takes these two for words, and leaves them unstressed."""

_FUNCTIONS = {"sin": "sine", "cos": "co-sine", "tan": "tangent", "cot": "co-tangent"}
_FUNCTION = regex.compile(rf"(?P<name>{any_of(_FUNCTIONS)})(?P<variable>[A-Zxy]?)")
_AFTER_A_FUNCTION = any_of(words("西塔 阿尔法 贝塔 派 负 括号 平方 的平方 函数 值"))
_ARGUMENT = regex.compile(
    rf"[ ]?(?:[A-Za-z](?![a-z])|[(（零一二三四五六七八九十]|{_AFTER_A_FUNCTION})"
)

_OPERATOR = any_of(words("加 减 乘 除以 等于 大于 小于 根号 分之 的平方 的立方"))
_NUMERAL = "[一二三四五六七八九十]"
_FIGURE = any_of(words("角 形 线 线段 平面 圆 弧 边 向量 棱 锥 柱 体"))
_AFTER_AN_OPERATOR = regex.compile(rf"(?:{_OPERATOR}|{_NUMERAL})$")
_BEFORE_AN_OPERATOR = regex.compile(_OPERATOR)
_AFTER_A_FIGURE = regex.compile(rf"{_FIGURE}[ ]?$")
_WORDS_AFTER_NUMBERS = set(words("pro max air bit app pin dip psi ppi fan hex gen day top win ace"))

_ELEMENTS = words("Li Na Mg Al Si Cl Ca Cr Mn Fe Ni Cu Zn Br Ag Ba Au Hg Pb Pt Sn Ti Ne Ar")
_COMPOUND = regex.compile(rf"[HCNOSPKFI]{{0,3}}(?:{any_of(_ELEMENTS)}[HCNOSPKFI]{{0,3}})+")
_ALSO_NAMES = ("Li", "Al", "Si", "Ni", "Ba")

_CONTEXT = 6  # Characters on either side.


def respellings(text: str, start: int, end: int) -> dict[str, str]:
    """For the words of the Latin run `text[start:end]` that need one."""
    run = text[start:end]
    if _ENGLISH_PHRASE.search(_FUNCTION.sub("", run)):
        return {}
    found = {"/": " "}
    for word in _LETTERS.finditer(run):
        before = text[max(start + word.start() - _CONTEXT, 0) : start + word.start()]
        after = text[start + word.end() : start + word.end() + _CONTEXT]
        function = _FUNCTION.fullmatch(word[0])
        if function and (function["variable"] or _ARGUMENT.match(after)):
            found[word[0]] = f"{_FUNCTIONS[function['name']]} {_spelled(function['variable'])}"
        elif _is_spelled(word[0], before, after):
            found[word[0]] = _spelled(word[0])
    return found


def respell(text: str, respelled: dict[str, str]) -> str:
    """Apply the result of `respellings` to its run, or to one word of it."""
    text = text.replace("/", respelled.get("/", "/"))
    return _LETTERS.sub(lambda word: respelled.get(word[0], word[0]), text)


def _is_spelled(word: str, before: str, after: str) -> bool:
    if len(word) == 1 or (_COMPOUND.fullmatch(word) and word not in _ALSO_NAMES):
        return True
    if word.isupper():
        is_figure = len(word) <= 6 and _AFTER_A_FIGURE.search(before) is not None
        return len(word) == 2 or len(set(word)) == 1 or is_figure
    is_in_a_formula = _AFTER_AN_OPERATOR.search(before) or _BEFORE_AN_OPERATOR.match(after)
    is_product = len(word) <= 3 and word.islower() and word not in _WORDS_AFTER_NUMBERS
    return bool(is_in_a_formula) and is_product and word not in ("log", *_FUNCTIONS)


def _spelled(letters: str) -> str:
    return " ".join(_LETTER_NAMES.get(letter, letter) for letter in letters.upper())
