"""A stand-in for another speech server, which misbehaves on request.

It writes to its sockets directly, so that a test decides where an answer is cut and how it ends.
"""

import json
import select
import socket
import struct
import threading
import weakref
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np

SAMPLE_RATE = 24_000
UNKNOWN_LENGTH = 0xFFFFFFFF


def wav_header(sample_rate=SAMPLE_RATE, data_bytes=UNKNOWN_LENGTH):
    """For mono samples of 16 bits."""
    riff_bytes = min(data_bytes + 36, UNKNOWN_LENGTH)
    layout = struct.pack("<IHHIIHH", 16, 1, 1, sample_rate, 2 * sample_rate, 2, 16)
    start = b"RIFF" + struct.pack("<I", riff_bytes) + b"WAVEfmt "
    return start + layout + b"data" + struct.pack("<I", data_bytes)


def noise_for(text, seconds=0.3):
    """16-bit samples that differ for each text, and none of which is zero."""
    random = np.random.default_rng(list(text.encode()))
    samples = round(seconds * SAMPLE_RATE)
    levels = random.integers(1000, 20_000, samples) * random.choice([-1, 1], samples)
    return levels.astype("<i2").tobytes()


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@dataclass
class Request:
    path: str
    headers: dict
    body: dict | None
    connection: socket.socket
    client_port: int
    was_hung_up_on: threading.Event = field(default_factory=threading.Event)

    @property
    def text(self):
        return self.body["input"]

    def reply(self, status, content, media_type="application/json", headers=None):
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
        self.start(media_type, status, {"Content-Length": len(content)} | (headers or {}))
        self.connection.sendall(content)

    def start(self, media_type="audio/wav", status=200, headers=None):
        """Without other headers, the body is chunked: `send` its parts, and then `finish`."""
        headers = {"Transfer-Encoding": "chunked"} if headers is None else headers
        lines = [f"HTTP/1.1 {status} Answer", f"Content-Type: {media_type}"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        self.connection.sendall("\r\n".join([*lines, "", ""]).encode())

    def send(self, *parts):
        for part in parts:
            self.connection.sendall(b"%x\r\n%b\r\n" % (len(part), part))

    def finish(self):
        self.send(b"")

    def stream(self, *parts, media_type="audio/wav"):
        self.start(media_type)
        self.send(*parts)
        self.finish()

    def drop(self):
        self.connection.shutdown(socket.SHUT_RDWR)

    def stall(self):
        """Send nothing more, until the caller hangs up."""
        if select.select([self.connection], [], [], 120)[0]:
            self.was_hung_up_on.set()


def speak_noise(request):
    request.stream(wav_header(), noise_for(request.text))


class StandIn:
    """A request for speech is answered by the next function in `script`, or else by `speak`."""

    def __init__(self, port, speak, listings, prefix):
        self.origin = f"http://127.0.0.1:{port}"
        self.model_name = f"openai:{self.origin}{prefix}"
        self.speak = speak
        self.script = deque()
        self.listings = listings  # By path: the JSON, or a function that answers.
        self.requests = []  # For speech.
        self.other_requests = []
        self._prefix = prefix

    @property
    def texts(self):
        return [request.text for request in self.requests]

    def answer(self, request):
        path = urlsplit(request.path).path
        if path == f"{self._prefix}/audio/speech" and request.body:
            answer = self.script.popleft() if self.script else self.speak
            self.requests.append(request)
            answer(request)
            return
        self.other_requests.append(request)
        listing = self.listings.get(path)
        if callable(listing):
            listing(request)
        else:
            request.reply(200 if listing else 404, listing or {"detail": "Not Found"})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_GET(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(content) if content else None
        port = self.client_address[1]
        request = Request(self.path, dict(self.headers), body, self.connection, port)
        try:
            self.server.stand_in.answer(request)
        except OSError:
            request.was_hung_up_on.set()
            raise

    do_POST = do_GET


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    daemon_threads = False  # Closing waits for them. Python may abort if torch's users outlive it.

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.connections = weakref.WeakSet()

    def process_request(self, request, client_address):
        self.connections.add(request)
        super().process_request(request, client_address)


@contextmanager
def standing_in(speak=speak_noise, listings=None, prefix="/v1"):
    with _Server() as server:
        server.stand_in = StandIn(server.server_port, speak, listings or {}, prefix)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.stand_in
        finally:
            server.shutdown()
            for connection in list(server.connections):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
