"""`nativecursor serve`."""

import logging
import shlex
import socket
from argparse import Namespace
from concurrent.futures import Future
from pathlib import Path

from server.backbones.loading import load_backbone
from server.commands.options import settings_from
from server.metrics import Metrics
from server.session.events import estimate_from
from server.session.service import Service
from server.session.startup import Loader, start_for_serving
from server.settings import Settings
from server.voices.catalog import Voice
from server.voices.loaded_model import LoadedModel
from server.web.web_server import WebServer, listen

log = logging.getLogger(__name__)


def run(args: Namespace) -> None:
    settings = settings_from(args, server={"host": args.host, "port": args.port})
    serve(settings, load_backbone, args.config)


def serve(settings: Settings, load: Loader, config_file: Path | None = None) -> None:
    listener = listen(settings.server)
    metrics = Metrics()
    starting = start_for_serving(settings, metrics, load)
    server = WebServer(settings, starting, metrics)

    def on_started(starting: Future[Service]) -> None:
        if starting.exception():
            server.should_exit = True
            return
        _suggest_calibration(starting.result(), config_file)
        address = _address_of(listener)
        log.info("ready on ws://%s/v1/ws, with a demo at http://%s/", address, address)

    starting.add_done_callback(on_started)
    server.run([listener])
    if starting.done():
        starting.result().close()  # If the start failed, this raises its error.


def _address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _suggest_calibration(service: Service, config_file: Path | None) -> None:
    """For the speakers that have neither a head of their own nor the model's durations."""
    if service.settings.text_progress.estimator != "native":
        return
    for number, name in enumerate(service.settings.model.names):
        speakers = [
            speaker
            for speaker, voice in service.voices.named.items()
            if voice.model == number and not _is_aligned(service.models[number], voice)
        ]
        if not speakers:
            continue
        info = service.models[number].info
        # The name that the operator gave to an upstream may have a password in its URL.
        command = ["nativecursor", "calibrate", "--model", info.name if info.is_remote else name]
        if info.is_remote:  # It may list dozens of voices, and charge for recording each.
            speakers = speakers[:1]
        if config_file:
            command += ["--config", str(config_file)]
        for speaker in speakers:
            command += ["--speaker", speaker]
        log.info(
            "%s: no head of its own. To make one: %s", ", ".join(speakers), shlex.join(command)
        )


def _is_aligned(model: LoadedModel, voice: Voice) -> bool:
    return any(
        estimate_from(model.cursor_source(voice.id, language), language).quality == "aligned"
        for language in voice.languages
    )
