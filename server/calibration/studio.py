"""A model loaded for recording, without an engine, and the sentences that it reads."""

from collections.abc import Sequence
from pathlib import Path

import torch

import resources
from server.backbones.loading import load_backbone, load_cloner
from server.calibration.recorder import record_into
from server.config import Settings
from server.errors import SetupError
from server.voices import Voice, Voices

_SENTENCES = Path(resources.__file__).parent / "sentences"


class Studio:
    @torch.inference_mode()
    def __init__(self, settings: Settings) -> None:
        self.backbone = load_backbone(settings.model)
        self.backbone.capture(None)
        self.info, default = self.backbone.info, settings.model.default_speaker
        self.voices = Voices(self.info, load_cloner(self.backbone), settings.voices, default)

    def built_in_languages(self) -> list[str]:
        languages = [each for each in self.info.languages if (_SENTENCES / f"{each}.txt").exists()]
        return languages or list(self.info.languages[:1])

    @torch.inference_mode()
    def record(
        self, path: Path, voice: Voice, lines: Sequence[str] | None, most: int | None
    ) -> None:
        """Record the first `most` of `lines`, or else of the built-in ones."""
        if lines is None:
            language = voice.style.language
            if not (file := _SENTENCES / f"{language}.txt").exists():
                raise SetupError(f"no sentences are built in for language {language}: give a file")
            lines = file.read_text(encoding="utf-8").splitlines()
        record_into(path, self.backbone, voice, lines[:most])
