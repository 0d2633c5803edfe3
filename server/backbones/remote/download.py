"""Fetches the speech of one segment into an inbox, and tries again wherever that is safe."""

import asyncio
import logging
import random
import time
from contextlib import suppress
from http import HTTPStatus

import aiohttp
import numpy as np

from server.backbones.base import Style
from server.backbones.remote import failures
from server.backbones.remote.client import network_loop, read_up_to, run_on_network_thread
from server.backbones.remote.decoding import Decoded
from server.backbones.remote.failures import UpstreamFailure
from server.backbones.remote.inbox import Inbox
from server.backbones.remote.upstream import Upstream
from server.backbones.waveform.pauses import pause_after
from server.errors import Refusal
from server.metrics import Metrics

log = logging.getLogger(__name__)

_HEAD_START_SECONDS_PER_BYTE = 0.015
"""A segment is fetched ahead once the one before it has audio, so as not to slow that down. But it
waits at most about a quarter of the time that the one before will play for, or a gap could open."""

_FIRST_BACKOFF_SECONDS = 0.1
_BACKOFF_FACTOR = 3

# No speech of a text is longer than this. It bounds memory, if an upstream never stops.
_MAX_SECONDS = 30
_MAX_SECONDS_PER_BYTE = 0.2

_SLOWEST_FACTOR = 20
"""Each second of audio earns an upstream this many more seconds. A trickle so times out too."""

_MAX_ERROR_BYTES = 4096
_QUIET_PEAK = 0.01  # Of full scale.


class Download:
    """It starts when it is made. Only `make_current` and `cancel` are for other threads."""

    def __init__(
        self,
        upstream: Upstream,
        text: str,
        style: Style,
        metrics: Metrics,
        after: "Download | None" = None,
    ) -> None:
        """`after` is the download of the segment before, if this one is fetched ahead."""
        self.body = upstream.body_for(text, style)
        self.inbox = Inbox(upstream.info.frame_samples, upstream.native_codec is not None)
        self._upstream = upstream
        self._metrics = metrics
        self._pause_samples = round(pause_after(text) * upstream.info.sample_rate)
        self._head_start_seconds = _HEAD_START_SECONDS_PER_BYTE * len(text.encode())
        self._max_seconds = _MAX_SECONDS + _MAX_SECONDS_PER_BYTE * len(text.encode())
        self._is_current = asyncio.Event()
        self._has_audio = asyncio.Event()
        self._failed_tries = 0
        # Of the try that is under way:
        self._asked_at = 0.0
        self._waiting_since = 0.0  # When it was asked for, or when its turn came if that was later.
        self._timeout: asyncio.Timeout | None = None
        self._samples = 0
        self._quiet_samples = 0  # At the end of what has come.
        self._work = run_on_network_thread(self._run(after))

    def make_current(self) -> None:
        """A listener is now waiting for this segment."""
        network_loop().call_soon_threadsafe(self._take_turn)

    def cancel(self) -> None:
        """If the answer is still coming, this closes its connection."""
        self._work.cancel()
        self.inbox.discard()

    def _take_turn(self) -> None:
        """The time that it spent queued behind the segment before is not held against it."""
        self._is_current.set()
        self._waiting_since = time.monotonic()
        self._renew_timeout()

    async def _run(self, after: "Download | None") -> None:
        try:
            if after:
                await after._let_start()
                del after  # Or each download would keep all earlier ones in memory.
            await self._fetch_with_retries()
        except UpstreamFailure as failure:
            self.inbox.end(Refusal("upstream_error", f"the upstream {failure}"))
        except Exception as error:
            self.inbox.end(error)
        else:
            self.inbox.end()

    async def _let_start(self) -> None:
        # On Python 3.11, `wait_for` would lose a cancellation that came just as the audio did.
        with suppress(TimeoutError):
            async with asyncio.timeout(self._head_start_seconds):
                await self._has_audio.wait()
        if self._failed_tries:  # The upstream is in trouble, and this segment is needed first.
            await self._has_audio.wait()

    async def _fetch_with_retries(self) -> None:
        """A failure costs no retry while nobody is waiting.

        The upstream may have refused or delayed the request only because it is busy with the
        segment before. So the next try comes when this segment's turn does.
        """
        settings = self._upstream.settings
        while failure := await self._try():
            log.warning("the upstream %s %s", self._upstream.address.base, failure)
            may_retry = failure.can_retry and self._failed_tries < settings.retries
            is_ahead = not self._is_current.is_set()
            is_wait_short = failure.retry_after <= settings.timeout_seconds
            if not ((may_retry or is_ahead) and is_wait_short and self.inbox.start_again()):
                raise failure
            await asyncio.gather(self._is_current.wait(), self._back_off(failure, is_ahead))

    async def _back_off(self, failure: UpstreamFailure, is_ahead: bool) -> None:
        seconds = _FIRST_BACKOFF_SECONDS * _BACKOFF_FACTOR**self._failed_tries
        seconds = min(seconds * random.uniform(0.75, 1.25), self._upstream.settings.timeout_seconds)
        if failure.outcome == "cut_off" and self._failed_tries == 0:
            seconds = 0  # Most likely, the upstream had just closed an idle connection.
        if not is_ahead:
            self._failed_tries += 1
        await asyncio.sleep(max(seconds, failure.retry_after))

    async def _try(self) -> UpstreamFailure | None:
        failure = None
        try:
            await self._fetch()
        except asyncio.CancelledError:
            self._metrics.upstream_requests.labels("cancelled").inc()
            raise
        except UpstreamFailure as error:
            failure = error
        except TimeoutError:
            failure = failures.timed_out(self._upstream.settings.timeout_seconds)
        except (aiohttp.ClientError, OSError) as error:
            failure = failures.of_connection(error)
        finally:
            self._timeout = None
        self._metrics.upstream_requests.labels(failure.outcome if failure else "completed").inc()
        return failure

    async def _fetch(self) -> None:
        upstream = self._upstream
        self._asked_at = time.monotonic()
        self._waiting_since = self._asked_at
        self._samples = 0
        self._quiet_samples = 0
        self._timeout = asyncio.timeout(upstream.settings.timeout_seconds)
        async with (
            self._timeout,
            upstream.client.request(upstream.address.endpoint("audio/speech"), self.body) as answer,
        ):
            if answer.status != HTTPStatus.OK:
                body = await read_up_to(answer, _MAX_ERROR_BYTES)
                raise failures.of_status(answer.status, answer.headers, body)
            await self._read_audio(answer)
        if self._samples == 0:
            raise UpstreamFailure("bad_audio", "sent no audio", can_retry=True)
        if upstream.native_codec is None:
            self._add_pause()

    async def _read_audio(self, answer: aiohttp.ClientResponse) -> None:
        decoder = self._upstream.decoder_for(answer.headers.get("Content-Type"))
        async for data in answer.content.iter_any():
            decoded = decoder.decode(data)
            if len(decoded.audio):
                self._add(decoded)
                self._renew_timeout()
        rest = decoder.finish()
        if len(rest.audio):
            self._add(rest)

    def _add(self, decoded: Decoded) -> None:
        if self._seconds_received > self._max_seconds:
            raise failures.bad_audio("far more audio than the text could take")
        self.inbox.add(decoded)
        if self._samples == 0:
            self._metrics.upstream_first_audio.observe(time.monotonic() - self._asked_at)
            self._has_audio.set()
        self._samples += len(decoded.audio)
        loud_indices = np.flatnonzero(np.abs(decoded.audio) > _QUIET_PEAK)
        if len(loud_indices):
            self._quiet_samples = len(decoded.audio) - 1 - int(loud_indices[-1])
        else:
            self._quiet_samples += len(decoded.audio)

    def _add_pause(self) -> None:
        """Fill the last frame, and add whatever the upstream's own silence lacks of a pause."""
        samples = max(self._pause_samples - self._quiet_samples, 0)
        samples += -(self._samples + samples) % self._upstream.info.frame_samples
        self.inbox.add(Decoded(np.zeros(samples, np.float32), []))

    @property
    def _seconds_received(self) -> float:
        return self._samples / self._upstream.info.sample_rate

    def _renew_timeout(self) -> None:
        if self._timeout and not self._timeout.expired():
            self._timeout.reschedule(network_loop().time() + self._seconds_to_wait())

    def _seconds_to_wait(self) -> float:
        """For the next audio."""
        seconds_taken = time.monotonic() - self._waiting_since
        seconds_behind = max(seconds_taken - _SLOWEST_FACTOR * self._seconds_received, 0)
        timeout_seconds = self._upstream.settings.timeout_seconds
        return min(timeout_seconds, 2 * timeout_seconds - seconds_behind)
