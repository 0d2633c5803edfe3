"""What goes between readings: spaces, and the stops and line ends of lists and headings."""

from tnplan.scanner import FIRST_CHINESE, Scanner, key_at

_STOPS = ("?", "!")
_PARAGRAPH_END = 2
"""So many line ends with no word between them end a paragraph, or a heading."""


class Joiner:
    """Give it every reading in order."""

    _last_said = "\n"
    _rewrote_last = False  # Whether the last piece was read other than as written.
    _follows_seam = False  # A tag, "?" or "!", after which a capital starts a new word.
    _line_kind = ""  # "block" for a list item or a table row, or "heading".
    _line_ends = _PARAGRAPH_END  # Since anything else was said.

    def join(self, spoken: str, visible: str, kind: str) -> str:
        """Add the space that makes "A4" into "A four", and the stop that ends a list item."""
        if kind == "plain" and not self._rewrote_last and not self._follows_seam:
            self._last_said = spoken[-1]  # Most pieces need no more than this.
            if spoken != " ":
                self._line_ends = 0
                self._follows_seam = spoken in _STOPS
            return spoken
        is_rewritten = spoken != visible
        if spoken == "\n" or kind == "paragraph":
            spoken = self._end_line(spoken, kind)
        elif not visible:
            self._follows_seam = True
            is_rewritten = self._rewrote_last
        elif self._last_said == "-" and self._rewrote_last and spoken == " ":
            return ""  # The hyphen joins two words. In "A- Smith" it would look like a minus.
        elif is_rewritten or self._rewrote_last or self._follows_seam:
            first = spoken[:1]
            is_expression = is_rewritten or self._rewrote_last
            if first < FIRST_CHINESE and self._would_run_together(first, is_expression):
                spoken = " " + spoken
            self._follows_seam = visible in _STOPS
        if kind == "block" or kind == "heading":
            self._line_kind = kind
        if spoken:
            self._last_said = spoken[-1]
            if not spoken[-1].isspace():
                self._line_ends = 0
        self._rewrote_last = is_rewritten
        return spoken

    def _would_run_together(self, first: str, is_expression: bool) -> bool:
        if self._last_said in _STOPS or (self._last_said == "." and self._follows_seam):
            return first.isupper()
        if not _is_spaced(self._last_said):
            return is_expression and self._last_said == "," and _is_spaced(first)
        # A tag inside a word leaves it whole, but one before a capital parts two.
        return _is_spaced(first) if is_expression else first.isupper()

    def _end_line(self, spoken: str, kind: str) -> str:
        stop = "." if self._line_kind and self._last_said.isalnum() else ""
        if kind == "paragraph" or self._line_kind == "heading":
            spoken = "\n" * max(_PARAGRAPH_END - self._line_ends, len(spoken))
        self._line_kind = ""
        self._line_ends += len(spoken)
        return stop + spoken


def read_alone(text: str, scanner: Scanner) -> str:
    """The reading of a whole text that has no markup, such as what a tag holds."""
    text = f"\n{text}"
    joiner = Joiner()
    readings = []
    start = 1
    while key := key_at(text, start):
        found = scanner[key[0]].read(text, start, is_certain=True, in_code=False)
        assert found
        end, spoken, kind = found
        readings.append(joiner.join(spoken, text[start:end], kind))
        start = end
    return "".join(readings)


def _is_spaced(character: str) -> bool:
    """Whether this is a digit, or a letter of a script that puts spaces between words."""
    return character.islower() or character.isupper() or character.isdigit()
