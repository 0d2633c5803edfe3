"""Parses a formula into tokens and groups. Any text parses, however its brackets pair up."""

from dataclasses import dataclass, field

import regex

from tnplan.latex.commands import ALIASES, SILENT

MAX_DEPTH = 12
"""Brackets that nest deeper than this are left out, and what they hold is read in order."""

_THOUSANDS = r"[1-9][0-9]{0,2}(?:(?:,|\{,\}|\\,|,\\!)[0-9]{3}(?![0-9]))+"
_PAIR = r"(?<=[(\[]|\\\{)[0-9]+(?=,[0-9]{3}(?:[)\]]|\\\}))"  # As in the interval "[1,100]".
_DEGREES = r"(?:\^\s*\\circ|\^\{\s*\\circ\s*\}|\\degree|°)"
_SCALE = r"(?:[\s~]|\\[, !])*(?:(?P<scale>[CF])(?![A-Za-z])|\\[a-z]+\{[ ~]?(?P<scale>[CF])\})"
_TOKEN = regex.compile(
    rf"(?P<number>{_PAIR}|(?:{_THOUSANDS}|[0-9]+)(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
    rf"|(?P<degrees>{_DEGREES}(?:{_SCALE})?)"
    r"|\\begin\{(?P<begin>[A-Za-z]+)\*?\}(?:(?<=array\}|tabular\}|at\*?\})\{[^{}]*\})?"
    r"|(?P<end>\\end\{[A-Za-z]+\*?\})"
    r"|(?P<row_end>\\\\(?!frac|sqrt|times|cdot|text|pi)(?:\[[0-9.]+[a-z]{2}\])?)"
    r"|(?P<invisible>\\(?:left|right)\.|\\(?:label|tag|color|textcolor|[hv]space|[hv]?phantom)"
    r"\*?\{[^{}]*\}|\\(?=\\))"
    r"|\\[A-Za-z]+|\\.|[A-Za-z]+|\p{Han}+|\.\.\.|[<>!:]=|\S",
    regex.DOTALL,
)

_BRACKETS = {"(", "[", ")", "]"}
"""Any of these may close another, as they do in an interval."""

_CLOSERS = {
    "{": {"}"},
    "(": {")", "]"},
    "[": {")", "]"},
    r"\{": {r"\}"},
    r"\lfloor": {r"\rfloor"},
    r"\lceil": {r"\rceil"},
    r"\langle": {r"\rangle"},
}
_ANY_CLOSER = {closer for closers in _CLOSERS.values() for closer in closers}


@dataclass
class Group:
    opener: str
    """A bracket, or the name of an environment."""
    start: int = 0
    """The offset in the formula of what it holds."""
    closer: str = ""
    source: str = ""
    """What it holds, as written."""
    children: list["Node"] = field(default_factory=list)


Node = str | Group


def parse(formula: str) -> list[Node]:
    open_groups = [Group("")]
    for match in _TOKEN.finditer(formula):
        token = _normal_form(match)
        if token in SILENT:
            continue
        if match["begin"] or token in _CLOSERS:
            if len(open_groups) <= MAX_DEPTH:
                group = Group(match["begin"] or token, start=match.end())
                group.source = formula[group.start :]  # Unless it turns out to be closed.
                open_groups[-1].children.append(group)
                open_groups.append(group)
        elif match["end"] or token in _ANY_CLOSER:
            _close(open_groups, token, formula[: match.start()])
        else:
            open_groups[-1].children.append(token)
    return open_groups[0].children


def _normal_form(match: regex.Match[str]) -> str:
    if match["number"]:
        return regex.sub(r"[^0-9.]", "", match[0])
    if match["degrees"]:
        return "°" + (match["scale"] or "")
    if match["row_end"]:
        return r"\\"
    if match["invisible"]:
        return ""
    return ALIASES.get(match[0], match[0])


def _close(open_groups: list[Group], closer: str, text_before: str) -> None:
    """Close the innermost group that `closer` fits, with all that are still open inside it."""
    for depth in range(len(open_groups) - 1, 0, -1):
        group = open_groups[depth]
        is_environment = group.opener not in _CLOSERS
        fits = closer.startswith(r"\end") if is_environment else closer in _CLOSERS[group.opener]
        if fits:
            group.closer = closer
            group.source = text_before[group.start :]
            del open_groups[depth:]
            return
        if closer in _BRACKETS:  # A stray bracket does not reach out of its group.
            return
