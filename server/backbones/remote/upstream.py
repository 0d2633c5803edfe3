"""An upstream that is ready to be called: where it is, and what to ask of it."""

from dataclasses import dataclass
from email.message import Message
from typing import Any

from server.backbones.base import ModelInfo, Style
from server.backbones.remote.address import Address
from server.backbones.remote.client import Client
from server.backbones.remote.decoding import SAMPLE_RATES, Decoder, FrameDecoder, WaveformDecoder
from server.backbones.remote.discovery import NativeCodec
from server.settings import UpstreamServer


@dataclass(frozen=True)
class Upstream:
    client: Client
    address: Address
    settings: UpstreamServer
    info: ModelInfo
    model: str
    native_codec: NativeCodec | None
    """None if it gives only a waveform."""

    def body_for(self, text: str, style: Style) -> dict[str, Any]:
        """The request for one segment, in the terms that every known upstream takes.

        WAV states its sample rate, and bare PCM does not. vLLM-Omni streams only if it is given
        `stream_format`, and then refuses any `speed`, so the session stretches the audio instead.
        """
        body: dict[str, Any] = {
            "response_format": "frames" if self.native_codec else "wav",
            "stream_format": "audio",
            **self.settings.extra_body,
            "model": self.model,
            "voice": style.speaker,
            "input": text.strip(),
        }
        if style.instruct:
            body["instructions"] = style.instruct
        # A null in `extra_body` leaves out a field that the upstream would refuse.
        return {name: value for name, value in body.items() if value is not None}

    def decoder_for(self, content_type: str | None) -> Decoder:
        """The header may state the rate of bare PCM, as in "audio/pcm; rate=16000"."""
        header = Message()
        header["Content-Type"] = content_type or "application/octet-stream"
        media_type = header.get_content_type()
        if self.native_codec:
            return FrameDecoder(media_type, self.native_codec)
        stated_rate = str(header.get_param("rate", ""))
        is_stated = stated_rate.isdecimal() and int(stated_rate) in SAMPLE_RATES
        pcm_sample_rate = int(stated_rate) if is_stated else self.settings.pcm_sample_rate
        return WaveformDecoder(media_type, pcm_sample_rate)
