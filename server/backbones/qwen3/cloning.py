"""Describes a recording with the encoders of qwen-tts, on the CPU, away from the engine."""

import contextlib
import io
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from observer.hub import safetensors_file
from server.backbones.base import Reference

with contextlib.redirect_stdout(io.StringIO()):  # It advertises flash-attn when imported.
    from qwen_tts import Qwen3TTSTokenizer
    from qwen_tts.core.models import Qwen3TTSConfig
    from qwen_tts.core.models.modeling_qwen3_tts import Qwen3TTSSpeakerEncoder, mel_spectrogram

SAMPLE_RATE = 24_000
_MEL_SETTINGS = {
    "n_fft": 1024,
    "num_mels": 128,
    "hop_size": 256,
    "win_size": 1024,
    "fmin": 0,
    "fmax": 12_000,
}


class ReferenceEncoder:
    """The `Cloner` of a Base checkpoint."""

    def __init__(self, folder: Path) -> None:
        config = Qwen3TTSConfig.from_pretrained(folder).speaker_encoder_config
        self._speaker_encoder = Qwen3TTSSpeakerEncoder(config).eval()
        read = safetensors_file(folder / "model.safetensors")
        tensors = {
            name: read(f"speaker_encoder.{name}", tuple(tensor.shape))
            for name, tensor in self._speaker_encoder.state_dict().items()
        }
        self._speaker_encoder.load_state_dict(tensors)
        self._codec = Qwen3TTSTokenizer.from_pretrained(str(folder / "speech_tokenizer"))
        self._codec.model.decoder = None  # Only its encoder is needed.

    @torch.no_grad()
    def __call__(self, audio: NDArray[np.float32], text: str) -> Reference:
        """Mono audio at SAMPLE_RATE. Without its `text`, only the x-vector is taken."""
        mel = mel_spectrogram(
            torch.from_numpy(audio)[None], sampling_rate=SAMPLE_RATE, **_MEL_SETTINGS
        )
        x_vector = self._speaker_encoder(mel.transpose(1, 2))[0]
        if not text:
            return Reference(x_vector)
        codes = self._codec.encode(audio, sr=SAMPLE_RATE).audio_codes[0]  # [frames, codebooks]
        return Reference(x_vector, codes, text)
