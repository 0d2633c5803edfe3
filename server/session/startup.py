"""Loads the models and runs their engine, on the one thread that steps them."""

import atexit
import gc
import logging
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

import torch

import tnplan
from server.backbones.base import Backbone, ModelInfo, Style
from server.backbones.kokoro import files as kokoro
from server.backbones.loading import load_backbone
from server.backbones.piper.voices import DEFAULT_MODEL as EMBEDDED_VOICE
from server.engine.thread_count import ThreadCount
from server.engine.warm_up import warm_up_backbone
from server.errors import SetupError
from server.metrics import Metrics
from server.session.service import Service
from server.settings import REMOTE_PREFIX, ModelSettings, Settings

log = logging.getLogger(__name__)

Loader = Callable[[ModelSettings], Backbone]


def start_service(
    settings: Settings, metrics: Metrics, load: Loader = load_backbone, warm: bool = False
) -> Future[Service]:
    """With `warm`, the service is ready only once a first caller would find nothing cold."""
    starting: Future[Service] = Future()
    starting.set_running_or_notify_cancel()
    has_thread_pool = threading.Event()

    @torch.inference_mode()
    def run() -> None:
        try:
            thread_count = ThreadCount()
            has_thread_pool.set()
            backbones = _load_models(settings, load)
            service = Service(settings, backbones, metrics)
            if warm:
                _warm_up(service, backbones)
        except Exception as error:
            has_thread_pool.set()
            starting.set_exception(error)
        else:
            starting.set_result(service)
            service.engine.run(thread_count.adapt)

    threading.Thread(target=run, name="engine", daemon=True).start()
    has_thread_pool.wait()  # From here on, other threads may set their own counts.
    return starting


def start_for_serving(
    settings: Settings, metrics: Metrics, load: Loader = load_backbone
) -> Future[Service]:
    """Also tune the process, for an event loop that shares it with the engine."""
    starting = start_service(settings, metrics, load, warm=True)
    _add_mandarin_in_background(starting, load)
    torch.set_num_threads(1)  # For hindsight and cloning, which must not crowd the engine.
    sys.setswitchinterval(0.002)  # The longest that the engine waits for the GIL, at each call.
    # A full collection would stop all speech, to walk through torch's modules.
    starting.add_done_callback(lambda _: gc.freeze())
    atexit.register(gc.unfreeze)  # Or soxr reports the frozen resamplers as leaks.
    gc.set_threshold(20_000)
    return starting


def lacks_mandarin_model(service: Service) -> bool:
    """Whether "auto" has chosen the embedded English voice, to which it adds Kokoro."""
    return _is_auto_without_gpu(service.settings, [model.info for model in service.models])


@torch.inference_mode()
def add_mandarin_model(service: Service, load: Loader = load_backbone) -> None:
    """If that fails, English goes on, and the log and callers are told the remedy."""
    service.remedy_for_mandarin = "Mandarin needs Kokoro, which is loading: try again shortly"
    try:
        backbone = load(_kokoro_settings(service.settings))
        tnplan.warm_up(backbone.info.languages)
        warm_up_backbone(backbone, Style(next(iter(backbone.info.voices))))
        service.add_model(backbone)
    except Exception as error:
        remedy = "check the connection and restart, or give --model auto --model kokoro:<folder>"
        service.remedy_for_mandarin = f"Mandarin needs Kokoro, which did not load: {remedy}"
        cause = error if isinstance(error, SetupError) else type(error).__name__
        log.warning("%s (%s)", service.remedy_for_mandarin, cause)
    else:
        service.remedy_for_mandarin = ""
        log.info("%s is ready, with Mandarin and more voices", backbone.info.name)


def _load_models(settings: Settings, load: Loader) -> list[Backbone]:
    """Under "auto", Kokoro cannot be left for later if the settings name one of its speakers."""
    backbones = [_load_model(each, settings, load) for each in settings.model.for_each_model()]
    speakers = [
        settings.model.default_speaker,
        *(each.speaker for each in settings.voices.values()),
    ]
    names_kokoro_speaker = any((each or "").lower() in kokoro.SPEAKERS for each in speakers)
    if names_kokoro_speaker and _is_auto_without_gpu(settings, [each.info for each in backbones]):
        backbones.append(load(_kokoro_settings(settings)))
    return backbones


def _load_model(model: ModelSettings, settings: Settings, load: Loader) -> Backbone:
    """`load` is for the models that run in this process."""
    if model.names[0].startswith(REMOTE_PREFIX):
        return load_backbone(model, settings.upstream)
    return load(model)


def _is_auto_without_gpu(settings: Settings, loaded: list[ModelInfo]) -> bool:
    return settings.model.names == ("auto",) and [info.name for info in loaded] == [EMBEDDED_VOICE]


def _kokoro_settings(settings: Settings) -> ModelSettings:
    return settings.model.model_copy(update={"name": kokoro.NAME})


def _add_mandarin_in_background(starting: Future[Service], load: Loader) -> None:
    has_thread_pool = threading.Event()

    def run() -> None:
        torch.get_num_threads()  # This fixes the thread's count, by which a model sizes its own.
        has_thread_pool.set()
        if not starting.exception() and lacks_mandarin_model(starting.result()):
            add_mandarin_model(starting.result(), load)
            gc.freeze()

    threading.Thread(target=run, name="loader", daemon=True).start()
    has_thread_pool.wait()


def _warm_up(service: Service, backbones: list[Backbone]) -> None:
    tnplan.warm_up(service.voices.languages)
    for number, backbone in enumerate(backbones):
        styles = (voice.style for voice in service.voices.named.values() if voice.model == number)
        if not backbone.info.is_remote:  # Its speech may be charged for.
            warm_up_backbone(backbone, next(styles, Style("")))
        log.info("%s takes up to %d sessions at once", backbone.info.name, backbone.slots)
