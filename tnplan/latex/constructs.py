"""Words for fractions, roots, powers and brackets, whose parts have been read already."""

from tnplan.latex.commands import ENCLOSURES, NAMED_POWERS
from tnplan.latex.terms import Role, Term, enclose, has_operator, has_sum, join, whole_number
from tnplan.latex.wording import Wording

_DIFFERENTIALS = ("d", r"\partial", "∂")
_INFINITY = (r"\infty", "∞")


def fraction(above: list[Term], below: list[Term], wording: Wording) -> Term:
    numerator = whole_number(above)
    denominator = whole_number(below)
    if numerator is not None and denominator is not None:
        return Term(wording.fraction(numerator, denominator), Role.NUMBER, written="/")
    is_derivative = bool(above and below) and all(
        part[0].written.startswith(_DIFFERENTIALS) for part in (above, below)
    )
    divisor = join(below, wording)
    if has_operator(below) or any(term.written == "/" for term in below):
        divisor = wording.phrase("enclosed", divisor)
    if is_derivative:
        spoken = wording.phrase("derivative", enclose(above, wording), divisor)
        return Term(spoken, Role.SYMBOL, written=r"\partial")
    term = Term(wording.phrase("fraction", enclose(above, wording), divisor), Role.COMPOUND, "/")
    if has_sum(above):
        term.spoken_alone = wording.phrase("long_fraction", join(above, wording), divisor)
    return term


def root(degree: list[Term], radicand: list[Term], wording: Wording) -> Term:
    inside = join(radicand, wording)
    value = whole_number(degree)
    if not degree or value == 2:
        spoken = wording.phrase("long_square_root" if len(radicand) > 1 else "square_root", inside)
    elif value == 3:
        spoken = wording.phrase("cube_root", inside)
    elif value is not None:
        spoken = wording.phrase("root", wording.ordinal(value), inside)
    else:
        ending = "th" if wording.is_english else ""
        spoken = wording.phrase("root", join(degree, wording) + ending, inside)
    if whole_number(radicand) is None:  # A pause tells where the root ends.
        spoken += wording.phrase("pause")
    # Mandarin says 二根号三, with no word for the product.
    return Term(spoken, Role.COMPOUND if wording.is_english else Role.SYMBOL)


def power(base: Term, exponent: list[Term], wording: Wording) -> str:
    written = "".join(term.written or "?" for term in exponent)
    if written in NAMED_POWERS:
        return wording.name(NAMED_POWERS[written], base.spoken)
    if written == "-1" and (base.written.isupper() or base.written in ("f", "g")):
        return wording.phrase("inverse", base.spoken)
    if written in ("st", "nd", "rd", "th"):
        value = whole_number([base])
        return f"{base.spoken}th" if value is None else wording.ordinal(value)
    spoken = wording.phrase("power", base.spoken, join(exponent, wording))
    is_open_ended = wording.is_english and not written.lstrip("-").isdecimal()
    return spoken + "," if is_open_ended else spoken


def subscript(base: Term, index: list[Term], wording: Wording) -> str:
    spoken = join(index, wording)
    is_chemical = base.written[-1:].isupper() and whole_number(index) is not None
    if is_chemical or not base.spoken:
        return f"{base.spoken} {spoken}"
    key = "long_subscript" if has_operator(index) else "subscript"
    return wording.phrase(key, base.spoken, spoken)


def limits(lower: list[Term], upper: list[Term], wording: Wording, lone_key: str) -> str:
    """`lone_key` is the phrase for a lower limit that has no upper one."""
    if lower and upper:
        return wording.phrase("from_to", join(lower, wording), join(upper, wording))
    return wording.phrase(lone_key, join(lower or upper, wording)) if lower or upper else ""


def brackets(pair: str, inside: list[Term], follows_in: bool, wording: Wording) -> Term:
    """Round or square brackets: a grouping, a point or an interval."""
    commas = [index for index, term in enumerate(inside) if term.written == ","]
    if not commas:
        spoken = join(inside, wording)
        if any(term.role in (Role.WORD, Role.RELATION) for term in inside[:2]):  # An aside.
            pause = wording.phrase("pause")
            return Term(f"{pause} {spoken}{pause}", Role.WORD)
        if len(inside) == 1 and inside[0].written != "/":
            return Term(spoken, Role.COMPOUND)
        return Term(wording.phrase("enclosed", spoken), Role.COMPOUND, spoken_alone=spoken)
    is_unbounded = any(term.written in _INFINITY for term in inside)
    if len(commas) == 1 and len(pair) == 2 and (pair != "()" or follows_in or is_unbounded):
        ends = inside[: commas[0]], inside[commas[0] + 1 :]
        return Term(wording.phrase(pair, *(join(end, wording) for end in ends)), Role.WORD)
    if len(commas) <= 2:
        for index in commas:
            inside[index].spoken = wording.phrase("comma")
    return Term(join(inside, wording) + wording.phrase("pause"), Role.WORD)


def enclosure(opener: str, inside: list[Term], wording: Wording) -> Term:
    """Bars, a set, or an environment such as a matrix."""
    is_sequence = opener == r"\{" and len(inside) == 1 and inside[0].role is not Role.NUMBER
    if opener not in ENCLOSURES or is_sequence:
        return Term(join(inside, wording, is_nested=False), Role.WORD)
    # Mandarin names the operation last, so the start of a sum has to be marked.
    needs_start = not wording.is_english and opener in ("|", r"\|", r"\lfloor", r"\lceil")
    spoken = enclose(inside, wording) if needs_start else join(inside, wording)
    alone = wording.name(ENCLOSURES[opener], join(inside, wording))
    return Term(wording.name(ENCLOSURES[opener], spoken), Role.COMPOUND, spoken_alone=alone)
