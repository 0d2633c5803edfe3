"""Mandarin word tables that several kinds of expression share."""

from tnplan.scanner import any_of
from tnplan.tables.common_words import words

DIGITS = "零一二三四五六七八九"
POWERS = {10**8: "亿", 10**4: "万", 1000: "千", 100: "百", 10: "十"}
SCALES = words("百 千 万 亿 百万 千万 万亿")

MEASURE_WORDS = [
    *"个位名人只条张本件次遍种份家辆台部杯瓶碗双对套间把支枚根棵株头匹座栋幢架艘所处",
    *"块元角毛斤吨米克升寸尺里磅亩度瓦伏卡倍成分秒天日夜晚周岁年点",
    *"项篇首场颗片粒箱袋门盒包罐桶盘碟勺匙滴瓣朵束串卷捆副顶盏扇面堵封句段行页字题道",
    *"单笔股手户口组轮局盘节圈步趟站程回顿餐针剂支贴丸管板球胜负平杆枪箭拳脚金银铜助",
    *"款类样层批台核星门科课声下遍倍折册集幅块枝尾听扎打列排跳拍",
    *words("""
        小时 钟头 刻钟 星期 礼拜 季度 学期 学分 课时 工作日 自然日 疗程 周期 世纪 单位 国际单位
        公里 公斤 公分 公顷 公升 英里 英尺 英寸 海里 厘米 毫米 微米 纳米 平方 平米 立方 加仑 盎司
        毫升 毫克 微克 毫安 毫秒 毫摩尔 摄氏度 华氏度 大卡 大勺 小勺 汤匙 茶匙 汤勺 小块 小撮 大杯
        美元 美金 美分 欧元 英镑 日元 港元 港币 韩元 澳元 加元 泰铢 卢布 新币 积分 像素 字节 比特
        大人 小孩 儿童 成人 篮板 抢断 盖帽 失误 连胜 连败 连冠 室一厅 居室 厅 卫 兆
    """),
    *SCALES,
]
"""A number before one of these counts or measures something."""

MEASURE = any_of(word for word in MEASURE_WORDS if len(word) == 1 or word[0] not in MEASURE_WORDS)
"""For lookaheads. It has no 万亿, so that nothing waits for what comes after 万."""

_LATIN_UNIT = r"(?:[a-zμµ]{1,4}|[kKMGT]?(?:B|Hz|W|Wh)|m?[LV]|mAh?|[KMGT]|IU|RMB|USD)(?![A-Za-z])"
_AFTER_AN_AMOUNT = r"[%％‰℃°㎡多余+]|[一每][晚天个件人月年次斤]|起(?![飞点售])|左右|以[上下内]"
COUNTS_NOTHING = rf"(?![.,:]?\d|[ ]?(?:{MEASURE}|{_AFTER_AN_AMOUNT}|{_LATIN_UNIT}))"
"""What follows a number shows no sign that it is an amount."""

COPULA = r"[ ]?(?:[已将也就都]?(?:是|为|改为|变更为|更新为|调整为|设为|改成))?[ ：:`“|]{0,3}"
"""What may stand between a noun and its value."""
