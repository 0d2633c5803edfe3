"""A head is a trained network with its metadata. Its file is a `torch.save` dictionary."""

import hashlib
import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import torch
from pydantic import BaseModel, Field, FiniteFloat, ValidationError
from torch import Tensor, nn

from observer.errors import HeadError
from observer.files import replacing
from observer.labels import Alphabet, Labels, without_diacritic
from observer.models.belief import BeliefHead
from observer.models.encoders import CONTEXT_FRAMES
from observer.models.local import OFFSETS, LocalHead
from observer.models.plain_data import StandIn, load_plain_data
from observer.scripts import can_spell

FORMAT_VERSION = 1
MAX_LOOKAHEAD = 4  # Frames.

Matcher = Literal["belief", "local"]
ALPHABETS: dict[Matcher, Alphabet] = {"belief": "extended", "local": "published"}

_PUBLISHED_LANGUAGES = ("en", "zh")
_BLANK = 0

_FIELDS_FROM_ARGS = {
    "lookahead_frames": "right_context",
    "rate_labels_per_frame": "rate_labels_per_frame",
    "native_frame_us": "native_frame_us",
}
"""All that is taken from the `args` of a released file, and the field that each one fills."""

_TRUNK_LAYERS = ("emb.", "blocks.", "out.")


class About(BaseModel):
    """Everything in a head file but its tensors. The defaults are those of the released format."""

    format_version: int = 0
    matcher: Matcher = "local"
    vocab: dict[str, Annotated[int, Field(ge=0)]]
    """Each label's id. Ids run from 1, and 0 is the blank."""
    offsets: list[int] = list(OFFSETS)
    right_context: Annotated[int, Field(ge=0, le=MAX_LOOKAHEAD)] = 1
    """The lookahead, in frames."""
    rate_labels_per_frame: FiniteFloat = 0.352
    native_frame_us: Annotated[int, Field(gt=0)] = 80_000
    codec: str | None = None
    voices: list[str] = []
    """The voices that the head is validated for."""
    languages: list[str] = []
    """The languages that the head is validated for."""
    validation: dict[str, float] = {}
    """Figures on utterances that training did not see."""


@dataclass(frozen=True, eq=False)
class Head:
    model: LocalHead | BeliefHead
    about: About
    sha256: str = ""
    path: Path | None = None

    @property
    def alphabet(self) -> Alphabet:
        return ALPHABETS[self.about.matcher]

    @property
    def frame_seconds(self) -> float:
        return self.about.native_frame_us / 1e6

    def has_labels_for(self, language: str) -> bool:
        """Whether the head can follow text in `language`, be it validated for it or not."""
        if language in self.about.languages:
            return True
        # The published alphabet lacks the accented letters that other Latin languages need.
        if self.alphabet == "published" and language not in _PUBLISHED_LANGUAGES:
            return False
        return can_spell(self.about.vocab, language)

    def codes(self, labels: Labels, start: int = 0, stop: int | None = None) -> list[int]:
        """The labels, or a slice of them, as the network reads them."""
        return self.model.label_codes(self.ids(labels, start, stop), labels.shapes[start:stop])

    def ids(self, labels: Labels, start: int = 0, stop: int | None = None) -> list[int]:
        """A label that the head has never seen reads as its plain letter, or else as the blank."""
        vocab = self.about.vocab
        names = labels.names[start:stop]
        return [vocab.get(name) or vocab.get(without_diacritic(name), _BLANK) for name in names]

    def check_codec(self, codec: str, frame_ms: float) -> None:
        """Raise unless this head reads the tokens of that codec, as far as its file says."""
        own_codec = self.about.codec or codec
        own_ms = self.about.native_frame_us / 1000
        if own_codec != codec or abs(own_ms - frame_ms) > 1e-3:
            raise HeadError(
                f"the head is for {own_codec} at {own_ms:g} ms, not {codec} at {frame_ms:g} ms"
            )

    def describe(self) -> str:
        """One line for the log, in the published engine's format."""
        about = self.about
        if about.matcher == "local":
            matcher = f"offsets=[{','.join(map(str, about.offsets))}]"
        else:
            matcher = "matcher=belief"
        num_parameters = sum(parameter.numel() for parameter in self.model.parameters())
        return (
            f"labels={len(about.vocab)}, en_unit=letter, {matcher}, "
            f"left={CONTEXT_FRAMES - about.right_context} right={about.right_context} frames, "
            f"params={num_parameters}, sha256={self.sha256[:12]}"
        )


def save_head(head: Head, path: Path) -> str:
    """Write the file, and return its SHA-256."""
    fields = head.about.model_dump()
    fields["state_dict"] = head.model.state_dict()
    fields["codec_vocab_size"] = head.model.tokens
    content = io.BytesIO()
    torch.save(fields, content)
    with replacing(path) as file:
        file.write(content.getvalue())
    return hashlib.sha256(content.getvalue()).hexdigest()


def load_head(path: Path, expected_sha256: str | None = None) -> Head:
    """Read a file of ours or of the released format. No code in it is ever run."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise HeadError(f"cannot read {path}: {error.strerror}") from error
    sha256 = hashlib.sha256(content).hexdigest()
    if expected_sha256 and sha256 != expected_sha256.lower():
        raise HeadError(f"{path} has SHA-256 {sha256}, expected {expected_sha256}")
    try:
        fields = load_plain_data(content)
        version = fields.get("format_version", 0)
        if version > FORMAT_VERSION:
            raise HeadError(f"{path} has format version {version}: upgrade nativecursor")
        about = _read_about(fields)
        model = _build_network(_with_standard_names(fields["state_dict"]), about)
    except HeadError:
        raise
    except pickle.UnpicklingError as error:
        raise HeadError(f"{path} is not a head: it holds more than plain data") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise HeadError(f"{path} is not a head: {fault['loc'][0]}: {fault['msg']}") from error
    except Exception as error:  # A damaged file can fail in any way.
        raise HeadError(f"{path} is not a head: {error!r:.200}") from error
    return Head(model, about, sha256, path)


def _read_about(fields: dict[str, Any]) -> About:
    """A released file may keep some of its geometry in `args`, the options of its training run.

    Its other options can share a name with a field of ours, such as `voices`, and mean another
    thing. They are left alone.
    """
    args = fields.get("args") or {}
    if isinstance(args, StandIn):
        args = vars(args)
    from_args = {field: args.get(option) for option, field in _FIELDS_FROM_ARGS.items()}

    values: dict[str, Any] = {}
    if "format_version" not in fields:  # The released format does not name its languages.
        values["languages"] = _PUBLISHED_LANGUAGES
    for source in from_args, fields:
        values |= {name: value for name, value in source.items() if value is not None}
    return About.model_validate(values)


def _with_standard_names(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    """The released format allows several names and shapes for the same tensors."""
    tensors = {}
    for name, tensor in stored.items():
        if name == "text_emb.weight":  # It is the same as trunk.out.weight.
            continue
        if name.startswith(_TRUNK_LAYERS):
            name = f"trunk.{name}"
        if name == "trunk.emb.weight":
            name = "trunk.emb.0.weight"
        if name in ("bos", "eos"):
            tensor = tensor.flatten()
        tensors[name] = tensor.float()
    return tensors


def _build_network(tensors: dict[str, Tensor], about: About) -> LocalHead | BeliefHead:
    num_embeddings, width = tensors["trunk.emb.0.weight"].shape
    num_labels = len(tensors["trunk.out.weight"])
    if max(about.vocab.values()) >= num_labels or 0 not in about.offsets:
        raise ValueError("its vocab or offsets do not fit its tensors")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("its weights are not all finite")

    rate = about.rate_labels_per_frame
    lookahead = about.right_context
    model: LocalHead | BeliefHead
    if about.matcher == "local":
        kernel = tensors["text_conv.weight"].shape[2]
        model = LocalHead(num_embeddings, num_labels, rate, lookahead, width, kernel, about.offsets)
    else:
        num_tokens = num_embeddings - 1  # The last embedding is for padding.
        key_size = len(tensors["wk.bias"]) // 2
        model = BeliefHead(num_tokens, num_labels, rate, lookahead, width, key_size)
    model.load_state_dict(tensors)

    # Lay each kernel out in memory so that `causal_conv` reads it without a copy.
    for module in model.modules():
        if isinstance(module, nn.Conv1d):
            module.weight.data = module.weight.data.mT.contiguous().mT
    return model.eval().requires_grad_(False)
