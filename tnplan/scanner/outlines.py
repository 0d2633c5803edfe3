"""The outline of a rule's pattern: what its text must look like, whatever stands around it.

An outline fits wherever its pattern could match, and in more places. It knows nothing of what came
before, and every ASCII digit is "0" to it. So whether it fits can be remembered for a word, or for
the shape of a number, and most rules need never be tried there.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    (?P<lookbehind>\(\?<[=!])
    | (?P<negation>\(\?!)
    | (?P<group>\(\?P<\w+>|\(\?[>:|]|\((?![?*]))
    | (?P<kept_group>\(\?(?:=|[is]+:))
    | (?P<reference>\(\?P=\w+\)|\\[1-9])
    | (?P<conditional>\(\?\(\w+\))
    | (?P<unknown>\()
    | (?P<anchor>\\[bBAGKmM]|\^)
    | (?P<run_of_digits>\\d\{\d+,\d+\}\+)
    | (?P<repetition>[?*+]|\{\d*,?\d*\})[?+]?
    | (?P<digit>[0-9])
    | \\(?:[pPN]\{[^}]*\}|x\w{2}|u\w{4}|U\w{8}|.)
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_OPENS_GROUP = ("lookbehind", "negation", "group", "kept_group", "conditional")
_IN_SET = re.compile(r"\\.|.", re.DOTALL)
_DIGIT = re.compile("[0-9]")
_NOTHING = "(?:)"

_LONGEST_NEGATION = 60
"""In tokens. A longer negative lookahead takes more time to compile than it saves."""

SHAPE_OF_DIGITS = str.maketrans("123456789", "000000000")
"""Turns a text into what outlines are matched against."""


class _Token(NamedTuple):
    kind: str | None
    text: str


def outline_of(pattern: str) -> str:
    """A pattern with a construct that is not known here gets an outline that fits anything."""
    all_tokens = list(_tokens(pattern))
    if any(token.kind == "unknown" for token in all_tokens):
        return ""
    tokens = iter(all_tokens)
    parts = []
    for token in tokens:
        if token.kind not in ("lookbehind", "negation"):
            parts.append(_loosened(token))
            continue
        group = [token, *_rest_of_group(tokens)]
        # Loosening what must not follow would make the outline stricter, so it stays or it goes.
        is_kept = len(group) <= _LONGEST_NEGATION and all(map(_needs_only_the_shape, group))
        parts.append("".join(each.text for each in group) if is_kept else _NOTHING)
    return "".join(parts)


def _needs_only_the_shape(token: _Token) -> bool:
    if token.kind == "set":
        return _DIGIT.search(token.text) is None
    return token.kind not in ("lookbehind", "conditional", "reference", "anchor", "digit")


def _loosened(token: _Token) -> str:
    match token.kind:
        case "group":
            return "(?:"
        case "conditional":
            return "(?:|"
        case "reference":
            return "(?s:.*)"
        case "anchor":
            return _NOTHING
        case "digit":
            return "0"
        case "repetition":  # Without the sign that makes it lazy or possessive.
            return token.text[0] + token.text[1:].rstrip("?+")
        case "set" if _DIGIT.search(token.text):
            return f"[{token.text}0]"
        case _:
            return token.text


def _rest_of_group(tokens: Iterator[_Token]) -> Iterator[_Token]:
    depth = 1
    while depth:
        token = next(tokens)
        depth += token.kind in _OPENS_GROUP
        depth -= token.text == ")"
        yield token


def _tokens(pattern: str) -> Iterator[_Token]:
    start = 0
    while start < len(pattern):
        if pattern[start] == "[":
            token = _Token("set", pattern[start : _end_of_set(pattern, start)])
        else:
            match = _TOKEN.match(pattern, start)
            assert match
            token = _Token(match.lastgroup, match[0])
        yield token
        start += len(token.text)


def _end_of_set(pattern: str, start: int) -> int:
    depth = 0
    for member in _IN_SET.finditer(pattern, start):
        depth += member[0] == "["
        depth -= member[0] == "]"
        if depth == 0:
            return member.end()
    raise ValueError(f"a set is never closed in {pattern}")
