"""Builds and compiles the patterns of rules."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import regex


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that fits.

    Words share their common beginnings in it, because alternatives are tried one by one.
    """
    endings_by_first: dict[str, list[str]] = defaultdict(list)
    may_be_empty = False
    for word in sorted(set(words)):
        if word:
            endings_by_first[word[0]].append(word[1:])
        else:
            may_be_empty = True
    branches = [
        regex.escape(first + endings[0])
        if len(endings) == 1
        else regex.escape(first) + any_of(endings)
        for first, endings in endings_by_first.items()
    ]
    if may_be_empty:
        branches.append("")
    return f"(?:{'|'.join(branches)})" if branches else "(?!)"


def first_of(words: Iterable[str]) -> str:
    """A pattern for the first character of any of `words`."""
    return any_of({word[0] for word in words})


@cache
def compile_pattern(pattern: str) -> regex.Pattern[str]:
    """In a rule, a digit is ASCII or full-width. Some others are too new for `int` to know."""
    return regex.compile(pattern.replace(r"\d", "[0-9０-９]"), regex.V1, cache_pattern=False)


def looks_past_the_end(lookahead: regex.Pattern[str], text: str, start: int) -> bool:
    """Whether later text could change what a pattern of the form "(?=...)" matches at `start`.

    Such a pattern matches nothing but an empty text in full. So all that is left to report is a
    partial match, where the search ran into the end of the text. No rule has to say when to wait.
    """
    # The arguments are the text, its bounds, `concurrent` and `partial`.
    return lookahead.fullmatch(text, start, None, False, True) is not None
