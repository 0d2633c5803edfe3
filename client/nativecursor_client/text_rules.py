"""The little that the client must know about text, for when the LLM or the server has failed."""

import re

_CLOSING_MARKS = r"""["'”’»)\]）」』*_`]*"""
_TAGS = r"(?:</?[a-z][^<>]*>)*"
_SENTENCE_END = re.compile(
    rf"[.!?…؟।]{_CLOSING_MARKS}{_TAGS}(?=\s|\Z)|[。！？]{_CLOSING_MARKS}|(?<=\S)(?=[ \t\r]*\n)"
)
_ENDS_NO_SENTENCE = re.compile(
    r"""(?: \b(?:Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e|[A-Z])  # A title or an initial.
          | ^[ ]*\d+                                       # A list's number.
        )\.\Z""",
    re.VERBOSE | re.MULTILINE,
)
_UNFINISHED_NUMBER = re.compile(r"(?<=\d)\.\Z")
_LONGEST_ABBREVIATION = 12

_HIDDEN = re.compile(
    r"""(?<!`)
        (?: <(?P<tag>think|thinking|thought|reasoning|scratchpad|script|style)\b[^<>]*>
            (?:.*?</(?P=tag)>|.*)
          | <!--(?:.*?-->|.*)
        )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
"""A block that no reader sees. One that is never closed runs to the end."""

_MARKUP = re.compile(
    r"""  </?[a-z][^<>]*>                             # A tag.
        | ^[ ]*(?:\#+|[-*+>]|\d+[.)])[ ]+             # The mark of a heading, quote or list.
        | !?\[(?=[^\]]*(?:\]\(|\Z)) | \]\([^)]*\)?    # What surrounds the text of a link.
        | (?<!\s)\*+ | \*+(?!\s) | `+ | ~~            # Emphasis and code.
        | (?<!\w)_+ | _+(?!\w)""",
    re.VERBOSE | re.MULTILINE,
)


def end_of_whole_sentences(text: str) -> int:
    """The offset after the last sentence that is surely whole. "$3." might have been "$3.50"."""
    text = _UNFINISHED_NUMBER.sub("", text)
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    for end in reversed(ends):
        if not _ENDS_NO_SENTENCE.search(text, max(end - _LONGEST_ABBREVIATION, 0), end):
            return end
    return 0


def without_markup(text: str) -> str:
    """A rough form of the server's `heard_plain`."""
    return _MARKUP.sub("", _HIDDEN.sub("", text)).strip()
