"""One reply, spoken over `/v1/ws`."""

import asyncio
import json
from bisect import bisect_right
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

Text = str | Iterable[str] | AsyncIterable[str]

_MOST_WAITING = 64
"""Chunks of audio that have not been taken. Beyond that the socket is not read."""


class SpeechError(Exception):
    """`code` is one of the server's, `connection_lost` or `text_cancelled`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Audio(NamedTuple):
    """Samples start…end of the reply."""

    data: bytes
    start: int
    end: int


class Heard(NamedTuple):
    """The text so far, in three parts. `partial` is the word that was cut off."""

    heard: str
    partial: str
    unheard: str


class Speech:
    """Made by `speak`. Iterate over it for the audio."""

    def __init__(self, socket: ClientConnection, text: Text, sample_rate: int) -> None:
        self.sample_rate = sample_rate
        self.text = ""  # What has been sent.
        self._socket, self._received = socket, 0
        self._samples, self._offsets = [0], [0]  # Of the anchors.
        self._audio: asyncio.Queue[Audio | Exception | None] = asyncio.Queue()
        self._taken = asyncio.Event()
        self._asked: deque[asyncio.Future[Heard]] = deque()
        self._failure = SpeechError("connection_lost", "the connection closed")
        self._is_over = False
        self._writer = asyncio.create_task(self._write(text))
        self._reader = asyncio.create_task(self._read())

    async def __aiter__(self) -> AsyncIterator[Audio]:
        while not self._is_over:
            item = await self._audio.get()
            self._taken.set()
            if isinstance(item, Audio):
                yield item
                continue
            self._is_over = True
            if item:
                raise item

    def cursor(self, played: int) -> int:
        """How much of `text` has been spoken after so many samples. It asks the server nothing."""
        return self._offsets[bisect_right(self._samples, max(played, 0)) - 1]

    async def interrupt(self, played: int) -> Heard:
        """Stop, and learn what a listener has heard after so many samples.

        It works after the last audio too, and more than once.
        """
        if not played >= 0:
            raise ValueError("played must be a number of samples, 0 or more")
        self._writer.cancel()
        self._is_over = True
        self._audio.put_nowait(None)
        self._taken.set()
        self._asked.append(answer := asyncio.get_running_loop().create_future())
        with suppress(ConnectionClosed):
            await self._send("interrupt", played_through_sample=int(played))
        await asyncio.wait([answer, self._reader], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise self._failure
        return answer.result()

    async def flush(self) -> None:
        """Speak what is held of an unfinished sentence."""
        await self._send("flush")

    async def report(self, played: int) -> None:
        """Say where playback is, if it pauses or runs fast. The server stays just ahead of it."""
        received = self._received
        positions = {"played_through_sample": min(played, received)}
        await self._send("playback_progress", **positions, buffered_through_sample=received)

    async def _close(self) -> None:
        self._writer.cancel()
        self._is_over = True
        self._taken.set()  # The closing handshake comes behind any audio that is on its way.
        await self._socket.close()
        await asyncio.wait([self._writer, self._reader])

    async def _send(self, type: str, **fields: Any) -> None:
        await self._socket.send(json.dumps({"type": type, **fields}))

    async def _write(self, text: Text) -> None:
        try:
            async for fragment in _fragments(text):
                if fragment:
                    self.text += fragment
                    await self._send("text", text=fragment)
            await self._send("end")
        except asyncio.CancelledError:  # Unless we are the cause, the LLM's own task was cancelled.
            self._audio.put_nowait(
                SpeechError("text_cancelled", "the source of the text was cancelled")
            )
        except Exception as error:
            if self._socket.close_code is None:  # Or else the reader has the server's reason.
                self._audio.put_nowait(error)

    async def _read(self) -> None:
        start = 0
        with suppress(ConnectionClosed):
            async for frame in self._socket:
                if isinstance(frame, bytes):
                    await self._offer(Audio(frame, start, self._received))
                    continue
                message = json.loads(frame)
                match message.get("event", message):
                    case {"type": "audio_header", "start_sample": start, "end_sample": end}:
                        self._received = end
                    case {"type": "text_progress", "meta": meta}:
                        self._samples.append(int(meta["output_sample_end"]))
                        self._offsets.append(int(meta["raw_codepoint_end"]))
                    case {"type": "heard"}:
                        self._asked.popleft().set_result(Heard(*map(message.get, Heard._fields)))
                    case {"type": "done"}:
                        self._audio.put_nowait(None)
                    case {"type": "error", "message": text, "meta": {"code": code}}:
                        self._failure = SpeechError(code, text)
        self._audio.put_nowait(self._failure)

    async def _offer(self, audio: Audio) -> None:
        while self._audio.qsize() >= _MOST_WAITING and not self._is_over:
            self._taken.clear()
            await self._taken.wait()
        if not self._is_over:
            self._audio.put_nowait(audio)


async def _fragments(text: Text) -> AsyncIterator[str]:
    if isinstance(text, AsyncIterable):
        async for fragment in text:
            yield fragment
    else:
        for fragment in [text] if isinstance(text, str) else text:
            yield fragment


@asynccontextmanager
async def speak(
    text: Text,
    url: str = "ws://127.0.0.1:8000/v1/ws",
    *,
    api_key: str | None = None,
    encoding: str = "pcm_s16le",
    sample_rate: int = 24_000,
    paced: bool = True,
    **config: Any,
) -> AsyncIterator[Speech]:
    """Speak `text` as it comes. `config` has the other keys of `start`, such as `speaker`.

    Audio comes a few seconds ahead of playback or, if not `paced`, as fast as it is taken.
    """
    headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
    try:
        # A pong waits behind audio that has not been taken, so its lateness means nothing.
        socket = await connect(url, additional_headers=headers, max_size=None, ping_timeout=None)
    except InvalidStatus as refusal:
        if refusal.response.headers.get("Content-Type") != "application/json":
            raise
        error = json.loads(refusal.response.body)["error"]
        raise SpeechError(error["code"], error["message"]) from None
    config["audio"] = {"encoding": encoding, "sample_rate": sample_rate}
    config["output_policy"] = {"config": {"delivery": "guarded" if paced else "firehose"}}
    async with socket:
        with suppress(ConnectionClosed):  # The server's reason is still to be read.
            await socket.send(json.dumps({"type": "start", "config": config}))
        speech = Speech(socket, text, sample_rate)
        try:
            yield speech
        finally:
            await speech._close()
