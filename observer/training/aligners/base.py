"""What recording expects of a forced aligner: a model that times known words in audio."""

from collections.abc import Sequence
from typing import Protocol

from observer.corpus import Unit
from observer.errors import SetupError
from observer.training.screening import Audio


class AlignerError(SetupError):
    """The aligner cannot be used at all. The message names the remedy."""


class ForcedAligner(Protocol):
    name: str
    """What a corpus knows it by."""

    def check_texts(self, texts: Sequence[str], language: str | None) -> None:
        """Raise AlignerError if it is the wrong model for these, before any work is spent."""

    def align(self, audio: Audio, text: str, language: str | None) -> list[Unit]:
        """Time the words of a spoken text. Raise Unusable where the times would be a guess."""

    def close(self) -> None:
        """Release the model."""
