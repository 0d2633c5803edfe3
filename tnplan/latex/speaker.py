"""Reads the tokens and groups of a formula from left to right."""

import regex

from tnplan.latex import commands, constructs, functions, operators, quantities, words
from tnplan.latex.quantities import NUMBER
from tnplan.latex.row import FONTS, Row
from tnplan.latex.terms import Role, Term, enclose, join, whole_number
from tnplan.latex.tree import MAX_DEPTH, Group, parse
from tnplan.latex.wording import WORDINGS, tidy

_LETTERS = regex.compile(r"[A-Za-z]+")
_BARS = ("|", r"\|")
_FUNCTION_LETTERS = {*"fghFGPEO", r"\Theta", r"\phi", r"\varphi", r"\psi", r"\Gamma", r"\partial"}
"""A bracket after one of these holds its argument. After any other letter, a sum is a factor."""


def read_formula(formula: str, language: str) -> str:
    wording = WORDINGS[language]
    terms = Row(parse(formula), wording, _next_terms).read()
    return tidy(join(terms, wording, is_nested=False))


def _next_terms(row: Row) -> list[Term]:
    node = row.nodes.popleft()
    if isinstance(node, Group):
        if node.opener == "{" and row.next not in ("^", "_"):
            return row.read_inner(node.children, row.within)
        return [_with_suffixes(row, _group(row, node))]
    if operator := operators.read_operator(row, node):
        return [operator]
    if node == "&":
        return []
    if _LETTERS.fullmatch(node) and not _is_name(row, node) and len(node) > 1:
        row.nodes.extendleft(reversed(node[1:]))  # A product, whose last letter has the power.
        node = node[0]
    return [_with_suffixes(row, _operand(row, node))]


def _is_name(row: Row, letters: str) -> bool:
    is_function = rf"\{letters}" in commands.FUNCTIONS or letters in ("max", "min", "lim")
    is_ending = row.within == "^" and letters in ("st", "nd", "rd", "th")
    is_unit = row.previous.role is Role.NUMBER and letters in words.UNITS_IN_ANY_FONT
    return is_function or is_ending or is_unit or words.is_word(letters)


def _operand(row: Row, token: str) -> Term:
    wording = row.wording
    if NUMBER.fullmatch(token):
        return quantities.read_number(row, token)
    if token in words.UNITS_IN_ANY_FONT and (unit := quantities.read_unit(row, token)):
        return unit
    if token == r"\mu" and row.next in FONTS and (unit := quantities.read_unit(row, "μ")):
        return unit
    if token in ("C", "A") and row.next == "_":
        return _combinations(row, token)
    if token in commands.SYMBOLS:
        return Term(wording.name(commands.SYMBOLS[token]), Role.SYMBOL, token)
    if token in ("^", "_") or token in commands.SUFFIXES:  # It has no base.
        row.nodes.appendleft(token)
        return Term("", Role.WORD)
    if _LETTERS.fullmatch(token) and len(token) == 1:
        return Term(words.spell(token, wording), Role.SYMBOL, token)
    if row.depth < 2 * MAX_DEPTH and (term := _command(row, token)):
        return term
    # A word, a sign that no table has, or an unknown command, whose name is all we have.
    name = token.removeprefix("\\")
    return Term(name if name.isalnum() or not name.isascii() else "", Role.WORD, token)


def _command(row: Row, token: str) -> Term | None:
    wording = row.wording
    command = token if token.startswith("\\") or not token.isascii() else rf"\{token}"
    if command in commands.FUNCTIONS:
        return functions.read_function(row, command)
    if command in commands.BIG_OPERATORS and token != "sum":
        return functions.read_big_operator(row, command)
    if token in commands.ACCENTS:
        return _accent(row, token)
    if token in FONTS:
        return quantities.read_text(row, token)
    if token in _BARS:
        return _bars(row, token)
    if token == r"\frac":
        return _fraction(row)
    if token == r"\binom":
        parts = [enclose(row.argument(r"\frac"), wording) for _ in range(2)]
        return Term(wording.phrase("binomial", *parts), Role.COMPOUND)
    if command == r"\sqrt":
        has_degree = isinstance(row.next, Group) and row.next.opener == "["
        degree = row.argument() if has_degree else []
        return constructs.root(degree, row.argument(), wording)
    if token == r"\mathbb":
        letters = row.argument()
        name = letters[0].written if len(letters) == 1 else ""
        if name in commands.NUMBER_SETS and row.next != "^":
            return Term(wording.name(commands.NUMBER_SETS[name]), Role.SYMBOL)
        return Term(join(letters, wording), Role.SYMBOL, name)
    if token == "$":
        return quantities.read_price(row)
    return None


def _combinations(row: Row, letter: str) -> Term:
    """The upper script of "C_5^2" is no power."""
    term = Term(letter, Role.SYMBOL, letter)
    total, chosen = row.scripts()
    wording = row.wording
    is_first_or_second = whole_number(total) in (0, 1, 2)  # As in "A_1^2", which is a square.
    if total and chosen and not is_first_or_second:
        parts = join(total, wording), join(chosen, wording)
        key = "binomial" if letter == "C" else "permutations"
        return Term(wording.phrase(key, *parts), Role.COMPOUND)
    term.spoken = constructs.subscript(term, total, wording)
    if chosen:
        term.spoken = constructs.power(term, chosen, wording)
    return term


def _fraction(row: Row) -> Term:
    above = row.argument(r"\frac")
    below = row.argument(r"\frac")
    term = constructs.fraction(above, below, row.wording)
    if term.role is Role.NUMBER:
        if whole_number(row.terms[-1:]) is not None:
            term.spoken = f"{row.wording.phrase('mixed_number')} {term.spoken}"
        elif row.previous.role in (Role.NUMBER, Role.SYMBOL):
            term.role = Role.COMPOUND
    return term


def _accent(row: Row, command: str) -> Term:
    inside = row.argument()
    spoken = enclose(inside, row.wording)
    if command == r"\overline" and len(inside) == 2 and spoken.isupper():
        return Term(row.wording.phrase("segment", spoken), Role.SYMBOL)
    return Term(row.wording.name(commands.ACCENTS[command], spoken), Role.SYMBOL)


def _bars(row: Row, bar: str) -> Term:
    if row.next in ("_", "^") and row.terms:  # As after an antiderivative.
        return Term(functions.read_evaluation(row), Role.WORD)
    inside = []
    while row.nodes and not row.take_if(bar):
        inside.append(row.nodes.popleft())
    return constructs.enclosure(bar, row.read_inner(inside), row.wording)


def _group(row: Row, group: Group) -> Term:
    wording = row.wording
    inside = row.read_inner(group.children, group.opener)
    if group.opener == "{":
        return Term(enclose(inside, wording), Role.SYMBOL if inside else Role.WORD)
    if group.opener not in ("(", "["):
        return constructs.enclosure(group.opener, inside, wording)
    if group.opener == "[" and row.next == "_":
        return Term(join(inside, wording) + functions.read_evaluation(row), Role.WORD)
    if [term.role for term in inside] == [Role.SIGN, Role.NUMBER] and row.next != "^":
        return Term(join(inside, wording), Role.COMPOUND)
    follows_in = row.previous.written in (r"\in", "∈")
    return constructs.brackets(group.opener + group.closer, inside, follows_in, wording)


def _with_suffixes(row: Row, term: Term) -> Term:
    """Take all that attaches to an operand: scripts, primes, a degree sign, an argument."""
    wording = row.wording
    letter = term.written
    while True:
        node = row.next
        if row.take_if("^"):
            if term.written == "/":
                term.spoken = wording.phrase("enclosed", term.spoken)
            spoken = constructs.power(term, row.argument("^"), wording)
        elif row.take_if("_"):
            spoken = constructs.subscript(term, row.argument(), wording)
        elif isinstance(node, str) and node in commands.SUFFIXES:
            row.nodes.popleft()
            suffix = "''" if node == "'" and row.take_if("'") else node
            spoken = wording.name(commands.SUFFIXES[suffix], term.spoken)
        elif isinstance(node, Group) and term.role is Role.SYMBOL and _is_call(letter, node):
            spoken = wording.phrase("applied", term.spoken, enclose(row.argument(), wording))
            term.role = Role.CALL
            letter = ""
        else:
            return term
        # "f^2" is still a function, but "2^3" is no longer the number two.
        keeps_its_name = letter != "" and not letter.isdecimal()
        term = Term(spoken, term.role, term.written if keeps_its_name else "")


def _is_call(letter: str, group: Group) -> bool:
    """Whether the bracket after a letter holds its argument, as in "v(t)", and not "n(n+1)"."""
    is_principal = letter == "P" and group.children[:2] in (["1", "+"], ["1", "-"])  # P(1 + r)
    if letter in _FUNCTION_LETTERS and not is_principal:
        return group.opener == "(" or (letter == "E" and group.opener == "[")
    is_single = len(group.children) == 1 or ("," in group.children and letter == "N")
    return group.opener in ("(", "[") and is_single and letter != "" and letter != r"\pi"
