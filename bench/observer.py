"""The time of an observer step.

The first table sets it beside recomputing a 31-frame window for each session, as the published
engine does. The second shows what tracing gains, alone and beside a busy Python thread, which is
what the server's event loop is under load.

python -m bench.observer
"""

import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from observer.default_heads import SHIPPED_HEAD
from observer.models.head import load_head
from observer.models.network import LabelKeys
from observer.streaming import Observer
from tests.support.checkpoints import released_head

NUM_LABELS = 300
NUM_TOKENS = 2048
PUBLISHED_WINDOW_FRAMES = 31
SERVER_SWITCH_INTERVAL_SECONDS = 0.002


def median_ms(work, repeats):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return np.median(seconds) * 1000


def random_letter_ids():
    return torch.randint(1, 27, [NUM_LABELS])


def streaming_step(model, sessions, traced=True):
    observer = Observer(model, sessions, 512, torch.device("cpu"))
    for slot in range(sessions):
        observer.reset(slot)
        observer.set_labels(slot, model.label_codes(random_letter_ids().tolist(), [0] * NUM_LABELS))
    slots = torch.randperm(sessions)
    step = observer.step if traced else observer.forward
    return lambda: step(slots, torch.randint(NUM_TOKENS, [sessions])).tolist()


def recomputing_step(model, sessions):
    """The same head and the same layers, with only the streaming and the batching taken away."""
    keys = model.label_keys(random_letter_ids()[None])
    labels = LabelKeys(keys, torch.tensor([0]), torch.tensor([NUM_LABELS]))
    state = model.unpack_state(model.initial_state[None])
    windows = torch.randint(NUM_TOKENS, (sessions, 1, PUBLISHED_WINDOW_FRAMES))

    def step():
        for window in windows:
            features = model.trunk(window)[:, -1 - model.lookahead]
            model.advance(features, state, labels)

    return step


@contextmanager
def busy_python_thread():
    stop = threading.Event()

    def spin():
        while not stop.is_set():
            pass

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def compare_with_recomputing(belief, local):
    print("threads sessions   belief    local  recomputed  (ms)")
    for threads in 2, 1:
        torch.set_num_threads(threads)
        for sessions in 1, 16, 256:
            belief_ms = median_ms(streaming_step(belief, sessions), 300)
            local_ms = median_ms(streaming_step(local, sessions), 300)
            recomputed_ms = median_ms(recomputing_step(local, sessions), 2000 // sessions)
            row = f"{threads:7} {sessions:8} {belief_ms:8.2f} {local_ms:8.2f} {recomputed_ms:11.2f}"
            print(row)


def compare_with_eager(belief):
    torch.set_num_threads(1)
    sys.setswitchinterval(SERVER_SWITCH_INTERVAL_SECONDS)
    print("belief, 16 sessions   alone  beside a busy thread  (ms)")
    for name in "traced", "eager":
        step = streaming_step(belief, 16, traced=name == "traced")
        alone_ms = median_ms(step, 300)
        with busy_python_thread():
            beside_ms = median_ms(step, 30)
        print(f"{name:19} {alone_ms:7.2f} {beside_ms:21.2f}")


@torch.inference_mode()
def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "head.pt"
        torch.save(released_head(), path)
        local = load_head(path).model
    belief = load_head(SHIPPED_HEAD.locate()).model
    compare_with_recomputing(belief, local)
    print()
    compare_with_eager(belief)


if __name__ == "__main__":
    main()
