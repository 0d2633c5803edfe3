"""The words inside a formula: runs of letters, the contents of `\\text`, and units."""

import regex

from tnplan.latex.commands import FUNCTIONS, PRODUCTS, RELATIONS, SILENT, SUMS, SYMBOLS
from tnplan.latex.wording import Wording
from tnplan.tables.common_words import words
from tnplan.tables.units import PER_UNITS, UNITS, Name

_SHORT_WORDS = set(
    words("""
    all and are but can for has how if in is it its let mod net new not now of old on one or our out
    per see sic so sum the to two use was we who why you age day fee tax avg var lcm
    """)
)
_LONG_WORD = regex.compile(r"(?!abc|[a-z]*d[xyzt]$)(?=.*[aeiou])[A-Za-z][a-z]{3,}(?:[A-Z][a-z]+)*")

_UNITS = {
    **PER_UNITS,
    **UNITS,
    "N": Name("newton", "牛"),
    "J": Name("joule", "焦耳"),
    "A": Name("amp", "安"),
    "K": Name("kelvin|kelvin", "开尔文"),
    "eV": Name("electron volt", "电子伏"),
    "rad": Name("radian", "弧度"),
    "dm": Name("decimeter", "分米"),
    "in": Name("inch|inches", "英寸"),
    r"\Omega": Name("ohm", "欧姆"),
}
_DOLLAR = Name("dollar", "美元")
_CENT = Name("cent", "美分")
UNITS_IN_ANY_FONT = {*words("cm mm km kg mL ml Hz kHz kW kJ kPa mol min"), r"\Omega"}
"""After a number, nobody means a product of variables by these."""

_UNIT = regex.compile(
    r"(?P<unit>\\?\p{L}+)(?:\^\{?(?P<power>[23])\}?)?"
    r"(?:/(?P<per>\p{L}+)(?:\^\{?(?P<per_power>[23])\}?)?"
    r"|(?:\\cdot|·)(?P<per>\p{L}+)\^\{?-(?:1|(?P<per_power>[23]))\}?)?"
)
_SPACING = regex.compile(r"\\[,;! ]|[\s~]")
_NOT_A_WORD = regex.compile(
    r"(?P<number>[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?)(?P<percent>\\?%)?"
    r"|\\[A-Za-z]+|\\.|[\\{}$^_~&+=<>]"
)
_SIGNS = RELATIONS | SUMS | PRODUCTS | SYMBOLS | FUNCTIONS


def is_word(letters: str) -> bool:
    """Whether a run of letters is a word, as "speed" is, and no product, as "mgh" is."""
    return letters in _SHORT_WORDS or _LONG_WORD.fullmatch(letters) is not None


def spell(letters: str, wording: Wording) -> str:
    """In English, a lone "a" would be taken for the article."""
    return " ".join(letters.replace("a", "A") if wording.is_english else letters)


def read_text(source: str, wording: Wording) -> str:
    """Prose keeps its words, and has only its numbers, signs and commands read."""

    def read(match: regex.Match[str]) -> str:
        if match["number"]:
            spoken = wording.number(match["number"])
            if match["percent"]:
                spoken = f"{spoken} percent" if wording.is_english else f"百分之{spoken}"
        elif match[0] in _SIGNS:
            spoken = wording.name(_SIGNS[match[0]])
        else:
            name = match[0].removeprefix("\\")
            spoken = name if name.isalpha() and match[0] not in SILENT else ""
        return f" {spoken} "

    return _NOT_A_WORD.sub(read, source)


def read_unit(source: str, wording: Wording, is_one: bool) -> str | None:
    """For such as "kg" or "m/s^2". None if it is no unit."""
    match = _UNIT.fullmatch(_SPACING.sub("", source))
    if not match or match["unit"] not in _UNITS or (match["per"] and match["per"] not in _UNITS):
        return None
    spoken = _unit_with_power(match["unit"], match["power"], wording, is_one)
    if not match["per"]:
        return spoken
    per = _unit_with_power(match["per"], match["per_power"], wording, is_one=True)
    return f"{spoken} per {per}" if wording.is_english else f"{spoken}每{per}"


def _unit_with_power(symbol: str, power: str | None, wording: Wording, is_one: bool) -> str:
    unit = _UNITS[symbol]
    if not wording.is_english:
        return {"2": "平方", "3": "立方"}.get(power or "", "") + unit.mandarin
    name = unit.in_english(is_one)
    if power == "2":
        return f"{name} squared" if symbol == "s" else f"square {name}"
    return f"cubic {name}" if power else name


def read_price(amount: str, wording: Wording) -> str:
    """An amount of dollars."""
    dollars, _, cents = amount.partition(".")
    if not wording.is_english:
        return wording.number(amount.rstrip("0").rstrip(".") or "0" if cents else amount) + "美元"
    if len(cents) != 2:
        return f"{wording.number(amount)} {_DOLLAR.in_english(amount == '1')}"
    parts = [(int(dollars or 0), _DOLLAR), (int(cents), _CENT)]
    said = [f"{wording.number(str(n))} {name.in_english(n == 1)}" for n, name in parts if n]
    return " and ".join(said) or "zero dollars"
