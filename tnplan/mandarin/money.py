"""Prices."""

from tnplan.cues import Cue
from tnplan.mandarin.numbers import price
from tnplan.mandarin.units import PER, read_per
from tnplan.mandarin.words import SCALES
from tnplan.numerals import (
    AMOUNT,
    CURRENCY,
    DASH,
    DIGIT,
    NUMBER_START,
    PRICE_START,
    SIGN,
    Number,
    amounts,
)
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words
from tnplan.tables.currencies import CURRENCIES

_NAMES = {sign: currency.major.mandarin for sign, currency in CURRENCIES.items()}
_CODES = {code: name for code, name in _NAMES.items() if code.isalpha() and code.isupper()}
_CODES |= {"CNY": "人民币", "RMB": "人民币", "CNH": "离岸人民币"}
_CODE = any_of(_CODES)
_ABBREVIATED_SCALES = {"k": 1_000, "K": 1_000, "w": 10**4, "W": 10**4, "M": 10**6, "B": 10**9}
_SCALE = rf"(?:[ ]?(?P<scale>{any_of(SCALES)})|(?P<letter>[kKwWMB])(?![A-Za-z]))?"
_SAID_AGAIN = r"(?:[ ]?(?P<name>[美欧日港韩澳加]元|美金|英镑|港币)|[ ]?元|块钱?)?"

RULES = Rules()


def _scaled(amount: str, letter: str | None) -> str:
    if letter is None:
        return price(amount)
    _, whole, fraction = Number.parse(amount)
    return price(f"{float(f'{whole}.{fraction}') * _ABBREVIATED_SCALES[letter]:.2f}")


@RULES.of(
    NUMBER_START,
    rf"(?P<sign>{SIGN})(?P<amount>{AMOUNT})(?:{DASH}(?P<upper>{AMOUNT}))?(?P<letter>[kKMB])?"
    rf"[ ]?(?P<currency>{_CODE}|[€£￥$])(?![A-Za-z\d]|[ ]\d){PER}?",
)
@RULES.of(
    PRICE_START,
    rf"(?P<sign>{SIGN}){CURRENCY}[ ]?(?P<sign>-)?(?P<amount>{AMOUNT})"
    rf"(?:{DASH}(?P=currency)?(?P<upper>(?>{AMOUNT}))(?![ ]?[=＝+]))?{_SCALE}{_SAID_AGAIN}{PER}?",
)
def _money(match: Match) -> str:
    """As in "¥99/月", "$1.5M" and "100 USD"."""
    sign = "负" if match["sign"] else ""
    spoken = "到".join(_scaled(amount, match["letter"]) for amount in amounts(match))
    name = _NAMES.get(match["currency"]) or _CODES[match["currency"]]
    if name == "元" and before(match).rstrip().endswith("日元"):  # The yen has the yuan's sign.
        name = "日元"
    return sign + spoken + (match["scale"] or "") + (match["name"] or name) + read_per(match)


@RULES.of(
    NUMBER_START, rf"(?P<amount>{SIGN}(?=\d){AMOUNT})(?<=\.\d?0)(?=[ ]?(?:[元块万]|[美欧港]元))"
)
def _price(match: Match) -> str:
    """The number of "3.50元"."""
    return price(match["amount"])


_COUNTED_IN_THOUSANDS = Cue(
    words("""
        薪 薪资 工资 收入 预算 存款 首付 贷款 价 价格 粉丝 销量 播放 阅读 点赞 用户 里程 月销
        奖金 额度
    """),
    between=r"\p{Han}{0,4}[ ：:]{0,2}",
)


_MONEY = Cue(words("额 金 费 款 钱 资 薪 价 成本 收益 利润 营收 赚 亏 存 投入 花"), within=10)


@RULES.of(DIGIT, rf"(?P<amount>{AMOUNT})(?P<letter>w)(?![A-Za-z快充])", after=_MONEY)
@RULES.of(DIGIT, rf"(?P<amount>{AMOUNT})(?P<letter>[wW])(?=\+|元|块|粉丝|人|次|播放)")
@RULES.of(
    DIGIT,
    rf"(?P<amount>{AMOUNT})(?:[kKwW]?{DASH}(?P<upper>{AMOUNT}))?(?P<letter>[kKwW])(?![A-Za-z快金屏])",
    after=_COUNTED_IN_THOUSANDS,
)
def _abbreviated(match: Match) -> str:
    """As in "月薪15k" and "10w+"."""
    return "到".join(_scaled(amount, match["letter"]) for amount in amounts(match))


# As in "250万USD", whose number has been said by then.
RULES.table(_CODES, r"(?<=[\d.][ ]?[万亿][ ]?){}(?![A-Za-z])")


@RULES.of("[A-Z]", rf"(?P<base>{_CODE})/(?P<quote>{_CODE})")
def _exchange_rate(match: Match) -> str:
    """As in "USD/CNY"."""
    return f"{_CODES[match['base']]}兑{_CODES[match['quote']]}"


@RULES.of(DIGIT, r"(?<=满[ ]?)(?P<spent>\d{2,5})-(?P<saved>\d{1,4})(?![\d.]|[ ]?[岁周天年个])")
def _coupon(match: Match) -> str:
    """As in "满300-50", which takes 50 off."""
    is_range = int(match["saved"]) > int(match["spent"])
    return price(match["spent"]) + ("到" if is_range else "减") + price(match["saved"])
