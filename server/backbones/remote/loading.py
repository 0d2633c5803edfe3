"""Connects to an upstream, and chooses whatever the settings leave open."""

import logging
import os
import re
from collections.abc import Sequence

import torch
from pydantic import SecretStr

from observer.audio.precision import fastest_dtype
from server.backbones.base import LANGUAGE_NAMES, ModelInfo, SegmentSizes
from server.backbones.kokoro import files as kokoro
from server.backbones.remote.address import Address
from server.backbones.remote.backbone import RemoteBackbone
from server.backbones.remote.client import Client, run_on_network_thread
from server.backbones.remote.discovery import NativeCodec, Offer, discover
from server.backbones.remote.upstream import Upstream
from server.backbones.waveform.backbone import encoder_on
from server.backbones.waveform.synthesizer import waveform_model_info
from server.settings import REMOTE_PREFIX, ModelSettings, UpstreamServer, UpstreamSettings

log = logging.getLogger(__name__)

_DEFAULT_SLOTS = 24

_SEGMENTS = SegmentSizes(sentence=0, clause=80, limit=300)
"""An upstream speaks each segment without the others, so a sentence is kept whole if it can be."""

_USUAL_MODELS = ("kokoro", "gpt-4o-mini-tts", "tts-1")
"""The best first. OpenAI lists all of its models, and Kokoro-FastAPI lists OpenAI's as aliases."""

_ANY_LANGUAGES = tuple(dict.fromkeys(["en", *LANGUAGE_NAMES]))
"""English comes first, because the first is the one that `calibrate` records by default."""

_OPENAI_ORIGIN = "https://api.openai.com"

_OPENAI_VOICES = tuple(
    "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse".split()  # noqa: SIM905
)
"""They stand in for a list that the upstream does not give."""

_ONLY_VOICE = "default"
"""What vLLM-Omni takes for a model that has no speakers."""

_KOKORO_LANGUAGES = kokoro.LANGUAGE_BY_INITIAL | {
    "e": "es",
    "f": "fr",
    "h": "hi",
    "i": "it",
    "j": "ja",
    "p": "pt",
}
_KOKORO_VOICE = re.compile(f"[{''.join(_KOKORO_LANGUAGES)}][fm]_")


def load(
    name: str, device: torch.device, settings: ModelSettings, upstream_settings: UpstreamSettings
) -> RemoteBackbone:
    upstream = connect(name, upstream_settings)
    encoder = None
    if upstream.native_codec is None:
        encoder = encoder_on(device, fastest_dtype(settings.precision))
    return RemoteBackbone(upstream, encoder, device, settings.max_sessions or _DEFAULT_SLOTS)


def connect(name: str, settings: UpstreamSettings) -> Upstream:
    address = Address.parse(name)
    return run_on_network_thread(_connect(address, settings_for(address, settings))).result()


def settings_for(address: Address, settings: UpstreamSettings) -> UpstreamServer:
    """The section's keys, with this server's own in their place. OPENAI_API_KEY is for OpenAI."""
    changes = {}
    is_openai = str(address.base.origin()) == _OPENAI_ORIGIN
    if is_openai and not settings.api_key:
        changes["api_key"] = SecretStr(os.environ.get("OPENAI_API_KEY", ""))
    for url, own in settings.servers.items():
        if Address.parse(url).with_version().base == address.with_version().base:
            changes |= {key: getattr(own, key) for key in own.model_fields_set}
    return settings.model_copy(update=changes)


async def _connect(address: Address, settings: UpstreamServer) -> Upstream:
    client = Client(address, settings)
    offer = await discover(client, address, settings)
    model = settings.model or _choose_model(offer.models or [])
    voices = settings.voices or _listed_voices(offer)
    unlisted = [voice for voice in voices if offer.voices and voice not in offer.voices]
    if unlisted:  # They may be aliases or blends, which it takes without listing them.
        log.warning("the upstream %s does not list %s", offer.address.base, ", ".join(unlisted))
    if offer.native_codec:
        info = _native_info(offer.address, offer.native_codec, voices, settings)
    else:
        info = _waveform_info(offer.address, model, voices, settings)
    log.info("%s is asked for the model %s, by default as %s", info.name, model, voices[0])
    return Upstream(client, offer.address, settings, info, model, offer.native_codec)


def _choose_model(listed: list[str]) -> str:
    usual = [model for model in _USUAL_MODELS if model in listed]
    named_for_speech = [model for model in listed if "tts" in model.lower()]
    return [*usual, *named_for_speech, *listed, _USUAL_MODELS[-1]][0]


def _listed_voices(offer: Offer) -> Sequence[str]:
    if offer.voices is None:
        return _OPENAI_VOICES
    voices = offer.voices or [_ONLY_VOICE]
    if not _are_kokoros(voices):
        return voices
    # Kokoro-FastAPI lists them by the alphabet, where each language's best voice should be first.
    best_first = [voice for voice in kokoro.SPEAKERS if voice in voices]
    return list(dict.fromkeys([*best_first, *voices]))


def _are_kokoros(voices: Sequence[str]) -> bool:
    return all(map(_KOKORO_VOICE.match, voices))


def _waveform_info(
    address: Address, model: str, voices: Sequence[str], settings: UpstreamServer
) -> ModelInfo:
    speaker_languages = {}
    if _are_kokoros(voices) and not settings.languages:
        speaker_languages = {voice: _KOKORO_LANGUAGES[voice[0]] for voice in voices}
    languages = settings.languages or dict.fromkeys(speaker_languages.values()) or _ANY_LANGUAGES
    return waveform_model_info(
        name=f"{REMOTE_PREFIX}{address.base}",
        family="openai",
        # Many servers have an "alloy" of their own, and a head for one is not a head for another.
        voices={voice: f"openai:{address.base.host}/{model}/{voice}" for voice in voices},
        speaker_languages=speaker_languages,
        languages=list(languages),
        scripts=None,
        segments=_SEGMENTS,
        follows_instructions=True,
        depends_on_thread_count=False,
        is_remote=True,
    )


def _native_info(
    address: Address, codec: NativeCodec, voices: Sequence[str], settings: UpstreamServer
) -> ModelInfo:
    return ModelInfo(
        name=f"{REMOTE_PREFIX}{address.base}",
        family=codec.codec,
        codec=codec.codec,
        tokens=codec.tokens,
        codebook=torch.tensor(codec.codebook) if codec.codebook else None,
        sample_rate=codec.sample_rate,
        frame_samples=codec.frame_samples,
        voices={voice: f"{codec.codec}:{voice}" for voice in voices},
        languages=list(settings.languages or codec.languages or _ANY_LANGUAGES),
        scripts=None,
        segments=_SEGMENTS,
        follows_instructions=codec.follows_instructions,
        autoregressive=codec.autoregressive,
        is_remote=True,
    )
