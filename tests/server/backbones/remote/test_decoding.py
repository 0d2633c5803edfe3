"""An upstream's bytes give the same samples, wherever they are cut."""

import io

import numpy as np
import pytest
import soundfile

from server.backbones.remote.decoding import FRAMES_MEDIA_TYPE, FrameDecoder, WaveformDecoder
from server.backbones.remote.discovery import NativeCodec
from server.backbones.remote.failures import UpstreamFailure
from server.protocols.audio_files import FILE_TYPES, AudioFileWriter
from server.session.output import AudioFormat
from tests.support.upstream import noise_for, pieces, wav_header

PCM = noise_for("any text", seconds=0.01)
TAG = b"LIST\x04\0\0\0INFO"
CODEC = NativeCodec(codec="tiny", tokens=10, sample_rate=8000, frame_samples=80)
END = b"\xff\xff\xff\xff"


def decode(body, size=1 << 20, media_type="audio/wav", pcm_sample_rate=24_000):
    decoder = WaveformDecoder(media_type, pcm_sample_rate)
    decoded = [*map(decoder.decode, pieces(body, size)), decoder.finish()]
    return np.concatenate([each.audio for each in decoded])


def decode_frames(body, size=1 << 20):
    decoder = FrameDecoder(FRAMES_MEDIA_TYPE, CODEC)
    decoded = [*map(decoder.decode, pieces(body, size)), decoder.finish()]
    tokens = [token for each in decoded for token in each.tokens]
    return tokens, as_pcm(np.concatenate([each.audio for each in decoded]))


def as_pcm(audio):
    return AudioFormat("pcm_s16le").encode(audio)


def frame(token):
    return token.to_bytes(4, "little", signed=True) + PCM[:160]


def tone(sample_rate):
    return 0.5 * np.sin(2 * np.pi * 200 * np.arange(sample_rate // 5) / sample_rate)


@pytest.mark.parametrize("size", [1, 3, 41, 45, 10_000])
@pytest.mark.parametrize(
    "body",
    [
        wav_header() + PCM,
        wav_header(data_bytes=0) + PCM,
        wav_header(data_bytes=0x7FFFFFFF) + PCM,
        wav_header(data_bytes=len(PCM)) + PCM + TAG,
        wav_header()[:36] + TAG + wav_header()[36:] + PCM,
        b"RIFF\0\0\0\0" + wav_header(data_bytes=0)[8:] + PCM,
        PCM,
    ],
    ids=["streamed", "length 0", "length 2 GB", "tag after", "tag before", "all 0", "bare"],
)
def test_the_samples_pass_unchanged(body, size):
    assert as_pcm(decode(body, size, "application/octet-stream")) == PCM


def test_a_wav_that_ffmpeg_streams_is_read():
    """Kokoro-FastAPI writes its WAV with PyAV too."""
    file = io.BytesIO()
    writer = AudioFileWriter(file, FILE_TYPES["wav"], 24_000)
    writer.write(tone(24_000).astype("<f4").tobytes())
    np.testing.assert_allclose(decode(file.getvalue(), size=7), tone(24_000), atol=1e-4)


@pytest.mark.parametrize(
    ("sample_rate", "channels", "subtype", "container"),
    [(16_000, 1, "PCM_16", "WAV"), (44_100, 2, "FLOAT", "WAV"), (48_000, 2, "PCM_24", "WAVEX")],
)
def test_any_usual_wav_becomes_mono_at_24_khz(sample_rate, channels, subtype, container):
    file = io.BytesIO()
    audio = np.tile(tone(sample_rate)[:, None], channels)
    soundfile.write(file, audio, sample_rate, subtype, format=container)
    decoded = decode(file.getvalue(), size=1001)
    assert len(decoded) == 4800
    np.testing.assert_allclose(decoded[200:-200], tone(24_000)[200:-200], atol=1e-3)


def test_bare_samples_have_the_configured_rate():
    assert len(decode(PCM, media_type="audio/pcm", pcm_sample_rate=12_000)) == len(PCM)


@pytest.mark.parametrize(
    ("body", "media_type", "outcome"),
    [
        (b'{"error": "no"}', "application/json", "bad_audio"),
        (b'{"error": "no"}', "application/octet-stream", "bad_audio"),
        (b"<!DOCTYPE html>", "text/html", "bad_audio"),
        (b"\xff\xf3\x84\xc4" + PCM, "audio/mpeg", "bad_audio"),
        (b"RIFF" + bytes(100_000), "audio/wav", "bad_audio"),
        (wav_header(sample_rate=1) + PCM, "audio/wav", "bad_audio"),
        (wav_header(data_bytes=2) + PCM * 20, "audio/wav", "bad_audio"),
        (wav_header()[:30], "audio/wav", "cut_off"),
        (wav_header() + PCM[:-1], "audio/wav", "cut_off"),
        (wav_header(data_bytes=len(PCM)) + PCM[:-2], "audio/wav", "cut_off"),
    ],
    ids=range(10),
)
def test_what_is_not_whole_audio_is_a_failure(body, media_type, outcome):
    with pytest.raises(UpstreamFailure) as failure:
        decode(body, media_type=media_type)
    assert failure.value.outcome == outcome


@pytest.mark.parametrize("size", [1, 163, 165, 10_000])
def test_frames_keep_their_tokens(size):
    assert decode_frames(frame(9) + frame(0) + END, size) == ([9, 0], PCM[:160] * 2)


@pytest.mark.parametrize(
    "body", [frame(1), frame(1)[:-1] + END, frame(10) + END, END + frame(1)], ids=range(4)
)
def test_frames_need_known_tokens_and_then_the_end(body):
    with pytest.raises(UpstreamFailure):
        decode_frames(body)
