import logging
import shlex
import socket
from argparse import Namespace
from concurrent.futures import Future

import torch
import uvicorn

from server.app import create_app
from server.commands.options import settings_from
from server.config import ServerSettings
from server.errors import SetupError
from server.metrics import Metrics
from server.service import Service, start_service

log = logging.getLogger(__name__)


def run(args: Namespace) -> None:
    settings = settings_from(args, server={"host": args.host, "port": args.port})
    listener, metrics = listen(settings.server), Metrics()
    starting = start_service(settings, metrics)
    torch.set_num_threads(1)  # For hindsight and cloning, which must not crowd the engine.
    server = web_server(settings.server, starting, metrics)

    def announce(starting: Future[Service]) -> None:
        if starting.exception():
            server.should_exit = True
        else:
            _suggest_calibration(starting.result(), args)
            log.info("ready on ws://%s:%d/v1/ws", *listener.getsockname()[:2])

    starting.add_done_callback(announce)
    server.run([listener])
    if starting.done():
        starting.result().close()


def _suggest_calibration(service: Service, args: Namespace) -> None:
    followers = {
        name: service.heads.follower(voice.id) for name, voice in service.voices.named.items()
    }
    lacking = [
        name for name, follower in followers.items() if not (follower and follower.validated)
    ]
    if lacking and service.settings.text_progress.estimator == "native":
        command = ["nativecursor", "calibrate", "--model", service.settings.model.name]
        command += ["--config", str(args.config)] if args.config else []
        command += [word for name in lacking for word in ("--speaker", name)]
        log.info("%s: no head of its own. To make one: %s", ", ".join(lacking), shlex.join(command))


def listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        problem = f"cannot listen on {settings.host}:{settings.port} ({error.strerror})"
        raise SetupError(f"{problem}: choose another --host or --port") from error


def web_server(
    settings: ServerSettings, starting: Future[Service], metrics: Metrics
) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(starting, metrics),
        log_config=None,
        log_level="warning",
        lifespan="off",
        ws_max_size=settings.max_message_bytes,
        ws_ping_interval=30,
        ws_per_message_deflate=False,  # Audio hardly compresses, and trying costs more than speech.
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
