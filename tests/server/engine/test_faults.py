"""A fault ends what it touched, a stuck engine shows, and a drain lets speech finish."""

import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch
from websockets.exceptions import ConnectionClosed

from observer.timing.timeline import Timeline
from server.backbones.base import SlotFault, Style
from server.engine.engine import Engine
from server.engine.messages import AppendText, BeginSegment, FrameBudget, OpenSlot, Progress
from server.engine.model_runner import ModelRunner
from server.engine.observers import ObserverPool
from tests.support.client import FIREHOSE
from tests.support.scripted import FRAME, ScriptedBackbone, said
from tests.support.serving import eventually, serving


def make_runner(backbone):
    unmetered = SimpleNamespace(observe=id)
    observers = ObserverPool([], backbone.slots, backbone.device)
    return ModelRunner(backbone, observers, unmetered, unmetered)


def run_engine(*sessions, frames=30):
    """The first report of each session, given as its runner and when its playback starts.

    All of them are there from the first step.
    """
    engine = Engine()
    channels = []
    for runner, plays_at in sessions:
        channel = engine.open(runner, OpenSlot(Style("ada")), list)
        channel.send(BeginSegment(0))
        channel.send(AppendText("a" * frames, [], False))
        channel.send(FrameBudget(frames, plays_at))
        channels.append(channel)
    thread = threading.Thread(target=engine.run)
    thread.start()
    assert eventually(lambda: all(channel.reports for channel in channels))
    engine.stop()
    thread.join()
    return [channel.reports[0] for channel in channels]


@pytest.mark.parametrize(
    ("fault", "spared"), [(torch.OutOfMemoryError(), [False, False]), (SlotFault(0), [False, True])]
)
def test_a_fault_in_a_step_ends_the_sessions_that_it_touched(backbone, fault, spared):
    step = backbone.step
    faults = [fault]

    def failing(slots, urgent):
        if faults:
            raise faults.pop()
        return step(slots, urgent)

    backbone.step = failing
    runner = make_runner(backbone)
    first_reports = run_engine((runner, None), (runner, None))
    assert [isinstance(report, Progress) for report in first_reports] == spared


def test_where_sessions_take_turns_a_newcomer_waits_for_one_that_is_running_low(backbone):
    backbone.info = replace(backbone.info, batches=False)
    step = backbone.step
    batches = []
    backbone.step = lambda slots, urgent: batches.append(slots) or step(slots, urgent)
    runner = make_runner(backbone)
    run_engine((runner, None), (runner, time.monotonic()))
    assert batches[:15] == [[1]] * 15


def test_a_model_that_is_far_behind_does_not_starve_another(backbone):
    slow = ScriptedBackbone()
    slow_step = slow.step
    slow.step = lambda slots, urgent: time.sleep(0.002) or slow_step(slots, urgent)
    fast_step = backbone.step
    slow_steps_before = []
    backbone.step = lambda *given: slow_steps_before.append(slow.steps) or fast_step(*given)
    long_ago = time.monotonic() - 1000
    run_engine((make_runner(slow), long_ago), (make_runner(backbone), None), frames=100)
    assert slow_steps_before[0] == 1


def test_an_exception_in_a_session_ends_that_session(server, client, monkeypatch):
    client.send("start", config=FIREHOSE)
    client.send("text", text="Still ")
    add = Timeline.add_piece
    monkeypatch.setattr(
        Timeline, "add_piece", lambda *given: 1 / 0 if given[2] == "Boom" else add(*given)
    )
    with server.call() as other:
        assert other.speak(["Boom"])["meta"]["code"] == "engine_error"
    client.send("end")
    assert client.finish()["type"] == "done" and said(client.audio) == "still "


def test_a_stuck_engine_fails_livez_and_ends_its_sessions(backbone):
    freed = threading.Event()
    with serving(lambda _: backbone, server={"stuck_seconds": 0.2}) as server:
        backbone.faults.append(lambda tokens: freed.wait() and tokens)
        with server.call() as client, server.call() as other:
            client.send("oneshot", text="Wait")
            assert eventually(lambda: server.get("/livez").json()["status"] == "engine_stuck")
            assert server.get("/livez").status_code == 503
            other.send("start")
            assert other.finish()["meta"]["code"] == "not_ready"
            assert client.finish()["meta"]["code"] == "engine_error"
        freed.set()
        assert eventually(lambda: server.get("/livez").status_code == 200)


def test_a_drain_lets_short_speech_finish_and_cuts_the_rest(backbone):
    with serving(lambda _: backbone, server={"drain_seconds": 1.5}) as server:
        with server.call() as short, server.call() as long, server.call() as idle:
            for client, text in (short, "Nearly "), (long, "Keep walking north. " * 50):
                client.send("start")
                client.send("text", text=text)
                client.listen_through(FRAME)
            server.service.drain()
            assert [server.get(path).status_code for path in ("/readyz", "/livez")] == [503, 200]
            assert server.post("/tts/bytes", json={"transcript": "Hi"}).status_code == 503
            short.send("text", text="done")
            short.send("end")
            assert short.finish()["type"] == "done"
            assert short.interrupt(6 * FRAME)["heard"] == "Nearly"
            with pytest.raises(ConnectionClosed, match="1012"):
                idle.receive()
            assert long.finish()["meta"]["code"] == "shutting_down"
            assert long.interrupt(4 * FRAME)["heard"] == "Keep"
