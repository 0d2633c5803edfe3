"""The HTTP and WebSocket routes."""

from concurrent.futures import Future

from fastapi import FastAPI, Response, WebSocket
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from server.metrics import Metrics
from server.protocols.native import replies
from server.protocols.native.capabilities import capabilities
from server.protocols.native.socket import Carrier
from server.service import Service

_TRY_AGAIN_LATER = 1013


def create_app(starting: Future[Service], metrics: Metrics) -> FastAPI:
    """The routes answer at once, while the model is still loading."""
    app = FastAPI(title="nativecursor", openapi_url=None)

    def loaded() -> Service | None:
        return starting.result() if starting.done() and not starting.exception() else None

    def health(acceptable: set[str]) -> JSONResponse:
        status, sessions = "loading", 0
        if service := loaded():
            status = "ok" if service.thread.is_alive() else "engine_loop_dead"
            sessions = service.engine.sessions
        body = {"status": status, "running": status == "ok", "active_sessions": sessions}
        return JSONResponse(body, 200 if status in acceptable else 503)

    @app.get("/health")
    @app.get("/readyz")
    async def ready() -> Response:
        return health({"ok"})

    @app.get("/livez")
    async def alive() -> Response:
        return health({"ok", "loading"})

    @app.get("/metrics")
    async def scrape() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/v1/capabilities")
    async def describe() -> Response:
        return JSONResponse(capabilities(service)) if (service := loaded()) else health(set())

    @app.websocket("/v1/ws")
    async def converse(socket: WebSocket) -> None:
        await socket.accept()
        if service := loaded():
            await Carrier(socket, service).run()
        else:
            await socket.send_text(
                replies.error("", "not_ready", "the model is loading", False, {})
            )
            await socket.close(_TRY_AGAIN_LATER)

    return app
