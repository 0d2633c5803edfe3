"""Currencies, by their signs and codes."""

from typing import NamedTuple

from tnplan.tables.units import Name


class Currency(NamedTuple):
    """A unit of money, and its hundredth if prices are read in those."""

    major: Name
    minor: Name | None = None


_CENT = Name("cent", "分")
_US_DOLLAR = Currency(Name("US dollar", "美元"), _CENT)
_EURO = Currency(Name("euro", "欧元"), _CENT)
_POUND = Currency(Name("pound", "英镑"), Name("penny|pence", "便士"))
_YUAN = Currency(Name("yuan|yuan", "元"))
_RUPEE = Currency(Name("rupee", "卢比"), Name("paisa|paise", "派萨"))

CURRENCIES = {
    "$": Currency(Name("dollar", "美元"), _CENT),
    "US$": _US_DOLLAR,
    "USD": _US_DOLLAR,
    **dict.fromkeys(["A$", "AU$", "AUD"], Currency(Name("Australian dollar", "澳元"), _CENT)),
    **dict.fromkeys(["C$", "CA$", "CAD"], Currency(Name("Canadian dollar", "加元"), _CENT)),
    **dict.fromkeys(["NZ$", "NZD"], Currency(Name("New Zealand dollar", "新西兰元"), _CENT)),
    **dict.fromkeys(["S$", "SGD"], Currency(Name("Singapore dollar", "新加坡元"), _CENT)),
    **dict.fromkeys(["NT$", "TWD"], Currency(Name("Taiwan dollar", "新台币"))),
    **dict.fromkeys(["MX$", "MXN"], Currency(Name("Mexican peso", "墨西哥比索"))),
    **dict.fromkeys(["R$", "BRL"], Currency(Name("real|reais", "雷亚尔"))),
    "HK$": Currency(Name("Hong Kong dollar", "港元"), _CENT),
    "HKD": Currency(Name("Hong Kong dollar", "港元"), _CENT),
    "€": _EURO,
    "EUR": _EURO,
    "£": _POUND,
    "￡": _POUND,
    "GBP": _POUND,
    "¥": Currency(Name("yen|yen", "元")),
    "JPY": Currency(Name("yen|yen", "日元")),
    "￥": _YUAN,
    "CNY": _YUAN,
    "RMB": _YUAN,
    "₹": _RUPEE,
    "INR": _RUPEE,
    **dict.fromkeys(["Rs", "Rs."], _RUPEE),
    **dict.fromkeys(["₩", "KRW"], Currency(Name("won|won", "韩元"))),
    **dict.fromkeys(["฿", "THB"], Currency(Name("baht|baht", "泰铢"))),
    **dict.fromkeys(["₫", "VND"], Currency(Name("dong|dong", "越南盾"))),
    "₪": Currency(Name("shekel", "谢克尔")),
    "₺": Currency(Name("lira|lira", "里拉")),
    "₱": Currency(Name("peso", "比索")),
    "₦": Currency(Name("naira|naira", "奈拉")),
    "CHF": Currency(Name("Swiss franc", "瑞士法郎")),
    "SEK": Currency(Name("Swedish krona|Swedish kronor", "瑞典克朗")),
    "NOK": Currency(Name("Norwegian krone|Norwegian kroner", "挪威克朗")),
    "DKK": Currency(Name("Danish krone|Danish kroner", "丹麦克朗")),
    "PLN": Currency(Name("zloty|zloty", "兹罗提")),
    "AED": Currency(Name("dirham", "迪拉姆")),
    "ZAR": Currency(Name("rand|rand", "兰特")),
    "IDR": Currency(Name("rupiah|rupiah", "印尼盾")),
    "MYR": Currency(Name("ringgit|ringgit", "林吉特")),
    "HUF": Currency(Name("forint", "福林")),
    "CZK": Currency(Name("Czech koruna|Czech koruna", "捷克克朗")),
    "ISK": Currency(Name("Icelandic krona|Icelandic kronur", "冰岛克朗")),
    "EGP": Currency(Name("Egyptian pound", "埃及镑")),
    "KES": Currency(Name("Kenyan shilling", "肯尼亚先令")),
    "NGN": Currency(Name("naira|naira", "奈拉")),
    "BTC": Currency(Name("bitcoin|bitcoin", "比特币")),
    "₽": Currency(Name("ruble", "卢布")),
    "¢": Currency(Name("cent", "美分")),
}
