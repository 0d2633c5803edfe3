"""Mandarin word tables."""

from tnplan.tables.common_words import words

DIGITS = "零一二三四五六七八九"
POWERS = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
SCALES = words("千 万 亿 百万 千万 万亿")

MEASURE_WORDS = [
    *"个位名人只条张本件次遍种份家辆台部杯瓶碗双对套间把支",
    *"块元角毛斤吨米天周岁倍点年项篇首场颗片粒箱袋门座",
    *words("小时 分钟 秒 公里 公斤 美元 欧元 英镑"),
    *SCALES,
]
"""Words that make the 2 before them 两."""

BEFORE_CODES = words("""
    码 号码 编号 单号 订单 账号 卡号 尾号 证号 学号 工号 车牌 邮编 电话 手机 手机号 热线 分机 传真
    拨打 拨 致电 航班 航班号 车次 房间号 房号 QQ QQ号 行号 代码
""")
"""After one of these, a longer number is read digit by digit."""

AFTER_CODES = words("打个电话 打电话 热线 房间 室 次列车 次航班 航班")
AFTER_SPANS_OF_YEARS = words("的历史 历史 的时间 之久")
BEFORE_SPANS_OF_YEARS = words("距今 长达 历时 已有 超过 将近")
SCORE_WORDS = words("比分 赢 胜 负 输 平 领先 落后 击败 战胜 不敌 获胜 取胜")
