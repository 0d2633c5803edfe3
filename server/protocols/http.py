"""Reads a request's body, and answers a refusal with an HTTP status."""

from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from server.errors import Refusal
from server.protocols.parsing import read_object, too_large
from server.settings import Settings

_STATUSES = {
    "unauthorized": 401,
    "origin_not_allowed": 403,
    "unknown_voice": 404,
    "body_timeout": 408,
    "idle_timeout": 408,
    "message_too_large": 413,
    "engine_error": 500,
    "speech_incomplete": 500,
    "upstream_error": 502,
    "max_buffered_bytes": 503,
    "max_connections": 503,
    "max_sessions": 503,
    "max_spooled_bytes": 503,
    "not_ready": 503,
    "shutting_down": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


def status_of(code: str) -> int:
    """Any code that is not listed is the caller's mistake."""
    return _STATUSES.get(code, 400)


def refused(refusal: Refusal) -> Response:
    """The response to a refused request, in the shape of OpenAI's errors."""
    status = status_of(refusal.code)
    kind = "invalid_request_error" if status < 500 else "server_error"
    error = {"message": str(refusal), "type": kind, "code": refusal.code}
    return JSONResponse({"error": error}, status, _HEADERS.get(status))


async def read_body(request: Request, settings: Settings) -> dict[str, Any]:
    """Read a JSON object. No body at all counts as an object with no fields."""
    limit = settings.server.max_message_bytes
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large(settings)
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limit:
                raise too_large(settings)
        text = body.decode("utf-8-sig")
    except ClientDisconnect:
        raise Refusal("invalid_request", "the connection closed before the body's end") from None
    except UnicodeDecodeError:
        raise Refusal("invalid_request", "the body is not UTF-8") from None
    return read_object(text, settings) if text else {}
