"""Turns what a client or the operator says about a voice into a style that the model can speak."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from server.backbones.base import LANGUAGE_NAMES, Cloner, ModelInfo, Style
from server.errors import Refusal, SetupError, invalid_request
from server.settings import NamedVoice
from server.voices.prosody import MAX_SPEED, MAX_VOLUME, MIN_SPEED, within_limits
from server.voices.references import ReferenceCache
from tnplan.prosody import Prosody

_MAX_INSTRUCT_BYTES = 600
_LANGUAGE_CODES = {name: code for code, name in LANGUAGE_NAMES.items()}


@dataclass(frozen=True)
class VoiceRequest:
    speaker: str = ""
    language: str = "auto"
    task: str = ""
    instruct: str = ""
    ref_audio: bytes | None = None
    ref_text: str = ""
    """Without it, only the x-vector of `ref_audio` is used."""
    speed: float = 1.0
    volume: float = 1.0
    is_strict: bool = False
    """Whether what the model cannot do is refused. Otherwise the text is spoken, with a warning."""


class Voice(NamedTuple):
    id: str
    """The name that heads, corpora and speaking rates know it by."""
    style: Style
    warnings: tuple[str, ...] = ()
    """What was asked for and will not be done. They never quote the request."""
    model: int = 0
    """Its model's place in the order of loading."""
    languages: Sequence[str] = ()
    """Those that it is chosen for when a request names no speaker."""
    prosody: Prosody = Prosody()
    alternates: tuple["Voice", ...] = ()
    """The voices that speak the session's segments in other languages."""

    def styled(self, **changes: Any) -> "Voice":
        alternates = tuple(alternate.styled(**changes) for alternate in self.alternates)
        return self._replace(style=replace(self.style, **changes), alternates=alternates)

    def with_warning(self, message: str) -> "Voice":
        return self._replace(warnings=(*self.warnings, message))


class Voices:
    """The models' own speakers, and those that the settings name."""

    def __init__(
        self,
        models: Sequence[tuple[ModelInfo, Cloner | None]],
        declared: Mapping[str, NamedVoice],
        default: str | None,
    ) -> None:
        self.named: dict[str, Voice] = {}
        self.languages: list[str] = []  # Of all models.
        self._infos: list[ModelInfo] = []
        self._references: list[ReferenceCache | None] = []
        self._default_aliases = {
            name.lower() for name, voice in declared.items() if voice == NamedVoice()
        }
        """Names declared with nothing in them, such as `alloy: {}`. They count as no name."""
        for info, cloner in models:
            self.add_model(info, cloner)
        self.default = next(iter(self.named), None)
        declared = {name.lower(): voice for name, voice in declared.items()}
        names = list(self.named | declared)
        if default and default.lower() not in names:
            raise SetupError(f"model.default_speaker must be one of: {', '.join(names)}")

        # A declared voice that names no speaker builds on the default one, so that comes first.
        default = default.lower() if default else next(iter(names), None)
        if default in declared:
            self.named[default] = self._declare(default, declared[default])
        self.default = default
        self.named |= {
            name: self._declare(name, voice) for name, voice in declared.items() if name != default
        }

    def add_model(self, info: ModelInfo, cloner: Cloner | None) -> None:
        """A name that is taken stays with its owner. Other threads may be resolving meanwhile."""
        model = len(self._infos)
        self._infos.append(info)
        self._references.append(ReferenceCache(cloner, info.sample_rate) if cloner else None)
        named = dict(self.named)
        for name, id in info.voices.items():
            own_language = info.speaker_languages.get(name)
            languages = [own_language] if own_language else info.languages
            named.setdefault(name.lower(), Voice(id, Style(name), model=model, languages=languages))
        self.named = named
        self.languages = list(dict.fromkeys([*self.languages, *info.languages]))

    def resolve(self, request: VoiceRequest) -> Voice:
        """Blocks for a second or so on a recording that it has not met."""
        language = language_code(request.language)
        if request.speaker.lower() in self._default_aliases:
            request = replace(request, speaker="")
        is_named = request.speaker.lower() in self.named
        voice = self.named[request.speaker.lower()] if is_named else self._choose(request, language)
        task = self._infos[voice.model].task
        if request.task not in ("", "custom_voice", task):
            raise invalid_request(f"this model does {task}, not {request.task}")
        voice = self._apply_language(voice, language, request.is_strict)
        voice = self._apply_recording(voice, request)
        voice = self._apply_instruct(voice, request)
        voice = self._apply_prosody(voice, request)
        if language == "auto" and not is_named and request.ref_audio is None:
            return voice._replace(alternates=self._alternates_to(voice))
        return voice

    def exactly(self, speaker: str, language: str) -> Voice:
        """For the command line, where an unknown speaker is a mistake."""
        return self.resolve(VoiceRequest(speaker, language, is_strict=True))

    def _choose(self, request: VoiceRequest, language: str) -> Voice:
        """For a request that names no speaker of ours: the default, if it can do what is asked."""
        if request.speaker and request.is_strict:
            choices = ", ".join(self.named)
            raise invalid_request(f"unknown speaker {request.speaker!r}: choose from {choices}")
        candidates = self._candidates()
        task = "voice_clone" if request.ref_audio else request.task
        if task not in ("", "custom_voice"):
            able = [voice for voice in candidates if self._infos[voice.model].task == task]
            candidates = able or candidates
        voice = next((each for each in candidates if language in each.languages), candidates[0])
        if request.speaker:
            name = next((name for name, each in self.named.items() if each is voice), "the default")
            return voice.with_warning(f"unknown speaker; {name} speaks instead")
        return voice

    def _candidates(self) -> list[Voice]:
        """The default voice, the other named ones, and one for each model that has no speakers."""
        voices = [self.named[self.default]] if self.default else []
        voices += self.named.values()
        for model, info in enumerate(self._infos):
            if not info.voices:
                id = f"{info.family}:(unnamed)"
                voices.append(Voice(id, Style(""), model=model, languages=info.languages))
        return voices

    def _alternates_to(self, voice: Voice) -> tuple[Voice, ...]:
        """The first speaker of each language that `voice` is not for.

        A session has one sample rate, so a model with another rate cannot take a turn in it.
        """
        sample_rate = self._infos[voice.model].sample_rate
        alternates = []
        covered = set(voice.languages)
        for other in self.named.values():
            has_same_rate = self._infos[other.model].sample_rate == sample_rate
            if has_same_rate and not covered.issuperset(other.languages):
                covered.update(other.languages)
                alternates.append(self._apply_language(other, "auto", is_strict=False))
        return tuple(alternates)

    def _apply_language(self, voice: Voice, language: str, is_strict: bool) -> Voice:
        spoken = self._infos[voice.model].languages
        own = voice.languages[0] if len(voice.languages) == 1 else "auto"
        if language in spoken:
            return voice.styled(language=language)
        if language == "auto":
            return voice.styled(language=own)
        if own != "auto" and not is_strict:
            # Stock clients send "en" unless they are told otherwise, whatever the voice speaks.
            warning = f"this voice speaks only {', '.join(spoken)}; language is ignored"
            return voice.styled(language=own).with_warning(warning)
        raise invalid_request(f"language must be auto or one of: {', '.join(spoken)}")

    def _apply_recording(self, voice: Voice, request: VoiceRequest) -> Voice:
        if request.ref_audio is None:
            if self._infos[voice.model].task == "voice_clone" and voice.style.reference is None:
                message = "this model clones voices: send ref_audio, or name one in engine.yaml"
                raise invalid_request(message)
            return voice
        references = self._references[voice.model]
        if references is None:
            message = "this model does not clone voices; that takes a Qwen3-TTS Base model"
            raise invalid_request(message)
        reference = references.get(request.ref_audio, request.ref_text)
        return self._renamed(voice.styled(reference=reference), "(cloned)")

    def _apply_prosody(self, voice: Voice, request: VoiceRequest) -> Voice:
        asked = Prosody(request.speed, request.volume)
        voice = voice._replace(prosody=within_limits(asked))
        if voice.prosody == asked:
            return voice
        problem = f"speed goes from {MIN_SPEED:g} to {MAX_SPEED:g}, and volume to {MAX_VOLUME:g}"
        if request.is_strict:
            raise invalid_request(problem)
        return voice.with_warning(f"{problem}; the nearest is used")

    def _apply_instruct(self, voice: Voice, request: VoiceRequest) -> Voice:
        if not request.instruct:
            return voice
        if not self._infos[voice.model].follows_instructions:
            problem = "this model does not follow instructions"
        elif len(request.instruct.encode()) > _MAX_INSTRUCT_BYTES:
            problem = f"instruct is longer than {_MAX_INSTRUCT_BYTES} bytes"
        else:
            return self._renamed(voice.styled(instruct=request.instruct), "(instructed)")
        if request.is_strict:
            raise invalid_request(problem)
        return voice.with_warning(f"{problem}; instruct is ignored")

    def _declare(self, name: str, declared: NamedVoice) -> Voice:
        try:
            audio = declared.ref_audio.read_bytes() if declared.ref_audio else None
            request = VoiceRequest(
                speaker=declared.speaker,
                instruct=declared.instruct,
                ref_audio=audio,
                ref_text=declared.ref_text,
                is_strict=True,
            )
            voice = self.resolve(request)._replace(alternates=())
        except (OSError, Refusal) as error:
            raise SetupError(f"voices.{name}: {error}") from error
        if not (audio or declared.instruct):
            return voice
        # A head calibrated for this name stops being its own once the name means another voice.
        description = f"{voice.style.speaker}/{declared.instruct}".encode() + (audio or b"")
        digest = hashlib.sha256(description).hexdigest()
        return self._renamed(voice, f"{name}#{digest[:8]}")

    def _renamed(self, voice: Voice, name: str) -> Voice:
        return voice._replace(id=f"{self._infos[voice.model].family}:{name}")


def language_code(name: str) -> str:
    """From "auto", a name such as "English", or a tag such as "en" or "en-US"."""
    name = name.lower().replace("_", "-").partition("-")[0]
    return _LANGUAGE_CODES.get(name, name) or "auto"
