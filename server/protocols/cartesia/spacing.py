"""What the frameworks do to the space between two sentences, undone."""

import regex

_COMPLETE = regex.compile(r"\s|[.!?…;。！？；][^\p{L}\p{N}]*", regex.REVERSE)
_BARE_NUMBER = regex.compile(r"\s*\S*\d\.")  # A token, which "14" may follow.
_LOST_SPACE = regex.compile(r"[\p{Ll}\d][.!?][\p{Pe}\p{Pf}\"]?\0[\p{Ps}\p{Pi}\"]?\p{Lu}")


class Spacing:
    def __init__(self) -> None:
        self.is_complete = False  # Whether the last transcript is to be spoken without waiting.
        # LiveKit sends a space after each sentence, but keeps it only if a word includes it or
        # the next sentence is already on its way.
        self.owes_space = False
        self._tail = ""

    def mend(self, text: str, is_unbuffered: bool) -> str:
        """Pipecat sends sentences with no space between them, mostly asking for no buffering."""
        if _LOST_SPACE.search(f"{self._tail}\0{text[:2]}"):
            text = f" {text}"
        end = text[-16:]
        is_unit = _COMPLETE.match(end) and not _BARE_NUMBER.fullmatch(end)
        self.is_complete = is_unbuffered and bool(is_unit)
        self.owes_space = self.is_complete and end[-2:] == f"{end.rstrip()[-1:]} "
        if self.is_complete and end[-1].isascii() and not end[-1].isspace():
            text += " "
        self._tail = text[-3:] if is_unbuffered or " " in text else ""
        return text
