"""Follows a voice through its text by reading its codebook-0 tokens. Start with `Tracker`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from observer.tracker import Heard, Tracker, Word

__all__ = ["Heard", "Tracker", "Word"]


def __getattr__(name: str) -> object:
    """Import on first use, so that the package's small modules load without torch and TNPlan."""
    if name not in __all__:
        raise AttributeError(f"module 'observer' has no attribute {name!r}")
    return getattr(import_module("observer.tracker"), name)
