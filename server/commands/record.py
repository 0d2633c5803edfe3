from argparse import Namespace

import torch

from server.backbones.loading import load_backbone, load_cloner
from server.commands.options import read_text, settings_from, voice_from
from server.recorder import record_into
from server.voices import Voices


@torch.inference_mode()
def run(args: Namespace) -> None:
    lines = [line for path in args.sentences for line in read_text(path).splitlines()]
    settings = settings_from(args)
    backbone = load_backbone(settings.model)
    default = settings.model.default_speaker
    voices = Voices(backbone.info, load_cloner(backbone), settings.voices, default)
    record_into(args.output, backbone, voice_from(args, voices), lines)
