"""Which head, if any, follows each voice."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import resources
from observer.errors import HeadError
from observer.head import Head, load_head
from server.backbones.base import ModelInfo
from server.backbones.files import fetch
from server.backbones.piper import mimi
from server.backbones.qwen3 import backbone as qwen3
from server.config import TextProgressSettings
from server.errors import SetupError
from server.metrics import Metrics

log = logging.getLogger(__name__)

SHIPPED = Path(resources.__file__).parent / "native_cursor"

_RELEASED_REPOSITORY = "x-square-robot/X2-NativeCursor-Qwen3TTS-12Hz"
_RELEASED_FILE = "*qwen3_tts_12hz_la1_seed0.pt"
_RELEASED_SHA256 = "aa94527fddff97cca0c337529a3b840b141d8301c4a6082557984438a7e584bc"
_RELEASED_VOICE = "qwen3:robot_service_v1"


class Follower(NamedTuple):
    """A head, as it applies to one voice."""

    number: int
    head: Head
    validated: bool

    @property
    def quality(self) -> str:
        return "aligned" if self.validated else "unvalidated"


class Heads:
    def __init__(self, settings: TextProgressSettings, info: ModelInfo, metrics: Metrics) -> None:
        self.loaded: list[Head] = []
        self.paths: list[Path] = []
        if settings.estimator == "ema":
            return
        try:
            for path, sha256 in _candidates(settings, info):
                self.loaded.append(
                    _load(path, settings.native_expected_head_sha256 or sha256, info)
                )
                self.paths.append(path)
        except (HeadError, SetupError) as error:
            if not settings.native_fail_open:
                raise SetupError(f"the native cursor head did not load: {error}") from error
            log.warning("the native cursor head did not load, so ema estimates: %s", error)
            metrics.fallbacks.labels("head_load").inc()

    def follower(self, voice: str, language: str = "auto") -> Follower | None:
        """The voice's own head, or else the first of its codec."""
        able = [
            Follower(number, head, voice in head.about.voices)
            for number, head in enumerate(self.loaded)
            if language == "auto" or language in head.languages
        ]
        return max(able, key=lambda follower: follower.validated, default=None)


def _candidates(
    settings: TextProgressSettings, info: ModelInfo
) -> Iterator[tuple[Path, str | None]]:
    """Head files, and the digest that each is known to have."""
    if settings.native_head_path:
        yield settings.native_head_path, None
    elif info.codec == mimi.CODEC:
        sha256, name = (SHIPPED / "SHA256SUMS").read_text().split()
        yield SHIPPED / name, sha256
    elif info.codec == qwen3.CODEC:
        folder = fetch(_RELEASED_REPOSITORY, [_RELEASED_FILE])
        yield next(folder.rglob(_RELEASED_FILE)), _RELEASED_SHA256


def _load(path: Path, sha256: str | None, info: ModelInfo) -> Head:
    head = load_head(path, sha256)
    head.check_codec(info.codec, info.frame_seconds * 1000)
    # The released format does not name its codec. The size of its vocabulary has to do.
    if head.about.codec is None and head.model.trunk.tokens != info.tokens:
        raise HeadError(f"{path} reads {head.model.trunk.tokens} tokens, not {info.tokens}")
    if head.sha256 == _RELEASED_SHA256:
        return replace(head, about=head.about.model_copy(update={"voices": [_RELEASED_VOICE]}))
    return head
