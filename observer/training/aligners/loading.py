"""Chooses the forced aligner that a name stands for."""

import json
from pathlib import Path

import torch

from observer.training.aligners.base import AlignerError, ForcedAligner
from observer.training.aligners.qwen import QwenAligner


def load_aligner(name: str, device: torch.device, python: str | None = None) -> ForcedAligner:
    """`name` is a folder or a hub name. `python` is the interpreter for Qwen's aligner."""
    if _is_qwen(name):
        return QwenAligner(name, device, python)
    if python:
        raise AlignerError(f"{name} is not Qwen3-ForcedAligner, so it takes no --aligner-python")
    from observer.training.aligners.ctc import CtcAligner  # transformers is slow to import.

    return CtcAligner(name, device)


def _is_qwen(name: str) -> bool:
    if not Path(name).is_dir():
        if name.count("/") != 1 or name.startswith(("/", ".")):
            raise AlignerError(f"the aligner {name} is not a folder or a hub name (owner/model)")
        return "qwen" in name.lower()
    config = Path(name, "config.json")
    try:
        return json.loads(config.read_bytes())["model_type"] == "qwen3_asr"
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise AlignerError(f"{config} is missing or damaged: download the whole model") from error
