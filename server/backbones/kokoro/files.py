"""Kokoro's names, and where its files are."""

from pathlib import Path

from observer.hub import fetch
from server.errors import SetupError

NAME = "kokoro"
PREFIX = "kokoro:"

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
REVISION = "1939ad2a8e416c0acfeecc08a694d14ef25f2231"

MODEL_FILE = "onnx/model.onnx"
TOKENIZER_FILE = "tokenizer.json"

SPEAKERS = tuple(
    """
    af_heart af_alloy af_aoede af_bella af_jessica af_kore af_nicole af_nova af_river af_sarah
    af_sky am_adam am_echo am_eric am_fenrir am_liam am_michael am_onyx am_puck am_santa
    bf_alice bf_emma bf_isabella bf_lily bm_daniel bm_fable bm_george bm_lewis
    zf_xiaoxiao zf_xiaobei zf_xiaoni zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang
    """.split()  # noqa: SIM905
)
"""The makers' English and Mandarin voices. Each language's default comes first."""

LANGUAGE_BY_INITIAL = {"a": "en", "b": "en", "z": "zh"}
"""A speaker's name starts with "a" if American, "b" if British and "z" if Mandarin."""

_REMEDY = (
    f"use the model {PREFIX}<folder>, "
    f"with a folder that has {MODEL_FILE}, {TOKENIZER_FILE} and voices/ from {REPOSITORY}"
)


def is_kokoro(name: str) -> bool:
    return name == NAME or name.startswith(PREFIX)


def find_folder(name: str) -> Path:
    """The folder for `kokoro` or `kokoro:<folder>`. It has the model and at least one voice."""
    if name == NAME:
        return _download()
    folder = Path(name.removeprefix(PREFIX)).expanduser()
    for file in (MODEL_FILE, TOKENIZER_FILE):
        if not (folder / file).is_file():
            raise SetupError(f"{folder} has no {file}: {_REMEDY}")
    if not voice_files(folder):
        raise SetupError(f"{folder} has no English or Mandarin voice: {_REMEDY}")
    return folder


def voice_files(folder: Path) -> dict[str, Path]:
    """By speaker. The makers' voices come first, and then any that the operator has added."""
    files = {file.stem: file for file in sorted(folder.glob("voices/*.bin"))}
    return {
        speaker: files[speaker]
        for speaker in (*SPEAKERS, *files)
        if speaker in files and speaker[0] in LANGUAGE_BY_INITIAL
    }


def _download() -> Path:
    try:
        # The voices are small, and some mirrors lack them, so they come before the large model.
        fetch(REPOSITORY, [f"voices/{speaker}.bin" for speaker in SPEAKERS], REVISION)
        return fetch(REPOSITORY, [MODEL_FILE, TOKENIZER_FILE], REVISION)
    except SetupError as error:
        raise SetupError(f"{error}; {_REMEDY}") from error
