"""The head that the X2-NativeCursor authors released for Qwen3-TTS."""

from pathlib import Path

from observer.default_heads import DefaultHead

_REPOSITORY = "x-square-robot/X2-NativeCursor-Qwen3TTS-12Hz"
_REVISION = "8f9fc9fe943346fb43a21da5b2cd7628e4659f4c"
_FILE = "*qwen3_tts_12hz_la1_seed0.pt"
_SHA256 = "aa94527fddff97cca0c337529a3b840b141d8301c4a6082557984438a7e584bc"


def _download() -> Path:
    from observer.hub import fetch  # The step itself runs without the hub's library.

    return next(fetch(_REPOSITORY, [_FILE], _REVISION).rglob(_FILE))


RELEASED_HEAD = DefaultHead(_download, _SHA256)
