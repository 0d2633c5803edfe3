"""Identifiers, which are read digit by digit: telephone numbers, codes and addresses."""

import regex

from tnplan.addresses import FIXED_CELL, FIXED_CELL_START, read_cell
from tnplan.cues import Cue
from tnplan.mandarin.numbers import as_a_code, each_digit, number
from tnplan.mandarin.words import COPULA, COUNTS_NOTHING, MEASURE
from tnplan.numerals import DIGIT, DIGIT_GROUPS, IP_ADDRESS, NO_MORE_DIGITS, VERSION
from tnplan.scanner import Match, Rules, any_of, before
from tnplan.tables.common_words import words

_TELEPHONE_WORDS = words("""
    号码 热线 专线 分机 分机号 传真 手机号 座机 总机 区号 拨打 拨 拨通 致电 呼叫 联系方式 电话
""")
_SHORT_CODE_WORDS = words("尾号 尾数 区号 端口 端口号 后两位 末两位")
_CODE_WORDS = [
    *_TELEPHONE_WORDS,
    *_SHORT_CODE_WORDS,
    *words("""
        码 编号 单号 账号 帐号 卡号 证号 学号 工号 户号 行号 房号 批号 货号 税号 票号 牌号 案号
        房间号 序列号 流水号 航班号 车次号 会员号 处方号 病历号 住院号 门诊号 就诊号 档案号 合同号
        护照号 准考证 确认号 预订号 预约号 参考号 交易号 申请号 受理号 注册号 许可号 备案号 文号
        设备号 客户号 账户号 柜号 箱号 微信号 QQ号 群号 会议号 版本号 门牌号 样本号 报告号 条码
        身份证 车牌 邮编 口令 后四位 后六位 末四位 后三位 前六位 后4位 后6位 末4位 后3位 国药准字
        ID PIN CVV CVV2 OTP QQ ISBN IMEI SN SKU UID PID VIN PNR SWIFT
    """),
]
"""What follows one of these is a code, even if the next word looks like a measure word."""

_OFTEN_CODE_WORDS = words("""
    订单 运单 工单 保单 快递 包裹 处方 发票 合同 账户 护照 客服 航班 车次 列车 房间 客房 病房
    诊室 会议室 教室 型号 错误 报错 异常 返回 报警 火警 急救 回复 发送 发送至 发送到 短信至 短信到
    单元 楼 栋 幢 国道 省道 股票 基金 打 联系 信用卡 储蓄卡 借记卡 银行卡 error code HTTP
""")
"""What follows one of these is a code, unless it counts something."""

_BEFORE_NOUNS = words("""
    打个电话 打电话 电话 热线 客服 房间 房 号房 室 病房 诊室 会议室 教室 包厢 次列车 次航班 次高铁
    次动车 次车 航班 路公交 路车 路 国道 省道 端口 错误 报错 状态码 页面 邮箱 医院 结尾 开头 尾号
    生普 熟普 普洱 型号 机型 芯片 处理器 显卡 电池 铝合金 轴承 寝室 宿舍 办公室
""")
"""A number of three digits or more before one of these names it."""

_LEAD = rf"(?:[（(][^（()）\n]{{1,10}}[）)])?(?:号|号码)?{COPULA}[“\"「【（(`#*＊•· ]{{0,8}}"
_PROVINCE = "[京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼]"
"""As a number plate starts."""

_EARLIER_PART = (
    rf"{_PROVINCE}?"
    r"(?:[A-Za-z][A-Za-z\d\-_·*]{0,30}[ ]?|\d[\d\-*]{0,20}[A-Za-z*][A-Za-z\d\-*]{0,20})?"
)
_EARLIER_ITEM = (
    r"[A-Za-z\d][A-Za-z\d\- ]{1,20}[”\"」`]?(?:[（(][^（()）\n]{1,10}[）)])?[ ]?"
    r"(?:[、,，/]|或者?|和|及|与|转|改为|改成|换成)[ “\"「`]{0,2}"
)
_LATER_ITEMS = r"(?:[ ]?[、/和或与及][ ]?\d{2,6}){0,3}"
_CODE = Cue(_CODE_WORDS, between=_LEAD + _EARLIER_PART, within=60)
_SHORT_CODE = Cue(_SHORT_CODE_WORDS, between=rf"{_LEAD}(?:{_EARLIER_ITEM}){{0,4}}")
_LIKELY_CODE = Cue(
    [*_CODE_WORDS, *_OFTEN_CODE_WORDS],
    between=rf"{_LEAD}(?:{_EARLIER_ITEM}){{0,6}}{_EARLIER_PART}",
    within=90,
)
_TELEPHONE = Cue(_TELEPHONE_WORDS, between=_LEAD)
_ABOUT_A_CALL = Cue(_TELEPHONE_WORDS)
_TEXTED_TO = Cue(words("发送 回复 短信"), between=r"[^，。\n]{1,16}[到至][ ]?")
_TRADING = Cue(words("买入 卖出 持有 持仓 申购 赎回 自选 关注 股 ETF"), between=r"[的了票 ]{0,3}")
_SIZE_WORDS = words("尺码 鞋码 页码 数码 加码 筹码 起码 均码 大码 小码 扫码 源码")
_SIZE = Cue(_SIZE_WORDS, between=r"[^，。]{0,12}")
_MAYBE_AMOUNT = Cue(
    [
        *_SIZE_WORDS,
        *words("房间 客房 基金 股票 快递 打 返回 账户 信用卡 储蓄卡 银行卡 订单 发票"),
    ],
    between=COPULA,
)
"""After one of these, a round number is an amount."""

_GROUPS = rf"(?:-\d{{1,10}}+|[ ]\d{{3,8}}+(?![ ]?{MEASURE}|[.:]\d)){{0,6}}"
_NO_AMOUNT = r"(?![.:/]\d|,\d{3}(?!\d)|[ ]?(?:[%％元位次个行条张天年月万亿]|分钟|小时))"
_COUNTRY = r"(?:(?:\+\d{1,3}|\(\+\d{1,3}\))[ \-]?)?"
_PHONES = (
    rf"{_COUNTRY}1[3-9]\d[ \-]?\d{{4}}[ \-]?\d{{4}}",
    rf"{_COUNTRY}(?:0\d{{2,3}}[ \-]|[(（]0\d{{2,3}}[)）][ ]?)\d{{3,4}}[ \-]?\d{{3,5}}",
    r"0\d{2,3}-[19]\d{2,4}",  # A service, with its area code.
    r"[48]00[ \-]?\d{3,4}[ \-]?\d{3,4}(?<!00000)",
    r"\+\d{1,3}(?:[ \-]\(?\d{1,8}\)?){2,5}|\+\d{1,3}[ \-]\d{5,11}",
    r"\d{4}(?:[ ]\d{4}){2,4}(?:[ ]\d{1,3})?",  # A bank card.
    DIGIT_GROUPS,
    # Nobody writes a quantity this long and this exact without a unit or separators.
    rf"(?<!第)\d{{7,32}}+(?<!000)(?![ ]?(?:[%年a-z]|{MEASURE}))|\d{{13,32}}",
)

ANNOUNCED = Rules()
"""These go before dates and years, which a code may look like."""

RULES = Rules()


# Two digits, then the short runs between the letters of a code, then any longer code.
@ANNOUNCED.of(DIGIT, rf"\d{{2}}(?!\d){_NO_AMOUNT}(?!-)", after=_SHORT_CODE)
@ANNOUNCED.of(DIGIT, r"(?<=[A-Za-z]-?)\d{1,2}(?![.\-]?\d)|\d{1,2}(?=-?[A-Z])", after=_CODE)
@ANNOUNCED.of(
    DIGIT, rf"(?=\d{{3}}|\d\d?-\d)\d{{1,32}}+(?>{_GROUPS}){_NO_AMOUNT}", after=_CODE, unless=_SIZE
)
def _announced(match: Match) -> str:
    """The hyphens of a pickup code are said. Those of a telephone number are only pauses."""
    groups = regex.findall(r"\d+", match[0])
    follows_letters = before(match)[-1:].isascii() and before(match)[-1:] not in " :"
    is_telephone = _TELEPHONE.precedes(match) or len(groups[0]) == 4
    says_hyphens = " " not in match[0] and not follows_letters and not is_telephone
    return ("杠" if says_hyphens else "，").join(map(as_a_code, groups))


@RULES.of(DIGIT, rf"{IP_ADDRESS}(?:/(?P<prefix>\d\d?)(?!\d)|:(?P<port>\d{{2,5}}))?")
def _ip_address(match: Match) -> str:
    """As in "192.168.1.1:8080" and "10.0.0.0/24"."""
    address = regex.split("[/:]", match[0])[0]
    spoken = "点".join(map(as_a_code, address.split(".")))
    if match["prefix"]:
        return f"{spoken}斜杠{number(match['prefix'])}"
    return f"{spoken}冒号{as_a_code(match['port'])}" if match["port"] else spoken


@RULES.of(DIGIT, r"0[xX](?P<digits>[\dA-Fa-f]{1,16})")
def _hexadecimal(match: Match) -> str:
    return "零x" + "".join(as_a_code(each) or f" {each.upper()} " for each in match["digits"])


@RULES.of(FIXED_CELL_START, FIXED_CELL)
def _fixed_cell(match: Match) -> str:
    return read_cell(match[0], "美元符", number)


# Digits in a hash, and digits that a mask has left.
@RULES.of(DIGIT, r"(?<=\d[a-f]{1,6})\d{2,32}|(?<=[a-f])\d{2}(?=[a-f])")
@RULES.of(DIGIT, r"\d{3,6}(?=[ ]?[*＊]{2})|(?<=[*＊•]{2}[ ]?)\d{3,4}(?![\d.])")
# The ticker of a share or a fund.
@RULES.of(DIGIT, rf"(?:60[0135]|688|30[01]|51\d|159)\d{{3}}{COUNTS_NOTHING}", after=_TRADING)
# A short code, as in "发送TD到10690".
@RULES.of(DIGIT, rf"(?<=[到至][ ]?)(?:10|12|95)\d{{3,12}}+{COUNTS_NOTHING}", after=_TEXTED_TO)
# An extension.
@RULES.of(DIGIT, rf"(?<=\d{{4}}[ ]?转[ ]?)\d{{3,6}}{COUNTS_NOTHING}")
@RULES.of(DIGIT, rf"(?<=转[ ]|转)\d{{3,6}}{COUNTS_NOTHING}", after=_ABOUT_A_CALL)
# The digits of a mail address.
@RULES.of(DIGIT, r"\d{2,16}+(?=(?:[A-Za-z_.][\w.]{0,16})?@[A-Za-z\d]{1,24}\.[a-z])")
# A ticker in brackets after its name, or with its exchange.
@RULES.of(DIGIT, r"(?<=[\p{Han}A-Z][ ]?[（(])\d{6}(?=[）)])|\d{4,6}(?=\.(?:S[HZS]|HK|BJ|OF))")
# A number that names the noun after it.
@RULES.of(
    DIGIT, rf"\d{{3,6}}(?<!00)(?={_LATER_ITEMS}[ ]?{any_of(_BEFORE_NOUNS)}(?![价费贷租程内外]))"
)
# A number after a word that often announces a code.
@RULES.of(
    DIGIT, rf"\d{{3,32}}+(?<!00)(?>{_GROUPS}){COUNTS_NOTHING}", after=_LIKELY_CODE, unless=_SIZE
)
@RULES.of(
    DIGIT,
    rf"\d{{3,32}}+(?>{_GROUPS}){COUNTS_NOTHING}",
    after=_LIKELY_CODE,
    unless=_MAYBE_AMOUNT,
)
# A number that has the shape of a code, whatever stands around it.
@RULES.of(r"[\d(（+]", f"(?:{'|'.join(_PHONES)}){NO_MORE_DIGITS}")
def _digits(match: Match) -> str:
    groups = "，".join(map(as_a_code, regex.findall(r"\d+", match[0])))
    return f"加{groups}" if "+" in match[0] else groups


# The mask of "138****5678" is a pause.
RULES.fixed("[*＊]", r"(?<=\d[ ]?)[*＊]{3,12}(?=[ ]?\d)", "，")


@RULES.of(DIGIT, VERSION)
def _version(match: Match) -> str:
    parts = match[0].split(".")
    return "点".join(number(part) if len(part) < 3 else each_digit(part) for part in parts)


# The number of a figure or a table, and of a flat in its building.
_NUMBERED = Cue(words("图 表 例 式 公式 习题 练习 附件 附录 号楼 栋 小区 货架 柜"), between="[ ]?")


@RULES.of(DIGIT, rf"\d{{1,2}}(?:-\d{{1,4}}){{1,2}}{COUNTS_NOTHING}", after=_NUMBERED)
def _numbered(match: Match) -> str:
    parts = match[0].split("-")
    return "杠".join(number(part) if len(part) < 3 else as_a_code(part) for part in parts)
