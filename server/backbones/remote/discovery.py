"""Asks an upstream what it offers. None of these requests makes speech, so none is charged for."""

import asyncio
import logging
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, Any, Self

import aiohttp
import orjson
from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from server.backbones.remote import failures
from server.backbones.remote.address import Address
from server.backbones.remote.client import Client, read_up_to
from server.backbones.remote.failures import UpstreamFailure
from server.errors import SetupError
from server.settings import UpstreamServer

log = logging.getLogger(__name__)

_MAX_LISTING_BYTES = 64 << 20
"""Enough for a codebook."""

_MIN_FRAME_MS = 10
_MAX_FRAME_MS = 200


class NativeCodec(BaseModel):
    """What `GET /audio/codec` says, on an upstream that streams its own tokens."""

    codec: str = Field(pattern=r"^[\w./-]{1,100}$")
    tokens: int = Field(gt=1, le=1 << 17)
    sample_rate: int = Field(ge=8000, le=48_000)
    frame_samples: int
    languages: list[Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]] = []
    autoregressive: bool = True
    follows_instructions: bool = False
    codebook: list[list[FiniteFloat]] | None = Field(default=None, repr=False)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not _MIN_FRAME_MS <= 1000 * self.frame_samples / self.sample_rate <= _MAX_FRAME_MS:
            raise ValueError(f"a frame must last from {_MIN_FRAME_MS} to {_MAX_FRAME_MS} ms")
        if self.codebook is not None:
            widths = {len(vector) for vector in self.codebook}
            if len(self.codebook) != self.tokens or len(widths) != 1 or 0 in widths:
                raise ValueError("the codebook must have a vector of one size for each token")
        return self


@dataclass(frozen=True)
class Offer:
    """None stands for a list that the upstream does not give."""

    address: Address
    models: list[str] | None = None
    voices: list[str] | None = None
    native_codec: NativeCodec | None = None


async def discover(client: Client, address: Address, settings: UpstreamServer) -> Offer:
    """The base URL may lack its /v1. It is wherever the upstream lists anything."""
    refusals: list[UpstreamFailure] = []
    for candidate in dict.fromkeys([address.with_version(), address]):
        try:
            models, voices, codec = [
                await _get_json(client, candidate, path, settings, refusals)
                for path in ("models", "audio/voices", "audio/codec")
            ]
        except UpstreamFailure as failure:
            return _unlisted_offer(address, settings, [failure])
        offer = Offer(
            candidate,
            models=_names_in(models, "data"),
            voices=_names_in(voices, "voices"),
            native_codec=_native_codec(codec, candidate),
        )
        if offer != Offer(candidate):
            return offer
    return _unlisted_offer(address, settings, refusals)


def _unlisted_offer(
    address: Address, settings: UpstreamServer, refusals: list[UpstreamFailure]
) -> Offer:
    """The speech endpoint may well be all that a server has, or all that a key is allowed.

    Or the server may still be starting. None of that matters if the settings say what to ask for.
    """
    needs_lists = not (settings.model and settings.voices)
    if refusals and needs_lists:
        raise SetupError(
            f"the upstream {address.base} {refusals[0]}. "
            "To start without its lists, set upstream.model and upstream.voices"
        )
    if refusals:
        log.warning("asked for its lists, the upstream %s %s", address.base, refusals[0])
    elif needs_lists:
        log.warning(
            "the upstream %s lists no models or voices, so OpenAI's are assumed. If speech fails, "
            "check the URL, and set upstream.model and upstream.voices",
            address.base,
        )
    return Offer(address if address.has_path else address.with_version())


async def _get_json(
    client: Client,
    address: Address,
    path: str,
    settings: UpstreamServer,
    refusals: list[UpstreamFailure],
) -> Any:
    """None if there is none. An answer that speech would surely get too is added to `refusals`.

    It raises `UpstreamFailure` if no answer comes, and so there is no point in asking for more.
    """
    try:
        async with (
            asyncio.timeout(settings.timeout_seconds),
            client.request(address.endpoint(path)) as response,
        ):
            status = response.status
            if HTTPStatus.MULTIPLE_CHOICES <= status < HTTPStatus.BAD_REQUEST or status in (
                HTTPStatus.UNAUTHORIZED,
                HTTPStatus.BAD_GATEWAY,
                HTTPStatus.SERVICE_UNAVAILABLE,
            ):
                refusals.append(failures.of_status(status, response.headers))
            # A server that speaks on every path may take a long time over it.
            if status != HTTPStatus.OK or response.content_type.startswith("audio/"):
                return None
            return orjson.loads(await read_up_to(response, _MAX_LISTING_BYTES))
    except orjson.JSONDecodeError:
        return None
    except TimeoutError:
        failure = failures.timed_out(settings.timeout_seconds)
    except (aiohttp.ClientError, OSError) as error:
        failure = failures.of_connection(error)
    if failure.outcome == "cut_off":
        refusals.append(failure)
        return None
    raise failure


def _names_in(listing: Any, key: str) -> list[str] | None:
    """vLLM-Omni lists bare names, and the others list objects with an id."""
    entries = listing.get(key) if isinstance(listing, dict) else None
    if not isinstance(entries, list):
        return None
    names = (entry.get("id") if isinstance(entry, dict) else entry for entry in entries)
    return [name for name in names if isinstance(name, str) and name]


def _native_codec(answer: Any, address: Address) -> NativeCodec | None:
    if not isinstance(answer, dict) or "codec" not in answer:
        return None
    try:
        return NativeCodec.model_validate(answer)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = ": ".join([*map(str, fault["loc"][:1]), fault["msg"]])
        raise SetupError(f"{address.base}/audio/codec is not valid ({problem})") from None
