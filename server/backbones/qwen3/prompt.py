"""What the Talker reads: a text track and a codec track, added position by position.

    text   instruction role PAD… BOS │ reference text │ segment │ EOS │ PAD…
    codec  (nothing)        tags pad │ lead-in │ generated frames…

The lead-in is codec bos, then the frames of a reference recording if there is one. In the
streaming layout the tracks run side by side as drawn. In the whole-text layout the codec track
waits on pads until the text track is past EOS.
"""

from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from server.backbones.base import LANGUAGE_NAMES, Style
from server.backbones.qwen3.config import Config
from server.backbones.qwen3.model import Model


class Tokenizer(Protocol):
    def encode(self, text: str) -> list[int]: ...

    def stable(self, text: str) -> list[int]:
        """The first ids of `text`, as far as no continuation can change them."""


@dataclass
class Prompt:
    """The part that is the same for every segment in a style."""

    text: list[int]
    tags: Tensor  # [positions, width], up to BOS.
    pad: Tensor  # [1, width]
    lead_in: Tensor  # [1 + frames, width]
    whole_text: bool
    memory: Tensor | None = None  # The cache entries of the `shared` positions, once computed.

    @property
    def shared(self) -> int:
        """How many positions do not depend on the segment."""
        if self.whole_text:
            return len(self.text)
        return min(len(self.text), len(self.tags) + len(self.lead_in) - 1)

    def codec_track(self, text_track: list[int]) -> Tensor:
        waits = len(text_track) - len(self.tags) if self.whole_text else 0
        return torch.cat([self.tags, self.pad.expand(waits, -1), self.lead_in])


def build_prompt(model: Model, tokenizer: Tokenizer, style: Style) -> Prompt:
    config, reference = model.config, style.reference
    special, codec_ids = config.text_ids, config.codec_ids

    def vectors(*ids: int) -> Tensor:
        return model.talker.codec_table[list(ids)]

    text = []
    if style.instruct:
        turn = tokenizer.encode(f"user\n{style.instruct}")
        text += [special["im_start"], *turn, special["im_end"], *tokenizer.encode("\n")]
    text += [special["im_start"], *tokenizer.encode("assistant\n")]

    pad, lead_in = vectors(codec_ids["pad"]), vectors(codec_ids["bos"])
    tags = vectors(*_language_tags(config, style))
    if reference:
        tags = torch.cat([tags, reference.x_vector.to(tags)[None]])
    elif style.speaker in config.speakers:
        tags = torch.cat([tags, vectors(config.speakers[style.speaker])])
    silent = pad.new_zeros(len(text), pad.shape[1])
    text += [special["tts_pad"]] * len(tags) + [special["tts_bos"]]

    if reference and reference.codes is not None:
        text += tokenizer.encode(reference.text)
        lead_in = torch.cat([lead_in, model.embed(reference.codes.to(model.device))])
    return Prompt(text, torch.cat([silent, tags, pad]), pad, lead_in, style.whole_text)


def _language_tags(config: Config, style: Style) -> list[int]:
    ids, language = config.codec_ids, LANGUAGE_NAMES.get(style.language)
    if style.language in ("zh", "auto"):
        language = config.dialects.get(style.speaker, language)
    if language is None:
        return [ids["nothink"], ids["think_bos"], ids["think_eos"]]
    return [ids["think"], ids["think_bos"], config.languages[language], ids["think_eos"]]
