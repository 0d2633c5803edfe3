"""Tells a hard wrap, which is only a space, from a line end that parts two things.

A wrapped line was broken because it was full. The items of a list, an address or a poem stand on
short lines of their own, and most often each begins as the one before it did.
"""

from typing import NamedTuple

import regex

from tnplan.boundaries import Boundary, final_boundary
from tnplan.english import short_forms
from tnplan.english.words import SENTENCE_STARTERS, SHORT_MONTHS
from tnplan.tables.common_words import words
from tnplan.tables.units import UNITS
from tnplan.view.lookahead import Ahead

# Widths are in columns, of which a Chinese character takes two.
_FULL_WIDTH = 50
_FULL_CHINESE_WIDTH = 28
_LONGEST_LOWER_CASE_ITEM = 30
_RAGGED_MARGIN = 12
"""The lines of one wrapped paragraph differ in width by about this much."""

# These two are in characters.
_LONGEST_CHINESE_VERSE = 8
_SHORTEST_CHINESE_WRAP = 4

_ENDS_NO_LINE = frozenset(
    words("a an the of and or nor but my your our their its than per very whose into")
)
_RARELY_ENDS_A_LINE = _ENDS_NO_LINE | frozenset(
    words("""
        to in on at by for from with about as is are was were be been has have had will would can
        could should may that which when if his her this these those until since over under between
    """)
)
_ENDS_NO_CHINESE_LINE = "的是在和与及或把被对从为向给将比于以而但并第约共达至到"
_STARTERS = frozenset([*SENTENCE_STARTERS, *words("Next Finally Lastly By Thanks")]) - {"I"}

_LEADS_ON = frozenset(
    [*short_forms.TITLES, *short_forms.TITLES_OR_STREETS, *short_forms.CONNECTIVES]
)
"""Abbreviations whose full stop ends no sentence."""

_NAMES_A_NUMBER = frozenset([*short_forms.BEFORE_NUMBERS, *SHORT_MONTHS])
_ABBREVIATIONS = _LEADS_ON | _NAMES_A_NUMBER | {*short_forms.TRAILERS, *short_forms.NAME_TRAILERS}

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\uff01-\uff60]"
_LABEL = r"\p{L}[\p{L} ]{0,20}(?::[ *]|：)"

_IS_UNSPACED = regex.compile(_UNSPACED)
_STANDS_ALONE = regex.compile(
    r"(?:.*\w[.!?:。：]#)?#{1,6}[ ]|\||```|~~~|[\-*_=]{3,}$|\[![A-Z]+\]$|.*[|✅❌✓✔✗]\ufe0f?$"
    r"|(?:\$\$.*)?\$\$$|\\\[$|(?:\\\[.*)?\\\]$"  # A displayed formula, or one of its delimiters.
)
_LIST_ITEM = regex.compile(r"[\-*+•·][ ]|\d{1,3}[.)、](?!\d)")
_LABELLED = regex.compile(rf"(?:[\-*+•·][ ])?{_LABEL}")
_LAST_WORD = regex.compile(r"[\p{Latin}.'’]*", regex.REVERSE)
_INITIALS = regex.compile(r"(?:\p{L}\.){2,}|(?![AI])\p{Lu}\.")
_UNIT_WITH_STOP = regex.compile(r"\d[ ]?(?:fl\.?[ ])?(?P<unit>[a-z]{2,4})\.$")
_INNER_STOP = regex.compile(r"\p{Ll}{2}[.!?][ ]+\p{Lu}|[。！？]\p{Han}")
_LOWER_CASE_WORD = regex.compile(r"\b\p{Ll}{2,}")

# The rest are patterns for what comes after the line end.
_INDENT = r"\r?\n?[ \t]{0,48}"
_QUOTE_MARKS = r"(?:>[ ]?){0,4}"
_INLINE_TAGS = "a|b|i|u|em|strong|code|span|spell|say-as|sub|emphasis|prosody|mark"
_NEW_BLOCK = (
    r"[\s|>\p{So}•·]|[\-*+][ ]|#{1,6}[ ]|```|~~~|[\-*_=]{3}|\$\$|\\[\[\]]|[a-z][.)][ ]"
    r"|\[[^\]\n ]{1,30}\]:|\[\d{1,3}\][ ]\p{Lu}"
    r"|\*\*[^*\n]{1,24}(?:[:：]\*\*|\*\*[:：])"  # A label in bold,
    r"|\p{Lu}\p{Ll}{2,7}[ ]\d\d?:[ ]|第\w{1,3}[步章条天点]："  # or one such as "Step 2:".
    rf"|<(?!/?(?i:{_INLINE_TAGS})[ >/])"
    r"|[一二三四五六七八九十]{1,2}、|（[\d一二三四五六七八九十]{1,2}）|\Z"
)
_LIST_NUMBER = r"(?P<number>\d{1,3})(?:[.)](?=[ \p{Han}])|、)"
_OPENERS = r"""(?:[*_`"'“‘(\[!]|</?[A-Za-z\-]{1,8}(?:[ ][^<>\n]{0,80})?>){0,4}"""
_FIRST = rf"{_OPENERS}(?P<first>\p{{Lu}}[\p{{L}}\d\-]{{0,7}}|.|)"
_ONE_WORD_LINE = r"\p{L}{1,20}\r?\n(?=\S)"
_FOUR_WORDS = r"(?:[^\s.!?]{1,20}[ ]){4}"
_WORD_WITHOUT_STOP = r"(?:[^\s.!?:]|\.(?=\d)){1,14}"
_COUNTED_ITEM = rf"(?P<text>{_WORD_WITHOUT_STOP}(?:[ ]{_WORD_WITHOUT_STOP}){{1,3}})(?:[\r\n]|\Z)"
"""A whole line such as "2 cups flour"."""

_NEXT_LINE = (
    r"(?P<text>[^\r\n]{0,56}?)"
    r"(?:(?P<stop>[.!?](?![^\s\"”)*])|[。！？])|(?P<end>[\r\n]|\Z))"
)


class Wrap(NamedTuple):
    length: int
    """Of the line end, with the next line's indentation."""
    space: str
    """What it stands for, which is nothing in Chinese, or after a hyphen or a space."""


class Paragraph:
    """Give it each line of a text in turn, without its tags."""

    _wrapped_width = 0  # Of the line before, if that was wrapped.
    _is_list_item = False
    _is_quoted = False  # A wrap takes away the ">" of the line after it.
    _is_verse = False  # Whether the line before was short on purpose, as this one then may be.

    def end_line(self, line: str) -> None:
        """For a line end that is no wrap."""
        text = line.strip()
        self._is_verse = text[-1:].isalnum() and not _STANDS_ALONE.match(text)
        self._wrapped_width = 0
        self._is_list_item = False
        self._is_quoted = False

    def wrap_after(self, line: str, ahead: Ahead, is_in_element: bool) -> Wrap | None:
        """`ahead` starts at the line's end. In an HTML element, no line is short on purpose."""
        text = line.lstrip(" \t>").rstrip()
        if not text or _STANDS_ALONE.match(text):
            return None
        ends_sentence = final_boundary(text) is Boundary.SENTENCE
        if ends_sentence and not _may_be_abbreviation(text):
            return None
        is_quoted = self._is_quoted or line.lstrip().startswith(">")
        gap = ahead.match(_INDENT + _QUOTE_MARKS if is_quoted else _INDENT)
        assert gap
        following = ahead.after(gap)
        is_list_item = self._is_list_item or _LIST_ITEM.match(text) is not None
        is_full = is_in_element or self._is_full(text)
        if _starts_block(following, may_be_prose=is_full and not is_list_item):
            return None
        first_match = following.match(_FIRST)
        assert first_match
        first = first_match["first"]
        is_chinese = _is_in_chinese(text, first, is_full)
        if ends_sentence:
            goes_on = _goes_on_after_abbreviation(text, first)
        elif is_chinese:
            goes_on = self._chinese_goes_on(text, following, is_full)
        elif first.islower():
            goes_on = self._lower_case_goes_on(text, following, is_full)
        else:
            is_indented = gap[0][-1] in " \t"
            is_set_apart = line.endswith("  ") or (is_list_item and not is_indented)
            goes_on = self._capital_goes_on(text, first, following, is_full, is_set_apart)
        if not goes_on:
            return None
        self._wrapped_width = _width(text)
        self._is_list_item = is_list_item
        self._is_quoted = is_quoted
        self._is_verse = False
        needs_no_space = is_chinese or line[-1] == " " or _ends_in_hyphen(text)
        return Wrap(len(gap[0]), "" if needs_no_space else " ")

    def _is_full(self, text: str) -> bool:
        width = _width(text)
        if width >= (_FULL_WIDTH if width == len(text) else _FULL_CHINESE_WIDTH):
            return True
        if width >= self._wrapped_width - _RAGGED_MARGIN > 0:
            return True
        return _INNER_STOP.search(text) is not None

    def _lower_case_goes_on(self, text: str, following: Ahead, is_full: bool) -> bool:
        if _LABELLED.match(text) and following.match(_LABEL):
            return False
        if is_full or _last_word(text) in _RARELY_ENDS_A_LINE or _ends_in_hyphen(text):
            return True
        if text[-1] == ":":
            return False
        if len(text) > _LONGEST_LOWER_CASE_ITEM:
            return True
        is_like_next_line = self._is_verse or (text[0].islower() and not self._wrapped_width)
        if not is_like_next_line and not text.isalnum():
            return following.match(_ONE_WORD_LINE) is None  # As under the title of a list.
        # As in "apples", "pears" and "plums", unless the next line is part of a sentence.
        next_line = None if following.match(_FOUR_WORDS) else following.match(_NEXT_LINE)
        if next_line is None:
            return True
        return bool(next_line["stop"]) and " " in f"{text}{next_line['text']}"

    def _capital_goes_on(
        self, text: str, first: str, following: Ahead, is_full: bool, is_set_apart: bool
    ) -> bool:
        """For a next line that starts with a capital, a digit or a symbol."""
        last_word = _last_word(text)
        if last_word in _ENDS_NO_LINE or _ends_in_hyphen(text):
            return True
        if is_set_apart or first in _STARTERS or text[-1] == ":":
            return False
        is_labelled = _LABELLED.match(text) is not None
        if (is_labelled or not is_full) and following.match(_OPENERS + _LABEL):
            return False
        if last_word in _RARELY_ENDS_A_LINE:
            return True
        lower_case_words = len(_LOWER_CASE_WORD.findall(text))
        if is_full:
            return lower_case_words > 0 and not self._list_follows(text, first, following)
        is_prose = lower_case_words >= 2 and not text[0].isdecimal() and text[-1] != ","
        if self._is_verse or is_labelled or not is_prose:
            return False
        # A short line of prose was wrapped if the next one is no longer, and ends its sentence.
        next_line = following.match(_NEXT_LINE)
        if next_line is None or len(next_line["text"]) > len(text) + _RAGGED_MARGIN:
            return False
        return bool(next_line["stop"] or following.after(next_line).match(r"\n?[ ]{0,16}\p{Ll}"))

    def _list_follows(self, text: str, first: str, following: Ahead) -> bool:
        """Whether a long line introduces amounts. A line of the same paragraph would be as long."""
        if self._wrapped_width or not first.isnumeric() or not _last_word(text).islower():
            return False
        item = following.match(_COUNTED_ITEM)
        return item is not None and len(item["text"]) < len(text) - _RAGGED_MARGIN

    def _chinese_goes_on(self, text: str, following: Ahead, is_full: bool) -> bool:
        if text[-1] in ":：" or (_LABELLED.match(text) and following.match(_LABEL)):
            return False
        if _LIST_ITEM.match(text) and not is_full:
            return False
        if is_full or text[-1] in _ENDS_NO_CHINESE_LINE or following.match("[，。、；的了]"):
            return True
        if text[-1].isdecimal() and following.match(r"[万亿千元个年月日号岁倍%]"):
            return True
        if text[-1] in "，、" and len(text) > _LONGEST_CHINESE_VERSE:
            return True
        if self._is_verse or len(text) < _SHORTEST_CHINESE_WRAP or _LABELLED.match(text):
            return False
        # What follows a title or a line of verse is at least as long. The end of a sentence is not.
        next_line = following.match(_NEXT_LINE)
        if next_line is None:
            return False
        if next_line["stop"]:
            return len(next_line["text"]) < len(text)
        is_cut_at_same_width = len(next_line["text"]) == len(text) > _LONGEST_CHINESE_VERSE
        return is_cut_at_same_width and "，" not in text


def _starts_block(following: Ahead, may_be_prose: bool) -> bool:
    if following.match(_NEW_BLOCK):
        return True
    item = following.match(_LIST_NUMBER)
    # A list starts at one. Any other number may be the last word of a wrapped sentence.
    return item is not None and not (may_be_prose and int(item["number"]) > 1)


def _may_be_abbreviation(text: str) -> bool:
    word = _last_word(text)
    if not word.endswith("."):
        return False
    unit = _UNIT_WITH_STOP.search(text)
    if unit and unit["unit"] in UNITS:
        return True
    short = word[:-1]
    return short in _ABBREVIATIONS or _INITIALS.fullmatch(word) is not None


def _goes_on_after_abbreviation(text: str, first: str) -> bool:
    short = _last_word(text)[:-1]
    if first.islower() or short in short_forms.TITLES or short in short_forms.CONNECTIVES:
        return True
    if first.isdecimal():
        return short in _NAMES_A_NUMBER
    # "Dr." before a name is a title, unless it ends an address such as "12 Elm Dr."
    is_title_or_initial = short in _LEADS_ON or len(short) == 1
    return is_title_or_initial and first not in _STARTERS and not text[0].isdecimal()


def _is_in_chinese(text: str, first: str, is_full: bool) -> bool:
    """Whether a wrap before `first` is no space. Chinese is cut anywhere, even in a number."""
    around = text[-1] + first[:1]
    if _IS_UNSPACED.search(around):
        return True
    if _IS_UNSPACED.search(text[-12:]) is None or _LABELLED.match(text):
        return False
    return not around.isalnum() or (is_full and around.isdecimal())


def _last_word(text: str) -> str:
    word = _LAST_WORD.match(text)
    assert word
    return word[0]


def _ends_in_hyphen(text: str) -> bool:
    return text[-1] == "-" and text[-2:-1].isalnum()


def _width(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_IS_UNSPACED.findall(text))
