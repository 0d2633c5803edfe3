"""Errors whose message is meant for a person."""

from observer.errors import SetupError as SetupError  # The server raises it as its own.

SERVER_FAULTS = ("engine_error", "speech_incomplete", "upstream_error")
"""The codes of the errors that are the server's doing, and not the caller's."""


class Refusal(Exception):
    """A client's request is refused. `code` is for programs; neither quotes the client's text."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def shutting_down() -> Refusal:
    return Refusal("shutting_down", "the server is shutting down")


def invalid_request(message: str) -> Refusal:
    return Refusal("invalid_request", message)
