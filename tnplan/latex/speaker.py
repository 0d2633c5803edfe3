"""Reads the tokens and groups of a formula from left to right."""

from collections import deque
from collections.abc import Sequence

import regex

from tnplan.latex import commands, constructs, words
from tnplan.latex.terms import DIVIDERS, OPERANDS, Role, Term, enclose, join, whole_number
from tnplan.latex.tree import MAX_DEPTH, Group, Node, parse
from tnplan.latex.wording import WORDINGS, Wording, tidy

_NUMBER = regex.compile(r"[0-9]*\.?[0-9]+")
_LETTERS = regex.compile(r"[A-Za-z]+")
_CHEMICAL = regex.compile(r"[A-Z][a-z]?|[A-Z]{2,}")
_FUNCTION_LETTERS = {*"fghFGPEO", r"\Theta", r"\phi", r"\varphi", r"\psi", r"\Gamma", r"\partial"}
"""A bracket after one of these holds its argument. After any other letter, a sum is a factor."""

_OPERATORS = (
    (commands.RELATIONS, Role.RELATION),
    (commands.SUMS, Role.SUM),
    (commands.PRODUCTS, Role.PRODUCT),
    (commands.PAUSES, Role.PAUSE),
)
_ARROWS = (r"\to", r"\rightarrow", "→")
_BARS = ("|", r"\|")
_FONTS = (r"\text", r"\mathrm")
_ALIGNED = ("", "align", "aligned", "alignat", "split", "gather", "equation", "eqnarray")
"""In these, "&" only lines things up. In any other environment it parts cells."""


def read_formula(formula: str, language: str) -> str:
    wording = WORDINGS[language]
    terms = _Row(parse(formula), wording, within="", depth=0).read()
    return tidy(join(terms, wording, is_nested=False))


class _Row:
    """The nodes of one group. `within` is its opener, or the operator whose limit it is."""

    def __init__(self, nodes: Sequence[Node], wording: Wording, within: str, depth: int) -> None:
        self._nodes = deque(nodes)
        self._wording = wording
        self._within = within
        self._depth = depth
        self._terms: list[Term] = []

    def read(self) -> list[Term]:
        while self._nodes:
            self._terms += self._next_terms()
        return self._terms

    @property
    def _next(self) -> Node:
        return self._nodes[0] if self._nodes else ""

    @property
    def _previous(self) -> Term:
        return self._terms[-1] if self._terms else Term("", Role.PAUSE)

    def _take_if(self, token: str) -> bool:
        found = bool(self._nodes) and self._next == token
        if found:
            self._nodes.popleft()
        return found

    def _read_inner(self, nodes: Sequence[Node], within: str = "") -> list[Term]:
        return _Row(nodes, self._wording, within, self._depth + 1).read()

    def _argument(self, within: str = "") -> list[Term]:
        """A group, or else one character, as "\\frac12" has two of."""
        if not self._nodes:
            return []
        node = self._nodes.popleft()
        if isinstance(node, Group):
            return self._read_inner(node.children, within)
        if node in _FONTS and isinstance(self._next, Group):
            return self._read_inner([node, self._nodes.popleft()])
        if node.isalnum() and len(node) > 1 and (within == r"\frac" or not node.isdecimal()):
            self._nodes.appendleft(node[1:])
            node = node[0]
        return self._read_inner([node])

    def _next_terms(self) -> list[Term]:
        node = self._nodes.popleft()
        if isinstance(node, Group):
            if node.opener == "{" and self._next not in ("^", "_"):
                return self._read_inner(node.children, self._within)
            return [self._with_suffixes(self._group(node))]
        if operator := self._operator(node):
            return [operator]
        if node == "&":
            return []
        if _LETTERS.fullmatch(node) and not self._is_name(node) and len(node) > 1:
            self._nodes.extendleft(
                reversed(node[1:])
            )  # A product, whose last letter has the power.
            node = node[0]
        return [self._with_suffixes(self._operand(node))]

    def _is_name(self, letters: str) -> bool:
        is_function = rf"\{letters}" in commands.FUNCTIONS or letters in ("max", "min", "lim")
        is_ending = self._within == "^" and letters in ("st", "nd", "rd", "th")
        is_unit = self._previous.role is Role.NUMBER and letters in words.UNITS_IN_ANY_FONT
        return is_function or is_ending or is_unit or words.is_word(letters)

    def _operator(self, token: str) -> Term | None:
        wording = self._wording
        if key := self._meaning_in_context(token):
            return Term(wording.phrase(key), Role.RELATION, token)
        if token == "&" and self._within not in _ALIGNED:
            token = "，"
        if token in commands.SIGNS and self._previous.role not in OPERANDS and self._nodes:
            continues_a_row = self._previous.written in (r"\\", r"\quad", r"\qquad")
            if not (continues_a_row and token in ("+", r"\approx")) and (
                self._terms or token != "+"
            ):
                return Term(wording.name(commands.SIGNS[token]), Role.SIGN, token)
        for names, role in _OPERATORS:
            if token in names:
                return Term(wording.name(names[token]), role, token)
        return None

    def _meaning_in_context(self, token: str) -> str | None:
        """The phrase for a sign whose meaning depends on where it stands."""
        follows_operand = self._previous.role in OPERANDS
        is_lone_bar = token == "|" and follows_operand and self._nodes.count("|") % 2 == 0
        if token == r"\mid" or (is_lone_bar and self._next not in ("_", "^")):
            return "such_that" if self._within == r"\{" else "given"
        if token == ":" and self._within == r"\{":
            return "such_that"
        if token in _ARROWS:
            if self._within == r"\lim" or self._next in ("0", r"\infty"):
                return "approaches"
            is_reaction = any(term.role is Role.SUM for term in self._terms)
            return "yields" if is_reaction else "to"
        if token == r"\sim" and follows_operand:
            if self._previous.role is Role.NUMBER:
                return "to"
            return None if self._next in (r"\triangle", "△") else "distributed"
        return None

    def _operand(self, token: str) -> Term:
        wording = self._wording
        if _NUMBER.fullmatch(token):
            return self._number(token)
        if token in words.UNITS_IN_ANY_FONT and (unit := self._unit(token)):
            return unit
        if token in commands.SYMBOLS:
            return Term(wording.name(commands.SYMBOLS[token]), Role.SYMBOL, token)
        if token in ("^", "_") or token in commands.SUFFIXES:  # It has no base.
            self._nodes.appendleft(token)
            return Term("", Role.WORD)
        if _LETTERS.fullmatch(token) and len(token) == 1:
            return Term(words.spell(token, wording), Role.SYMBOL, token)
        if self._depth < 2 * MAX_DEPTH and (term := self._command(token)):
            return term
        # A word, a sign that no table has, or an unknown command, whose name is all we have.
        name = token.removeprefix("\\")
        return Term(name if name.isalnum() or not name.isascii() else "", Role.WORD, token)

    def _command(self, token: str) -> Term | None:
        wording = self._wording
        command = token if token.startswith("\\") or not token.isascii() else rf"\{token}"
        if command in commands.FUNCTIONS:
            return self._function(command)
        if command in commands.BIG_OPERATORS and token != "sum":
            return self._big_operator(command)
        if token in commands.ACCENTS:
            return self._accent(token)
        if token in _FONTS:
            return self._text(token)
        if token in _BARS:
            return self._bars(token)
        if token == r"\frac":
            return self._fraction()
        if token == r"\binom":
            parts = [enclose(self._argument(r"\frac"), wording) for _ in range(2)]
            return Term(wording.phrase("binomial", *parts), Role.COMPOUND)
        if command == r"\sqrt":
            has_degree = isinstance(self._next, Group) and self._next.opener == "["
            degree = self._argument() if has_degree else []
            return constructs.root(degree, self._argument(), wording)
        if token == r"\mathbb":
            letters = self._argument()
            name = letters[0].written if len(letters) == 1 else ""
            if name in commands.NUMBER_SETS and self._next != "^":
                return Term(wording.name(commands.NUMBER_SETS[name]), Role.SYMBOL)
            return Term(join(letters, wording), Role.SYMBOL, name)
        if token == "$":
            return self._price()
        return None

    def _number(self, token: str) -> Term:
        wording = self._wording
        nodes = self._nodes
        term = Term(wording.number(token), Role.NUMBER, token)
        if len(nodes) >= 3 and nodes[0] == "." and nodes[1] in (r"\overline", r"\bar", r"\dot"):
            nodes.popleft()
            term.spoken += " " + wording.phrase("point")
            token += "."
        if "." in token and self._next in (r"\overline", r"\bar", r"\dot"):
            nodes.popleft()
            digits = "".join(each.written for each in self._argument())
            term.spoken = wording.phrase("repeating", term.spoken, wording.each_digit(digits))
        elif self._is_simple_fraction(token):
            nodes.popleft()
            return constructs.fraction([term], self._argument(), wording)
        return term

    def _is_simple_fraction(self, numerator: str) -> bool:
        """As in "1/2", unless the slash is one step in a longer calculation."""
        nodes = self._nodes
        if len(nodes) < 2 or nodes[0] != "/" or self._previous.written in ("/", r"\div"):
            return False
        denominator = nodes[1]
        has_suffix = len(nodes) > 2 and nodes[2] in ("^", "!")
        is_whole = isinstance(denominator, str) and (numerator + denominator).isdecimal()
        return is_whole and not has_suffix and float(numerator) < float(str(denominator))

    def _price(self) -> Term:
        amount = self._argument()
        written = amount[0].written if len(amount) == 1 else ""
        if _NUMBER.fullmatch(written):
            return Term(words.read_price(written, self._wording), Role.NUMBER)
        return Term(self._wording.phrase("dollars", join(amount, self._wording)), Role.WORD)

    def _fraction(self) -> Term:
        above = self._argument(r"\frac")
        below = self._argument(r"\frac")
        term = constructs.fraction(above, below, self._wording)
        if term.role is Role.NUMBER:
            if whole_number(self._terms[-1:]) is not None:
                term.spoken = f"{self._wording.phrase('mixed_number')} {term.spoken}"
            elif self._previous.role in (Role.NUMBER, Role.SYMBOL):
                term.role = Role.COMPOUND
        return term

    def _accent(self, command: str) -> Term:
        inside = self._argument()
        spoken = enclose(inside, self._wording)
        if command == r"\overline" and len(inside) == 2 and spoken.isupper():
            return Term(self._wording.phrase("segment", spoken), Role.SYMBOL)
        return Term(self._wording.name(commands.ACCENTS[command], spoken), Role.SYMBOL)

    def _text(self, font: str) -> Term:
        group = self._next
        if not isinstance(group, Group):
            return Term("", Role.WORD)
        self._nodes.popleft()
        source = group.source.strip()
        if unit := self._unit(source):
            return unit
        if _CHEMICAL.fullmatch(source) and source[-1].isupper():
            return Term(words.spell(source, self._wording), Role.SYMBOL, source)
        if font == r"\mathrm" and not (source.isalpha() and len(source) > 1):
            inside = self._read_inner(group.children)
            return Term(join(inside, self._wording), Role.SYMBOL, source)
        return Term(words.read_text(source, self._wording), Role.WORD, source)

    def _unit(self, source: str) -> Term | None:
        """The unit that starts with `source`, with any power and divisor that follow it."""
        previous = self._previous
        is_label = (
            previous.role is not Role.NUMBER and len(source.strip()) == 1 and source.isupper()
        )
        if previous.role not in OPERANDS or is_label or source.strip() == "in":
            return None
        following = list(self._nodes)[:7]
        for count in range(len(following), -1, -1):
            written = source + "".join(map(_unit_source, following[:count]))
            spoken = words.read_unit(written, self._wording, is_one=previous.written == "1")
            if spoken and (count == 0 or following[count - 1] not in _FONTS):
                for _ in range(count):
                    self._nodes.popleft()
                if previous.spoken == "二":
                    previous.spoken = "两"
                return Term(spoken, Role.WORD)
        return None

    def _bars(self, bar: str) -> Term:
        if self._next in ("_", "^") and self._terms:  # As after an antiderivative.
            return Term(self._evaluation(), Role.WORD)
        inside = []
        while self._nodes and not self._take_if(bar):
            inside.append(self._nodes.popleft())
        return constructs.enclosure(bar, self._read_inner(inside), self._wording)

    def _evaluation(self) -> str:
        limits = constructs.limits(*self._scripts(), self._wording, "at")
        return self._wording.phrase("evaluated", limits)

    def _group(self, group: Group) -> Term:
        wording = self._wording
        inside = self._read_inner(group.children, group.opener)
        if group.opener == "{":
            return Term(enclose(inside, wording), Role.SYMBOL if inside else Role.WORD)
        if group.opener not in ("(", "["):
            return constructs.enclosure(group.opener, inside, wording)
        if group.opener == "[" and self._next == "_":
            return Term(join(inside, wording) + self._evaluation(), Role.WORD)
        if [term.role for term in inside] == [Role.SIGN, Role.NUMBER] and self._next != "^":
            return Term(join(inside, wording), Role.COMPOUND)
        follows_in = self._previous.written in (r"\in", "∈")
        return constructs.brackets(group.opener + group.closer, inside, follows_in, wording)

    def _scripts(self, operator: str = "") -> tuple[list[Term], list[Term]]:
        """The subscript and the superscript that come next, in either order."""
        lower: list[Term] = []
        upper: list[Term] = []
        while self._next in ("_", "^"):
            script = lower if self._nodes.popleft() == "_" else upper
            script += self._argument(operator)
        return lower, upper

    def _function(self, command: str) -> Term:
        wording = self._wording
        name = wording.name(commands.FUNCTIONS[command])
        base, exponent = self._scripts()
        written_exponent = "".join(term.written for term in exponent)
        if written_exponent == "2":
            name = wording.phrase("function_squared", name)
        elif written_exponent == "-1":
            name = wording.phrase("inverse_function", name)
        elif exponent:
            name = constructs.power(Term(name, Role.SYMBOL), exponent, wording)
        argument = self._function_argument()
        if base and command == r"\log" and not exponent:
            return Term(wording.phrase("logarithm", join(base, wording), argument), Role.SYMBOL)
        if base:
            name = constructs.subscript(Term(name, Role.SYMBOL), base, wording)
        return Term(wording.phrase("applied", name, argument) if argument else name, Role.SYMBOL)

    def _function_argument(self) -> str:
        """A bracket, or else the factors up to the next operator or function."""
        if isinstance(self._next, Group) and self._next.opener in ("(", "{", "["):
            return enclose(self._argument("("), self._wording)
        nodes = []
        while self._nodes and not _ends_argument(self._next):
            nodes.append(self._nodes.popleft())
        return join(self._read_inner(nodes), self._wording)

    def _big_operator(self, command: str) -> Term:
        wording = self._wording
        lower, upper = self._scripts(command)
        limits = constructs.limits(lower, upper, wording, "as" if command == r"\lim" else "over")
        # The body ends with its side, or at a sum. An integral's runs on to its differential.
        awaits_differential = "int" in command or command == "∫"
        nodes: list[Node] = []
        while self._nodes and not _has_role(self._next, DIVIDERS):
            if nodes and not awaits_differential and _has_role(self._next, (Role.SUM,)):
                break
            nodes.append(self._nodes.popleft())
            awaits_differential &= not _unit_source(nodes[-1]).startswith("d")
        if len(nodes) == 1 and isinstance(nodes[0], Group) and command in (r"\max", r"\min"):
            nodes = nodes[0].children
        body = join(self._read_inner(nodes), wording)
        spoken = wording.name(commands.BIG_OPERATORS[command], limits=limits, body=body)
        if not body:
            spoken = spoken.removesuffix("of ").replace("对", "").removeprefix("的")
        return Term(spoken + wording.phrase("pause"), Role.SYMBOL)

    def _with_suffixes(self, term: Term) -> Term:
        """Take all that attaches to an operand: scripts, primes, a degree sign, an argument."""
        wording = self._wording
        letter = term.written
        while True:
            node = self._next
            if self._take_if("^"):
                if term.role is Role.NUMBER and term.written == "/":
                    term.spoken = wording.phrase("enclosed", term.spoken)
                spoken = constructs.power(term, self._argument("^"), wording)
            elif self._take_if("_"):
                spoken = constructs.subscript(term, self._argument(), wording)
            elif isinstance(node, str) and node in commands.SUFFIXES:
                self._nodes.popleft()
                suffix = "''" if node == "'" and self._take_if("'") else node
                spoken = wording.name(commands.SUFFIXES[suffix], term.spoken)
            elif isinstance(node, Group) and term.role is Role.SYMBOL and _is_call(letter, node):
                spoken = wording.phrase("applied", term.spoken, enclose(self._argument(), wording))
                term.role = Role.CALL
                letter = ""
            else:
                return term
            term = Term(
                spoken, term.role, term.written if letter and not letter.isdecimal() else ""
            )


def _has_role(node: Node, roles: Sequence[Role]) -> bool:
    return isinstance(node, str) and any(
        node in names for names, role in _OPERATORS if role in roles
    )


def _ends_argument(node: Node) -> bool:
    if isinstance(node, Group):
        return False
    is_operator = _has_role(node, (Role.SUM, Role.PRODUCT, *DIVIDERS))
    return is_operator or node in commands.FUNCTIONS or node in _FONTS or node in ("dx", "dt", "&")


def _is_call(letter: str, group: Group) -> bool:
    """Whether the bracket after a letter holds its argument, as in "v(t)", and not "n(n+1)"."""
    if letter in _FUNCTION_LETTERS:
        return group.opener == "(" or (letter == "E" and group.opener == "[")
    is_single = len(group.children) == 1 or ("," in group.children and letter == "N")
    return group.opener == "(" and is_single and letter != "" and letter != r"\pi"


def _unit_source(node: Node) -> str:
    """A node as it would be written inside one `\\text`."""
    if isinstance(node, Group):
        return node.source.strip()
    return "" if node in _FONTS else node
