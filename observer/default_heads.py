"""The head that follows a codec's voices until one is calibrated for them."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class DefaultHead(NamedTuple):
    locate: Callable[[], Path]
    """Gives the file, which it may have to download."""
    sha256: str


# The folder is found by its path, because a program may have a `resources` module of its own.
_FOLDER = Path(__file__).parents[1] / "resources" / "native_cursor"
_SHA256, _FILE = (_FOLDER / "SHA256SUMS").read_text().split()

SHIPPED_HEAD = DefaultHead(locate=lambda: _FOLDER / _FILE, sha256=_SHA256)
"""The head for Mimi's tokens that comes with the package."""
