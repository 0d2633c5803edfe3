"""Carries a conversation over a WebSocket."""

import asyncio
from contextlib import suppress
from time import monotonic

from starlette.websockets import WebSocket, WebSocketDisconnect

from server.errors import Refusal
from server.protocols.native import requests
from server.protocols.native.conversation import Conversation
from server.service import Service

_POLICY_VIOLATION = 1008


class Carrier:
    """A client that stops reading stops both loops here, and with them its own synthesis."""

    def __init__(self, socket: WebSocket, service: Service) -> None:
        loop, self._woken = asyncio.get_running_loop(), asyncio.Event()
        self._socket, self._service = socket, service
        self._conversation = Conversation(
            service, lambda: loop.call_soon_threadsafe(self._woken.set)
        )
        self._sending = asyncio.Lock()

    async def run(self) -> None:
        loops = [asyncio.create_task(self._listen()), asyncio.create_task(self._speak())]
        try:
            with suppress(WebSocketDisconnect):
                await next(asyncio.as_completed(loops))
        finally:
            self._conversation.hang_up()
            for loop in loops:
                loop.cancel()
            await asyncio.gather(*loops, return_exceptions=True)
        if self._conversation.must_close:
            with suppress(WebSocketDisconnect, RuntimeError):  # The client may have gone first.
                await self._socket.close(_POLICY_VIOLATION)

    async def _listen(self) -> None:
        while not self._conversation.must_close:
            received = await self._socket.receive()
            if received["type"] == "websocket.disconnect":
                return
            text = received.get("text")
            await self._handle(b"" if text is None else text)
            await self._flush()
            self._woken.set()  # The deadline may have moved.
            await asyncio.sleep(0)  # A flood of messages must not keep other sockets waiting.

    async def _speak(self) -> None:
        while not self._conversation.must_close:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._conversation.patience(monotonic())):
                    await self._woken.wait()
            self._woken.clear()
            await self._flush()

    async def _handle(self, frame: str | bytes) -> None:
        request = None
        try:
            request = requests.parse(frame)
            if self._conversation.must_close:
                return
            if not isinstance(request, requests.Start):
                self._conversation.receive(request, monotonic())
                return
            wanted, resolve = request.config.voice, self._service.voices.resolve
            voice = (
                await asyncio.to_thread(resolve, wanted) if wanted.ref_audio else resolve(wanted)
            )
            self._conversation.start(request, voice, monotonic())
        except Refusal as refusal:
            session_id = request.session_id if isinstance(request, requests.Start) else None
            self._conversation.refuse(refusal, session_id)

    async def _flush(self) -> None:
        async with self._sending:
            self._conversation.poll(monotonic())
            while self._conversation.outbox:
                frame = self._conversation.outbox.popleft()
                kind = "text" if isinstance(frame, str) else "bytes"
                await self._socket.send({"type": "websocket.send", kind: frame})
