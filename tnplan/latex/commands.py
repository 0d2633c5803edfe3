"""What each command and sign of a formula is called: in English, then in Mandarin."""

import unicodedata

from tnplan.tables.symbols import GREEK

Names = tuple[str, str]


def table(rows: str) -> dict[str, Names]:
    """Each row has its spellings, its English and its Mandarin."""
    names = {}
    for row in rows.strip().splitlines():
        spellings, english, mandarin = (cell.strip() for cell in row.split(" ; "))
        for spelling in spellings.split():
            names[spelling] = (english, mandarin)
    return names


RELATIONS = table(r"""
    = ＝                          ; equals                      ; 等于
    \ne \neq != ≠                 ; is not equal to             ; 不等于
    < \lt                         ; is less than                ; 小于
    > \gt                         ; is greater than             ; 大于
    \le \leq \leqslant <= ≤       ; is less than or equal to    ; 小于等于
    \ge \geq \geqslant >= ≥       ; is greater than or equal to ; 大于等于
    \ll                           ; is much less than           ; 远小于
    \gg                           ; is much greater than        ; 远大于
    \approx \simeq \doteq ≈       ; is approximately            ; 约等于
    \equiv ≡                      ; is equivalent to            ; 恒等于
    := \coloneqq \triangleq       ; is defined as               ; 定义为
    \cong ≅ ≌                     ; is congruent to             ; 全等于
    \sim \backsim ∽               ; is similar to               ; 相似于
    \propto ∝                     ; is proportional to          ; 正比于
    \in ∈                         ; in                          ; 属于
    \notin ∉                      ; is not in                   ; 不属于
    \ni \supset \supseteq ⊃ ⊇     ; contains                    ; 包含
    \subset \subseteq ⊂ ⊆         ; is a subset of              ; 包含于
    \subsetneq \subsetneqq        ; is a proper subset of       ; 真包含于
    \parallel ∥                   ; is parallel to              ; 平行于
    \perp \bot ⊥                  ; is perpendicular to         ; 垂直于
    \nmid                         ; does not divide             ; 不整除
    \to \rightarrow →             ; goes to                     ; 趋向
    \longrightarrow \xrightarrow  ; gives                       ; 生成
    \rightleftharpoons            ; is in equilibrium with      ; 可逆生成
    \leftarrow \gets ←            ; gets                        ; 赋值为
    \mapsto                       ; maps to                     ; 映射到
    \Rightarrow \implies ⇒        ; , which implies             ; ，推出
    \Leftarrow \impliedby         ; , which follows from        ; ，来自
    \Leftrightarrow \iff ⇔        ; if and only if              ; 等价于
    \therefore ∴                  ; , therefore                 ; ，所以
    \because ∵                    ; , because                   ; ，因为
    \forall ∀                     ; for all                     ; 对任意
    \exists ∃                     ; there exists                ; 存在
    \land \wedge ∧                ; and                         ; 且
    \lor \vee ∨                   ; or                          ; 或
    \neg \lnot ¬                  ; not                         ; 非
    \not                          ; not                         ; 不
""")

SUMS = table(r"""
    +                 ; plus            ; 加
    -                 ; minus           ; 减
    \pm ±             ; plus or minus   ; 加减
    \mp               ; minus or plus   ; 减加
    \cup ∪            ; union           ; 并
    \cap ∩            ; intersect       ; 交
    \setminus         ; minus           ; 减
    \oplus            ; circle plus     ; 圈加
""")
"""The operators that bind least. What holds one of them needs grouping to be heard as a whole."""

SIGNS = table(r"""
    +       ; positive        ; 正
    -       ; negative        ; 负
    \pm ±   ; plus or minus   ; 正负
    \sim    ; about           ; 约
    \approx ; approximately   ; 约
""")
"""The same operators, with no operand before them."""

PRODUCTS = table(r"""
    \times \cdot \ast * × ·   ; times           ; 乘
    \div ÷                    ; divided by      ; 除以
    / \over                   ; over            ; 除以
    :                         ; to              ; 比
    \circ                     ; composed with   ; 复合
    \otimes                   ; tensor          ; 张量积
    \mod \bmod \pmod          ; mod             ; 模
    \choose                   ; choose          ; 选
""")

PAUSES = {
    **dict.fromkeys([",", "，", "、", r"\quad", r"\qquad"], (",", "，")),
    **dict.fromkeys([";", "；", r"\\", r"\newline", r"\cr"], (";", "；")),
    **dict.fromkeys(".。", (".", "。")),
    **dict.fromkeys("?？", ("?", "？")),
    "：": (":", "："),
}

SYMBOLS = table(r"""
    \infty ∞                      ; infinity        ; 无穷大
    \emptyset \varnothing ∅       ; the empty set   ; 空集
    \partial ∂                    ; partial         ; 偏
    \nabla ∇                      ; del             ; 梯度算子
    \hbar                         ; h bar           ; h拔
    \ell                          ; l               ; l
    \angle ∠                      ; angle           ; 角
    \triangle \bigtriangleup △    ; triangle        ; 三角形
    \odot ⊙                       ; circle          ; 圆
    \square \Box □                ; box             ; 方框
    \complement                   ; complement      ; 补集
    \dots \ldots \cdots \vdots \ddots ... …  ; and so on ; 省略号
    \uparrow ↑                    ; up              ; 上升
    \downarrow ↓                  ; down            ; 下降
    \star \bigstar                ; star            ; 星
    \dagger                       ; dagger          ; 共轭转置
    \checkmark                    ; check           ; 正确
    \#                            ; number          ; 井号
    \&                            ; and             ; 和
    @                             ; at              ; 艾特
    \LaTeX                        ; LaTeX           ; LaTeX
""")


def _greek_letters() -> dict[str, Names]:
    letters = dict(GREEK)
    for letter, names in GREEK.items():
        name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
        command = name.capitalize() if letter.isupper() else name.lower()
        letters[rf"\{command}"] = names
        letters[rf"\var{command}"] = names
    return letters


SYMBOLS |= _greek_letters()

SUFFIXES = table(r"""
    !       ; {} factorial              ; {}的阶乘
    %       ; {} percent                ; 百分之{}
    '       ; {} prime                  ; {}撇
    ''      ; {} double prime           ; {}两撇
    °       ; {} degrees                ; {}度
    °C      ; {} degrees Celsius        ; {}摄氏度
    °F      ; {} degrees Fahrenheit     ; {}华氏度
    ²       ; {} squared                ; {}的平方
    ³       ; {} cubed                  ; {}的立方
""")

NAMED_POWERS = table(r"""
    2               ; {} squared        ; {}的平方
    3               ; {} cubed          ; {}的立方
    T \top \intercal ; {} transpose     ; {}的转置
    * \ast \star    ; {} star           ; {}星
    '               ; {} prime          ; {}撇
    +               ; {} plus           ; {}正
    -               ; {} minus          ; {}负
    \dagger         ; {} dagger         ; {}的共轭转置
""")

FUNCTIONS = table(r"""
    \sin      ; sine                  ; sin
    \cos      ; cosine                ; cos
    \tan      ; tangent               ; tan
    \cot      ; cotangent             ; cot
    \sec      ; secant                ; 正割
    \csc      ; cosecant              ; 余割
    \arcsin   ; arc sine              ; 反正弦
    \arccos   ; arc cosine            ; 反余弦
    \arctan   ; arc tangent           ; 反正切
    \sinh     ; hyperbolic sine       ; 双曲正弦
    \cosh     ; hyperbolic cosine     ; 双曲余弦
    \tanh     ; hyperbolic tangent    ; 双曲正切
    \log      ; log                   ; log
    \lg       ; log                   ; lg
    \ln       ; the natural log       ; ln
    \exp      ; the exponential       ; 指数函数
    \det      ; the determinant       ; 行列式
    \dim      ; the dimension         ; 维数
    \gcd      ; the greatest common divisor ; 最大公约数
    \Pr       ; the probability       ; 概率
""")

BIG_OPERATORS = table(r"""
    \sum ∑        ; the sum {limits} of {body}              ; {limits}对{body}求和
    \prod ∏       ; the product {limits} of {body}          ; {limits}对{body}求积
    \int ∫        ; the integral {limits} of {body}         ; {limits}对{body}积分
    \iint         ; the double integral {limits} of {body}  ; {limits}对{body}求二重积分
    \iiint        ; the triple integral {limits} of {body}  ; {limits}对{body}求三重积分
    \oint         ; the contour integral {limits} of {body} ; {limits}对{body}求环路积分
    \bigcup       ; the union {limits} of {body}            ; {limits}对{body}求并集
    \bigcap       ; the intersection {limits} of {body}     ; {limits}对{body}求交集
    \lim          ; the limit {limits} of {body}            ; {limits}{body}的极限
    \max          ; the maximum {limits} of {body}          ; {limits}{body}的最大值
    \min          ; the minimum {limits} of {body}          ; {limits}{body}的最小值
    \sup          ; the supremum {limits} of {body}         ; {limits}{body}的上确界
    \inf          ; the infimum {limits} of {body}          ; {limits}{body}的下确界
""")

ACCENTS = table(r"""
    \vec \overrightarrow  ; vector {}         ; 向量{}
    \hat \widehat         ; {} hat            ; {}帽
    \bar \overline        ; {} bar            ; {}拔
    \tilde \widetilde     ; {} tilde          ; {}波浪
    \dot                  ; {} dot            ; {}点
    \ddot                 ; {} double dot     ; {}两点
    \overarc \wideparen   ; arc {}            ; 弧{}
    \cancel               ; {}, crossed out,  ; {}，划去，
""")

NUMBER_SETS = table(r"""
    R   ; the real numbers      ; 实数集
    N   ; the natural numbers   ; 自然数集
    Z   ; the integers          ; 整数集
    Q   ; the rational numbers  ; 有理数集
    C   ; the complex numbers   ; 复数集
""")

ENCLOSURES = table(r"""
    |                       ; the absolute value of {},   ; {}的绝对值
    \|                      ; the norm of {},             ; {}的范数
    \lfloor                 ; the floor of {},            ; {}向下取整
    \lceil                  ; the ceiling of {},          ; {}向上取整
    \{                      ; the set {},                 ; 集合{}，
    matrix pmatrix bmatrix Bmatrix smallmatrix ; the matrix with rows {}, ; 矩阵，各行是{}，
    vmatrix                 ; the determinant with rows {}, ; 行列式，各行是{}，
""")


def _commands(names: str) -> list[str]:
    return [rf"\{name}" for name in names.split()]


def _aliases(command: str, names: str) -> dict[str, str]:
    return dict.fromkeys(_commands(names), command)


ALIASES = {
    **_aliases(r"\frac", "dfrac tfrac cfrac nicefrac"),
    **_aliases(r"\binom", "dbinom tbinom"),
    **_aliases(r"\text", "textbf textit textrm texttt textsf textnormal mbox emph unit si"),
    **_aliases(r"\mathrm", "operatorname rm"),
    **_aliases(r"\Rightarrow", "Longrightarrow"),
    **_aliases(r"\Leftrightarrow", "Longleftrightarrow leftrightarrow"),
    **_aliases("|", "vert lvert rvert"),
    **_aliases(r"\|", "Vert lVert rVert"),
    **_aliases(r"\{", "lbrace"),
    **_aliases(r"\}", "rbrace"),
    **_aliases("'", "prime"),
    **_aliases("%", "%"),
    **_aliases(":", "colon"),
    **_aliases("$", "$"),
    "′": "'",
    "−": "-",
    "（": "(",
    "）": ")",
    "√": r"\sqrt",
    "％": "%",
    "℃": "°C",
}

SILENT = {
    *("", "~", "\\", '"', "`", "#", "\\ ", "\\\n", r"\_", r"\(", r"\)", r"\[", r"\]"),
    *_commands("""
        , ; : ! > left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr
        displaystyle textstyle scriptstyle limits nolimits nonumber notag hline thinspace enspace
        mathbf mathit mathsf mathtt mathcal mathscr mathfrak boldsymbol bm bf it boxed fbox
        underline underbrace overbrace overset underset stackrel substack mathop ce SI qty
        small large Large
    """),
}
"""Spacing, sizes and fonts. What such a command applies to is read as if it stood alone."""

_SPECIAL = _commands("frac sqrt binom text mathrm mathbb mid")
_TABLES = RELATIONS, SUMS, PRODUCTS, SYMBOLS, FUNCTIONS, BIG_OPERATORS, ACCENTS, ALIASES, SILENT
KNOWN_COMMANDS = sorted(
    spelling[1:]
    for spellings in (*_TABLES, _SPECIAL)
    for spelling in spellings
    if spelling.startswith("\\") and spelling[1:].isalpha()
)
"""Without their backslashes."""
