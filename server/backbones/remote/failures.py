"""What can go wrong with a request, said in our own words.

Nothing that an upstream sends is ever quoted, because it may echo the key or a caller's text.
"""

import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus

import aiohttp

ASK_FOR_PCM = "set response_format to pcm in upstream.extra_body"

_TELLING_WORDS = ("quota", "model", "voice", "instructions", "language", "format", "stream")
"""Which of these an error's body contains says much about the cause, and gives nothing away."""


class UpstreamFailure(Exception):
    """One try has failed. The message goes on from "the upstream", and is fit for a caller."""

    def __init__(
        self, outcome: str, message: str, can_retry: bool = False, retry_after: float = 0
    ) -> None:
        super().__init__(message)
        self.outcome = outcome  # Its label in the metrics.
        self.can_retry = can_retry
        self.retry_after = retry_after  # In seconds.


def bad_audio(what: str) -> UpstreamFailure:
    return UpstreamFailure("bad_audio", f"sent {what}")


def cut_off() -> UpstreamFailure:
    return UpstreamFailure("cut_off", "broke off its answer", can_retry=True)


def timed_out(seconds: float) -> UpstreamFailure:
    """It is not tried again: the listener has waited long enough, and the upstream is behind."""
    message = f"kept us waiting for over {seconds:g} seconds (upstream.timeout_seconds)"
    return UpstreamFailure("timeout", message)


def of_connection(error: Exception) -> UpstreamFailure:
    if isinstance(error, aiohttp.ClientSSLError):
        remedy = "check http or https in its URL, or name its authority in SSL_CERT_FILE"
        return UpstreamFailure("unreachable", f"failed the TLS handshake: {remedy}")
    if isinstance(error, aiohttp.ClientConnectorError):
        message = "cannot be reached: check its URL, and that it is running"
        return UpstreamFailure("unreachable", message, can_retry=True)
    return cut_off()


def of_status(status: int, headers: Mapping[str, str], body: bytes = b"") -> UpstreamFailure:
    answer = f"answered {status}"
    mentioned = [word for word in _TELLING_WORDS if word.encode() in body.lower()]
    if mentioned:
        answer += f" (mentioning {', '.join(mentioned)})"
    retry_after = _seconds_until(headers.get("Retry-After", ""))
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        message = f"{answer}: its rate limit or its quota is used up"
        return UpstreamFailure("rate_limited", message, can_retry=True, retry_after=retry_after)
    if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.REQUEST_TIMEOUT:
        message = f"{answer}: it is busy or failing"
        return UpstreamFailure("server_error", message, can_retry=True, retry_after=retry_after)
    message = f"{answer}: {_remedy_for(status)}"
    if "format" in mentioned:
        message += f". If it gives no WAV, {ASK_FOR_PCM}"
    return UpstreamFailure("refused", message)


def _remedy_for(status: int) -> str:
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return "check upstream.api_key (ENGINE_UPSTREAM_API_KEY)"
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
        return "check its base URL, and upstream.model"
    if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST:
        return "redirects are not followed, so name the URL that it redirects to"
    return "check upstream.model, upstream.voices and upstream.extra_body, and see its own log"


def _seconds_until(retry_after: str) -> float:
    """The header has a number of seconds, or a date. Anything else counts as no wait."""
    try:
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time.time() if date else float(retry_after)
    except (ValueError, OverflowError):
        return 0
    return seconds if seconds > 0 else 0
