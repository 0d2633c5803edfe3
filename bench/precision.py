"""What bfloat16 costs the Piper voice in sound and in the cursor, and what it gains in speed.

python -m bench.precision
"""

import time

import numpy as np
import torch

from observer.corpus import Utterance
from observer.default_heads import SHIPPED_HEAD
from observer.evaluation.metrics import score
from observer.evaluation.replay import replay
from observer.models.head import load_head
from server.backbones.base import Sampling, Style
from server.backbones.loading import load_backbone
from server.backbones.piper.voices import DEFAULT_MODEL, DEFAULT_VOICE
from server.session.text.segment_queue import spoken_segments
from server.settings import ModelSettings
from tests.support.speaking import speak
from tests.support.texts import ENGLISH_REPLIES, ENGLISH_WITH_NUMBERS


def speak_all(precision):
    """Prints the cost and the shipped head's error, and returns all the audio and tokens."""
    piper = load_backbone(ModelSettings(name=DEFAULT_MODEL, device="cpu", precision=precision))
    replies = ENGLISH_REPLIES + ENGLISH_WITH_NUMBERS
    texts = [text for reply in replies for text in spoken_segments(reply, "en", piper.info)]
    started = time.monotonic()
    speeches = [
        speak(piper, Style(DEFAULT_VOICE, "en", Sampling(seed=seed)), text)
        for seed, text in enumerate(texts)
    ]
    elapsed = time.monotonic() - started
    utterances = [
        Utterance(
            voice=DEFAULT_MODEL,
            codec=piper.info.codec,
            frame_ms=round(piper.info.frame_seconds * 1000),
            text=text,
            tokens=speech.tokens,
            units=speech.word_times,
        )
        for text, speech in zip(texts, speeches, strict=True)
    ]
    cursors = [each.cursor for each in replay(load_head(SHIPPED_HEAD.locate()), utterances)]
    tokens = np.concatenate([speech.tokens for speech in speeches])
    seconds = len(tokens) * piper.info.frame_seconds
    print(
        f"{precision}: {1000 * elapsed / seconds:.1f} ms for each of {seconds:.0f} s of speech, "
        f"live MAE {score(utterances, cursors).mae:.3f}"
    )
    return torch.cat([speech.audio for speech in speeches]), tokens


@torch.inference_mode()
def main():
    exact_audio, exact_tokens = speak_all("float32")
    audio, tokens = speak_all("auto")
    error = (audio - exact_audio).view(len(tokens), -1).std(dim=1)  # [frames]
    level = exact_audio.view(len(tokens), -1).std(dim=1)
    in_pauses = (level > 0) & (level < 0.002)
    print(
        f"{np.mean(tokens != exact_tokens):.1%} of tokens differ. The audio's error is "
        f"{20 * (level.norm() / error.norm()).log10():.0f} dB below the speech, "
        f"and in pauses at {20 * error[in_pauses].mean().log10():.0f} dBFS"
    )


if __name__ == "__main__":
    main()
