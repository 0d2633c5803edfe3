"""Citations and the marks of footnotes, which are silent, unlike an index or a list of numbers."""

import re

from tnplan.cues import IN_CODE, Cue
from tnplan.english.words import LETTERED_THINGS
from tnplan.scanner import LOOKBEHIND, Rules, any_of
from tnplan.tables.common_words import words

_NUMBER = r"[1-9]\d{0,2}"
_NUMBERS = rf"[\[［]{_NUMBER}(?:(?:[,，][ ]?|[\-–]){_NUMBER}){{0,7}}[\]］]"
_SOURCE = "(?i:cite|citation|source|ref|doc|web|oaicite)"
_USED_AS_A_VALUE = (
    r"[ ]?[=+*]|\.[a-z_]|[ ](?:is|equals|returns|holds|gives|contains)\b|[ ]?(?:的值|等于)"
)
_EDITORS_NOTE = (
    r"(?:citation|clarification|page|better[ ]source)[ ]needed|(?:note|nb|注)[ ]?\d{1,2}"
    r"|(?<=\S\[)(?:edit|update|wh(?:o|en|ich)\?|编辑|来源请求)|(?<=\p{L}[.,]\[)[a-h]"
)
"""What an encyclopedia's pages have in brackets, besides numbers."""

_NAMES_OF_ARRAYS = frozenset(
    words("""
        arr array list lst items nums numbers values vals args argv row rows col cols buf buffer
        vec matrix grid str dp parts tokens queue stack
    """)
)
_OFTEN_NAMES_OF_ARRAYS = frozenset(
    words("data result results scores names users words lines fields records prices output input")
)
_NAMES_OF_NUMBERS = frozenset(
    words("""
        ages values numbers integers digits sizes lengths sides coordinates indices ids roots pair
        dimensions bounds endpoints
    """)
)
_VERBS_OR_NOUNS = frozenset(words("use type return take try"))
"""The verb of "now use [3]" announces data, but the noun of "in use [3]" does not."""

_BEFORE_DATA = frozenset(
    words("""
        is are be equals returns gives get prints becomes to of in into from like than as
        with press option select choose enter given see reference item step
        and or then was were has have had got the a an for by at between merge append pages scale
    """)
)
_BEFORE_CHINESE_DATA = tuple(
    words("是 为 按 见 有 第 或 选择 输入 输出 返回 得到 等于 文献 选项 回复 发送 编号")
)
_IN_A_MENU = Cue(
    words("press choose select option reply enter 按 选择 回复 输入"),
    within=120,
    between=r"[ :：]{0,2}[\[【]\d[^\n.。]*",
)
"""Holds for the later choices of "Press [1] to pay, [2] to cancel"."""

_ABOUT_DATA = Cue(
    words("""
        array arrays list lists index element elements vector tuple matrix shape interval range sort
        sorted sequence variable access 数组 列表 下标 索引 元素 向量 矩阵 区间 排序 集合
    """),
    within=60,
)
_ABOUT_SOURCES = Cue(
    words("study studies research work papers trials evidence shown reported found al 研究 报道"),
    within=120,
)

_EARLIER_BRACKETS = re.compile(r"(?:\[[0-9, \-–]{1,40}\],?[ ]?)+$")
_LAST_NAME = re.compile(r"[A-Za-z0-9_]*$")
_IDENTIFIER = re.compile(r"[a-z]|\w*_\w*|[a-z]{2,}[A-Z]\w*")
_WHOLE_LIST = re.compile(r"\[([0-9,， ]{1,40})\]")

# These are for the text that leads up to the word before the brackets.
_LEADS_TO_A_VERB = re.compile(
    r"(?i)(?:^|[^\w ]|\b(?:and|or|then|so|now|please|just|simply|also|can|could|should|must|will"
    r"|would|you|we|i|it|let['’]s))[ ]*$"
)
_LEADS_TO_A_VARIABLE = re.compile(r"(?i)\b(?:prints?|assign|value[ ]of)[ ]$")
_MAY_LEAD_TO_A_VARIABLE = re.compile(
    r"(?i)(?:^|[.:(=+]|\b(?:use|read|set|get|call|check|access|returns?|then|so|if|is|equals))[ ]*$"
)
_LEADS_TO_A_LETTER = re.compile(
    rf"(?:\b(?i:{any_of(LETTERED_THINGS)})[ ]|\w[ ][A-Z][a-z]+[ ]|维生素|维他命)$"
)
"""As in "vitamin D" and "World War I"."""


class _IsData:
    """Holds where numbers in brackets are part of what the sentence says."""

    def holds(self, text: str, start: int, in_code: bool) -> bool:
        line = text[max(start - LOOKBEHIND, 0) : start].rpartition("\n")[2]
        line = _EARLIER_BRACKETS.sub("", line)
        before = line.rstrip()
        if in_code or not any(map(str.isalnum, before)) or before[-1] in "=:：([":
            return True
        # A citation stands right after its comma, as in "In 1990,[3] he left".
        if line.endswith(", ") or _IN_A_MENU.holds(text, start):
            return True
        listed = _WHOLE_LIST.match(text, start)
        numbers = [int(each) for each in re.findall("[0-9]+", listed[1])] if listed else []
        if numbers != sorted(set(numbers)):  # Sources are cited in order, and once each.
            return True
        if before[-1] in ".!?。！？":
            return False
        last_name = _LAST_NAME.search(before[-30:])
        assert last_name
        name = last_name[0]
        lead = before.removesuffix(name)
        is_attached = before == line and bool(name)
        if is_attached and _is_variable(name, lead):
            return True
        if _announces_data(name.lower(), lead) or before.endswith(_BEFORE_CHINESE_DATA):
            return True
        if len(numbers) > 1 and name.lower() in _NAMES_OF_NUMBERS:
            return True
        if (is_attached or len(numbers) > 1) and _ABOUT_DATA.holds(text, start):
            return True
        is_long_list = listed is not None and len(numbers) > 2 and " " in listed[1]
        return is_long_list and not _ABOUT_SOURCES.holds(text, start)


def _is_variable(name: str, lead: str) -> bool:
    """Whether brackets that are attached to `name` index it. `lead` is its line up to it."""
    if len(name) == 1 and name.isupper():
        return _LEADS_TO_A_LETTER.search(lead) is None
    if name in _NAMES_OF_ARRAYS or _IDENTIFIER.fullmatch(name):
        return True
    if f"{name}[0]" in lead or _LEADS_TO_A_VARIABLE.search(lead):
        return True
    return name in _OFTEN_NAMES_OF_ARRAYS and _MAY_LEAD_TO_A_VARIABLE.search(lead) is not None


def _announces_data(word: str, lead: str) -> bool:
    """Whether the sentence would be unfinished without the brackets after `word`."""
    if word in _VERBS_OR_NOUNS:
        return _LEADS_TO_A_VERB.search(lead) is not None
    return word in _BEFORE_DATA


RULES = Rules()
# The mark of a footnote, with the colon that it has before the note itself.
RULES.fixed(r"\[", r"(?<=\n[ ]{0,3})\[\^[\w\-]{1,30}\]:|\[\^[\w\-]{1,30}\]", "", unless=IN_CODE)
RULES.fixed(r"\[", rf"\[(?:cite_start|{_SOURCE}[:_ ]{{0,2}}\d[\d, ]{{0,20}})\]", "")
RULES.fixed(r"\[", rf"\[(?:{_EDITORS_NOTE})\]", "", unless=IN_CODE)
# A raised number after a stop is no power, and neither is a first power of a word.
RULES.fixed(
    "[¹²³⁴-⁹]",
    r"(?:(?<=\p{L}{3}[.,;!?][\"”]?|\p{Han}[。，])[¹²³⁴-⁹][⁰¹²³⁴-⁹]?|(?<=\p{Ll}{3}|\p{Han})¹)"
    r"(?![⁰¹²³⁴-⁹A-Z/⁄])",
    "",
)
# A link whose text is only the number of a source.
RULES.fixed(r"\[", r"\[{1,2}\^?\d{1,3}\^?\]{1,2}\((?:http|#)[^\s)]{1,300}\)", "", unless=IN_CODE)
# What assistants with a search tool leave in their replies.
RULES.fixed("【", r"【[\w:]{0,20}†[^【】\n]{0,120}】", "")
# Chinese also stresses a number with these brackets, so only one that ends a clause is a citation.
RULES.fixed(
    "【", r"(?:【\d{1,3}】){1,8}(?:(?<=[。.]【[【】\d]{2,40})|(?!\p{Han}))", "", unless=_IsData()
)
RULES.fixed("\ue200", "\ue200[^\ue201\n]{0,200}\ue201", "")
RULES.fixed("c", r"contentReference\[oaicite:\d{1,3}\]\{index=\d{1,3}\}", "")
RULES.fixed(
    r"[\[［]", rf"(?<![A-Za-z]){_NUMBERS}|{_NUMBERS}(?!{_USED_AS_A_VALUE})", "", unless=_IsData()
)
