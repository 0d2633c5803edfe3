"""The `nativecursor` command. Each subcommand is a module of this package with a `run` function."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from types import FrameType

from observer.errors import AudioError, CorpusError, HeadError
from observer.files import remove_unfinished_files
from server.commands.arguments import build_parser
from server.errors import Refusal, SetupError
from server.logs import start_logging
from server.threads import configure_thread_pools

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_STDERR = 2


def main() -> None:
    args = build_parser().parse_args()
    start_logging(args.log_level)
    configure_thread_pools()
    try:
        # The server has its own answer to signals: it lets sessions finish.
        with nullcontext() if args.command == "serve" else _exiting_on_signals():
            command = import_module(f"server.commands.{args.command}")  # This imports torch.
            command.run(args)
            sys.stdout.flush()
    except (SetupError, Refusal, HeadError, CorpusError, AudioError) as error:
        sys.exit(f"nativecursor: {error}")
    except OSError as error:
        _discard_unwritable_output()
        sys.exit(f"nativecursor: {_describe(error)}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


@contextmanager
def _exiting_on_signals() -> Iterator[None]:
    previous_handlers = {
        number: signal.signal(number, _exit_now)
        for number in _STOP_SIGNALS
        if signal.getsignal(number) != signal.SIG_IGN  # Such as SIGHUP under nohup.
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)


def _exit_now(number: int, frame: FrameType | None) -> None:
    """Exit without unwinding.

    An exception could be raised inside an import or an encoder's callback, where it would be lost
    or printed, and Python may abort if it shuts down while the engine's thread is in torch.
    """
    try:
        remove_unfinished_files()
        new_line = "\n" if os.isatty(_STDERR) else ""  # A progress bar may hold the line.
        message = f"{new_line}nativecursor: stopped by {signal.Signals(number).name}\n"
        os.write(_STDERR, message.encode())
    finally:
        os._exit(128 + number)


def _describe(error: OSError) -> str:
    if isinstance(error, BrokenPipeError):
        return "the program that was reading the output has closed it"
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    return error.strerror or str(error)


def _discard_unwritable_output() -> None:
    """Python flushes standard output as it exits, and would report the same fault again."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
