"""The pooled connections to one upstream, and the thread on which all requests wait."""

import asyncio
import threading
import weakref
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, suppress
from functools import cache
from typing import Any, TypeVar

import aiohttp
import uvloop
from yarl import URL

from server import __version__
from server.backbones.remote.address import Address
from server.errors import SetupError
from server.settings import UpstreamServer

_Result = TypeVar("_Result")

_KEEP_ALIVE_SECONDS = 120
"""Longer than a pause in a conversation, so that a reply seldom waits for a TLS handshake."""


@cache
def network_loop() -> asyncio.AbstractEventLoop:
    """It is not the web server's loop, because `say` and `record` have none."""
    loop = uvloop.new_event_loop()
    threading.Thread(target=loop.run_forever, name="network", daemon=True).start()
    return loop


def run_on_network_thread(work: Coroutine[Any, Any, _Result]) -> Future[_Result]:
    """Cancelling the future cancels the work."""
    return asyncio.run_coroutine_threadsafe(work, network_loop())


class Client:
    """It is made and used on the network's thread.

    aiohttp's errors quote URLs and headers, so their messages must never be shown.
    """

    def __init__(self, address: Address, settings: UpstreamServer) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_SECONDS),
            headers=_headers(address, settings),
            cookie_jar=aiohttp.DummyCookieJar(),  # All callers share this session.
            timeout=aiohttp.ClientTimeout(),  # Each request keeps its own deadline.
            # HTTPS_PROXY applies. A proxy for plain HTTP would see the key, so that one does not.
            trust_env=address.base.scheme == "https",
        )
        weakref.finalize(self, _close, self._session)

    def request(
        self, url: URL, body: dict[str, Any] | None = None
    ) -> AbstractAsyncContextManager[aiohttp.ClientResponse]:
        """POST the body as JSON, or without one GET. A redirect would take the key elsewhere."""
        method = "GET" if body is None else "POST"
        return self._session.request(method, url, json=body, allow_redirects=False)


async def read_up_to(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    """The body, or its start if it is longer."""
    try:
        return await response.content.readexactly(max_bytes)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


def _headers(address: Address, settings: UpstreamServer) -> dict[str, str]:
    headers = {"User-Agent": f"nativecursor/{__version__}", "Accept-Encoding": "identity"}
    key = settings.api_key.get_secret_value().strip() if settings.api_key else ""
    if not (key.isascii() and key.isprintable()):
        raise SetupError("upstream.api_key has a character that no header can hold: copy it again")
    if key and address.basic_credentials:
        raise SetupError("give either upstream.api_key or a user in the upstream's URL, not both")
    if key:
        headers["Authorization"] = f"Bearer {key}"
    elif address.basic_credentials:
        headers["Authorization"] = f"Basic {address.basic_credentials}"
    return headers


def _close(session: aiohttp.ClientSession) -> None:
    closing = run_on_network_thread(session.close())
    if not threading.main_thread().is_alive():  # The process is exiting, and would not wait.
        with suppress(TimeoutError):
            closing.result(timeout=1)
