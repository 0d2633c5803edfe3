"""A program in another process that answers JSON lines, and may crash or hang."""

import json
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from observer.training.aligners.base import AlignerError

_EXIT_SECONDS = 5
_LAST_WORDS_BYTES = 300


class WorkerProcess:
    def __init__(self, command: Sequence[str]) -> None:
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it.)
        # In a session of its own, it can be killed together with whatever it has started.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            start_new_session=True,
        )

    def ask(self, request: Mapping[str, object] | None, timeout: float) -> dict[str, Any]:
        """Send the request, if there is one, and wait up to `timeout` seconds for a reply."""
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            self._kill()  # That also ends a read or a write that is waiting for it.

        timer = threading.Timer(timeout, give_up)
        timer.start()
        try:
            reply = self._exchange(request)
        finally:
            timer.cancel()
        if timed_out.is_set():
            raise AlignerError(f"the aligner gave no answer for {timeout:g} s, and was stopped")
        if reply is None:
            raise AlignerError(f"the aligner {self._how_it_ended()}")
        return reply

    def close(self) -> None:
        assert self._process.stdin and self._process.stdout
        self._kill()
        self._process.wait()
        with suppress(BrokenPipeError):  # A request may still be in the buffer.
            self._process.stdin.close()
        self._process.stdout.close()
        self._stderr.close()

    def _exchange(self, request: Mapping[str, object] | None) -> dict[str, Any] | None:
        """None if the process has gone."""
        assert self._process.stdin and self._process.stdout
        if request is not None:
            try:
                self._process.stdin.write(json.dumps(request).encode() + b"\n")
                self._process.stdin.flush()
            except BrokenPipeError:
                return None
        for line in self._process.stdout:
            # An environment's own start-up may print something before the worker runs.
            if line.startswith(b'{"') and line.endswith(b"\n"):
                return json.loads(line)
        return None

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses to signal a zombie.
            os.killpg(self._process.pid, signal.SIGKILL)

    def _how_it_ended(self) -> str:
        try:
            status = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            return "closed its output"
        if status == -signal.SIGKILL:
            return "was killed, perhaps for lack of memory"
        ending = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"exited with {status}"
        size = self._stderr.seek(0, os.SEEK_END)
        self._stderr.seek(max(size - _LAST_WORDS_BYTES, 0))
        lines = self._stderr.read().decode(errors="replace").strip().splitlines()
        return f"{ending}. Its last message was: {lines[-1]}" if lines else ending
