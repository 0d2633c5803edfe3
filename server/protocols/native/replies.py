"""The server's messages, as JSON."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import orjson

from server.errors import Refusal
from server.session.events import Interruption

PROTOCOL = "tts-session-v2alpha1"


def message(type: str, **fields: Any) -> str:
    return orjson.dumps({"type": type, **fields}).decode()


def event(type: str, session_id: str, meta: dict[str, str], **fields: Any) -> str:
    body = {
        "type": type,
        "session_id": session_id,
        "segment_id": -1,
        "text": "",
        "message": "",
        "meta": meta,
        **fields,
    }
    return orjson.dumps({"type": "event", "event": body}).decode()


def warning(session_id: str, code: str, text: str) -> str:
    return event("warning", session_id, {"code": code}, message=text)


def error(
    session_id: str,
    refusal: Refusal,
    keeps_socket: bool = False,
    other_meta: Mapping[str, Any] | None = None,
) -> str:
    meta = {
        **(other_meta or {}),
        "code": refusal.code,
        "terminal_reason": "error",
        "websocket_connection_reusable": keeps_socket,
    }
    return event("error", session_id, strings(meta), message=str(refusal))


def heard(answer: Interruption, played: int, estimated: bool) -> str:
    return message(
        "heard",
        **asdict(answer.text),
        marks=answer.marks,
        raw_codepoint_end=len(answer.text.heard),
        progress_basis=answer.basis,
        played_through_sample=played,
        estimated=estimated,
    )


def strings(meta: Mapping[str, Any]) -> dict[str, str]:
    """The contract has every value in an event's `meta` as a string."""
    return {key: _string(value) for key, value in meta.items()}


def _string(value: Any) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return f"{value:.6f}" if isinstance(value, float) else str(value)
