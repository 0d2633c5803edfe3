"""What the signs of arithmetic mean outside a calculation."""

from tnplan.cues import Cue
from tnplan.mandarin.words import MEASURE
from tnplan.scanner import Rules
from tnplan.tables.common_words import words

_MENU = Cue(
    words("""
        设置 点击 点按 单击 轻点 打开 进入 依次 选择 路径 菜单 前往 找到 首页 我的 文件 工具 面板
        App 通用 选项 偏好 账户中心 个人中心 管理器
    """),
    between=r"[^，,。；;\n]*",
    within=50,
)
_MULTIPLE = Cue(
    words("PE PB PS 估值 市盈率 市净率 倍速 倍率 速度 杠杆 变焦 提升 加速 放大 缩放 性能"),
    within=16,
)

RULES = Rules()

# In a path through menus, an arrow is only a pause.
RULES.fixed(r"[>＞→›»\-]", r"(?:->|[>＞→›»])(?![ ]?[\d=\-])", "，", after=_MENU)
RULES.fixed("[>＞]", r"(?<=\p{Han}[”」]?[ ]?)[>＞](?=[ ]?[“「]?\p{Han}{1,8}[”」]?[ ]?[>＞])", "，")

# A grade such as "A-".
RULES.fixed("-", r"(?<=(?<![A-Za-z])[A-D]{1,3})-(?![ ]?[A-Za-z\d])(?=[ ]?[，。、级）]|的)", "减")

# A plus before a number is a rise or a sign. After one, it means "more than".
RULES.fixed(r"\+", r"(?<=[同环]比[ ]|[同环]比)\+(?=\d)", "增长")
RULES.fixed(r"\+", r"(?<=[涨增升][长加幅了]?[ ]?)\+(?=\d)", "")
# As in "海拔+120米".
RULES.fixed(
    r"\+", r"(?<=[\p{Han}：（(，|][ ]?)(?<![\d%][ ]?\p{Han}{1,3}[ ]?)\+(?=[\d¥$])(?!\d[ ]?天)", "正"
)
# As in "100+款".
RULES.fixed(
    r"\+",
    rf"(?<=[0０万千wWkK])\+(?=[ ]?(?:{MEASURE}|[城国用好评门品粉阅播]))(?![ ]?[A-Za-z\d])",
    "多",
)

# As in "8岁+".
RULES.fixed(
    r"\+",
    r"(?<=\d[ ]?(?:周?岁|年|个月|级|星))\+(?![ ]?[\dA-Za-z])(?=[的，。、）]|人群|儿童|经验)",
    "以上",
)

# An "x" after a number makes it a multiple.
RULES.fixed("[xX×]", r"(?<=\d)[xX×](?=[ ]?(?:倍速|倍))", "")
RULES.fixed("[xX×]", r"(?<=\d)[xX×](?=[ ]?(?:光学|数码|变焦|速|播放|杠杆|积分|放大|的速度))", "倍")
RULES.fixed("[xX×]", r"(?<=\d)[xX×](?![A-Za-z\d+=\-]|[ ]\d)", "倍", after=_MULTIPLE)
