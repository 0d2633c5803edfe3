"""Fetches model files from Hugging Face, and reads their tensors."""

from contextlib import suppress
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors import safe_open
from torch import Tensor

from observer.errors import SetupError
from observer.layers.weights import Source


def fetch(repository: str, patterns: list[str], revision: str | None = None) -> Path:
    """The local folder of `repository`, holding a file for each pattern.

    `revision` is a commit of the repository. Without one, the files are those of its main branch
    when they were first downloaded. Files that have been downloaded need no connection.
    """
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(repository, revision=revision, local_files_only=True))
        if not _unmatched(folder, patterns):
            return folder
    try:
        folder = Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))
    except (OSError, ValueError) as error:
        raise SetupError(
            f"cannot download {repository} ({type(error).__name__}): "
            "check the name and the connection to huggingface.co, or give a local path"
        ) from error
    # Without a connection, the library returns whatever part of the repository it has.
    if missing := _unmatched(folder, patterns):
        raise SetupError(f"{repository} has no {missing[0]}: check the name and the connection")
    return folder


def _unmatched(folder: Path, patterns: list[str]) -> list[str]:
    """The patterns that no file fits. As on the hub, a "*" also reaches into subfolders."""
    return [pattern for pattern in patterns if not any(folder.glob(pattern.replace("*", "**/*")))]


def safetensors_file(path: Path) -> Source:
    """Reads tensors from one file by name, and checks their shapes."""

    def read(name: str, shape: tuple[int, ...]) -> Tensor:
        # Opened per tensor, so that the pages of a weight that we repack do not stay mapped.
        with safe_open(path, framework="pt") as file:
            tensor = file.get_tensor(name)
        if tensor.shape != shape:
            raise ValueError(f"{name} has shape {tuple(tensor.shape)}, its config says {shape}")
        return tensor

    return read
