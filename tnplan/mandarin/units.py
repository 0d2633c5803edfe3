"""Units of measure as Mandarin text writes and says them."""

from tnplan.numerals import with_power
from tnplan.scanner import Match, any_of
from tnplan.tables.common_words import pairs
from tnplan.tables.units import PER_UNITS, UNITS

NAMES = {symbol: name.mandarin for symbol, name in UNITS.items()} | pairs("""
    μIU 微国际单位, uIU 微国际单位, ug 微克, fL 飞升, umol 微摩尔, ML 毫升, Kcal 千卡, KJ 千焦,
    dm 分米, Km 公里, CM 厘米, MM 毫米, inch 英寸, KW 千瓦, kw 千瓦, kwh 千瓦时, KWh 千瓦时,
    mah 毫安时, hz 赫兹, lm 流明, lx 勒克斯, nit 尼特, nits 尼特, bar 巴, ct 克拉, kt 节,
    kn 节, Mb 兆比特,
    bp 个基点, BP 个基点, pct 个百分点, mmhg 毫米汞柱, ˚C 摄氏度
""")
"""The shared units, and spellings that are common only in Chinese text."""

_ONLY_AFTER_A_SLASH = {symbol: name.mandarin for symbol, name in PER_UNITS.items()} | pairs(
    "r 转, H 小时, S 秒, 公里 公里"
)
_ONLY_BEFORE_A_SLASH = pairs("U 单位, r 转, N 牛, J 焦耳, t 吨")
_IN_PHYSICS = r"[NJ](?=[ ]?的[\p{Han}]{0,3}[力功能热])"
"""As in "10N的拉力"."""
_POWERS = {"2": "平方", "3": "立方"}

_POWER = r"(?:[²³]|(?<=m)\^?[23](?!\d)|(?<=s)\^2)"
_DIVISOR = rf"(?P<per>(?:100[ ]?)?{any_of(NAMES | _ONLY_AFTER_A_SLASH)}{_POWER}?)(?![A-Za-z])"
PER = rf"(?:(?:[ ]?/[ ]?{_DIVISOR}){{1,2}})"
"""As in "/h", "/100g" and "/kg/d"."""

_OWN_STOP = r"(?:\.(?<=(?:oz|lb|lbs|min|hr|hrs|sec|tsp|tbsp|ft)\.)(?=[ ]?\p{Han}))"
"""As in "8 oz. 面粉", where it ends no sentence."""

UNIT = (
    rf"[ ]?(?P<unit>{any_of(NAMES)}|{any_of(_ONLY_BEFORE_A_SLASH)}(?=/)|{_IN_PHYSICS})"
    rf"(?P<power>{_POWER})?"
    rf"(?:(?<!\p{{L}})|(?![\p{{Latin}}'’&]|-\p{{Latin}})|(?=x\d)){PER}?"  # Not the start of a word.
    rf"{_OWN_STOP}?"
)


def read_unit(match: Match) -> str:
    symbol = match["unit"]
    name = NAMES.get(symbol) or _ONLY_BEFORE_A_SLASH[symbol]
    return with_power(name, (match["power"] or "").lstrip("^"), _POWERS) + read_per(match)


def read_per(match: Match) -> str:
    return "".join(map(_read_divisor, match.captures("per")))


def _read_divisor(written: str) -> str:
    hundred = "百" if written.startswith("100") else ""
    written = written.removeprefix("100").lstrip()
    symbol = written.rstrip("^23²³")
    name = NAMES.get(symbol) or _ONLY_AFTER_A_SLASH[symbol]
    return f"每{hundred}{with_power(name, written[len(symbol) :].lstrip('^'), _POWERS)}"
