"""Chinese characters in Kokoro's phonemes: IPA, with an arrow for each tone."""

from functools import cache

import rjieba
from pinyin_to_ipa import pinyin_to_ipa

from server.backbones.kokoro import pinyin
from server.backbones.kokoro.rare_characters import with_stand_ins

# They are replaced in this order, because the first tone's mark is part of two others.
_SPELLINGS = {
    "˧˩˧": "↓",
    "˧˥": "↗",
    "˥˩": "↘",
    "˥": "→",
    "ɻ\u0329": "ɨ",
    "ɹ\u0329": "ɨ",
    "ʈʂ": "ꭧ",
    "tɕ": "ʨ",
    "ts": "ʦ",
    "\u032f": "",
}


def phonemize(characters: str) -> list[list[str]]:
    """The words of a run of characters, each as the phonemes of every one of its characters."""
    characters = with_stand_ins(characters)
    syllables = iter(pinyin.read(characters))
    return [[_spell(next(syllables)) for _ in word] for word in rjieba.cut(characters)]


@cache
def _spell(syllable: str) -> str:
    phonemes = "".join(pinyin_to_ipa(syllable)[0])
    for ipa, spelling in _SPELLINGS.items():
        phonemes = phonemes.replace(ipa, spelling)
    return phonemes
