"""The command line's grammar. It imports nothing slow, so that `--help` answers at once."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from pathlib import Path

from server import __version__
from server.calibration import sentences

_LOG_LEVELS = ("debug", "info", "warning", "error")
_MAX_NUMBER = 2**63 - 1  # The most that a seed can be.


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="nativecursor", description="Speech that knows what it has said.")
    parser.add_argument("--version", action="version", version=f"nativecursor {__version__}")
    _add_log_level(parser, default="info")

    commands = parser.add_subparsers(dest="command", required=True)
    for name, summary, add_arguments in (
        ("serve", "run the server", _serve),
        ("bench", "load a running server with real-time players", _bench),
        ("say", "speak into a file, with no server", _say),
        ("align", "print the time of each word in a recording", _align),
        ("record", "make a corpus of spoken sentences, or of recordings", _record),
        ("calibrate", "make a head for a voice", _calibrate),
        ("train", "train a head", _train),
        ("track", "print a head's cursor for each frame", _track),
        ("evaluate", "score a head beside ema", _evaluate),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        add_arguments(command)
        # Without a default of its own, it keeps a level that was given before the command.
        _add_log_level(command, default=SUPPRESS)
    return parser


def _serve(parser: ArgumentParser) -> None:
    _add_model(parser)
    parser.add_argument("--host", help="default: 127.0.0.1")
    parser.add_argument("--port", type=int, help="default: 8000")


def _bench(parser: ArgumentParser) -> None:
    parser.add_argument(
        "url", help="such as http://127.0.0.1:8000; a key goes in NATIVECURSOR_API_KEY"
    )
    parser.add_argument("--streams", type=_positive, default=4, help="default: 4")
    parser.add_argument("--seconds", type=_natural, default=30, help="after the ramp; default: 30")
    parser.add_argument("--ramp", type=_natural, default=5, help="seconds to start in; default: 5")
    parser.add_argument("--interrupted", type=_natural, default=30, help="in percent; default: 30")
    parser.add_argument("--speaker", default="", help="default: the server's")
    parser.add_argument("--language", choices=sentences.LANGUAGES, default="en")


def _say(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", help="default, or with -: standard input")
    source.add_argument("-f", "--file", type=Path, help="speak this UTF-8 file")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="an audio file, or - for standard output"
    )
    parser.add_argument(
        "--format",
        type=str.lower,
        help="wav, flac, mp3, opus, aac or pcm; default: the file's suffix, or wav with -o -",
    )
    parser.add_argument("--subtitles", type=Path, help=".srt or .vtt")
    parser.add_argument("--seed", type=_natural, help="default: a fresh one")
    parser.add_argument("--speed", type=float, default=1, help="0.5 to 2; default: 1")
    parser.add_argument("--volume", type=float, default=1, help="0 to 4; default: 1")
    _add_voice(parser)


def _align(parser: ArgumentParser) -> None:
    parser.add_argument("audio", type=Path, help="in any common format, or - for standard input")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--text", help="what the recording says")
    source.add_argument("-f", "--file", type=Path, help="a UTF-8 file with that text")
    parser.add_argument("--subtitles", type=Path, help=".srt or .vtt")
    parser.add_argument("--language", default="auto", help="such as en or zh; default: auto")
    parser.add_argument(
        "--head", type=Path, help="a belief head for Mimi; default: the shipped one"
    )


def _record(parser: ArgumentParser) -> None:
    parser.add_argument("sentences", type=Path, nargs="*", help="UTF-8; default: built-in ones")
    parser.add_argument("--lines", type=_positive, help="record only the first so many")
    parser.add_argument("-o", "--output", type=Path, required=True, help="resumed if it exists")
    parser.add_argument("--keep-audio", action="store_true", help="in a folder beside the corpus")
    _add_recordings_and_aligner(parser)
    _add_voice(parser)


def _calibrate(parser: ArgumentParser) -> None:
    _add_model(parser)
    parser.add_argument("--speaker", action="append", help="repeat it to share one head")
    parser.add_argument("--language", action="append", help="repeatable; default: en and zh")
    parser.add_argument("--sentences", type=Path, help="a UTF-8 file, for the built-in ones")
    parser.add_argument("--lines", type=_positive, help="how many to record per voice and language")
    _add_recordings_and_aligner(parser)


def _train(parser: ArgumentParser) -> None:
    _add_corpus(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the head's file")
    parser.add_argument("--matcher", choices=["belief", "local"], default="belief")
    parser.add_argument("--lookahead", type=int, choices=range(5), help="frames; default: 80 ms")
    parser.add_argument("--epochs", type=_positive, help="default: by the size of the corpus")
    parser.add_argument("--seed", type=_natural, default=0, help="default: 0")
    parser.add_argument("--model", help="for a Qwen3-TTS corpus: the checkpoint that spoke it")
    parser.add_argument("--language", help="such as nl, for utterances that do not name their own")


def _track(parser: ArgumentParser) -> None:
    _add_corpus(parser)
    parser.add_argument("--head", type=Path, required=True)


def _evaluate(parser: ArgumentParser) -> None:
    _track(parser)
    parser.add_argument(
        "--plot", type=Path, default=Path("trajectories.png"), help="default: trajectories.png"
    )


def _add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--config", type=Path, help="default: ./engine.yaml, if there is one")
    parser.add_argument(
        "--model",
        action="append",
        help="auto, piper:<voice>, kokoro, kokoro:<folder>, or a Qwen3-TTS hub name or folder; "
        "serve and say take several",
    )
    parser.add_argument("--device", help="auto, cpu, cuda or cuda:N")


def _add_voice(parser: ArgumentParser) -> None:
    _add_model(parser)
    parser.add_argument("--speaker", default="", help="default: the model's first")
    parser.add_argument("--language", default="auto", help="such as en or zh; default: auto")


def _add_recordings_and_aligner(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--recordings",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="use these in place of the model's speech: a folder of audio and .txt files, a "
        "metadata.csv, a JSONL manifest, or a corpus that kept its audio; repeatable",
    )
    parser.add_argument(
        "--aligner",
        metavar="MODEL",
        help="times the words: Qwen/Qwen3-ForcedAligner-0.6B, or a CTC model such as "
        "facebook/wav2vec2-base-960h; a hub name or a folder",
    )
    parser.add_argument(
        "--aligner-python", metavar="PYTHON", help="for Qwen's aligner: the Python with qwen-asr"
    )


def _add_corpus(parser: ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path, nargs="+", help=".jsonl or .jsonl.gz")


def _add_log_level(parser: ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--log-level", type=str.lower, choices=_LOG_LEVELS, default=default, help="default: info"
    )


def _natural(text: str) -> int:
    return _whole_number(text, minimum=0)


def _positive(text: str) -> int:
    return _whole_number(text, minimum=1)


def _whole_number(text: str, minimum: int) -> int:
    if not text.isdecimal() or int(text) < minimum:
        raise ArgumentTypeError(f"expected a whole number, {minimum} or more")
    if int(text) > _MAX_NUMBER:
        raise ArgumentTypeError(f"expected at most {_MAX_NUMBER}")
    return int(text)
