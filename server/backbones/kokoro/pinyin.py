"""Reads Chinese characters as pinyin, with each polyphone read as its context asks.

pypinyin knows the words in which a character has an unusual reading. Outside those words it gives
the most frequent one, even where grammar says otherwise: after 很, 长 is "chang" and not "zhang".
The rules here cover such uses of the commonest polyphones.
"""

from itertools import accumulate

import regex
import rjieba
from pypinyin import Style, lazy_pinyin
from pypinyin.constants import PHRASES_DICT
from pypinyin.seg.simpleseg import seg as split_into_phrases

_DEGREE = "[很太更最较挺真越超多么够不常别]"
_NUMBER = "[一二两三四五六七八九十百千万几半]"
_PRONOUN = "[我你您他她咱们]"

_MISLEADING_PHRASES = {"还款", "调高", "请调", "三行"}
"""pypinyin has rare or wrong readings for these, so they are left to the rules."""

# Each rule is a reading and a pattern that matches just the character. The first to match wins.
_RULES_IN_ANY_WORD = [
    ("chang2", f"(?<={_DEGREE}|[时周全身加延变拉波总])长(?![大得出高成辈])"),
    ("chang2", "长(?=[按达度约时期途句文款裙发袖桥江河])"),
    ("chong2", "重(?=[试启置装连播拨写做来设建发传读录开排组命定新复])"),
    (
        "hang2",
        f"(?<=(?:第|^|[有共了这那前后]){_NUMBER}+|命令|[每各换首末空本该])行(?![人为动政走驶程星])",
    ),
    ("huan2", "还(?=[款钱书债贷清给])"),
    ("tiao2", "调(?=[高低大小亮暗快慢节整试好成至])"),
    (
        "shu3",
        f"(?<=从{_NUMBER}+|[请来再你我们]|数一)数(?![据字学量值])|数(?=一[下数遍]|到{_NUMBER})",
    ),
    ("wei2", "(?<=[选称名改设分变视译评封列转升降定]|命名|设置)为"),
    ("wei2", "为(?=底)"),
    ("gang4", "杠"),
    ("zhuan4", f"(?<={_NUMBER})转(?=每|$)"),
    ("cha1", "(?<=的)差(?=[是为等的]|$)"),
    ("jia4", "(?<=[天个请放休年病事婚产])假(?![如设装的话冒])"),
    ("zhao2", "(?<=[找睡够猜用][不得]|[睡猜])着"),
    ("ji4", "系(?=[好上紧]?(?:安全带|鞋带|领带))"),
    ("liang2", "量(?=一[下量]|体温|血压|身高)"),
    ("bei1", "背(?=[着起上].?[书背行包孩])"),
    ("de5", r"(?<=(?P<doubled>\p{Han})(?P=doubled))地(?![区方点址图铁球面板下上震])"),
]
_RULES_FOR_A_WORD_ALONE = [
    ("dei3", f"(?<=(?:{_PRONOUN}|[还就也都总可])|^)得(?![了到过分奖病以])"),
    ("de5", "(?<=.)得(?![了到过分奖病以])"),
    ("de5", f"(?<=..)(?<![块片的在此该各等低]|{_NUMBER})地(?![的之上下里区名是为和与在等]|$)"),
    ("chang2", "(?<![部队市校局镇村县省院社会处科厅组班家庄])长(?![了得出在着满成大高到])"),
    ("tiao2", "(?<=音量|温度|亮度|速度|声音|时间|闹钟)调"),
    ("jiao1", f"教(?={_PRONOUN}|[孩学]|[了过])"),
    ("gan1", f"(?<={_DEGREE}|[晒擦吹烘晾变]|衣服|头发)干(?![什吗嘛活])"),
    ("wei2", f"为(?=[零负约]|{_NUMBER}(?![个位些名家])|百分之|主$)"),
]


def _compiled(rules: list[tuple[str, str]]) -> list[tuple[str, regex.Pattern[str]]]:
    return [(reading, regex.compile(pattern)) for reading, pattern in rules]


_IN_ANY_WORD = _compiled(_RULES_IN_ANY_WORD)
_FOR_A_WORD_ALONE = _compiled(_RULES_FOR_A_WORD_ALONE)


def read(characters: str) -> list[str]:
    """A syllable such as "hang2" for each character, or "" if it has no known reading."""
    words = rjieba.cut(characters, hmm=False)  # Only words that its dictionary has.
    phrases = [phrase for word in words for phrase in _phrases_in(word)]
    syllables = [syllable for phrase in phrases for syllable in _look_up(phrase)]
    outside_phrases = _lone_characters(phrases)
    alone = _lone_characters(words)
    for rules, places in (_IN_ANY_WORD, outside_phrases), (_FOR_A_WORD_ALONE, alone):
        for reading, pattern in rules:
            for match in pattern.finditer(characters):
                if match.start() in places:
                    syllables[match.start()] = reading
                    outside_phrases.discard(match.start())
                    alone.discard(match.start())
    return syllables


def _phrases_in(word: str) -> list[str]:
    """The word, cut into phrases that pypinyin has a reading for, and single characters."""
    pieces: list[str] = []
    for piece in split_into_phrases(word):
        is_known = piece in PHRASES_DICT and piece not in _MISLEADING_PHRASES
        pieces += [piece] if is_known else list(piece)
    return pieces


def _lone_characters(pieces: list[str]) -> set[int]:
    """The offsets, in the joined pieces, of those that are one character long."""
    ends = accumulate(len(piece) for piece in pieces)
    return {end - 1 for piece, end in zip(pieces, ends, strict=True) if len(piece) == 1}


def _look_up(phrase: str) -> list[str]:
    # Given a function that returns a list, pypinyin puts each of its items in the result.
    syllables = lazy_pinyin(
        phrase,
        Style.TONE3,
        errors=lambda unknown: [""] * len(unknown),  # type: ignore[arg-type, return-value]
        neutral_tone_with_five=True,
    )
    return [syllable if syllable != "5" else "" for syllable in syllables]
