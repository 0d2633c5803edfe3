"""The parts of a formula once they are in words, and how a row of them is joined."""

from dataclasses import dataclass
from enum import Enum, auto

from tnplan.latex.wording import Wording


class Role(Enum):
    NUMBER = auto()
    SYMBOL = auto()
    """A variable or a function, which follows its coefficient without a word between them."""
    COMPOUND = auto()
    """A bracket, a root or a fraction, which needs a "times" before it."""
    CALL = auto()
    """A function with its argument, which needs a "times" after it."""
    WORD = auto()
    """Text or a unit."""
    SIGN = auto()
    PRODUCT = auto()
    SUM = auto()
    RELATION = auto()
    PAUSE = auto()


FACTORS = (Role.NUMBER, Role.SYMBOL, Role.COMPOUND, Role.CALL)
OPERANDS = (*FACTORS, Role.WORD)
DIVIDERS = (Role.RELATION, Role.PAUSE)
"""These part the sides of an equation and the items of a list."""


@dataclass
class Term:
    spoken: str
    role: Role
    written: str = ""
    """The token, if it is a single one."""
    spoken_alone: str | None = None
    """A shorter reading, for when it is a whole side and so cannot run into a neighbour."""


def has_sum(terms: list[Term]) -> bool:
    return any(term.role is Role.SUM for term in terms)


def has_operator(terms: list[Term]) -> bool:
    return any(term.role in (Role.SUM, Role.PRODUCT) for term in terms)


def whole_number(terms: list[Term]) -> int | None:
    """The value, if they are one whole number that is short enough to say in a fraction."""
    if len(terms) == 1 and terms[0].role is Role.NUMBER:
        written = terms[0].written
        if written.isdecimal() and len(written) <= 6:
            return int(written)
    return None


def join(terms: list[Term], wording: Wording, is_nested: bool = True) -> str:
    """`is_nested` is False only for a row that no other words will be put around."""
    edge = Term("", Role.PAUSE)
    padded = [edge, *terms, edge]
    parts = []
    for previous, term, following in zip(padded, terms, padded[2:], strict=False):
        if _is_implied_product(previous, term):
            parts.append(wording.phrase("times"))
        is_alone = not is_nested and previous.role in DIVIDERS and following.role in DIVIDERS
        parts.append(term.spoken_alone if is_alone and term.spoken_alone else term.spoken)
    return " ".join(parts)


def enclose(terms: list[Term], wording: Wording) -> str:
    """Joined so that a sum is heard as one thing."""
    spoken = join(terms, wording)
    return wording.phrase("enclosed", spoken) if has_sum(terms) else spoken


def _is_implied_product(left: Term, right: Term) -> bool:
    if left.role not in FACTORS or right.role not in FACTORS:
        return False
    if right.role is Role.COMPOUND:
        return True
    return left.role in (Role.COMPOUND, Role.CALL) and right.written != "d"  # As in "(x+1) dx".
