"""Piper's voices: their names, where their files are, and what they can read."""

from pathlib import Path

from observer.hub import fetch
from server.errors import SetupError

PREFIX = "piper:"
DEFAULT_VOICE = "en_US-ljspeech-medium"
DEFAULT_MODEL = PREFIX + DEFAULT_VOICE

REVISION = "787e2bde51f316fdd6727dbe37b765f37c766413"
"""Of the default voice. Others come from the main branch, as they may be newer than this."""

_REPOSITORY = "rhasspy/piper-voices"

_LANGUAGES_BY_SCRIPT = {
    "Cyrillic": ("bg", "kk", "ru", "sr", "uk"),
    "Arabic": ("ar", "fa", "ur"),
    "Devanagari": ("hi", "mr", "ne"),
    "Georgian": ("ka",),
    "Greek": ("el",),
    "Han": ("zh", "cmn", "ja"),
    "Hebrew": ("he",),
    "Hiragana": ("ja",),
    "Katakana": ("ja",),
    "Hangul": ("ko",),
    "Thai": ("th",),
    "Bengali": ("bn",),
    "Armenian": ("hy",),
    "Tamil": ("ta",),
    "Malayalam": ("ml",),
    "Telugu": ("te",),
}


def scripts_of(language: str) -> list[str]:
    """A voice can read its own language's script, and Latin whatever its language."""
    own = [script for script, languages in _LANGUAGES_BY_SCRIPT.items() if language in languages]
    return ["Latin", *own]


def find_voice(name: str) -> Path:
    """The .onnx file for a name such as en_US-ljspeech-medium, or for a path to one."""
    if name.endswith(".onnx"):
        return Path(name)
    if name.count("-") != 2:
        raise SetupError(f"{name!r} is not a Piper voice: try {DEFAULT_MODEL}")
    locale, speaker, quality = name.split("-")
    language = locale.partition("_")[0]
    file = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
    revision = REVISION if name == DEFAULT_VOICE else None
    return fetch(_REPOSITORY, [file, f"{file}.json"], revision) / file
