"""Text to phonemes through piper-tts, and mostly through espeak, the C library that it carries.

espeak's state is global: starting it twice, or calling it from two threads, corrupts its memory.
piper-tts keeps one instance behind a lock, so every model in the process goes through that.

piper-tts is GPL, so this module is imported only by a voice that is to speak.
"""

import regex
from piper import PiperConfig, PiperVoice
from piper.config import PhonemeType
from platformdirs import user_cache_path

from server.backbones.letter_names import mark_letters

# espeak recites the names of ornaments, and piper-tts takes text in double brackets for phonemes.
_ORNAMENTS_AND_BRACKETS = r"[[^\w\p{P}\p{Sc}+=°]\[\]]+"
# espeak joins "a.b.c" into one word, and a long one overruns its buffer.
_STOP_BETWEEN_WORDS = r"(?<=\p{L}\W*)\.(?=\W*\w)"
_UNSAFE = regex.compile(f"{_ORNAMENTS_AND_BRACKETS}|{_STOP_BETWEEN_WORDS}", regex.V1)


def text_frontend(config: PiperConfig) -> PiperVoice:
    """The part of a Piper voice that reads text. It has no model, and cannot speak."""
    return PiperVoice(session=None, config=config, download_dir=user_cache_path("nativecursor"))


def ipa_frontend(espeak_voice: str) -> PiperVoice:
    """A frontend that gives espeak's own IPA, one code point at a time."""
    config = PiperConfig(
        espeak_voice=espeak_voice,
        phoneme_type=PhonemeType.ESPEAK,
        phoneme_id_map={},
        num_symbols=0,
        num_speakers=0,
        sample_rate=0,
    )
    return text_frontend(config)


def phonemize(frontend: PiperVoice, text: str) -> list[str]:
    """Spaces between words, and the marks that end clauses, count as phonemes."""
    if _reads_english(frontend.config):
        text = mark_letters(text)
    phonemes: list[str] = []
    for index, sentence in enumerate(frontend.phonemize(_UNSAFE.sub(" ", text))):
        phonemes += [" ", *sentence] if index else sentence
    return phonemes


def _reads_english(config: PiperConfig) -> bool:
    """Whether espeak spells the text, as English. Some voices take letters as they are."""
    language = config.espeak_voice.partition("-")[0]
    return config.phoneme_type is PhonemeType.ESPEAK and language == "en"
