"""The units that the observer counts: a pinyin syllable per character, or an ASCII letter."""

from collections.abc import Iterable
from functools import lru_cache

import regex
from pypinyin import lazy_pinyin

_LABELLED = regex.compile(r"(?P<han>\p{Han}+)|[A-Za-z]+")
_TRAILING_HAN = regex.compile(r"\p{Han}*", regex.REVERSE)


class Labels:
    """The labels of a spoken text that may still grow."""

    def __init__(self, text: str = "") -> None:
        self.text = ""
        self.names: list[str] = []
        self.ends: list[int] = []  # The offset in `text` just after each label's character.
        self.extend(text)

    def __len__(self) -> int:
        return len(self.names)

    def extend(self, text: str) -> None:
        # A later character can change how a run is read: 银 + 行 is "hang", 行 + 走 is "xing".
        run = _TRAILING_HAN.match(self.text)
        assert run
        kept = len(self) - len(run[0])
        del self.names[kept:], self.ends[kept:]
        self.text += text
        for match in _LABELLED.finditer(self.text, run.start()):
            self.names += _pinyin(match[0]) if match["han"] else _letters(match[0])
            self.ends += range(match.start() + 1, match.end() + 1)

    def offset(self, position: float) -> float:
        """The place in the text that a label position stands for."""
        reached = min(int(position), len(self))
        here = self.ends[reached - 1] if reached else 0
        if reached == len(self):
            return here
        # Creep on, but not over a word that has no labels: only the next label can pass that.
        return here + (position - reached) * min(self.ends[reached] - here, 2)


def languages_of(names: Iterable[str]) -> set[str]:
    return {"en" if name.startswith("en:") else "zh" for name in names if name[:1].isalpha()}


def _letters(word: str) -> list[str]:
    return [f"en:{letter}" for letter in word.lower()]


@lru_cache(maxsize=1024)
def _pinyin(run: str) -> list[str]:
    # Characters that it has no reading for stand for themselves, one label each.
    return lazy_pinyin(run, errors=list)  # type: ignore[arg-type]
