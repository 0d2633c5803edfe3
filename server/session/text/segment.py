"""The unit that a backbone speaks in one go: about a sentence."""

from dataclasses import dataclass, field

from tnplan.prosody import Prosody


@dataclass
class Segment:
    start: int
    """Its offset in the session's spoken text."""
    text: str = ""
    language: str = "en"
    """Of its last word. Under "auto" this can change as the segment grows."""
    earlier_languages: set[str] = field(default_factory=set)
    """Of the sentences in it that have ended."""
    prosody: Prosody = field(default_factory=Prosody)
    """What the tags in the text ask for."""
    is_whole: bool = False
    is_retry: bool = False
    silence: int = 0
    """For a `<break>` or a pause between paragraphs: the model's samples still to come."""
    flushed_length: int | None = None
    """If a flush comes after it: the length of the client's text by then."""

    @property
    def languages(self) -> set[str]:
        return self.earlier_languages | {self.language}
