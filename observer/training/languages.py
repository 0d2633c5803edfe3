"""Tells which language recorded utterances are in, where their corpus does not say."""

from collections import defaultdict
from collections.abc import Sequence

import regex

from observer.corpus import Utterance

# These make up about a sixth of English prose, and very little of any other language's.
_ENGLISH_WORD = regex.compile(
    r"the|and|you|your|it|that|this|with|from|are|have|not|they|she|his|what|there|will|would"
)
_MIN_ENGLISH_SHARE = 0.08

_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_HANGUL = regex.compile(r"\p{Hangul}")
_WORD = regex.compile(r"\p{L}+")


def with_languages(utterances: Sequence[Utterance]) -> list[Utterance]:
    """Fill in each `language` that is missing, if the texts of that voice leave no doubt.

    That is so for Chinese, Japanese, Korean and English. Other scripts serve many languages, so
    their utterances stay without one.
    """
    result = list(utterances)
    unnamed_by_voice = defaultdict(list)
    for index, utterance in enumerate(utterances):
        if utterance.language is None:
            unnamed_by_voice[utterance.voice].append(index)
    for indices in unnamed_by_voice.values():
        languages = _languages_of([utterances[index].text for index in indices])
        for index, language in zip(indices, languages, strict=True):
            result[index] = utterances[index].model_copy(update={"language": language})
    return result


def _languages_of(texts: list[str]) -> list[str | None]:
    languages = [east_asian_language(text) for text in texts]
    # A Japanese sentence may happen to have no kana, and then it looks Chinese.
    if languages.count("ja") > languages.count("zh"):
        languages = ["ja" if language == "zh" else language for language in languages]
    other_texts = [text for text, language in zip(texts, languages, strict=True) if not language]
    if _is_english(" ".join(other_texts)):
        languages = [language or "en" for language in languages]
    return languages


def east_asian_language(text: str) -> str | None:
    for script, language in (_HANGUL, "ko"), (_KANA, "ja"), (_HAN, "zh"):
        if script.search(text):
            return language
    return None


def _is_english(text: str) -> bool:
    words = _WORD.findall(text.lower())
    english_words = [word for word in words if _ENGLISH_WORD.fullmatch(word)]
    return len(english_words) > _MIN_ENGLISH_SHARE * len(words)
