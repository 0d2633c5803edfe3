"""One segment's request, without the server around it."""

import asyncio
import threading

from server.backbones.base import Style
from server.backbones.remote.client import run_on_network_thread
from server.backbones.remote.download import Download
from server.backbones.remote.loading import connect
from server.metrics import Metrics
from server.settings import UpstreamSettings
from tests.support.serving import eventually
from tests.support.upstream import speak_noise, standing_in


def test_a_segment_that_was_queued_upstream_has_its_whole_timeout_once_its_turn_comes():
    is_free = threading.Event()

    def speak_when_free(request):
        is_free.wait(60)
        speak_noise(request)

    async def seconds_gained_by_its_turn(download):
        deadline = download._timeout.when()
        await asyncio.sleep(0.1)
        download.make_current()
        await asyncio.sleep(0)
        return download._timeout.when() - deadline

    with standing_in(speak_when_free) as stand_in:
        upstream = connect(stand_in.model_name, UpstreamSettings())
        download = Download(upstream, "Hello.", Style("alloy"), Metrics())
        assert eventually(lambda: stand_in.requests)
        seconds_gained = run_on_network_thread(seconds_gained_by_its_turn(download)).result()
        is_free.set()
        assert eventually(lambda: download.inbox.has_step)
    assert seconds_gained >= 0.09
    assert len(stand_in.requests) == 1
