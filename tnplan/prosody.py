"""Tags for speed and volume: Cartesia's `<speed>` and `<volume>`, and SSML's `<prosody>`.

They are silent pieces. Give each piece's text to a `ProsodyTags` to learn what they ask for.
"""

from typing import NamedTuple

import regex

from tnplan.view.tags import parse_tag

_AMOUNT = regex.compile(
    r"(?P<sign>[+\-])?(?P<number>[0-9]{1,4}(?:\.[0-9]*)?|\.[0-9]+)(?P<unit>%|db)?"
)

_NAMED_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1.0, "fast": 1.25, "x-fast": 1.6}
_NAMED_VOLUMES = {
    "silent": 0.0,
    "x-soft": 0.25,
    "soft": 0.5,
    "medium": 1.0,
    "loud": 1.4,
    "x-loud": 2.0,
}
_MAX_DECIBELS = 120
_MAX_NESTING = 16


class Prosody(NamedTuple):
    """Factors, of which 1 leaves the voice as it is."""

    speed: float = 1.0
    volume: float = 1.0


class ProsodyTags:
    """`<speed>` and `<volume>` hold from there on. `<prosody>` holds until it is closed."""

    def __init__(self) -> None:
        self.prosody = Prosody()
        self._outer: list[Prosody] = []  # What held before each `<prosody>` that is open.
        self._ignored_depth = 0  # Open ones past the limit on nesting.

    def add(self, written: str) -> None:
        tag = parse_tag(written)
        if tag is None:
            return
        values = {name: value.strip().lower() for name, value in tag.attributes.items()}
        if tag.name == "speed":
            self.prosody = self.prosody._replace(speed=_factor(values.get("ratio"), _NAMED_RATES))
        elif tag.name == "volume":
            volume = _factor(values.get("ratio"), _NAMED_VOLUMES)
            self.prosody = self.prosody._replace(volume=volume)
        elif tag.name == "prosody" and tag.is_closing:
            self._close()
        elif tag.name == "prosody" and not tag.is_empty:
            self._open(values)

    def _open(self, values: dict[str, str]) -> None:
        if len(self._outer) == _MAX_NESTING:
            self._ignored_depth += 1
            return
        self._outer.append(self.prosody)
        self.prosody = Prosody(
            speed=self.prosody.speed * _factor(values.get("rate"), _NAMED_RATES),
            volume=self.prosody.volume * _factor(values.get("volume"), _NAMED_VOLUMES),
        )

    def _close(self) -> None:
        if self._ignored_depth:
            self._ignored_depth -= 1
        elif self._outer:
            self.prosody = self._outer.pop()


def _factor(value: str | None, named: dict[str, float]) -> float:
    """Reads "fast", "1.2", "120%", "+20%" and "-6db". Anything else leaves the voice as it is."""
    amount = _AMOUNT.fullmatch(value or "")
    if amount is None:
        return named.get(value or "", 1.0)
    number = float(f"{amount['sign'] or ''}{amount['number']}")
    if amount["unit"] == "db":
        return 10 ** (min(number, _MAX_DECIBELS) / 20)
    if amount["unit"] == "%":
        number = number / 100 + (1 if amount["sign"] else 0)
    return max(number, 0)
