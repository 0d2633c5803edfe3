"""Signs, Greek letters, addresses and spelling."""

from tnplan.addresses import ADDRESS, ADDRESS_START, read_address
from tnplan.mandarin.numbers import as_a_code, cardinal, count, number
from tnplan.markup import SPELLED
from tnplan.numerals import ROW_OF_STARS, STAR, SUBSCRIPT, filled_stars, plain_form, roman_value
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import pairs, words
from tnplan.tables.symbols import ADDRESS_MARKS, GREEK, SYMBOLS, column

_MARKS = column(ADDRESS_MARKS, "zh")
_EXTENSION = any_of(
    words("pdf doc docx xls xlsx ppt pptx txt csv zip rar jpg png mp3 mp4 exe dll log py json")
)

_NAMED_SIGNS = pairs("# 井号, * 星号, $ 美元符号, ! 感叹号, _ 下划线, ^ 脱字符, ? 问号")

BEFORE_MARKUP = Rules()
"""A sign that the sentence is about: a key of a telephone, or one in a list of signs."""

BEFORE_MARKUP.table({"#": "井", "*": "星"}, r"(?<!\n){}(?=[ ]?号(?![码称]))")
BEFORE_MARKUP.table({"#": "井号", "*": "星号"}, r"(?<!\n){}(?=[”\"」]?[ ]?键(?![盘入值]))")
BEFORE_MARKUP.table(_NAMED_SIGNS, r"(?<=[、或和与如“「`][ ]?){}(?=[ ]?[、。，或和等这之”」`）])")

RULES = Rules()


@RULES.of("<", SPELLED)
def _spelled(match: Match) -> str:
    names = [as_a_code(each) or _MARKS.get(each, each.upper()) for each in match["spelled"]]
    return "，".join(name for name in names if name.strip())


# Chinese puts no space before a path.
@RULES.of(
    "[/.~]",
    r"(?<=[\p{Han}，。：、（“])[.~]{0,2}(?:/[A-Za-z_.][A-Za-z\d_.\-]{0,29}){2,10}(?<=[A-Za-z\d])",
)
@RULES.of(ADDRESS_START, ADDRESS)
def _address(match: Match) -> str:
    return read_address(match[0], _MARKS, as_a_code)


_SIGNS = pairs("""
    ⊙ 圆, ≌ 全等于, ∽ 相似于, ∵ 因为, ∉ 不属于, ⊆ 包含于, ∅ 空集, ⩽ 小于等于, ⩾ 大于等于,
    ≦ 小于等于, ≧ 大于等于, ％ 百分号, ＆ 和, ✕ 乘
""")
RULES.table(_SIGNS)
RULES.table(column(SYMBOLS, "zh"))
RULES.table(column(GREEK, "zh"), r"{}(?![\p{Greek}\p{M}])")
# As in "5kg~10kg", "A~D" and "~50".
RULES.fixed("[~～]", r"(?<=\d[\w℃°%/²]{0,6}[ ]?)[~～](?=[ ]?(?:[\-+¥￥$]|零下)?\d)", "到")
RULES.fixed("[~～]", r"(?<=[A-Z]\d{0,3})[~～](?=[A-Z](?![A-Za-z]))", "到")
RULES.fixed("[~～]", r"(?<!约[ ]?)[~～](?=[ ]?[¥￥$]?\d)", "约")
RULES.fixed("[~～]", "[~～]", "")  # It only softens the tone.
# As in "it_help@example.com" and "报告.pdf".
RULES.fixed("_", r"(?<=[A-Za-z\d])_(?=[\w.\-]{1,32}@)", "下划线")
RULES.fixed(r"\.", rf"(?<=[\d\p{{Han}}）)])\.(?={_EXTENSION}(?![A-Za-z]))", "点")
# A path on Windows.
RULES.fixed(":", r"(?<=(?<![A-Za-z])[A-Z]):(?=\\)", "冒号")
RULES.fixed(r"\\", r"(?<=(?:[A-Z]:|%|\\)[^\n，。]{0,80})\\(?=\w)", "反斜杠")
# A range of cells in a spreadsheet.
RULES.fixed(":", r"(?<=(?<![A-Za-z\d:])[A-Z]{1,2}\d{1,6}):(?=[A-Z]{1,2}\d{1,6}(?![:A-Z]))", "到")
# As in "↑5%", "6.5↑" and "5★".
RULES.table({"↑": "上升", "↓": "下降"}, r"{}(?=[ ]?\d)")
RULES.table({"↑": "升高", "↓": "降低"}, r"(?<=[\d%L][ ]?){}")
RULES.fixed(STAR, rf"(?<=\d[ ]?){STAR}\ufe0f?", "星")
# As in "95#" and "C#".
RULES.fixed("#", r"(?<=\d)#", "号")
RULES.fixed("#", r"(?<=(?<![A-Za-z])[CF])#", "sharp")
RULES.fixed("#", "#", "")


@RULES.of(f"{SUBSCRIPT}|[①-⑳]", f"{SUBSCRIPT}{{1,6}}|[①-⑳]")
def _small_number(match: Match) -> str:
    return number(plain_form(match[0]))


@RULES.of(STAR, ROW_OF_STARS)
def _stars(match: Match) -> str:
    return count(str(filled_stars(match[0]))) + "颗星"


@RULES.of("[Ⅰ-Ⅻⅰ-ⅻ]", "[Ⅰ-Ⅻⅰ-ⅻ]")
def _roman(match: Match) -> str:
    return cardinal(roman_value(match[0]))


@RULES.of("[Ａ-Ｚａ-ｚ]", "[Ａ-Ｚａ-ｚ]{1,64}")
def _full_width(match: Match) -> str:
    return plain_form(match[0])
