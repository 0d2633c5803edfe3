"""What the server adds to an upstream's first audio, and how well it then knows what was heard.

python -m bench.remote first-audio|load|heard [--model flite]

For first audio, the upstream is a stand-in that answers in one of three ways, and then a second
nativecursor server. Each sentence goes to it directly and through the server, in turn.
"""

import argparse
import random
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import partial

import httpx
import numpy as np

from bench.embedded import SENTENCES
from bench.heard import report
from server.commands.load_generator import Target, burst, run_arrivals
from tests.support.client import call
from tests.support.launch import launched
from tests.support.texts import ENGLISH_REPLIES, ENGLISH_WITH_NUMBERS
from tests.support.upstream import SAMPLE_RATE, noise_for, pieces, standing_in, wav_header

NUM_SENTENCES = 25
UPSTREAM_DELAY_SECONDS = 0.05
REST_SECONDS = 0.15
SLOW_START_SECONDS = 1
REPLY = "Your table is ready for you now. It is the one by the window. Please come this way. "
AUDIO = noise_for("any text", seconds=2)

# For each way of answering: the seconds of audio in a chunk, and those between two chunks.
PACES = {"whole": (2, 0), "chunks of 200 ms": (0.2, 0.02), "20 ms in real time": (0.02, 0.02)}


def answer(chunk_seconds, gap_seconds, request):
    time.sleep(UPSTREAM_DELAY_SECONDS)
    request.start()
    for chunk in pieces(wav_header() + AUDIO, 2 * round(chunk_seconds * SAMPLE_RATE)):
        request.send(chunk)
        time.sleep(gap_seconds)
    request.finish()


def over_http_ms(http, origin, text):
    """The answer is broken off, so the next request needs a new connection, as ours does."""
    body = {"input": text, "response_format": "wav", "stream_format": "audio"}
    sent_at = time.monotonic()
    with http.stream("POST", f"{origin}/v1/audio/speech", json=body) as response:
        next(response.raise_for_status().iter_bytes(len(wav_header()) + 2))
        return (time.monotonic() - sent_at) * 1000


def over_socket_ms(client, text):
    client.send("start")
    client.expect("start")
    sent_at = time.monotonic()
    client.send("text", text=text)
    client.send("end")
    client.listen_through(1)
    arrived_at, _ = client.arrivals[0]
    client.send("cancel")
    client.finish()
    return (arrived_at - sent_at) * 1000


def compare(name, upstream_origin, address):
    with httpx.Client(trust_env=False) as http, call(address) as client:
        routes = {
            "direct": partial(over_http_ms, http, upstream_origin),
            "HTTP": partial(over_http_ms, http, f"http://{address}"),
            "/v1/ws": partial(over_socket_ms, client),
        }
        waits_ms = {route: [] for route in routes}
        for sentence in SENTENCES[:NUM_SENTENCES]:
            for route, measure in routes.items():
                waits_ms[route].append(measure(sentence))
                time.sleep(REST_SECONDS)
    direct_ms = waits_ms.pop("direct")
    print(f"{name}: directly p50 {np.median(direct_ms):.1f} ms")
    for route, through_ms in waits_ms.items():
        median, high = np.percentile(np.subtract(through_ms, direct_ms), [50, 95])
        print(f"  added over {route}: p50 {median:.1f} ms, p95 {high:.1f} ms", flush=True)


def measure_first_audio():
    with standing_in() as stand_in, launched("--model", stand_in.model_name) as (address, _):
        for name, pace in PACES.items():
            stand_in.speak = partial(answer, *pace)
            compare(name, stand_in.origin, address)
    with (
        launched("--model", "piper:en_US-ljspeech-medium") as (upstream, _),
        launched("--model", f"openai:http://{upstream}") as (address, _),
    ):
        compare("nativecursor with Piper", f"http://{upstream}", address)


def measure_load():
    """Callers whose reply has three sentences, each of which the upstream is slow to start."""

    def answer_slowly(request):
        time.sleep(SLOW_START_SECONDS)
        request.stream(wav_header(), AUDIO)

    with (
        standing_in(answer_slowly) as stand_in,
        launched("--model", stand_in.model_name) as (address, _),
    ):
        target = Target(f"ws://{address}/v1/ws")
        for callers in 1, 8, 16, 24:
            results = run_arrivals(target, [REPLY], burst(callers), audio_seconds=6)
            print(f"{callers} at once: {results.arrivals_report()}")


def speak_with_flite(request):
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(["flite", "-voice", "slt", "-t", request.text, "-o", file.name], check=True)
        request.reply(200, file.read(), "audio/wav")  # At 16 kHz.


@contextmanager
def upstream_for(model):
    """Yields its name for `--model`. Any model but "flite" is served by nativecursor."""
    if model == "flite":
        with standing_in(speak_with_flite) as stand_in:
            yield stand_in.model_name
    else:
        with launched("--model", model) as (address, _):
            yield f"openai:http://{address}"


def measure_heard(model):
    rng = random.Random(0)
    with (
        upstream_for(model) as name,
        launched("--model", name) as (address, _),
        call(address) as client,
    ):
        report(client, "prose", ENGLISH_REPLIES, rng)
        report(client, "numbers", ENGLISH_WITH_NUMBERS, rng)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("what", choices=["first-audio", "load", "heard"])
    parser.add_argument("--model", default="piper:en_US-john-medium", help="upstream, for heard")
    args = parser.parse_args()
    if args.what == "heard":
        measure_heard(args.model)
    elif args.what == "load":
        measure_load()
    else:
        measure_first_audio()


if __name__ == "__main__":
    main()
