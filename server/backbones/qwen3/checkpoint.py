"""Finds and opens an official Qwen3-TTS folder, unchanged."""

import json
from pathlib import Path

import torch
from torch import Tensor

from observer.hub import fetch, safetensors_file
from observer.layers.weights import Weights
from server.backbones.qwen3.assembly import Checkpoint
from server.backbones.qwen3.config import Config
from server.backbones.qwen3.decoder import codebook
from server.backbones.qwen3.tokenizer import BytePairTokenizer
from server.errors import SetupError

X2_STREAMING = "x-square-robot/X2Streaming-TTS-1.7B"

_REVISIONS = {X2_STREAMING: "33858c61c73797136edd2e9bd427e2677c9b2601"}
"""The released head was trained on these very weights."""

_MODEL_FILE = "model.safetensors"
_DECODER_FILE = "speech_tokenizer/model.safetensors"
_CONFIG_FILES = ["config.json", "speech_tokenizer/config.json", "generation_config.json"]
_FILES = [
    *_CONFIG_FILES,
    _MODEL_FILE,
    "vocab.json",
    "merges.txt",
    _DECODER_FILE,
    "speech_tokenizer/preprocessor_config.json",
]


def find_checkpoint(name: str) -> Path:
    """`name` is a folder, or the name of a repository on Hugging Face."""
    folder = Path(name)
    if folder.is_dir():
        if missing := [file for file in _FILES if not (folder / file).is_file()]:
            raise SetupError(f"{name} lacks {', '.join(missing)}: download the whole checkpoint")
        return folder
    if name.count("/") != 1 or name.startswith(("/", ".")):
        raise SetupError(f"{name} is not a folder, a hub name (owner/model) or piper:<voice>")
    return fetch(name, _FILES, _REVISIONS.get(name))


def open_checkpoint(name: str) -> Checkpoint:
    folder = find_checkpoint(name)
    return Checkpoint(
        name,
        _read_config(folder),
        model_file=safetensors_file(folder / _MODEL_FILE),
        decoder_file=safetensors_file(folder / _DECODER_FILE),
        tokenizer=BytePairTokenizer(folder),
    )


def first_codebook(name: str) -> Tensor:
    """The decoder's vector for each code 0: [codes, width]."""
    folder = find_checkpoint(name)
    weights = Weights(safetensors_file(folder / _DECODER_FILE), torch.device("cpu"))
    return codebook(weights / "decoder.quantizer", _read_config(folder).decoder, index=0)


def _read_config(folder: Path) -> Config:
    return Config.parse(*(json.loads((folder / file).read_bytes()) for file in _CONFIG_FILES))
