"""An upstream with native tokens of 40 ms, as CosyVoice2 has, made out of a Piper voice.

A frame's token is the nearest of a sample of the voice's own frames, compared by mel spectrum.
"""

import threading
import zlib
from contextlib import contextmanager

import numpy as np
import soxr
import torch
from transformers.audio_utils import mel_filter_bank

from server.backbones.base import Style
from server.backbones.piper.synthesizer import Piper
from server.backbones.piper.voices import find_voice
from server.backbones.remote.decoding import END_TOKEN, FRAMES_MEDIA_TYPE
from server.backbones.waveform.pauses import pause_after
from server.calibration.sentences import built_in
from tests.support.upstream import SAMPLE_RATE, pieces, standing_in

FRAME_SAMPLES = 960
CODEC = "mel-sample"
SPEAKER = "linda"

_WINDOW_SAMPLES = FRAME_SAMPLES // 2
_MEL_BANDS = 24
_MEL_FILTERS = mel_filter_bank(_WINDOW_SAMPLES // 2 + 1, _MEL_BANDS, 60, 8000, SAMPLE_RATE)
_QUIET_POWER = 1e-3
_FRAME = np.dtype([("token", "<i4"), ("audio", "<i2", FRAME_SAMPLES)])
_CHUNK_FRAMES = 25


def spectra_of(frames):
    """[frames, FRAME_SAMPLES] -> the log mel spectra of both halves of each: [frames, 48]."""
    windows = frames.reshape(-1, _WINDOW_SAMPLES) * np.hanning(_WINDOW_SAMPLES)
    power = np.abs(np.fft.rfft(windows)) ** 2 @ _MEL_FILTERS
    return np.log(power + _QUIET_POWER).reshape(len(frames), -1).astype(np.float32)


class TokenVoice:
    """It says each text the same way every time."""

    def __init__(self, tokens):
        self._piper = Piper(find_voice("en_US-ljspeech-medium"), threads=1)
        self._lock = threading.Lock()
        self.word_times = {}  # By text: Piper's own, which the wire format does not carry.
        spectra = np.zeros((0, 2 * _MEL_BANDS), np.float32)
        for text in reversed(built_in("en")):
            spectra = np.unique(np.concatenate([spectra, spectra_of(self.frames_of(text))]), axis=0)
            if len(spectra) >= tokens:
                break
        self.codebook = np.random.default_rng(0).permutation(spectra)[:tokens]

    @torch.inference_mode()
    def frames_of(self, text):
        """The speech, and the pause after it: [frames, FRAME_SAMPLES]."""
        random = np.random.default_rng(zlib.crc32(text.encode()))
        with self._lock:
            waveform = self._piper.synthesize(text, Style(""), random)
            audio = waveform.read(seconds=60)
            self.word_times[text] = waveform.word_times()
        audio = soxr.resample(audio, self._piper.sample_rate, SAMPLE_RATE)
        padding = round(pause_after(text) * SAMPLE_RATE)
        padding += -(len(audio) + padding) % FRAME_SAMPLES
        return np.pad(audio, (0, padding)).clip(-1, 1).reshape(-1, FRAME_SAMPLES)

    def tokens_of(self, frames):
        scores = spectra_of(frames) @ self.codebook.T - np.square(self.codebook).sum(axis=1) / 2
        return scores.argmax(axis=1)

    def answer(self, request):
        frames = self.frames_of(request.text)
        stream_frames(request, self.tokens_of(frames), frames)


def stream_frames(request, tokens, frames):
    records = np.zeros(len(frames), _FRAME)
    records["token"] = tokens
    records["audio"] = np.rint(frames * 32767)
    chunks = pieces(records.tobytes(), _CHUNK_FRAMES * _FRAME.itemsize)
    end = END_TOKEN.to_bytes(4, "little", signed=True)
    request.stream(*chunks, end, media_type=FRAMES_MEDIA_TYPE)


@contextmanager
def serving_tokens(voice):
    codec = {
        "codec": CODEC,
        "tokens": len(voice.codebook),
        "sample_rate": SAMPLE_RATE,
        "frame_samples": FRAME_SAMPLES,
        "languages": ["en"],
        "codebook": voice.codebook.tolist(),
    }
    listings = {"/v1/audio/codec": codec, "/v1/audio/voices": {"voices": [SPEAKER]}}
    with standing_in(voice.answer, listings) as stand_in:
        yield stand_in
