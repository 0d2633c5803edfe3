"""Scores, ratios and formations."""

import regex

from tnplan.cues import Cue
from tnplan.mandarin.numbers import count, each_digit, number
from tnplan.mandarin.words import COUNTS_NOTHING
from tnplan.numerals import AMOUNT, DIGIT, NO_MORE_DIGITS
from tnplan.scanner import Match, Rules, any_of
from tnplan.tables.common_words import words

_RESULTS = words("""
    赢 胜 负 输 平 领先 落后 击败 战胜 不敌 获胜 取胜 战平 逼平 打平 绝杀 逆转 淘汰 横扫 力克 轻取
    惜败 告负 拿下 夺冠 晋级 击退 力压 扳平 反超 锁定 险胜 大胜 完胜 小胜 惜负 惨败 爆冷 零封 战成
""")
_CLEAR_RESULTS = [result for result in _RESULTS if len(result) > 1]
"""The single characters also end other words, such as 水平 and 运输."""

_RATIO_WORDS = words("""
    比例 比率 比值 比例尺 配比 之比 的比 水比 粉比 宽比 高比 纵横比 压缩比 师生比 稀释 兑水
    赔率 滴度
""")
_PAIR = r"\d{1,3}[ ]?[:：\-–][ ]?(?!0\d)\d{1,3}"
_TIEBREAK = r"(?:[（(][\d:\-]{1,5}[）)])?"
_EARLIER_SCORES = rf"[ ：:]{{0,3}}(?:{_PAIR}{_TIEBREAK}[ ]?[、，,和到至或~～\-][ ]?){{0,6}}"
_SCORE_LINKS = any_of(
    words("分别 最终 暂时 已 已经 被 是 为 了 以 到 至 成 定格在 改写 扩大 追 来 变 出")
)
_RATIO_LINKS = any_of(
    words("建议 最好 通常 一般 大约 大概 约 应 可以 是 为 在 按 按照 控制 用 调到")
)

_SCORE = Cue(
    [*_CLEAR_RESULTS, *words("赢 胜 比分 得分 局分 总分 战绩 战至 打 半场 点球 抢七 首局 决胜局")],
    between=rf"{_SCORE_LINKS}{{0,3}}{_EARLIER_SCORES}",
    within=70,
)
_SCORE_NEARBY = Cue(["比分"], between=r"(?!析)\p{Han}{1,4}[ ]?")
_RATIO = Cue(_RATIO_WORDS, between=rf"{_RATIO_LINKS}{{0,4}}{_EARLIER_SCORES}")
_GAME = Cue(
    [
        *_CLEAR_RESULTS,
        *words("比分 比赛 主场 客场 半场 全场 决赛 联赛 首盘 首局 首节 回合 加时 点球"),
        *words("主队 客队 中国队 国足 国乒 女排 男篮 女篮"),
    ],
    within=60,
)
_FORMATION = Cue(words("阵型 阵形 排出 摆出 变阵 改打 主打"), within=20)

_RESULT_FOLLOWS = (
    rf"(?:[ ]?[、，,][ ]?{_PAIR}){{0,4}}[ ]?(?:[主客]场|暂时?)?"
    rf"(?:的[总大]?比分|{any_of(_RESULTS)})(?![方米均时台日责利入出仓常板价])"
)
_RATIO_FOLLOWS = (
    r"[ ]?的?(?:比例|比率|稀释|配比|兑|混合|调配|冲泡|勾兑|粉水比|[车船航]模|模型|手办|地图|沙盘)"
)

BEFORE_TIMES = Rules()
"""What only its words tell from a clock time."""

RULES = Rules()


@RULES.of(DIGIT, r"[345](?:-[1-5]){2,3}(?![\-\d=])", after=_FORMATION)
@RULES.of(DIGIT, r"[345](?:-?[1-5]){2,3}(?=[ ]?的?阵)")
def _formation(match: Match) -> str:
    """As in "4-3-3阵型"."""
    return each_digit(match[0])


# As in "21:19战胜" and "1:10稀释".
@BEFORE_TIMES.of(DIGIT, rf"{_PAIR}(?={_RESULT_FOLLOWS})")
@BEFORE_TIMES.of(DIGIT, rf"(?:1|\d\d)[:：]\d\d(?={_RATIO_FOLLOWS})")
# As in "比分是21:19" and "比例1:15".
@BEFORE_TIMES.of(DIGIT, rf"{_PAIR}{NO_MORE_DIGITS}(?![ ]?[分球个场%])", after=_SCORE)
@BEFORE_TIMES.of(DIGIT, rf"{_PAIR}{NO_MORE_DIGITS}", after=_SCORE_NEARBY)
@BEFORE_TIMES.of(DIGIT, r"\d{1,2}[:：]\d\d(?![:.]?\d)", after=_RATIO)
@RULES.of(DIGIT, rf"{AMOUNT}(?:[ ]?[:：∶][ ]?{AMOUNT}){{1,3}}")
# No range ends at zero, and in the report of a game none is without its unit.
@RULES.of(DIGIT, rf"(?<![A-Za-z\-])\d{{1,2}}[\-–]0(?![\-=]){COUNTS_NOTHING}")
@RULES.of(DIGIT, rf"\d{{1,3}}[\-–]\d{{1,3}}(?![\-=]){COUNTS_NOTHING}(?![ ]?[月号])", after=_GAME)
def _ratio(match: Match) -> str:
    """A ratio such as "16:9", or a score such as "3-1" beside a word like 战胜."""
    return "比".join(map(number, regex.split(r" ?[:：∶\-–] ?", match[0])))


_SHOOTING = Cue(words("投篮 三分 三分球 罚球 两分球 运动战"), between=r"(?:命中|是|为)?[ ：:]{0,2}")


@RULES.of(DIGIT, r"(?P<made>\d\d?)/(?P<tried>\d\d?)(?![\d/])", after=_SHOOTING)
def _shots(match: Match) -> str:
    """As in "投篮12/20"."""
    return f"{count(match['tried'])}投{count(match['made'])}中"
