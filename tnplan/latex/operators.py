"""Operators and relations, some of which take their meaning from where they stand."""

from collections.abc import Sequence

from tnplan.latex import commands
from tnplan.latex.row import Row
from tnplan.latex.terms import OPERANDS, Role, Term
from tnplan.latex.tree import Node

_OPERATORS = (
    (commands.RELATIONS, Role.RELATION),
    (commands.SUMS, Role.SUM),
    (commands.PRODUCTS, Role.PRODUCT),
    (commands.PAUSES, Role.PAUSE),
)
_ARROWS = (r"\to", r"\rightarrow", "→")
_ALIGNED = ("", "align", "aligned", "alignat", "split", "gather", "equation", "eqnarray")
"""In these, "&" only lines things up. In any other environment it parts cells."""


def read_operator(row: Row, token: str) -> Term | None:
    wording = row.wording
    if key := _meaning_in_context(row, token):
        return Term(wording.phrase(key), Role.RELATION, token)
    if token == "&" and row.within not in _ALIGNED:
        token = "，"
    if token in commands.SIGNS and _is_sign(row, token):
        return Term(wording.name(commands.SIGNS[token]), Role.SIGN, token)
    for names, role in _OPERATORS:
        if token in names:
            return Term(wording.name(names[token]), role, token)
    return None


def _is_sign(row: Row, token: str) -> bool:
    """Whether it belongs to the operand after it, as the minus of "x = -2" does."""
    if row.previous.role in OPERANDS or not row.nodes:
        return False
    starts_a_line = row.previous.written in (r"\\", r"\quad", r"\qquad")
    if token == "+":  # At the start of a line or a stretch, it carries on a long sum.
        return bool(row.terms) and not starts_a_line
    return not (starts_a_line and token == r"\approx")


def _meaning_in_context(row: Row, token: str) -> str | None:
    """The phrase for a sign whose meaning depends on where it stands."""
    follows_operand = row.previous.role in OPERANDS
    is_lone_bar = token == "|" and follows_operand and row.nodes.count("|") % 2 == 0
    if token == r"\mid" or (is_lone_bar and row.next not in ("_", "^")):
        return "such_that" if row.within == r"\{" else "given"
    if token == ":" and row.within == r"\{":
        return "such_that"
    if token in _ARROWS:
        if row.within == r"\lim" or row.next in ("0", r"\infty"):
            return "approaches"
        is_reaction = any(term.role is Role.SUM for term in row.terms)
        return "yields" if is_reaction else "to"
    if token == r"\sim" and follows_operand:
        if row.previous.role is Role.NUMBER:
            return "to"
        return None if row.next in (r"\triangle", "△") else "distributed"
    return None


def has_role(node: Node, roles: Sequence[Role]) -> bool:
    return isinstance(node, str) and any(
        node in names for names, role in _OPERATORS if role in roles
    )
