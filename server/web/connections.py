"""uvicorn's HTTP and WebSocket connections, with the limits that an exposed server needs.

ASGI hides unfinished headers, unfinished WebSocket messages, pings and unsent output from an
application, so limiting them takes uvicorn's undocumented protocol classes. This is the only module
that uses those, and the reason why pyproject.toml pins uvicorn's version.
"""

import asyncio
import math
import sys
from typing import Any

from starlette.websockets import WebSocketDisconnect
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import CloseCode
from websockets.frames import Frame as WireFrame
from websockets.protocol import State

from server.protocols.transport import PING, SEND_ALL, Frame
from server.web.buffer_budget import BufferBudget

HEADER_SECONDS = 10
_MAX_HEADER_BYTES = 64 << 10
_MAX_PIPELINED_REQUESTS = 32

_MAX_UNREAD_PONGS = 64
"""Past this many, a socket is not read until its client has caught up with its output."""

_WRITE_BUFFER_BYTES = 16 << 10
"""Past this much unsent output, writers wait, and the output counts against the budget."""

_OBJECT_BYTES = 128
"""Roughly what Python adds to each header, fragment or message, so that empty ones count too."""

_LINGER_SECONDS = 0.25
"""How long a refused client must be quiet before its socket is closed."""


class HttpConnection(HttpToolsProtocol):
    """Bounds what comes before a request reaches the app, where no key has been checked yet."""

    def __init__(self, budget: BufferBudget, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self._budget = budget
        self._header_timer: asyncio.TimerHandle | None = None
        self._header_bytes = 0  # Of the latest request's URL and finished header lines.
        self._unparsed_bytes = 0  # Received since the parser last got through a part of a request.
        self._is_counted = True

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        transport.set_write_buffer_limits(_WRITE_BUFFER_BYTES)
        self._start_header_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_header_timer()
        self._leave_budget()
        self.pipeline.clear()
        super().connection_lost(exc)

    def handle_websocket_upgrade(self) -> None:
        self._leave_budget()
        super().handle_websocket_upgrade()

    def data_received(self, data: bytes | memoryview) -> None:
        self._unparsed_bytes += len(data)
        super().data_received(data)
        if self._unparsed_bytes > _MAX_HEADER_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over {_MAX_HEADER_BYTES} bytes.")
        self._update_budget()
        if self.cycle and self.cycle.body:
            self.loop.call_soon(self._update_budget)  # By then the app has taken this chunk.

    def on_message_begin(self) -> None:
        self._header_bytes = 0
        self._unparsed_bytes = 0
        super().on_message_begin()

    def on_url(self, url: bytes) -> None:
        self._count_header(len(url))
        super().on_url(url)

    def on_header(self, name: bytes, value: bytes) -> None:
        self._count_header(len(name) + len(value) + _OBJECT_BYTES)
        super().on_header(name, value)

    def on_headers_complete(self) -> None:
        self._unparsed_bytes = 0
        self._stop_header_timer()
        if len(self.pipeline) >= _MAX_PIPELINED_REQUESTS:
            self.transport.abort()
            raise ValueError("too many pipelined requests")  # This stops the parser.
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._unparsed_bytes = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._start_header_timer()
            self.cycle.body = bytearray()  # What a refused request had sent is never read.
        super().on_response_complete()
        self._update_budget()

    def pause_writing(self) -> None:
        super().pause_writing()
        self._update_budget()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._update_budget()

    def _count_header(self, size_bytes: int) -> None:
        self._header_bytes += size_bytes
        if self._header_bytes > _MAX_HEADER_BYTES:
            raise ValueError("the headers are too long")  # uvicorn answers this with 400.

    def _start_header_timer(self) -> None:
        self._stop_header_timer()
        self._header_timer = self.loop.call_later(HEADER_SECONDS, self.transport.close)

    def _stop_header_timer(self) -> None:
        if self._header_timer:
            self._header_timer.cancel()

    def _update_budget(self) -> None:
        if not self._is_counted:
            return
        held_bytes = self._header_bytes + self._unparsed_bytes
        if self.pipeline:
            held_bytes += sum(_MAX_HEADER_BYTES + len(cycle.body) for cycle, _ in self.pipeline)
        elif self.cycle:
            held_bytes += len(self.cycle.body)
        if self.flow.write_paused:
            held_bytes += self.transport.get_write_buffer_size()
        self._budget.hold(self._evict, held_bytes)

    def _leave_budget(self) -> None:
        self._is_counted = False
        self._budget.release(self._evict)

    def _evict(self) -> None:
        self._leave_budget()
        self.transport.abort()


class _MessageQueue(asyncio.Queue[Any]):
    """The messages that the app has yet to take, and their size."""

    size_bytes = 0

    def put_nowait(self, item: Any) -> None:
        self.size_bytes += _size_of(item)
        super().put_nowait(item)

    def get_nowait(self) -> Any:
        item = super().get_nowait()
        self.size_bytes -= _size_of(item)
        return item


def _size_of(message: dict[str, Any]) -> int:
    return sys.getsizeof(message.get("text") or message.get("bytes")) + 2 * _OBJECT_BYTES


class WebSocketConnection(WebSocketsSansIOProtocol):
    """Counts its buffers against the budget, offers our ASGI extensions, and says why it closes."""

    queue: _MessageQueue

    def __init__(self, budget: BufferBudget, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self.queue = _MessageQueue()
        self._budget = budget
        self._fragment_bytes = 0  # Of the message that is arriving in several frames.
        self._waiting_output_bytes = 0  # What `_send_all` cannot write yet.
        self._unread_pongs = 0
        self._next_pong: asyncio.Future[None] | None = None
        self._is_refused = False
        self._closes_by = math.inf

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._budget.release(self._evict)
        self._drop_unfinished_message()

    def data_received(self, data: bytes) -> None:
        if self._is_refused:
            self._close_when_quiet()
            return
        super().data_received(data)
        self._apply_limits()

    async def receive(self) -> Any:
        message = await super().receive()
        self._apply_limits()
        return message

    def pause_writing(self) -> None:
        super().pause_writing()
        self.loop.call_soon(self._apply_limits)  # Not now, as this may be in the midst of parsing.

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._unread_pongs > _MAX_UNREAD_PONGS and not self.read_paused:
            self.transport.resume_reading()
        self._unread_pongs = 0
        self._apply_limits()

    def handle_text(self, event: WireFrame) -> None:
        super().handle_text(event)
        self._after_data_frame(event)

    def handle_bytes(self, event: WireFrame) -> None:
        super().handle_bytes(event)
        self._after_data_frame(event)

    def handle_cont(self, event: WireFrame) -> None:
        super().handle_cont(event)
        self._after_data_frame(event)

    def handle_ping(self) -> None:
        super().handle_ping()
        if not self.writable.is_set():
            self._unread_pongs += 1

    def handle_pong(self, event: WireFrame) -> None:
        super().handle_pong(event)
        if self._next_pong and not self._next_pong.done():
            self._next_pong.set_result(None)

    def handle_parser_exception(self) -> None:
        self._refuse()

    async def run_asgi(self) -> None:
        extensions: dict[str, Any] = self.scope["extensions"]
        extensions[SEND_ALL] = self._send_all
        extensions[PING] = self._ping
        await super().run_asgi()
        # Left in place, these reference cycles would keep our buffers until a garbage collection.
        extensions.clear()
        self._drop_queued_messages()

    @property
    def _is_open(self) -> bool:
        return self.conn.state is State.OPEN and not self.transport.is_closing()

    def _ping(self) -> asyncio.Future[None]:
        self._next_pong = self.loop.create_future()
        if self._is_open:
            self.conn.send_ping(b"")
            self.transport.write(b"".join(self.conn.data_to_send()))
        return self._next_pong

    async def _send_all(self, frames: list[Frame]) -> None:
        """Write many frames at once.

        A chunk of audio with its header and its anchor takes 6.5 µs of the event loop this way,
        and 11.3 µs through ASGI's `send`.
        """
        if not self.writable.is_set():
            self._waiting_output_bytes = sum(map(len, frames))
            self._apply_limits()
            try:
                await self.writable.wait()
            finally:
                self._waiting_output_bytes = 0
                self._apply_limits()
        if not self._is_open:
            raise WebSocketDisconnect
        for frame in frames:
            if isinstance(frame, str):
                self.conn.send_text(frame.encode())
            else:
                self.conn.send_binary(frame)
        self.transport.write(b"".join(self.conn.data_to_send()))

    def _after_data_frame(self, frame: WireFrame) -> None:
        if frame.fin:
            self._fragment_bytes = 0
        else:
            self._fragment_bytes += len(frame.data) + _OBJECT_BYTES
        # The parser keeps its last frame until the next one comes, which may be never.
        frame.data = b""

    def _apply_limits(self) -> None:
        if self.disconnected:
            return
        if self._unread_pongs > _MAX_UNREAD_PONGS and not self.transport.is_closing():
            self.transport.pause_reading()
        held_bytes = len(self.conn.reader.buffer) + self._fragment_bytes + self.queue.size_bytes
        if not self.writable.is_set():
            held_bytes += self.transport.get_write_buffer_size() + self._waiting_output_bytes
        self._budget.hold(self._evict, held_bytes)

    def _evict(self) -> None:
        self._drop_queued_messages()
        if self._is_open and self.writable.is_set():
            self.conn.fail(CloseCode.TRY_AGAIN_LATER, str(self._budget.refusal()))
            self._refuse()
        else:  # The client could not read a reason.
            self.transport.abort()
        self.queue.put_nowait({"type": "websocket.disconnect", "code": CloseCode.ABNORMAL_CLOSURE})

    def _refuse(self) -> None:
        """Send the close frame that `conn` has ready, and ignore whatever else arrives."""
        self._is_refused = True
        self._drop_unfinished_message()
        if not self.close_sent:
            self.close_sent = True
            disconnect = {"type": "websocket.disconnect", "code": CloseCode.ABNORMAL_CLOSURE}
            self.queue.put_nowait(disconnect)
            self.transport.write(b"".join(self.conn.data_to_send()))
        self._close_when_quiet()

    def _close_when_quiet(self) -> None:
        """Closing while data still arrives resets the connection, and loses the close frame."""
        if self.close_timer:
            self.close_timer.cancel()
        now = self.loop.time()
        self._closes_by = min(self._closes_by, now + self.close_timeout)
        closes_at = min(now + _LINGER_SECONDS, self._closes_by)
        self.close_timer = self.loop.call_at(closes_at, self.transport.close)

    def _drop_unfinished_message(self) -> None:
        self.conn.reader.discard()
        self.frames = []
        self._fragment_bytes = 0

    def _drop_queued_messages(self) -> None:
        while not self.queue.empty():
            self.queue.get_nowait()
