"""Latin abbreviations that Mandarin text uses, and says in its own words."""

from tnplan.mandarin.numbers import count
from tnplan.scanner import Match, Rules
from tnplan.tables.common_words import pairs

RULES = Rules()

# How often a dose is taken.
_SCHEDULES = pairs("qd 每日一次, bid 每日两次, tid 每日三次, qid 每日四次, qn 每晚一次, prn 必要时")
RULES.table(_SCHEDULES, r"(?<=[\d克片粒次服g，][ ]?|[ ]po[ ]|m[lL][ ]){}(?![A-Za-z])")


@RULES.of("[qQ]", r"(?<![A-Za-z])[qQ](?P<hours>\d\d?)h(?![A-Za-z])")
def _every_few_hours(match: Match) -> str:
    return f"每{count(match['hours'])}小时一次"


RULES.fixed("[Nn]", r"N[Oo]\.[ ]?(?=[1-9]\d?(?!\d))", "第")
RULES.fixed("[Nn]", r"N[Oo]\.[ ]?(?=\d)", "编号")
RULES.fixed("[vV]", r"(?<=\d)[vV](?=\d(?![\dA.]))", "对")  # As in "3v3".
RULES.fixed("[vV]", r"(?<![A-Za-z])(?i:vs)\.?(?![A-Za-z\d]|[ ]Code)", "对")
