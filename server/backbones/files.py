"""Fetches model files from Hugging Face, and reads their tensors."""

from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors import safe_open
from torch import Tensor

from server.backbones.layers.weights import Source
from server.errors import SetupError


def fetch(repository: str, patterns: list[str]) -> Path:
    """The local folder of `repository`, holding a file for each pattern."""
    try:
        folder = Path(snapshot_download(repository, allow_patterns=patterns))
    except (OSError, ValueError) as error:
        raise SetupError(
            f"cannot download {repository} ({type(error).__name__}): "
            "check the name and the connection to huggingface.co, or give a local path"
        ) from error
    for pattern in patterns:
        if not any(folder.rglob(pattern)):
            raise SetupError(f"{repository} has no {pattern}: check the name")
    return folder


def safetensors_file(path: Path) -> Source:
    def read(name: str, shape: tuple[int, ...]) -> Tensor:
        # Opened per tensor, so that the pages of a weight that we repack do not stay mapped.
        with safe_open(path, framework="pt") as file:
            tensor = file.get_tensor(name)
        if tensor.shape != shape:
            raise ValueError(f"{name} has shape {tuple(tensor.shape)}, its config says {shape}")
        return tensor

    return read
