"""A model that is ready to speak, with the heads that follow it."""

import logging
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from observer.ema import SpeakingRate
from server.backbones.base import Backbone, NetworkBackbone
from server.backbones.loading import find_device
from server.engine.model_runner import ModelRunner
from server.engine.observers import ObserverPool
from server.metrics import Metrics
from server.settings import TextProgressSettings
from server.voices.heads import HeadCatalog, HeadChoice

log = logging.getLogger(__name__)

# A head is validated on speech of about its ordinary speed.
_MIN_VALIDATED_SPEED = 0.8
_MAX_VALIDATED_SPEED = 1.25


class CursorSource(NamedTuple):
    """What follows a segment. With neither a head nor durations, ema does."""

    head: HeadChoice | None = None
    uses_durations: bool = False


class LoadedModel:
    def __init__(
        self,
        backbone: Backbone,
        voice_ids: Collection[str],
        settings: TextProgressSettings,
        metrics: Metrics,
    ) -> None:
        if isinstance(backbone, NetworkBackbone):
            backbone.report_to(metrics)
        self.heads = HeadCatalog(settings, backbone.info, voice_ids, metrics)
        wanted = settings.native_device
        device = backbone.device if wanted == "auto" else find_device(wanted)
        for head in self.heads.loaded:
            log.info("native cursor head loaded: %s on %s (%s)", head.path, device, head.describe())
        observers = ObserverPool([head.model for head in self.heads.loaded], backbone.slots, device)
        self.runner = ModelRunner(backbone, observers, metrics.engine_step, metrics.observer_step)
        self.info = backbone.info  # Only now does it say how the model is run.
        self.rates: dict[tuple[str, str], SpeakingRate] = defaultdict(SpeakingRate)
        """By voice id and language."""
        self._may_use_durations = self.info.has_durations and settings.estimator == "native"
        self._is_head_configured = settings.native_head_path is not None

    def cursor_source(self, voice_id: str, language: str, model_speed: float = 1) -> CursorSource:
        """The best there is: a validated head, the model's durations, any other head, or ema."""
        choice = self.heads.choose(voice_id, language)
        if choice and not _MIN_VALIDATED_SPEED <= model_speed <= _MAX_VALIDATED_SPEED:
            choice = choice._replace(validated_languages=frozenset())
        if choice and (language in choice.validated_languages or self._is_head_configured):
            return CursorSource(choice)
        if self._may_use_durations:
            return CursorSource(uses_durations=True)
        return CursorSource(choice)
