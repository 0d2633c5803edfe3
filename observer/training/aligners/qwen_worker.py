"""Runs Qwen3-ForcedAligner in the Python environment that has qwen-asr.

    python qwen_worker.py MODEL DEVICE

That environment does not have nativecursor, and may be as old as Python 3.9. Requests and replies
are JSON lines. The first reply comes unasked, once the model has loaded. `qwen.py` is the client.
"""

from __future__ import annotations

import base64
import ctypes
import json
import os
import queue
import signal
import sys
import threading
from typing import Any

_PR_SET_PDEATHSIG = 1


def main() -> None:
    model, device = sys.argv[1:]
    requests = _receive_until_client_exits()
    # Libraries print, so standard output becomes a private copy that has only the replies.
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    def reply(**fields: object) -> None:
        print(json.dumps(fields), file=replies, flush=True)

    try:
        from qwen_asr import Qwen3ForcedAligner
    except Exception as error:
        reply(import_error=_describe(error))
        return
    try:
        aligner = Qwen3ForcedAligner.from_pretrained(model, device_map=device, dtype=_dtype(device))
        reply(languages=aligner.get_supported_languages())
    except Exception as error:
        reply(error=_describe(error))
        return

    while True:
        request = json.loads(requests.get())
        try:
            reply(words=_align(aligner, request))
        except Exception as error:
            reply(error=type(error).__name__)  # Its message might quote the text.


def _receive_until_client_exits() -> queue.SimpleQueue[bytes]:
    """The requests. However the client ends, its pipe closes, and that ends this process."""
    if sys.platform == "linux":
        # The thread below cannot run while a stuck library holds the interpreter's lock.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def receive() -> None:
        # Python aborts at exit if a thread is still reading `sys.stdin` itself.
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as lines:
            for line in lines:
                requests.put(line)
        os._exit(0)

    threading.Thread(target=receive, daemon=True).start()
    return requests


def _dtype(device: str) -> str:
    """Its makers run it in bfloat16 on a GPU. On most CPUs that is slower than float32."""
    return "float32" if device == "cpu" else "bfloat16"


def _align(aligner: Any, request: dict[str, Any]) -> list[tuple[str, float, float]]:
    import numpy as np  # Where it is missing, the import of qwen_asr has to fail first.

    samples = np.frombuffer(base64.b64decode(request["samples"]), np.float32).copy()
    (items,) = aligner.align(
        audio=(samples, request["rate"]), text=request["text"], language=request["language"]
    )
    return [(item.text, float(item.start_time), float(item.end_time)) for item in items]


def _describe(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line:.300}"


if __name__ == "__main__":
    main()
