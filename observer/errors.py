"""Errors whose message is meant for a person."""


class SetupError(Exception):
    """The operator asked for something that cannot be done. The message names the remedy."""


class CorpusError(Exception):
    """A corpus cannot be read, or cannot be used as asked."""


class HeadError(Exception):
    """A head file cannot be read, or does not suit the speech that it is to follow."""


class AudioError(Exception):
    """A recording cannot be decoded."""
