"""Stand-ins for the Chinese characters that pypinyin has no reading for."""

import unicodedata

from pypinyin.constants import PINYIN_DICT

from tnplan.tables.common_words import words

_UNKNOWN = "某"
"""What a reader says for a character of a name that they cannot give. Silence would hide it."""

_REPEAT_MARKS = "々〻"

# Variants in names, then the radicals that text copied from a PDF has for whole characters.
_COMMON_FORMS = {
    pair[0]: pair[1]
    for pair in words("""
        𠮷吉 𡈽土 𠀋丈 𠮟叱 﨑崎 﨔榉 𣘺桥 𦚰胁 𡉴壮 〡一 〢二 〣三 〤四 〥五 〦六 〧七 〨八 〩九
        ⺁厂 ⺇几 ⺌小 ⺎兀 ⺜日 ⺝月 ⺠民 ⺩王 ⺫目 ⺼月 ⻁虎 ⻄西 ⻅见 ⻆角 ⻉贝 ⻊足 ⻋车 ⻑长
        ⻒长 ⻓长 ⻔门 ⻗雨 ⻘青 ⻙韦 ⻚页 ⻛风 ⻜飞 ⻝食 ⻢马 ⻣骨 ⻤鬼 ⻥鱼 ⻦鸟 ⻧卤 ⻨麦 ⻩黄
        ⻪黾 ⻫齐 ⻬齐 ⻭齿 ⻮齿 ⻯龙 ⻰龙 ⻲龟
    """)
}


def with_stand_ins(characters: str) -> str:
    """As many characters, each of which has a reading."""
    readable: list[str] = []
    for character in characters:
        if character in _REPEAT_MARKS and readable:
            readable.append(readable[-1])
            continue
        # Compatibility ideographs and Kangxi radicals have a common form in Unicode itself.
        common = _COMMON_FORMS.get(character) or unicodedata.normalize("NFKC", character)[0]
        readable.append(common if ord(common) in PINYIN_DICT else _UNKNOWN)
    return "".join(readable)
