"""Stands in for the qwen-asr package, when this folder is on a worker's PYTHONPATH.

It divides words as version 0.0.6 does, and spreads them evenly over the audio in steps of 80 ms.
Some words make it misbehave.
"""

import ctypes
import os
import re
import sys
from pathlib import Path
from types import SimpleNamespace

print("Libraries print as they are imported.")


class Qwen3ForcedAligner:
    @classmethod
    def from_pretrained(cls, name, device_map, dtype):
        if not Path(name).is_dir():
            raise OSError(f"{name} is not a valid model identifier")
        aligner = cls()
        aligner.folder = Path(name)
        (aligner.folder / "pid").write_text(str(os.getpid()))
        return aligner

    def get_supported_languages(self):
        return ["chinese", "english", "japanese"]

    def align(self, audio, text, language):
        (self.folder / "language").write_text(language)
        if "raise" in text:
            raise RuntimeError(text)
        if "crash" in text:
            print("The card fell off the bus.", file=sys.stderr, flush=True)
            os._exit(3)
        if "hang" in text:
            ctypes.PyDLL(None).sleep(600)  # This keeps the interpreter's lock, as a library may.
        cleaned = re.sub(r"[^\w'\s]|_|forget", "", text)
        words = re.findall(r"[一-鿿]|[^\s一-鿿]+", cleaned)
        samples, rate = audio
        steps_per_word = len(samples) / rate / 0.08 / len(words)
        edges = [round(int(index * steps_per_word) * 0.08, 3) for index in range(len(words) + 1)]
        items = [
            SimpleNamespace(text=word, start_time=edges[index], end_time=edges[index + 1])
            for index, word in enumerate(words)
        ]
        return [items]
