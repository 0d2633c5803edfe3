"""`nativecursor say`: speaks a text into an audio file, with no server."""

import logging
import shutil
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO

from observer.files import is_stream, replacing
from observer.timing import subtitles
from server.backbones.base import Sampling
from server.commands.options import read_text, settings_from
from server.commands.outputs import STANDARD_INPUT, check_outputs, files_behind, format_of
from server.commands.progress import TextProgress
from server.errors import SetupError
from server.metrics import Metrics
from server.protocols.audio_files import FILE_TYPES, AudioFileWriter, FileType
from server.session.events import Anchor, AudioChunk, Ended, Event, Notice
from server.session.service import Service
from server.session.startup import add_mandarin_model, lacks_mandarin_model, start_service
from server.voices.catalog import Voice, VoiceRequest, language_code
from tnplan.letters import has_han

log = logging.getLogger(__name__)

_TO_STANDARD_OUTPUT = Path("-")
_TYPES_BY_SUFFIX = FILE_TYPES | {"ogg": FILE_TYPES["opus"]}

# These limits protect a server from its callers. Here the caller is the operator.
_LIFTED_LIMITS: dict[str, object] = dict.fromkeys(
    [
        "max_text_length",
        "max_spoken_length",
        "max_audio_seconds",
        "max_break_seconds",
        "max_idle_seconds",
    ],
    10**9,
)


def run(args: Namespace) -> None:
    settings = settings_from(args, model={"max_sessions": 1}, session=_LIFTED_LIMITS)
    file_type = _file_type(args.output, args.format)
    subtitle_format = args.subtitles and format_of(args.subtitles, subtitles.FORMATS, "--subtitles")
    _check_files(args, files_behind(args, settings))
    text = args.text if _is_text_given(args) else read_text(args.file)
    if not text.strip():
        raise SetupError("there is no text to speak")

    service = start_service(settings, Metrics()).result()
    with closing(service), ExitStack() as outputs:
        voice = _choose_voice(service, args, text)
        for warning in voice.warnings:
            log.warning("%s", warning)
        session, events = service.speak(text, voice.styled(sampling=Sampling(seed=args.seed)))

        # Neither file takes its place until both have been written.
        audio_file = outputs.enter_context(_open_audio(args.output, file_type))
        with AudioFileWriter(
            audio_file, file_type, service.default_model.info.sample_rate
        ) as writer:
            _write_speech(events, writer, len(text))
        audio_file.flush()
        if subtitle_format:
            content = subtitles.FORMATS[subtitle_format](session.subtitle_cues())
            with replacing(args.subtitles) as subtitle_file:
                subtitle_file.write(content.encode(errors="replace"))


def _choose_voice(service: Service, args: Namespace, text: str) -> Voice:
    """Under "auto", Kokoro is loaded only if the embedded voice will not do."""
    wanted = VoiceRequest(
        args.speaker, args.language, speed=args.speed, volume=args.volume, is_strict=True
    )
    if lacks_mandarin_model(service):
        is_other_speaker = args.speaker and args.speaker.lower() not in service.voices.named
        is_other_language = language_code(args.language) not in ("auto", "en")
        if is_other_speaker or is_other_language or has_han(text):
            add_mandarin_model(service)
    return service.voices.resolve(wanted)


def _is_text_given(args: Namespace) -> bool:
    return args.text not in (None, "-")


def _file_type(output: Path, format_name: str | None) -> FileType:
    """The type that `--format` names, or else the output's suffix."""
    if format_name is None:
        if output == _TO_STANDARD_OUTPUT or (is_stream(output) and not output.suffix):
            return FILE_TYPES["wav"]
        return _TYPES_BY_SUFFIX[format_of(output, _TYPES_BY_SUFFIX, "without --format, --output")]
    if format_name not in FILE_TYPES:
        raise SetupError(f"--format must be one of: {', '.join(FILE_TYPES)}")
    file_type = FILE_TYPES[format_name]
    if _TYPES_BY_SUFFIX.get(output.suffix.removeprefix(".").lower(), file_type) != file_type:
        raise SetupError(f"--format {format_name} does not go with the name {output}")
    return file_type


def _check_files(args: Namespace, other_inputs: list[Path]) -> None:
    outputs = [args.subtitles] if args.subtitles else []
    if args.output != _TO_STANDARD_OUTPUT:
        outputs.append(args.output)
    elif sys.stdout.isatty():
        raise SetupError("standard output is a terminal: pipe the audio on, or name a file")
    text_inputs = [] if _is_text_given(args) else [args.file or STANDARD_INPUT]
    check_outputs(outputs, [*text_inputs, *other_inputs])


@contextmanager
def _open_audio(output: Path, file_type: FileType) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        if output == _TO_STANDARD_OUTPUT:
            destination: IO[bytes] = sys.stdout.buffer
        else:
            destination = stack.enter_context(replacing(output))
        is_own_file = output != _TO_STANDARD_OUTPUT and not is_stream(output)
        if is_own_file:
            yield destination
        elif not file_type.states_length:
            yield _ForwardOnly(destination)  # type: ignore[misc]
        else:
            # The header gets its true length at the end, which takes a file that can seek.
            spool = stack.enter_context(tempfile.TemporaryFile())
            yield spool
            spool.seek(0)
            shutil.copyfileobj(spool, destination)


class _ForwardOnly:
    """Passes each write on at once, and hides `seek`: after `>>`, a seek would have no effect."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.flush = file.flush

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()


def _write_speech(events: Iterable[Event], writer: AudioFileWriter, text_length: int) -> None:
    with closing(TextProgress(text_length)) as progress:
        for event in events:
            match event:
                case AudioChunk():
                    writer.write(event.data)
                case Anchor():
                    progress.reach(event.cursor.raw)
                case Notice():
                    log.warning("%s", event.message)
                case Ended() if event.outcome != "completed":
                    raise SetupError(event.detail)
