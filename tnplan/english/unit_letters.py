"""Which unit a symbol stands for, where it can be several: "m" is meters, minutes or millions."""

from collections.abc import Callable

from tnplan.english import code_cues, topics
from tnplan.english.attributes import describes_a_noun
from tnplan.english.topics import word_before
from tnplan.english.unit_names import ENGLISH_UNITS
from tnplan.numerals import Number
from tnplan.scanner import Match, before
from tnplan.tables.units import Name

_SALES = ("sold", "sells", "shipped", "earned", "raised", "handles", "serves")
_INCH = Name("inch|inches")


def unit_name(match: Match) -> Name | None:
    """None if the symbol is no unit here, but a letter."""
    choose = _CHOOSERS.get(match["unit"])
    return choose(match) if choose else ENGLISH_UNITS[match["unit"]]


def _value(match: Match) -> float:
    """Of the amount before the unit. A fraction counts as a half."""
    if not match["amount"]:
        return 0.5
    amount = Number.parse(match["upper"] or match["amount"])
    return float(f"{'-' * amount.negative}{amount.whole}.{amount.fraction}0")


def _is_attached(match: Match) -> bool:
    return match.string[match.start("unit") - 1] != " "


def _scale(word: str) -> Name:
    return Name(f"{word}|{word}")


def _small_m(match: Match) -> Name:
    if match["counts"] is not None or (_is_attached(match) and word_before(match) in _SALES):
        return _scale("million")
    is_time = match["is_time"] is not None or topics.ABOUT_TIME.precedes(match)
    is_time = is_time and _value(match) <= 180
    return ENGLISH_UNITS["min" if is_time and _is_attached(match) and not match["per"] else "m"]


def _capital_m(match: Match) -> Name | None:
    if not _is_attached(match):
        return Name("molar|molar") if topics.ABOUT_CHEMISTRY.precedes(match) else None
    # As in "a 1M solution", unlike "a 1M-token window".
    may_be_molar = _value(match) == 1 and describes_a_noun(match) and match["counts"] is None
    return None if may_be_molar or code_cues.PLACE.precedes(match) else _scale("million")


def _capital_b(match: Match) -> Name | None:
    is_amount = match["counts"] is not None or not _value(match).is_integer()
    return _scale("billion") if is_amount and _is_attached(match) else None


def _small_k(match: Match) -> Name | None:
    is_race = _value(match) in (5, 10) and word_before(match) in ("a", "the", "your", "first", "my")
    return None if is_race or _value(match) == 401 else _scale("thousand")


def _capital_k(match: Match) -> Name | None:
    """Screens, races and gold keep their letter: 4K, 10K and 18K."""
    value = _value(match)
    if value >= 1000 or not (_is_attached(match) or 0 < value < 60):
        return ENGLISH_UNITS["K"]
    keeps_letter = value < 1 or value in (1, 2, 3, 4, 5, 6, 8, 10, 14, 18, 22, 24, 401)
    return None if keeps_letter or code_cues.PLACE.precedes(match) else _scale("thousand")


def _degrees(match: Match) -> Name | None:
    """The F of "350F", but not of "seat 23F"."""
    value = _value(match)
    if code_cues.PLACE.precedes(match) or (value < 70 and topics.ABOUT_SEATS.precedes(match)):
        return None
    is_heat = 60 <= value <= 550 or value < 0 or not value.is_integer()
    is_heat = is_heat or (value < 60 and not _is_attached(match))
    return ENGLISH_UNITS[match["unit"]] if is_heat or topics.ABOUT_HEAT.precedes(match) else None


def _amps(match: Match) -> Name | None:
    is_current = not _value(match).is_integer() or topics.ABOUT_CURRENT.precedes(match)
    return ENGLISH_UNITS["A"] if is_current and not code_cues.PLACE.precedes(match) else None


def _if_apart(match: Match) -> Name | None:
    is_label = _is_attached(match) or code_cues.PLACE.precedes(match)
    return None if is_label else ENGLISH_UNITS[match["unit"]]


def _cups_or_cents(match: Match) -> Name | None:
    if not _is_attached(match):
        return ENGLISH_UNITS["c"]
    is_label = code_cues.PLACE.precedes(match) or topics.ABOUT_MATH.precedes(match)
    is_label = is_label or before(match).endswith("x")  # A tire's "700x28c".
    return None if is_label or not 5 <= _value(match) < 100 else Name("cent")


def _unless_a_place(match: Match) -> Name | None:
    """The L of "2L", but not of "size 32L"."""
    is_label = _is_attached(match) and code_cues.PLACE.precedes(match)
    return None if is_label else ENGLISH_UNITS[match["unit"]]


def _small_d(match: Match) -> Name | None:
    is_label = _value(match) in (2, 3) or topics.ABOUT_MATH.precedes(match)
    return None if is_label else _unless_a_place(match)


def _tablespoons(match: Match) -> Name | None:
    """A recipe's T. After an article it describes a magnet or a truck."""
    is_spoon = not _is_attached(match) and _value(match) <= 8 and not describes_a_noun(match)
    return ENGLISH_UNITS["tbsp"] if is_spoon else None


def _pints_or_points(match: Match) -> Name:
    is_points = _value(match) > 4 or topics.ABOUT_POINTS.precedes(match)
    return ENGLISH_UNITS["pts" if is_points else "pt"]


def _pages_or_points(match: Match) -> Name:
    return ENGLISH_UNITS["pp"] if _value(match) >= 20 else Name("percentage point")


def _parts_or_pages(match: Match) -> Name:
    is_speed = topics.ABOUT_PRINTERS.precedes(match)
    return Name("page per minute|pages per minute") if is_speed else ENGLISH_UNITS["ppm"]


def _count_or_carats(match: Match) -> Name:
    return Name("carat") if _value(match) < 4 else ENGLISH_UNITS["ct"]


def _basis_points_or_bits(match: Match) -> Name:
    is_speed = _value(match) >= 1200
    return Name("bit per second|bits per second") if is_speed else ENGLISH_UNITS["bps"]


def _feet_or_minutes(match: Match) -> Name:
    return ENGLISH_UNITS["min" if topics.ABOUT_MATCH_EVENTS.precedes(match) else "ft"]


_CHOOSERS: dict[str, Callable[[Match], Name | None]] = {
    "m": _small_m,
    "M": _capital_m,
    "B": _capital_b,
    "bn": lambda _: _scale("billion"),
    "k": _small_k,
    "K": _capital_k,
    "A": _amps,
    "d": _small_d,
    "T": _tablespoons,
    "pp": _pages_or_points,
    "ppm": _parts_or_pages,
    "pt": _pints_or_points,
    "ct": _count_or_carats,
    "bps": _basis_points_or_bits,
    **dict.fromkeys("FC", _degrees),
    **dict.fromkeys("NJ", _if_apart),
    "c": _cups_or_cents,
    **dict.fromkeys("LW", _unless_a_place),
    **dict.fromkeys(["in", '"', "”", "″"], lambda _: _INCH),
    **dict.fromkeys("'’′", _feet_or_minutes),
}
