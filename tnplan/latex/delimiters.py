"""Where a formula starts and ends. The group `formula` has what stands between its delimiters.

A formula that is never closed ends where prose resumes. One that is too long to hold is cut into
stretches, each of which is a piece.
"""

import regex

from tnplan.latex.commands import KNOWN_COMMANDS
from tnplan.scanner import any_of

_LONGEST = 300
"""With its delimiters and what is looked at after it, a piece then fits in the longest hold."""

SHORTEST_STRETCH = 100
"""No shorter piece leaves a formula unfinished."""

_LONGEST_SIMPLE = 60

_CLOSER = r"(?:\$\$?|\\{1,2}\)|\\\])"
_ENDS_CLOSED = regex.compile(rf"(?<!\\){_CLOSER}", regex.REVERSE)
_STARTS_FORMULA = regex.compile(r"[$\\]")
_COMMAND = rf"\\{any_of(KNOWN_COMMANDS)}(?![A-Za-z])"
_ENVIRONMENT = r"\\begin\{[A-Za-z]{3,12}\*?\}"

# Where prose resumes. Inside braces, as in "\text{…}", words belong to the formula.
_OUTSIDE_BRACES = r"(?<!\{[^{}]{0,62})"
_WORDS = rf"(?=(?:[A-Za-z]{{1,12}},?[ ]){{5}}){_OUTSIDE_BRACES}"
_BLANK_LINE = rf"\n[ \r]{{0,4}}\n(?!\s{{0,4}}{_CLOSER})"
_SENTENCE_END = rf"(?:[。！？]|[.?][ ][A-Z][a-z])(?![ ]?{_CLOSER}){_OUTSIDE_BRACES}"

# One character of a formula. A backslash that escapes a dollar sign or ends a row closes nothing.
_NOT_A_DELIMITER = r"[^$\\\s.?。！？]|(?<=\\)[$\\]|\\(?![)\]]|\\\))"
_NOT_PROSE = rf"(?!{_SENTENCE_END})[.?。！？]|[^\S\n](?!{_WORDS})"
_ON_ONE_LINE = rf"(?:{_NOT_A_DELIMITER}|{_NOT_PROSE})"
_ON_ANY_LINE = (
    rf"(?:{_NOT_A_DELIMITER}|{_NOT_PROSE}|(?!{_BLANK_LINE})\n(?!{_WORDS})"
    r"|\$(?=\d[\d,.]{0,12}[^\d,.$]))"  # A price whose sign was not escaped.
)

# The best places to cut come first: after a row, before a relation, before a sum, between words.
_CUTS = (
    r"(?<=\\\\)",
    r"(?==)(?![^{}()]{0,24}[})])",
    r"(?=\+)(?![^{}()]{0,24}[})])",
    r"(?=[\s\\+=,])(?<!\\)",
    "",
)


def _closed(character: str, closer: str) -> str:
    return rf"(?P<formula>{character}{{1,{_LONGEST}}}+){closer}"


def _unclosed(character: str) -> str:
    """The first stretch of a long formula, or else all that comes before the prose."""
    is_too_long = f"(?={character}{{1,{_LONGEST}}}+{character})"
    stretch = f"(?s:.{{{SHORTEST_STRETCH},{_LONGEST}}})"
    cut_stretch = "|".join(stretch + cut for cut in _CUTS)
    rest = rf"{character}{{1,{_LONGEST}}}(?<![\s.,])"
    return f"(?P<formula>(?>{is_too_long}(?:{cut_stretch})|{rest}))"


def _to_the_end(character: str, closer: str) -> str:
    return f"(?>{_closed(character, closer)}|{_unclosed(character)})"


# A single dollar sign is far more often a price. Until a sign that only mathematics has, it can be
# followed by nothing that looks like a word, so that "$5 and" is released at once.
_SIMPLE_SIGN = r"[A-Z\d+\-*/()\[\]|<>,:;'!%~\p{Greek}×÷±≤≥≠≈°²³·−′]"
_POINT = r"\.(?=[\d.\\])|(?<=\.)\."  # A decimal point or an ellipsis, and no full stop.
_LETTER = r"[a-z](?<!\$\d[\d,.]{0,12}/?[a-z]{4})"  # Not far into "$5/month".
_SPACE = (
    r"(?<=[+\-*/<>$])[ ]"  # After an operator,
    r"|[ ](?![A-Za-z][a-z]|[ ]|[a-z][ ][a-z][ ][a-z])"  # or before what is no word,
    r"|[ ](?=(?:[cmk]m|kg|ml)[$^])"  # or before a unit that ends the formula.
)
_ENDS_A_PRICE = (
    r"(?<=\$[\d,.]{1,12})(?:(?<=\.\d\d),|,?[ ](?![cmk]m|kg|ml)[a-wyz])"  # As in "$5 and".
)
_SIMPLE = f"(?:(?!{_ENDS_A_PRICE})(?:{_SIMPLE_SIGN}|{_POINT}|{_LETTER}|{_SPACE}))"
_SIGN_OF_MATHEMATICS = r"(?:[=^{]|_[\w{\\]|\\[A-Za-z,;%${| ])"
_AFTER_A_LONG_RUN = rf"(?<=[^$]{{{_LONGEST_SIMPLE}}})"
_ENDS_AN_OPERAND = r"(?<=[\w)\]|'!%°²³′][ ]{0,2}|[A-Za-z$][+\-<>*×÷±≤≥≠≈])"
_OPENING_DOLLAR = r"(?<![A-Za-z\d\\])(?<![^\w})]\$)\$(?!\$)"
_NO_NAME_OR_PRICE_FOLLOWS = r"(?:(?![A-Za-z\d_{]|\([a-z]{2})|(?P<ending>-?th|s)\b)"
_BETWEEN_DOLLARS = (
    # As in "$x$" and "$ a + b $". A space before the closing sign needs one after the opening sign.
    rf"(?P<formula>[ ]{_SIMPLE}{{1,{_LONGEST_SIMPLE}}}+|{_SIMPLE}{{1,{_LONGEST_SIMPLE}}}+(?<![ ]))"
    rf"{_ENDS_AN_OPERAND}\${_NO_NAME_OR_PRICE_FOLLOWS}",
    # As in "$\mu$m", which no price and no variable of a shell starts like.
    rf"(?=[ ]?\\[A-Za-z]){_closed(_ON_ONE_LINE, '[$]')}",
    # As in "$x^2 = \text{the area}$". After the sign, words are let in.
    rf"(?=(?:{_SIMPLE}{{0,{_LONGEST_SIMPLE}}}+|\p{{Han}}{{1,8}}[ ]?)"
    rf"(?:{_SIGN_OF_MATHEMATICS}|{_AFTER_A_LONG_RUN}))"
    rf"{_closed(_ON_ONE_LINE, '(?<!/)[$]')}{_NO_NAME_OR_PRICE_FOLLOWS}",
    # As in "$\frac{1}{2} of it", which is never closed.
    rf"(?=(?:{_SIMPLE}|=){{0,{_LONGEST_SIMPLE}}}+(?:{_COMMAND}|\^[\w{{])){_unclosed(_ON_ONE_LINE)}",
)
# As in "H$_2$O".
_SCRIPT_ALONE = r"\$(?P<formula>[_^](?:\w|\\[a-z]{2,8}|\{[^{}$\n]{1,16}\}))\$"

# "$$" is also how dear a restaurant is, so it opens a formula only if one follows.
_LOOKS_DISPLAYED = (
    rf"(?=[^$]{{0,40}}?{_SIGN_OF_MATHEMATICS}"
    rf"|\s{{0,8}}+(?!(?:or|to|and)[ ]){_SIMPLE}{{1,{_LONGEST_SIMPLE}}}+"
    rf"(?:{_AFTER_A_LONG_RUN}|{_ENDS_AN_OPERAND}\s{{0,8}}\$\$))"
)
_END_OF_ENVIRONMENT = r"\\end\{[A-Za-z]{3,12}\*?\}"
DISPLAY = "|".join(
    [
        rf"(?<!\$)\$\$(?![$,.;)]){_LOOKS_DISPLAYED}" + _to_the_end(_ON_ANY_LINE, r"\$\$"),
        r"\\\[" + _to_the_end(_ON_ANY_LINE, r"\\\]"),
        rf"(?={_ENVIRONMENT})(?P<formula>{_ON_ANY_LINE}{{1,{_LONGEST}}}{_END_OF_ENVIRONMENT})",
        rf"(?={_ENVIRONMENT}){_unclosed(_ON_ANY_LINE)}",
    ]
)

# A command without any delimiters, such as "\boxed{42}", is read up to the next word.
_BEFORE_A_WORD = (
    rf"(?:(?![ ][A-Za-z][a-z]|[\p{{Han}}，；：]|\*\*)|(?<=\{{[^{{}}]{{0,62}})){_ON_ONE_LINE}"
)
_BARE = (
    rf"(?<![\\:]|[:\\][\w ]{{0,24}}\\\w{{1,24}})(?={_COMMAND}(?!\\[A-Z]|\.\w)|\\[a-z]{{2,16}}\{{)"
    rf"(?P<formula>(?:{_BEFORE_A_WORD}){{1,{SHORTEST_STRETCH - 1}}})(?<![\s.,])"
)

INLINE = (
    r"\\{1,2}\(" + _to_the_end(_ON_ANY_LINE, r"\\{1,2}\)"),
    _SCRIPT_ALONE,
    f"{_OPENING_DOLLAR}(?:{'|'.join(_BETWEEN_DOLLARS)})",
    _BARE,
)
ABSOLUTE_VALUE = (
    r"(?<![|\nA-Za-z\d])(?P<formula>\|[\-−]?[a-z\d][a-z\d.+\-−]{0,10}\|)"
    r"(?=[ ]?[=<>≤≥+]|[ ]?(?:的|等于|表示|[，。]))"
)
"""In plain text, as in "|x-3| < 5". Without this, the bars would be taken for a table's."""

NEXT_STRETCH = _to_the_end(_ON_ANY_LINE, _CLOSER)
STRAY_DELIMITER = r"(?<=\n[ \t]{0,16})\$\$(?=[ \r]?(?:\n|\Z))"
"""The closer of a formula that seemed to have turned into prose."""


def is_unfinished(piece: str, was_in_formula: bool) -> bool:
    """Whether more of a formula may follow this piece."""
    if len(piece) < SHORTEST_STRETCH:
        return False
    is_formula = was_in_formula or _STARTS_FORMULA.match(piece) is not None
    return is_formula and not _ENDS_CLOSED.match(piece)
