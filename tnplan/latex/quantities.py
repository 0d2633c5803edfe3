"""Numbers with their units, and the text that a unit is told from."""

from itertools import islice

import regex

from tnplan.latex import constructs, words
from tnplan.latex.row import FONTS, Row, source_of
from tnplan.latex.terms import OPERANDS, Role, Term, join
from tnplan.latex.tree import Group

NUMBER = regex.compile(r"[0-9]*\.?[0-9]+")
_REPEATS = (r"\overline", r"\bar", r"\dot")
"""Over digits, these mark a repeating decimal."""

_MAX_NODES_IN_A_UNIT = 8
_CHEMICAL = regex.compile(r"[A-Z][a-z]?|[A-Z]{2,}")


def read_number(row: Row, token: str) -> Term:
    wording = row.wording
    nodes = row.nodes
    term = Term(wording.number(token), Role.NUMBER, token)
    if len(nodes) >= 3 and nodes[0] == "." and nodes[1] in _REPEATS:
        nodes.popleft()
        term.spoken += " " + wording.phrase("point")
        token += "."
    if "." in token and row.next in _REPEATS:
        nodes.popleft()
        digits = "".join(each.written for each in row.argument())
        term.spoken = wording.phrase("repeating", term.spoken, wording.each_digit(digits))
    elif _is_simple_fraction(row, token):
        nodes.popleft()
        return constructs.fraction([term], row.argument(), wording)
    return term


def _is_simple_fraction(row: Row, numerator: str) -> bool:
    """As in "1/2", unless the slash is one step in a longer calculation."""
    nodes = row.nodes
    if len(nodes) < 2 or nodes[0] != "/" or row.previous.written in ("/", r"\div"):
        return False
    denominator = nodes[1]
    has_suffix = len(nodes) > 2 and nodes[2] in ("^", "!")
    is_whole = isinstance(denominator, str) and (numerator + denominator).isdecimal()
    return is_whole and not has_suffix and float(numerator) < float(str(denominator))


def read_price(row: Row) -> Term:
    amount = row.argument()
    written = amount[0].written if len(amount) == 1 else ""
    if NUMBER.fullmatch(written):
        return Term(words.read_price(written, row.wording), Role.NUMBER)
    return Term(row.wording.phrase("dollars", join(amount, row.wording)), Role.WORD)


def read_text(row: Row, font: str) -> Term:
    group = row.next
    if not isinstance(group, Group):
        return Term("", Role.WORD)
    row.nodes.popleft()
    source = group.source.strip()
    is_preposition = source == "in" and group.source.endswith(" ")
    if not is_preposition and (unit := read_unit(row, source)):
        return unit
    if _CHEMICAL.fullmatch(source) and source[-1].isupper():
        return Term(words.spell(source, row.wording), Role.SYMBOL, source)
    if font == r"\mathrm" and not (source.isalpha() and len(source) > 1):
        inside = row.read_inner(group.children)
        return Term(join(inside, row.wording), Role.SYMBOL, source)
    return Term(words.read_text(source, row.wording), Role.WORD, source)


def read_unit(row: Row, source: str) -> Term | None:
    """The unit that starts with `source`, with any power and divisor that follow it."""
    previous = row.previous
    # A lone capital after a variable is a label, "N_2" is an element, and "d" starts "dx".
    is_label = len(source) == 1 and source.isupper() and previous.role is not Role.NUMBER
    if previous.role not in OPERANDS or is_label or row.next == "_" or source == "d":
        return None
    following = list(islice(row.nodes, _MAX_NODES_IN_A_UNIT))
    for count in range(len(following), -1, -1):
        written = source + "".join(map(source_of, following[:count]))
        spoken = words.read_unit(written, row.wording, is_one=previous.written == "1")
        if spoken and (count == 0 or following[count - 1] not in FONTS):
            for _ in range(count):
                row.nodes.popleft()
            if previous.spoken == "二":
                previous.spoken = "两"  # As before any measure word.
            return Term(spoken, Role.WORD)
    return None
