"""Functions, sums, integrals and limits, which reach over what follows them."""

from tnplan.latex import commands, constructs
from tnplan.latex.operators import has_role
from tnplan.latex.row import FONTS, Row, source_of
from tnplan.latex.terms import DIVIDERS, Role, Term, enclose, join
from tnplan.latex.tree import Group, Node


def read_function(row: Row, command: str) -> Term:
    wording = row.wording
    name = wording.name(commands.FUNCTIONS[command])
    base, exponent = row.scripts()
    written_exponent = "".join(term.written for term in exponent)
    if written_exponent == "2":
        name = wording.phrase("function_squared", name)
    elif written_exponent == "-1" and rf"\arc{command[1:]}" in commands.FUNCTIONS:
        name = wording.name(commands.FUNCTIONS[rf"\arc{command[1:]}"])
    elif written_exponent == "-1":
        name = wording.phrase("inverse_function", name)
    elif exponent:
        name = constructs.power(Term(name, Role.SYMBOL), exponent, wording)
    argument = _function_argument(row)
    if base and command == r"\log" and not exponent:
        return Term(wording.phrase("logarithm", join(base, wording), argument), Role.SYMBOL)
    if base:
        name = constructs.subscript(Term(name, Role.SYMBOL), base, wording)
    return Term(wording.phrase("applied", name, argument) if argument else name, Role.SYMBOL)


def _function_argument(row: Row) -> str:
    """A bracket, or else the factors up to the next operator or function."""
    if isinstance(row.next, Group) and row.next.opener in ("(", "{", "["):
        return enclose(row.argument("("), row.wording)
    nodes = []
    while row.nodes and not _ends_argument(row.next):
        nodes.append(row.nodes.popleft())
    return join(row.read_inner(nodes), row.wording)


def _ends_argument(node: Node) -> bool:
    if isinstance(node, Group):
        return False
    is_operator = has_role(node, (Role.SUM, Role.PRODUCT, *DIVIDERS))
    return is_operator or node in commands.FUNCTIONS or node in FONTS or node in ("dx", "dt", "&")


def read_big_operator(row: Row, command: str) -> Term:
    wording = row.wording
    lower, upper = row.scripts(command)
    limits = constructs.limits(lower, upper, wording, "as" if command == r"\lim" else "over")
    # The body ends with its side, or at a sum. An integral's runs on to its differential.
    awaits_differential = "int" in command or command == "∫"
    nodes: list[Node] = []
    while row.nodes and not has_role(row.next, DIVIDERS):
        if nodes and not awaits_differential and has_role(row.next, (Role.SUM,)):
            break
        nodes.append(row.nodes.popleft())
        awaits_differential &= not source_of(nodes[-1]).startswith("d")
    if len(nodes) == 1 and isinstance(nodes[0], Group) and command in (r"\max", r"\min"):
        nodes = nodes[0].children
    body = join(row.read_inner(nodes), wording)
    spoken = wording.name(commands.BIG_OPERATORS[command], limits=limits, body=body)
    if not body and not limits and command in (r"\max", r"\min"):  # As in "v_{\max}".
        return Term(command[1:], Role.WORD)
    if not body:
        spoken = spoken.removesuffix("of ").replace("对", "").removeprefix("的")
    return Term(spoken + wording.phrase("pause"), Role.SYMBOL)


def read_evaluation(row: Row) -> str:
    limits = constructs.limits(*row.scripts(), row.wording, "at")
    return row.wording.phrase("evaluated", limits)
