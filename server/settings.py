"""Settings: a flag overrides ENGINE_<SECTION>_<KEY>, which overrides engine.yaml."""

from difflib import SequenceMatcher
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from server.errors import SetupError
from tnplan.lexicon import LONGEST_ENTRY

REMOTE_PREFIX = "openai:"
"""How a model's name starts if the rest of it is another server's base URL."""


def _split_list(value: Any) -> Any:
    """A list may be given as one string with commas, as in an environment variable."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return value or ()


def _heads_dir_or_default(value: Any) -> Path:
    if value:
        return Path(str(value)).expanduser()
    return user_data_path("nativecursor") / "heads"


_CommaSeparated = BeforeValidator(_split_list)
_BlankIsNone = BeforeValidator(lambda value: None if value == "" else value)
_BlankIsEmpty = BeforeValidator(lambda value: value or {})

_ApiKey = Annotated[str, Field(min_length=1)]
_Device = Annotated[str, Field(pattern=r"^(auto|cpu|cuda(:\d+)?)$")]
_LanguageCode = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]
_Names = Annotated[tuple[str, ...], Field(min_length=1)]
_Origin = Annotated[str, Field(pattern=r"^(\*|[a-z][a-z0-9+.-]*://[^/\s]+)$")]
_WrittenForm = Annotated[str, Field(min_length=1, max_length=LONGEST_ENTRY)]
_SpokenForm = Annotated[str, Field(max_length=200)]

Lexicon = Annotated[dict[_WrittenForm, _SpokenForm], Field(max_length=1000), _BlankIsEmpty]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, keys: Any) -> Any:
        """YAML reads a section with no keys as null."""
        return {} if keys is None else keys


class ServerSettings(_Section):
    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65535)
    api_keys: Annotated[tuple[_ApiKey, ...], _CommaSeparated, NoDecode] = Field(
        default=(), repr=False
    )
    allow_anonymous: bool = False
    allowed_origins: Annotated[tuple[_Origin, ...], _CommaSeparated, NoDecode] = ()
    token_seconds: int = Field(default=60, gt=0)
    max_message_bytes: int = Field(default=6 << 20, gt=0)
    max_buffered_bytes: int = Field(default=128 << 20, gt=0)
    body_seconds: float = Field(default=30, gt=0)
    max_connections: int = Field(default=2048, gt=0)
    max_contexts: int = Field(default=16, gt=0)
    max_idle_seconds: float = Field(default=900, gt=0)
    max_unread_seconds: float = Field(default=300, gt=0)
    resume_seconds: float = Field(default=30, gt=0)
    resume_bytes: int = Field(default=16 << 20, gt=0)
    drain_seconds: float = Field(default=25, ge=0)
    stuck_seconds: float = Field(default=30, gt=0)


def model_path(name: str) -> Path:
    """The file or folder that a model's name stands for, if it is a local one."""
    return Path(name.removeprefix("piper:").removeprefix("kokoro:"))


class ModelSettings(_Section):
    name: Annotated[str | _Names, NoDecode] = "auto"
    """One model, or several."""
    device: _Device = "auto"
    precision: Literal["auto", "float32", "bfloat16", "float16", "int8", "int4"] = "auto"
    fast_path: Literal["auto", "compiled", "triton", "graphs", "eager"] = "auto"
    inherit_state: bool = False
    default_speaker: Annotated[str | None, _BlankIsNone] = None
    max_sessions: Annotated[int | None, _BlankIsNone] = Field(default=None, gt=0)

    @property
    def names(self) -> tuple[str, ...]:
        """A string with commas is a list, unless it names a file or folder that has one in it."""
        if not isinstance(self.name, str):
            return tuple(dict.fromkeys(self.name))
        if model_path(self.name).exists():
            return (self.name,)
        return tuple(dict.fromkeys(each.strip() for each in self.name.split(",")))

    def for_each_model(self) -> list["ModelSettings"]:
        """These settings once for each model, with its name alone."""
        return [self.model_copy(update={"name": name}) for name in self.names]


class UpstreamServer(_Section):
    """How to call the server behind a model that is named `openai:<base URL>`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    model: Annotated[str | None, _BlankIsNone] = None
    voices: Annotated[tuple[str, ...], _CommaSeparated, NoDecode] = ()
    languages: Annotated[tuple[_LanguageCode, ...], _CommaSeparated, NoDecode] = ()
    api_key: Annotated[SecretStr | None, _BlankIsNone] = None
    timeout_seconds: float = Field(default=20, gt=0)
    retries: int = Field(default=3, ge=0, le=10)
    pcm_sample_rate: int = Field(default=24_000, ge=8000, le=192_000)
    extra_body: Annotated[dict[str, JsonValue], _BlankIsEmpty] = Field(default={}, repr=False)


class UpstreamSettings(UpstreamServer):
    servers: Annotated[dict[str, UpstreamServer], _BlankIsEmpty] = Field(default={}, repr=False)
    """By base URL: the keys in which one of several servers differs."""


class SessionSettings(_Section):
    max_lead_seconds: float = Field(default=3.0, ge=0.5)
    sentence_idle_ms: float = Field(default=80, ge=0)
    doubtful_idle_ms: float = Field(default=800, ge=0)
    unfinished_idle_ms: float = Field(default=1000, ge=0)
    number_idle_ms: float = Field(default=3000, ge=0)
    max_text_length: int = Field(default=100_000, gt=0)
    max_spoken_length: int = Field(default=400_000, gt=0)
    max_audio_seconds: float = Field(default=28_800, gt=0)
    max_break_seconds: float = Field(default=3600, gt=0)
    max_reference_bytes: int = Field(default=4 << 20, gt=0)
    max_idle_seconds: float = Field(default=600, gt=0)


class TextProgressSettings(_Section):
    estimator: Literal["native", "ema"] = "native"
    native_head_path: Annotated[Path | None, _BlankIsNone] = None
    native_device: _Device = "auto"
    native_expected_head_sha256: Annotated[str | None, _BlankIsNone] = Field(
        default=None, pattern=r"^[0-9a-fA-F]{64}$"
    )
    native_fail_open: bool = True
    heads_dir: Annotated[Path, BeforeValidator(_heads_dir_or_default)] = Field(
        default_factory=lambda: _heads_dir_or_default(None)
    )


class NamedVoice(_Section):
    speaker: str = ""
    instruct: str = ""
    ref_audio: Path | None = None
    ref_text: str = ""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ENGINE_", env_nested_delimiter="_", env_nested_max_split=1, frozen=True
    )

    server: ServerSettings = ServerSettings()
    model: ModelSettings = ModelSettings()
    upstream: UpstreamSettings = UpstreamSettings()
    session: SessionSettings = SessionSettings()
    text_progress: TextProgressSettings = Field(default_factory=TextProgressSettings)
    lexicon: Lexicon = {}
    voices: Annotated[dict[str, NamedVoice], _BlankIsEmpty] = {}

    @model_validator(mode="after")
    def _key_has_one_server(self) -> Self:
        upstreams = [name for name in self.model.names if name.startswith(REMOTE_PREFIX)]
        if self.upstream.api_key and len(upstreams) > 1:
            raise SetupError(
                "upstream.api_key would be sent to several servers: "
                "give each its own under upstream.servers"
            )
        return self


def load_settings(path: Path | None, **flags: dict[str, Any]) -> Settings:
    """Read `path`, or else ./engine.yaml if it exists. `flags` are by section; None is unset."""
    if path and not path.is_file():
        raise SetupError(f"there is no configuration file {path}")
    file = path or Path("engine.yaml")
    sections_in_file = _read_sections(file) if file.is_file() else {}

    class SettingsWithFile(Settings):
        @classmethod
        def settings_customise_sources(
            cls, settings_cls: type[BaseSettings], *_: Any, **sources: Any
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            """The first source that has a key wins."""
            from_file = InitSettingsSource(settings_cls, sections_in_file)
            return sources["init_settings"], sources["env_settings"], from_file

    given_flags: dict[str, Any] = {
        section: {key: value for key, value in keys.items() if value is not None}
        for section, keys in flags.items()
    }
    try:
        return SettingsWithFile(**given_flags)
    except ValidationError as error:
        faults = "; ".join(_describe_fault(fault) for fault in error.errors())
        raise SetupError(f"bad setting {faults}") from None
    except SettingsError as error:  # A variable such as ENGINE_LEXICON is not JSON.
        raise SetupError(f"bad setting in an ENGINE_ variable: {error}") from None


class _UniqueKeyLoader(yaml.SafeLoader):
    """PyYAML lets a repeated key replace the first, so a second `server:` would drop API keys."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping = super().compose_mapping_node(anchor)
        first_lines: dict[str, int] = {}
        for key, _ in mapping.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            line = key.start_mark.line + 1
            if key.value in first_lines:
                raise SetupError(
                    f"{self.name} has the key {key.value!r} twice, on lines "
                    f"{first_lines[key.value]} and {line}: merge the two"
                )
            first_lines[key.value] = line
        return mapping

    def construct_document(self, node: yaml.Node) -> Any:
        if isinstance(node, yaml.MappingNode):
            for name, section in node.value:
                if str(name.value).lower() == "lexicon" and isinstance(section, yaml.MappingNode):
                    _keep_as_typed(section)
        return super().construct_document(node)


def _keep_as_typed(lexicon: yaml.MappingNode) -> None:
    """YAML would read NO as false, 007 as 7 and 1.10 as 1.1, but a lexicon holds only text."""
    for entry in lexicon.value:
        for node in entry:
            if isinstance(node, yaml.ScalarNode) and node.tag != "tag:yaml.org,2002:merge":
                node.tag = yaml.SafeLoader.DEFAULT_SCALAR_TAG


def _read_sections(file: Path) -> dict[str, Any]:
    try:
        # Given a stream, PyYAML's errors do not quote the line, which might hold an API key.
        with file.open(encoding="utf-8-sig") as stream:
            sections = yaml.load(stream, _UniqueKeyLoader) or {}
    except (yaml.YAMLError, ValueError) as error:
        problem = " ".join(str(error).split())
        raise SetupError(f"cannot read {file} as YAML in UTF-8: {problem}") from None
    if not isinstance(sections, dict):
        raise SetupError(f"{file} must hold YAML sections, such as `server:`")
    # pydantic-settings ignores the case of a section's name, and would keep only one of two.
    names = [str(name).lower() for name in sections]
    for name in names:
        if names.count(name) > 1:
            raise SetupError(f"{file} has the key {name!r} twice, in different case: merge them")
    return dict(zip(names, sections.values(), strict=True))


def _describe_fault(fault: ErrorDetails) -> str:
    path = [str(part) for part in fault["loc"]]
    if path[:2] == ["upstream", "servers"] and len(path) > 2:
        path[2] = "<URL>"  # It may hold a password.
    problem = fault["msg"]
    if fault["type"] == "extra_forbidden":
        problem = f"unknown key; the nearest is {_nearest_key(path)}"
    return f"{'.'.join(path)}: {problem}"


def _nearest_key(path: list[str]) -> str:
    """The full name of the key that was most likely meant, which may be in another section."""
    *parents, unknown = path
    keys: list[tuple[list[str], str]] = [([], name) for name in Settings.model_fields]
    for section, field in Settings.model_fields.items():
        keys += [([section], name) for name in getattr(field.annotation, "model_fields", ())]
    if parents[:2] == ["upstream", "servers"]:
        keys = [(parents, name) for name in UpstreamServer.model_fields]
    elif len(parents) == 2:  # Only a named voice is nested this deep.
        keys = [(parents, name) for name in NamedVoice.model_fields]

    def likeness(key: tuple[list[str], str]) -> float:
        key_parents, name = key
        same_section_bonus = 0.15 if key_parents == parents else 0
        return SequenceMatcher(None, unknown.lower(), name).ratio() + same_section_bonus

    nearest_parents, nearest_name = max(keys, key=likeness)
    return ".".join([*nearest_parents, nearest_name])
