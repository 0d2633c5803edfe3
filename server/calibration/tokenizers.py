"""Turns whole recordings into the codebook-0 tokens that a model would have made for them."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Protocol

import soxr
import torch

from observer.audio import mimi
from observer.audio.mimi_checkpoint import mimi_encoder
from observer.audio.stream import TokenStream
from observer.training.screening import Audio
from server.backbones.loading import find_device, is_qwen, only_model_name
from server.backbones.qwen3 import backbone as qwen3
from server.backbones.qwen3.checkpoint import find_checkpoint
from server.settings import ModelSettings


class Tokenizer(Protocol):
    codec: str
    frame_ms: float

    def __call__(self, audio: Audio) -> list[int]: ...


def qwen_checkpoint(settings: ModelSettings) -> str | None:
    """The Qwen3-TTS checkpoint that the settings name, if they name one."""
    name = only_model_name(settings)
    return name if is_qwen(name) else None


def load_tokenizer(settings: ModelSettings) -> Tokenizer:
    device = find_device(settings.device)
    if checkpoint := qwen_checkpoint(settings):
        return _QwenTokenizer(find_checkpoint(checkpoint), device)
    return MimiTokenizer(device)


class MimiTokenizer:
    codec = mimi.CODEC
    frame_ms = 1000 * mimi.FRAME_SAMPLES / mimi.SAMPLE_RATE

    @torch.inference_mode()
    def __init__(self, device: torch.device) -> None:
        self._encoder = mimi_encoder(device, torch.float32)

    @torch.inference_mode()
    def __call__(self, audio: Audio) -> list[int]:
        stream = TokenStream(self._encoder)  # A Tracker will hear this voice through one too.
        stream.add(audio.samples, audio.rate)
        stream.end()
        return stream.take_tokens()


class _QwenTokenizer:
    codec = qwen3.CODEC

    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        # It is slow to import, and advertises flash-attn as it is.
        with redirect_stdout(io.StringIO()):
            from qwen_tts import Qwen3TTSTokenizer

        folder = str(checkpoint / "speech_tokenizer")
        self._codec = Qwen3TTSTokenizer.from_pretrained(folder, device_map=str(device))
        self._codec.model.decoder = None  # Only its encoder is needed.
        self._rate = self._codec.get_input_sample_rate()
        self.frame_ms = 1000 * self._codec.get_encode_downsample_rate() / self._rate

    def __call__(self, audio: Audio) -> list[int]:
        samples = soxr.resample(audio.samples, audio.rate, self._rate)
        (codes,) = self._codec.encode(samples, sr=self._rate).audio_codes  # [frames, codebooks]
        return codes[:, 0].tolist()
