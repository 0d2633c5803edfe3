"""The client's messages, parsed once into typed values. The contract ignores unknown keys."""

from base64 import b64decode
from typing import Annotated, Any, Literal

import orjson
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from server.config import Lexicon
from server.errors import Refusal
from server.voices import VoiceRequest

_INPUT_MODES = ("token", "clause", "long_segment", "full_text", "auto")
_MOST_REFERENCE_BYTES = 4 << 20

Count = Annotated[int, Field(ge=0, lt=1 << 53)]
Label = Annotated[str, Field(max_length=256)]


def _named(*names: str) -> BeforeValidator:
    """Takes a name in any case, or its number from 1."""
    by_number = {str(number): name for number, name in enumerate(names, start=1)}
    return BeforeValidator(lambda value: by_number.get(str(value), str(value).lower() or "auto"))


def _from_base64(value: object) -> bytes:
    return b64decode("".join(str(value).split()), validate=True)


class _Fields(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value is not None}


class Audio(_Fields):
    encoding: Literal["pcm_f32", "pcm_s16le"] = "pcm_f32"
    sample_rate: Literal[16_000, 24_000] = 24_000
    channels: Literal[1] = 1


class Delivery(_Fields):
    delivery: Literal["guarded", "firehose"] = "guarded"


class OutputPolicy(_Fields):
    config: Delivery = Delivery()


class Sampling(_Fields):
    temperature: float | None = Field(default=None, ge=0, le=10)
    top_k: Count | None = None
    top_p: float | None = Field(default=None, ge=1e-6, le=1)
    repetition_penalty: float | None = Field(default=None, ge=0.1, le=10)
    seed: int | None = Field(default=None, ge=0)


class Timing(_Fields):
    request_id: Label | Count | None = None
    turn_id: Label | Count | None = None
    client_request_ts_ms: int | float | None = None
    client_text_ts_ms: int | float | None = None
    client_end_ts_ms: int | float | None = None
    extra: dict[Label, Label | bool | int | float] = Field(default={}, max_length=64)


class Config(_Fields):
    task_type: Literal["", "custom_voice", "voice_design", "voice_clone", "base"] = ""
    language: Label = "auto"
    speaker: Label = ""
    instruct: str = ""
    ref_audio: Annotated[bytes, BeforeValidator(_from_base64)] = Field(
        default=b"", max_length=_MOST_REFERENCE_BYTES
    )
    ref_text: str = ""
    x_vector_only: bool = False
    input_mode: Annotated[
        Literal["token", "clause", "long_segment", "full_text", "auto"], _named(*_INPUT_MODES)
    ] = "auto"
    group_policy: Annotated[Literal["none", "auto"], _named("none", "auto")] = "auto"
    audio: Audio = Audio()
    output_policy: OutputPolicy = OutputPolicy()
    lexicon: Lexicon = {}
    sampling: Sampling = Sampling()
    timing: Timing | None = None
    timing_context: Timing = Timing()

    @model_validator(mode="after")
    def _reference_is_complete(self) -> "Config":
        if self.ref_audio and not self.ref_text and not self.x_vector_only:
            raise ValueError("ref_audio needs its ref_text, or x_vector_only")
        return self

    @property
    def voice(self) -> VoiceRequest:
        return VoiceRequest(
            speaker=self.speaker,
            language=self.language,
            task="voice_clone" if self.task_type == "base" else self.task_type,
            instruct=self.instruct,
            ref_audio=self.ref_audio or None,
            ref_text="" if self.x_vector_only else self.ref_text,
        )


class GetCapabilities(_Fields):
    pass


class Start(_Fields):
    session_id: Label = ""
    config: Config

    @model_validator(mode="before")
    @classmethod
    def _config_may_be_at_top_level(cls, fields: dict[str, Any]) -> dict[str, Any]:
        nested = fields.get("config") or {}
        return fields | {"config": fields | nested} if isinstance(nested, dict) else fields


class Oneshot(Start):
    text: str = ""


class Text(_Fields):
    text: str = ""
    seq_no: Count = 0


class Flush(_Fields):
    pass


class End(_Fields):
    final_seq_no: Count | None = None


class Cancel(_Fields):
    reason: Label = ""


class Interrupt(_Fields):
    played_through_sample: Annotated[float, Field(ge=0, strict=True)] | None = None


class PlaybackProgress(_Fields):
    played_through_sample: Count
    buffered_through_sample: Count


Request = GetCapabilities | Start | Text | Flush | End | Cancel | Interrupt | PlaybackProgress

_TYPES: dict[str, type[Request]] = {
    "get_capabilities": GetCapabilities,
    "start": Start,
    "oneshot": Oneshot,
    "text": Text,
    "flush": Flush,
    "end": End,
    "stop": End,
    "cancel": Cancel,
    "interrupt": Interrupt,
    "playback_progress": PlaybackProgress,
}


class Malformed(Refusal):
    """A message of a known type with a bad field."""

    def __init__(self, kind: type[Request], error: ValidationError) -> None:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        super().__init__("invalid_request", f"{place:.80}: {fault['msg']}")
        self.kind = kind


def parse(frame: str | bytes) -> Request:
    if isinstance(frame, bytes):
        raise Refusal("invalid_request", "send JSON in text frames, not binary frames")
    try:
        fields = orjson.loads(frame)
    except orjson.JSONDecodeError as error:
        raise Refusal("invalid_request", f"the message is not JSON: {error.msg}") from None
    kind = _TYPES.get(str(fields.get("type")).lower()) if isinstance(fields, dict) else None
    if kind is None:
        raise Refusal("invalid_request", f"expected an object with a type of: {', '.join(_TYPES)}")
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise Malformed(kind, error) from None
