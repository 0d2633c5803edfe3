"""Errors whose message is meant for a person."""


class CorpusError(Exception):
    pass


class HeadError(Exception):
    pass
