"""Marks that say something about their text: ticks, crosses, boxes, and a line through it.

A tick in a table or a list is an answer, and is read. One after "All done!" is only decoration.
"""

from collections.abc import Callable
from typing import NamedTuple

import regex

from tnplan.cues import IN_CODE
from tnplan.letters import has_han, has_speech
from tnplan.markup.markdown import TASK_BOX
from tnplan.scanner import LOOKBEHIND, Match, Rules, before, first_of
from tnplan.tables.common_words import words


class _Wording(NamedTuple):
    """Each pair has the word for a tick, and then the word for a cross or an empty box."""

    answers: tuple[str, str]
    tasks: tuple[str, str]
    boxes: tuple[str, str]
    signals: dict[str, str]
    """For marks that are neither yes nor no. They are read only where they stand alone."""
    old_price: str
    old_amount: str
    new_amount: str
    crossed_out: str
    comma: str


_ENGLISH = _Wording(
    answers=("yes", "no"),
    tasks=("done", "not done"),
    boxes=("checked", "not checked"),
    signals={
        "🟢": "green",
        "🟡": "yellow",
        "🟠": "orange",
        "🔴": "red",
        "🔵": "blue",
        "⚪": "white",
        "⚫": "black",
        "⚠": "warning",
        "❓": "unknown",
        "➖": "dash",
        "⛔": "blocked",
        "👍": "thumbs up",
        "👎": "thumbs down",
    },
    old_price="was",
    old_amount="previously",
    new_amount=", now",
    crossed_out=", crossed out",
    comma=",",
)
_MANDARIN = _Wording(
    answers=("是", "否"),
    tasks=("已完成", "未完成"),
    boxes=("已勾选", "未勾选"),
    signals={
        "🟢": "绿色",
        "🟡": "黄色",
        "🟠": "橙色",
        "🔴": "红色",
        "🔵": "蓝色",
        "⚪": "白色",
        "⚫": "黑色",
        "⚠": "警告",
        "❓": "未知",
        "➖": "横线",
        "⛔": "禁止",
        "👍": "赞",
        "👎": "不赞成",
    },
    old_price="原价",
    old_amount="原为",
    new_amount="，现为",
    crossed_out="，已划掉",
    comma="，",
)

_TICKS = "✅✔✓☑☒🗸🗹√"
_BOXES = "☑☒🗹☐"
_MARK = "[✅✔✓☑☒🗸🗹❌✗✘❎☐]"
_MARK_IN_A_CELL = f"[{_MARK}√×✕✖🚫]"
_SIGNAL = first_of(_ENGLISH.signals)
_STYLE = r"[\ufe0e\ufe0f]?"

_IN_A_LIST = r"(?<=(?:\n[ \t>]{0,16}(?:[\-*+•·]|\d{1,3}[.)])[ ]|\|)[^\n]{0,120})"
_ENDS_NO_SENTENCE = r"(?<![.!?。！？][ ]{0,2})"
_REST = r"(?P<rest>[^\n|.!?。！？]{0,40})"
_NEXT_LINE = r"(?:\n{1,2}(?P<next_line>[^\n.!?。！？]{0,40}))?"

_ANY_MARK = regex.compile(_MARK)
_AFTER_LABEL = regex.compile(r"\w[*_ ]*(?:[:：=→—–]|[ ]-)[*_ ]*$")
_CLAUSE = regex.compile(rf"[^|,;，；{_MARK}]*", regex.V1 | regex.REVERSE)
_BULLET = regex.compile(r"^[ \t>]*(?:[\-*+•·]|\d{1,3}[.)])[ ]")
_SAYS_YES = regex.compile(
    r"(?i)^(?:yes|done|correct|success)\b|^(?:已|是$|支持$|正确|成功)|(?:完成|成功|通过|正确)$"
    r"|\b(?:yes|done|completed?|passed|confirmed|correct|included|available|successful(?:ly)?)$"
)
_SAYS_NO = regex.compile(
    r"(?i)^(?:no|none|never|avoid|failed|incorrect|wrong|invalid|unable|error:)(?!\w)"
    r"|\bnot\b|n['’]t\b|\bcannot\b|^(?:不|未|无|没|否|错误)|不支持|(?:失败|错误)$"
    r"|\b(?:no|failed|wrong|incorrect|denied|declined|missing|unavailable|unsupported)$"
)

_STRUCK_AMOUNT = r"(?=[^~\n]{0,6}\d)[^\s~][^~\n]{0,20}"
_WHOLE_STRUCK_AMOUNT = regex.compile(_STRUCK_AMOUNT)
_PRICE = regex.compile(r"[\p{Sc}元]")
_SAYS_IT_IS_OLD = regex.compile(
    r"(?i)(?:\b(?:was|were|originally|previously|formerly|regularly|from|of)|原价|原为|原来|从|由)"
    r"[:： ]{0,3}$"
)
_TAKES_NO_VERB = regex.compile(r"(?i)\b(?:is|are|it['’]s|for|at|to|costs?|pay|only|just|now)[ ]$")
_DRAWN_OUT = tuple(words("呀 啊 哦 啦 呢 吧 嘛 哈 哟 喔 嗯 好的 谢谢 再见 你好 拜拜"))
"""Chinese chat draws these out with tildes, which then strike nothing."""

_STARTS_AMOUNT = regex.compile(r"\p{Sc}|\d")


class _InStruckText:
    def holds(self, text: str, start: int, in_code: bool) -> bool:
        line = text[max(start - LOOKBEHIND, 0) : start].rpartition("\n")[2]
        if len(line) == LOOKBEHIND and "~~" not in line:  # It opened too long ago to be seen.
            return line[-1].isascii()
        return line.count("~~") % 2 == 1


def rules(language: str) -> Rules:
    """For "en" or "zh". With "mixed", a mark is read in Mandarin if Chinese is near it."""
    found = Rules()

    def worded(read: Callable[[Match, _Wording], str]) -> Callable[[Match], str]:
        def read_in_language(match: Match) -> str:
            near = before(match)[-60:] + (match["rest"] or "")
            is_mandarin = has_han(near) if language == "mixed" else language == "zh"
            return read(match, _MANDARIN if is_mandarin else _ENGLISH)

        return read_in_language

    found.of(_MARK_IN_A_CELL, _alone_in_a_cell(_MARK_IN_A_CELL))(worded(_cell))
    found.of(_SIGNAL, _alone_in_a_cell(_SIGNAL))(worded(_signal))
    alone_after_a_label = rf"(?<=\w[:：][ ]?){_SIGNAL}{_STYLE}(?=[ ]{{0,2}}(?:\n|\Z))"
    found.of(_SIGNAL, alone_after_a_label)(worded(_signal))
    found.of(r"\[", rf"{TASK_BOX}(?={_REST})")(worded(_task))
    found.of(_MARK, rf"{_IN_A_LIST}{_MARK}{_STYLE}(?={_REST})")(worded(_listed_mark))
    found.of(_MARK, rf"{_ENDS_NO_SENTENCE}{_MARK}{_STYLE}(?={_REST}{_NEXT_LINE})")(worded(_mark))
    closing = r"(?<![\s~])~~(?!~)(?:[ ]?(?:→|->))?(?=[ ]?(?P<rest>.?))"
    found.of("~", closing, after=_InStruckText(), unless=IN_CODE)(worded(_end_of_struck_text))
    opening = rf"~~(?=(?P<struck>{_STRUCK_AMOUNT})~~(?P<rest>[^\n]{{0,12}}))"
    found.of("~", opening, unless=IN_CODE)(worded(_start_of_struck_amount))
    return found


def _alone_in_a_cell(mark: str) -> str:
    """A pattern for `mark` as all that a cell holds. A row need not start with a bar."""
    return (
        rf"(?<=\|[ ]{{0,40}}){mark}{_STYLE}(?=[ ]{{0,40}}(?:[|\n]|\Z))"
        rf"|(?<=\n){mark}{_STYLE}(?=[ ]?\|)"
    )


def _line_before(match: Match) -> str:
    return before(match).rpartition("\n")[2]


def _cell(match: Match, wording: _Wording) -> str:
    yes, no = wording.answers
    return yes if match[0][0] in _TICKS.replace("☒", "") else no


def _signal(match: Match, wording: _Wording) -> str:
    return wording.signals[match[0][0]]


def _task(match: Match, wording: _Wording) -> str:
    done, not_done = wording.tasks
    if match[0] == "[ ]":
        return not_done + wording.comma
    is_said_anyway = match["rest"].strip().lower().startswith(done)
    return "" if is_said_anyway else done + wording.comma


def _listed_mark(match: Match, wording: _Wording) -> str:
    """It is silent only if its words say the same, as in "❌ Not included"."""
    mark = match[0][0]
    is_tick = mark in _TICKS
    line = _line_before(match)
    if line.rstrip("\ufe0f").endswith(mark):
        return ""
    clause_before = _CLAUSE.match(_BULLET.sub("", line))
    assert clause_before
    clause_after = _ANY_MARK.split(match["rest"])[0]
    statement = clause_before[0] if has_speech(clause_before[0]) else clause_after
    if _AFTER_LABEL.search(line):
        statement = clause_after
    says_the_same = _SAYS_YES if is_tick else _SAYS_NO
    if mark not in _BOXES and says_the_same.search(statement.strip(" *_")):
        return ""
    yes, no = wording.boxes if mark in _BOXES else wording.answers
    is_before_words = has_speech(match["rest"].lstrip(" *_")[:1])
    return (yes if is_tick else no) + (wording.comma if is_before_words else "")


def _mark(match: Match, wording: _Wording) -> str:
    """Outside a list, a tick counts only after a label, or beside other marks."""
    mark = match[0][0]
    *earlier_lines, line = before(match).split("\n")
    if line.startswith("#"):
        return ""
    if not line.strip():  # Lines that start with marks make a list even with blank lines between.
        earlier_lines = [each for each in earlier_lines if each]
    previous_line = earlier_lines[-1] if earlier_lines else ""
    others = previous_line + (match["next_line"] or "") + (line + match["rest"]).replace(mark, "")
    is_decoration = mark in _TICKS and mark not in _BOXES and not _ANY_MARK.search(others)
    if is_decoration and not _AFTER_LABEL.search(line):
        return ""
    return _listed_mark(match, wording)


def _start_of_struck_amount(match: Match, wording: _Wording) -> str:
    line = _line_before(match)
    if _SAYS_IT_IS_OLD.search(line):
        return ""
    is_price = _PRICE.search(match["struck"]) is not None
    return wording.old_price if is_price and not _TAKES_NO_VERB.search(line) else wording.old_amount


def _end_of_struck_text(match: Match, wording: _Wording) -> str:
    """As in "was fifty dollars, now forty dollars", or "Monday, crossed out, Tuesday"."""
    outside, _, struck = _line_before(match).rpartition("~~")
    following = match["rest"]
    comma = wording.comma if has_speech(following) else ""
    if _WHOLE_STRUCK_AMOUNT.fullmatch(struck):
        return wording.new_amount if _STARTS_AMOUNT.match(following) else comma
    if struck.startswith((" ", "~")) or outside.rstrip("~").endswith(_DRAWN_OUT):
        return comma
    if has_han(outside[-1:]) and not comma:  # Chinese chat draws its words out, as in 好~~谢谢~~.
        return ""
    return wording.crossed_out + comma
