"""Tags that ask something of the speech: `<break>`, `<say-as>`, `<sub>` and `<spell>`."""

import re

from tnplan.view.tags import Tag

LONGEST_BREAK_MS = 10_000
_DEFAULT_BREAK_MS = 500
_BREAK_MS_BY_STRENGTH = {"none": 0, "x-weak": 100, "weak": 250, "strong": 750, "x-strong": 1200}
_TIME = re.compile(r"\s*(?P<amount>[0-9]{1,9}(?:\.[0-9]*)?|\.[0-9]+)\s*(?P<unit>ms|s)\s*")

REQUESTS = ("say-as", "sub", "spell")
"""These tags ask for a reading of what they hold, so rules see them."""

LONGEST_ALIAS = 200


def pause_ms(tag: Tag) -> int | None:
    """The silence that a `<break>` asks for, or None for any other tag."""
    if tag.name != "break" or tag.is_closing:
        return None
    attributes = tag.attributes
    time = _TIME.fullmatch(attributes.get("time", "").lower())
    if time is None:
        return _BREAK_MS_BY_STRENGTH.get(attributes.get("strength", "").lower(), _DEFAULT_BREAK_MS)
    milliseconds = float(time["amount"]) * (1000 if time["unit"] == "s" else 1)
    return round(min(milliseconds, LONGEST_BREAK_MS))


def as_seen_by_rules(tag: Tag) -> str:
    """One short form for all the ways to write a request's tag, such as `<say-as date mdy>`."""
    if tag.is_empty:
        return ""
    if tag.is_closing:
        return f"</{tag.name}>"
    if tag.name == "spell":
        return "<spell>"
    attributes = tag.attributes
    if tag.name == "sub":
        alias = " ".join(re.sub("[<>]", " ", attributes.get("alias", "")).split())
        return f"<sub {alias}>" if 0 < len(alias) <= LONGEST_ALIAS else ""
    kind = _letters_of(attributes.get("interpret-as", ""))
    return f"<say-as {kind} {_letters_of(attributes.get('format', ''))}>" if kind else ""


def _letters_of(value: str) -> str:
    return re.sub("[^a-z]", "", value.lower())[:20]
