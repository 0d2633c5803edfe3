"""Turns the body of an upstream's answer into samples, however its bytes are cut."""

import io
import math
from typing import NamedTuple, Protocol

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from observer.audio.mimi import SAMPLE_RATE
from server.backbones.remote.discovery import NativeCodec
from server.backbones.remote.failures import ASK_FOR_PCM, bad_audio, cut_off

FRAMES_MEDIA_TYPE = "application/x-speech-frames"
END_TOKEN = -1
"""Ends a stream of frames, and so shows that it is whole."""

SAMPLE_RATES = range(8000, 192_001)

_PCM_MEDIA_TYPES = (
    "audio/pcm",
    "audio/x-pcm",
    "audio/l16",
    "audio/raw",
    "application/octet-stream",
)
_OTHER_SIGNATURES = (b"ID3\x03", b"ID3\x04", b"OggS", b"fLaC", b'{"er', b'{"de', b"<!DO", b"<htm")
"""How other things start, which would be loud noise if they were taken for bare samples."""

_SIGNATURE_BYTES = 4
_MAX_HEADER_BYTES = 1 << 16
_MAX_TAG_BYTES = 4096  # After the samples.
_SAMPLE_BYTES = {"PCM_16": 2, "PCM_24": 3, "PCM_32": 4, "FLOAT": 4, "ULAW": 1, "ALAW": 1}
_MAX_CHANNELS = 2

_MAX_TRUE_LENGTH = 1 << 28
"""A WAV file that is streamed cannot know its length. It states 0, or more bytes than this."""

_FULL_SCALE = 32767
"""Our output scales by this too, so 16-bit samples reach the caller unchanged."""


class Decoded(NamedTuple):
    audio: NDArray[np.float32]
    """[samples], mono, at the model's rate."""
    tokens: list[int]
    """One for each frame of the audio, if the upstream sends any."""


NOTHING = Decoded(np.zeros(0, np.float32), [])


class Decoder(Protocol):
    """Both methods raise `UpstreamFailure` if the body is not what it should be."""

    def decode(self, data: bytes) -> Decoded: ...

    def finish(self) -> Decoded:
        """The body has ended. Return what was held back."""


class _Layout(NamedTuple):
    sample_rate: int
    channels: int = 1
    subtype: str = "PCM_16"

    @property
    def block_bytes(self) -> int:
        """The size of one sample of all channels."""
        return self.channels * _SAMPLE_BYTES[self.subtype]


class WaveformDecoder:
    """Reads WAV, or bare 16-bit samples, and resamples them for Mimi."""

    def __init__(self, media_type: str, pcm_sample_rate: int) -> None:
        self._media_type = media_type
        self._pcm_sample_rate = pcm_sample_rate
        self._unread = b""
        self._layout: _Layout | None = None
        self._bytes_left = math.inf  # Of the samples, if the header says how many there are.
        self._resampler: soxr.ResampleStream | None = None

    def decode(self, data: bytes) -> Decoded:
        self._unread += data
        layout = self._layout or self._read_layout()
        if layout is None:
            return NOTHING
        usable_bytes = int(min(len(self._unread), self._bytes_left))
        usable_bytes -= usable_bytes % layout.block_bytes
        blocks = self._unread[:usable_bytes]
        self._bytes_left -= usable_bytes
        self._unread = self._unread[usable_bytes:]
        if len(self._unread) > _MAX_TAG_BYTES:
            raise bad_audio(f"more audio than its WAV header states: {ASK_FOR_PCM}")
        return self._resampled(_mono_samples(blocks, layout), last=False) if blocks else NOTHING

    def finish(self) -> Decoded:
        if self._layout and self._bytes_left < math.inf:
            is_whole = self._bytes_left < self._layout.block_bytes
        else:
            is_whole = not self._unread
        if not is_whole:
            raise cut_off()
        return self._resampled(NOTHING.audio, last=True)

    def _read_layout(self) -> _Layout | None:
        """None until enough of the body has come."""
        signature = self._unread[:_SIGNATURE_BYTES]
        if len(signature) < _SIGNATURE_BYTES:
            return None
        if signature == b"RIFF":
            self._layout = self._read_wav_header()
        elif self._media_type in _PCM_MEDIA_TYPES and signature not in _OTHER_SIGNATURES:
            self._layout = _Layout(self._pcm_sample_rate)
        else:
            remedy = "check its base URL, and that it follows response_format"
            raise bad_audio(f"something that is neither WAV nor PCM: {remedy}")
        if self._layout and self._layout.sample_rate != SAMPLE_RATE:
            self._resampler = soxr.ResampleStream(self._layout.sample_rate, SAMPLE_RATE, 1)
        return self._layout

    def _read_wav_header(self) -> _Layout | None:
        start = io.BytesIO(self._unread)
        try:
            with soundfile.SoundFile(start) as file:
                layout = _Layout(file.samplerate, file.channels, file.subtype)
                header = self._unread[: start.tell()]
        except soundfile.LibsndfileError:
            header = b""
        if header[-8:-4] != b"data":  # A whole header ends in this name and the samples' length.
            if len(self._unread) > _MAX_HEADER_BYTES:
                raise bad_audio("a WAV header that cannot be read")
            return None
        is_usual = layout.sample_rate in SAMPLE_RATES and layout.channels <= _MAX_CHANNELS
        if not is_usual or layout.subtype not in _SAMPLE_BYTES:
            raise bad_audio("a kind of WAV that is not supported")
        stated_bytes = int.from_bytes(header[-4:], "little")
        if 0 < stated_bytes <= _MAX_TRUE_LENGTH:
            self._bytes_left = stated_bytes
        self._unread = self._unread[len(header) :]
        return layout

    def _resampled(self, audio: NDArray[np.float32], last: bool) -> Decoded:
        if self._resampler:
            audio = self._resampler.resample_chunk(audio, last).clip(-1, 1)
        return Decoded(audio, [])


def _mono_samples(blocks: bytes, layout: _Layout) -> NDArray[np.float32]:
    channels, _ = soundfile.read(  # [samples, channels]
        io.BytesIO(blocks),
        dtype="float32",
        always_2d=True,
        format="RAW",
        endian="LITTLE",
        samplerate=layout.sample_rate,
        channels=layout.channels,
        subtype=layout.subtype,
    )
    scale = (_FULL_SCALE + 1) / _FULL_SCALE
    return (np.nan_to_num(channels).clip(-1, 1).mean(axis=1) * scale).clip(-1, 1)


class FrameDecoder:
    """Reads frames of one size, each a token and its 16-bit samples, and then the end token."""

    def __init__(self, media_type: str, codec: NativeCodec) -> None:
        if media_type != FRAMES_MEDIA_TYPE:
            raise bad_audio(f"something other than {FRAMES_MEDIA_TYPE}")
        self._num_tokens = codec.tokens
        self._frame = np.dtype([("token", "<i4"), ("audio", "<i2", codec.frame_samples)])
        self._unread = b""

    def decode(self, data: bytes) -> Decoded:
        self._unread += data
        frames = np.frombuffer(self._unread, self._frame, len(self._unread) // self._frame.itemsize)
        self._unread = self._unread[frames.nbytes :]
        tokens = frames["token"].tolist()
        if not all(0 <= token < self._num_tokens for token in tokens):
            raise bad_audio("a token that its codec does not have")
        audio = frames["audio"].ravel().astype(np.float32) / _FULL_SCALE
        return Decoded(audio.clip(-1, 1), tokens)

    def finish(self) -> Decoded:
        if self._unread != END_TOKEN.to_bytes(4, "little", signed=True):
            raise cut_off()
        return NOTHING
