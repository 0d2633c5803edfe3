"""The log's format."""

import logging
import traceback


class _Discreet(logging.Formatter):
    """An exception's message may quote a user's text, so only its type and its stack are shown."""

    def formatException(self, ei: "logging._SysExcInfoType") -> str:
        lines, error = [], ei[1]
        while error:
            lines += [f"{type(error).__name__} from:\n", *traceback.format_tb(error.__traceback__)]
            error = error.__cause__
        return "".join(lines).rstrip()


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("server").setLevel(logging.INFO)
