"""What `record` and `calibrate` both take from their arguments."""

import logging
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path

from observer import scripts
from observer.training.aligners.base import ForcedAligner
from observer.training.aligners.loading import load_aligner
from server.backbones.loading import find_device
from server.calibration.importer import Importer
from server.commands.options import read_text
from server.errors import SetupError
from server.settings import Settings
from server.voices.catalog import language_code

log = logging.getLogger(__name__)


def aligner_from(
    args: Namespace, settings: Settings
) -> AbstractContextManager[ForcedAligner | None]:
    """Load it before a model that speaks, which takes whatever memory a GPU has left."""
    if args.aligner is None:
        if args.aligner_python:
            raise SetupError("--aligner-python needs --aligner Qwen/Qwen3-ForcedAligner-0.6B")
        return nullcontext()
    log.info("loading the aligner %s", args.aligner)
    device = find_device(settings.model.device)
    return closing(load_aligner(args.aligner, device, args.aligner_python))


def importer_from(
    sources: Sequence[Path], settings: Settings, speaker: str, language: str, max_lines: int | None
) -> Importer:
    code = language_code(language)
    if code != "auto" and not scripts.language_code(code):
        raise SetupError("--language takes a code, such as en or nl")
    return Importer(sources, settings.model, speaker, scripts.language_code(code), max_lines)


def read_sentences(path: Path) -> list[str]:
    if path.is_dir():
        raise SetupError(f"{path} is a folder: if it holds recordings, give it as --recordings")
    if path.suffix.lower() in (".csv", ".tsv", ".jsonl"):
        log.warning("speaking the lines of %s. A list of recordings goes after --recordings", path)
    return read_text(path).splitlines()
