"""How each language puts the parts of a formula into words."""

from collections.abc import Callable
from typing import NamedTuple

import regex

from tnplan.english import numbers as english
from tnplan.latex.commands import Names, table
from tnplan.mandarin import numbers as mandarin

# "enclosed" marks the start and the end of what would otherwise run into its neighbours.
_PHRASES = table("""
    enclosed          ; the quantity {},                  ; 括号{}括号
    fraction          ; {0} over {1}                      ; {1}分之{0}
    long_fraction     ; {0}, all over {1}                 ; {1}分之，{0}
    derivative        ; {0} over {1}                      ; {0}比{1}
    mixed_number      ; and                               ; 又
    binomial          ; {0} choose {1}                    ; {0}选{1}的组合数
    permutations      ; {0} permute {1}                   ; {0}选{1}的排列数
    square_root       ; the square root of {}             ; 根号{}
    long_square_root  ; the square root of {}             ; 根号下{}
    cube_root         ; the cube root of {}               ; 三次根号{}
    root              ; the {0} root of {1}               ; {0}次根号{1}
    power             ; {0} to the power of {1}           ; {0}的{1}次方
    inverse           ; {} inverse                        ; {}的逆
    inverse_function  ; inverse {}                        ; 反{}
    function_squared  ; {} squared                        ; {}平方
    subscript         ; {0} sub {1}                       ; {0} {1}
    long_subscript    ; {0} sub {1},                      ; {0}下标{1}，
    applied           ; {0} of {1}                        ; {0} {1}
    logarithm         ; log base {0} of {1}               ; 以{0}为底{1}的对数
    from_to           ; from {0} to {1}                   ; 从{0}到{1}
    over              ; over {}                           ; 在{}上
    as                ; as {}                             ; 当{}时，
    evaluated         ; , evaluated {},                   ; ，{}取值，
    at                ; at {}                             ; 在{}处
    approaches        ; approaches                        ; 趋近于
    yields            ; yields                            ; 生成
    to                ; to                                ; 到
    distributed       ; is distributed as                 ; 服从
    given             ; given                             ; 给定
    such_that         ; such that                         ; ，满足
    times             ; times                             ; 乘
    comma             ; comma                             ; 逗号
    pause             ; ,                                 ; ，
    segment           ; segment {}                        ; 线段{}
    repeating         ; {0} {1} repeating                 ; {0}{1}，{1}循环
    point             ; point                             ; 点
    dollars           ; {} dollars                        ; {}美元
    ()                ; the open interval from {0} to {1}, ; {0}到{1}的开区间
    []                ; the closed interval from {0} to {1}, ; {0}到{1}的闭区间
    [)                ; the interval from {0} up to but not including {1}, ; {0}到{1}的左闭右开区间
    (]                ; the interval from {0}, not included, to {1}, ; {0}到{1}的左开右闭区间
""")

_SPARE_PAUSE = regex.compile(
    r"^[\s,;，；]+|[\s,;，；]+$|[,，]\s*(?=[,;.?，；。？])|(?<=[;；])[\s,;，；]+(?=\s)"
)
_SPARE_SPACE = regex.compile(r"\s+(?=[\s,;.?:\p{Han}，；。？])|(?<=[\p{Han}，；。？])\s+")


class Wording(NamedTuple):
    column: int
    """Which of the two names in a row of a table is this language's."""
    number: Callable[[str], str]
    each_digit: Callable[[str], str]
    fraction: Callable[[int, int], str]
    ordinal: Callable[[int], str]
    """As the degree of a root is said."""

    @property
    def is_english(self) -> bool:
        return self.column == 0

    def name(self, names: Names, *parts: str, **named_parts: str) -> str:
        return names[self.column].format(*parts, **named_parts)

    def phrase(self, key: str, *parts: str) -> str:
        return self.name(_PHRASES[key], *parts)


def _mandarin_fraction(numerator: int, denominator: int) -> str:
    return f"{mandarin.cardinal(denominator)}分之{mandarin.cardinal(numerator)}"


def _english_fraction(numerator: int, denominator: int) -> str:
    """Beyond twelfths, and for what is really a division, "over" is easier to follow."""
    if denominator > 12 or numerator > denominator + 1:
        return f"{english.cardinal(numerator)} over {english.cardinal(denominator)}"
    return english.fraction(numerator, denominator)


WORDINGS = {
    "en": Wording(0, english.number, english.each_digit, _english_fraction, english.ordinal),
    "zh": Wording(1, mandarin.number, mandarin.each_digit, _mandarin_fraction, mandarin.cardinal),
}


def tidy(spoken: str) -> str:
    """Without the pauses and spaces that joining the parts has doubled or left at the ends."""
    return _SPARE_SPACE.sub("", _SPARE_PAUSE.sub("", spoken))
