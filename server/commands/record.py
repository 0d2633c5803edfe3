from argparse import Namespace

from server.calibration.studio import Studio
from server.commands.options import read_text, settings_from


def run(args: Namespace) -> None:
    lines = [line for path in args.sentences for line in read_text(path).splitlines()]
    studio = Studio(settings_from(args))
    voice = studio.voices.exactly(args.speaker, args.language)
    studio.record(args.output, voice, lines if args.sentences else None, args.lines)
