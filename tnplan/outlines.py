"""The outline of a rule's pattern: what its text must look like, whatever stands around it.

An outline fits wherever its pattern could match, and in more places. It knows nothing of what came
before, and every ASCII digit is "0" to it. So whether it fits can be remembered for a word, or for
the shape of a number, and most rules need never be tried there.
"""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
    (?P<condition>\(\?(?:<[=!]|!))
    | (?P<group>\(\?P<\w+>|\(\?[>:|]|\((?![?*]))
    | (?P<kept_group>\(\?(?:=|[is]+:))
    | (?P<reference>\(\?P=\w+\)|\\[1-9])
    | (?P<unknown>\()
    | (?P<anchor>\\[bBAGKmM]|\^)
    | (?P<repetition>[?*+]|\{\d*,?\d*\})[?+]?
    | (?P<digit>[0-9])
    | \\(?:[pPN]\{[^}]*\}|x\w{2}|u\w{4}|U\w{8}|.)
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_IN_SET = re.compile(r"\\.|.", re.DOTALL)
_DIGIT = re.compile("[1-9]")
_NOTHING = "(?:)"

SHAPE_OF_DIGITS = str.maketrans("123456789", "000000000")
"""Turns a text into what outlines are matched against."""


def outline_of(pattern: str) -> str:
    """A pattern with a construct that is not known here gets an outline that fits anything."""
    parts = []
    skipped_depth = 0  # How many groups deep we are in a lookbehind or a negative lookahead.
    for kind, token in _tokens(pattern):
        if kind == "unknown":
            return ""
        if skipped_depth:
            skipped_depth += kind in ("condition", "group", "kept_group")
            skipped_depth -= token == ")"
        elif kind == "condition":
            skipped_depth = 1
            parts.append(_NOTHING)
        else:
            parts.append(_loosened(kind, token))
    return "".join(parts).replace(f"{_NOTHING}{_NOTHING}", _NOTHING)


def _loosened(kind: str | None, token: str) -> str:
    match kind:
        case "group":
            return "(?:"
        case "reference":
            return "(?s:.*)"
        case "anchor":
            return _NOTHING
        case "digit":
            return "0"
        case "set" if _DIGIT.search(token):
            return f"[{token}0]"
        case _:
            return token


def _tokens(pattern: str) -> Iterator[tuple[str | None, str]]:
    """Each token with its kind. A repetition loses the sign that makes it lazy or possessive."""
    start = 0
    while start < len(pattern):
        if pattern[start] == "[":
            end = _end_of_set(pattern, start)
            yield "set", pattern[start:end]
        else:
            token = _TOKEN.match(pattern, start)
            assert token
            end = token.end()
            yield token.lastgroup, token["repetition"] or token[0]
        start = end


def _end_of_set(pattern: str, start: int) -> int:
    depth = 0
    for member in _IN_SET.finditer(pattern, start):
        depth += member[0] == "["
        depth -= member[0] == "]"
        if depth == 0:
            return member.end()
    raise ValueError(f"a set is never closed in {pattern}")
