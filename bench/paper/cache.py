"""Keeps each slow result in a file, so that a run resumes where the last one stopped."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch

from observer.files import replacing

Result = TypeVar("Result")


def cached(path: Path, make: Callable[[], Result]) -> Result:
    """`make` must return only tensors and plain data."""
    if not path.exists():
        started = time.process_time()
        result = make()
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            torch.save(result, file)
        print(f"made {path} in {time.process_time() - started:.0f} s of CPU", file=sys.stderr)
    return torch.load(path)
