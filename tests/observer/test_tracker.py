"""The tracker on Flite's speech, which the shipped head has never heard."""

import random
import re
from dataclasses import asdict
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from observer import Tracker
from observer.corpus import read_corpus
from observer.errors import HeadError
from observer.evaluation.replay import replay
from observer.models.head import load_head
from tests.support.flite import flite_speech, onset_errors, tokens_in, tracking
from tests.support.texts import ENGLISH_REPLIES

STORED = Path(__file__).parent / "stored"
DOCS = Path(__file__).parents[2] / "docs/tracker.md"
FIRST, SECOND, THIRD = ENGLISH_REPLIES[:3]
OTHER_TEXT = " ".join(ENGLISH_REPLIES[3:])
SHORT = "Pay $42 by noon, or call us."


@cache
def tokens_of(text):
    return tokens_in(*flite_speech(text))


def tracked(text, tokens):
    tracker = tracking(text)
    tracker.add_tokens(tokens)
    tracker.end_audio()
    return tracker


def untimed(tracker):
    return " ".join(word.text for word in tracker.words() if word.start is None)


def test_the_example_in_the_docs_agrees_with_wav2vec2(tmp_path, monkeypatch, capsys):
    example = re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    text = f"{SHORT} {FIRST}"
    samples, rate = flite_speech(text)
    soundfile.write(tmp_path / "speech.wav", samples, rate)
    monkeypatch.chdir(tmp_path)
    exec(example.replace(SHORT, text), {})

    words, starts, _ = zip(*map(str.split, capsys.readouterr().out.splitlines()), strict=True)
    assert list(words) == text.split()
    errors = onset_errors(list(map(float, starts)), text, samples, rate)
    assert np.mean(np.abs(errors) <= 0.12) >= 0.9


@pytest.mark.parametrize("share_of_text", [0, 0.3, 0.6, 1])
def test_the_order_and_the_sizes_of_the_pieces_do_not_matter(share_of_text):
    text = f"**{FIRST}** {SHORT}\n"
    tokens = tokens_of(FIRST) + tokens_of(SHORT)
    rng = random.Random(0)
    tracker = Tracker()
    cursors = []
    characters_sent = 0
    tokens_sent = 0
    while characters_sent < len(text) or tokens_sent < len(tokens):
        size = rng.randint(1, 9)
        is_turn_of_text = rng.random() < share_of_text and characters_sent < len(text)
        if is_turn_of_text or tokens_sent >= len(tokens):
            tracker.add_text(text[characters_sent : characters_sent + size])
            characters_sent += size
        else:
            tracker.add_tokens(tokens[tokens_sent : tokens_sent + size])
            tokens_sent += size
        cursors.append(tracker.cursor)
    tracker.end_text()

    words = tracker.words()
    assert words == tracked(text, tokens).words()
    assert [text[slice(*word.span)] for word in words] == text.split()
    assert all(a.start < a.end <= b.start for a, b in pairwise(words))
    assert cursors == sorted(cursors)
    assert tracker.cursor == len(text)


def test_audio_in_chunks_gives_what_it_gives_whole():
    samples, rate = flite_speech(SHORT)
    tracker = tracking(SHORT)
    for chunk in np.split(samples, [0, 1, 700, 701, 9000, 9100, 30_001]):
        tracker.add_audio(chunk, rate)
        assert all(word.end <= tracker.seconds for word in tracker.words())
    tracker.end_audio()
    assert tracker.words()[:-1] == tracked(SHORT, tokens_of(SHORT)).words()[:-1]


@pytest.mark.parametrize(
    ("rate", "convert"),
    [
        (8000, lambda samples: (samples * 32767).astype(np.int16)),
        (44_100, lambda samples: np.stack([samples, samples], axis=1).astype(np.float64)),
        (16_000.0, lambda samples: samples[None] / 100),
    ],
    ids=["telephone", "stereo", "quiet"],
)
def test_any_form_of_audio_gives_about_the_same_times(rate, convert):
    samples, own_rate = flite_speech(SHORT)
    tracker = tracking(SHORT, language="en-US")
    tracker.add_audio(convert(soxr.resample(samples, own_rate, rate)), rate)
    expected = [word.start for word in tracked(SHORT, tokens_of(SHORT)).words()]
    assert [word.start for word in tracker.words()] == pytest.approx(expected, abs=0.12)


def test_the_cursor_follows_live_and_heard_agrees_with_the_words():
    whole = tracked(SHORT, tokens_of(SHORT))
    pay, amount, by, *_ = whole.words()
    assert whole.heard(0).unheard == SHORT
    assert whole.heard(1e9).heard == SHORT
    assert asdict(whole.heard(by.start - 0.3)) == {
        "heard": "Pay ",
        "partial": "$42",
        "unheard": " by noon, or call us.",
        "heard_plain": "Pay ",
        "partial_spoken": "forty-two",
    }

    live = Tracker()
    live.add_text(SHORT)
    live.add_tokens(tokens_of(SHORT)[: round((by.start + 0.08) / 0.08)])
    assert live.words()[:2] == [pay, amount]
    assert SHORT[: live.cursor] in ("Pay $42", "Pay $42 ", "Pay $42 by")


@pytest.mark.parametrize("skipped", ["Bring a warm coat and gloves.", OTHER_TEXT], ids=len)
def test_text_that_speech_skips_has_no_times(skipped):
    tracker = tracked(f"{FIRST} {skipped} {THIRD}", tokens_of(FIRST) + tokens_of(THIRD))
    subtitles = " ".join(cue.text for cue in tracker.subtitle_cues())
    assert untimed(tracker) == skipped
    assert subtitles.split() == f"{FIRST} {THIRD}".split()


def test_text_that_speech_never_reaches_is_unheard():
    tracker = tracked(f"{FIRST} {SECOND}", tokens_of(FIRST))
    assert untimed(tracker) == SECOND
    assert tracker.heard().heard == FIRST
    assert tracker.cursor == len(FIRST)


@pytest.mark.parametrize("text", ["Hi.", "It runs on a GPU.", "Go to www.abc.com.", "Call 911."])
def test_a_brief_text_is_found_in_its_speech_and_not_in_silence(text):
    assert untimed(tracked(text, tokens_of(text))) == ""
    assert untimed(tracked(text, tokens_in(np.zeros(24_000), 24_000))) == text


def test_the_wrong_text_has_next_to_no_times():
    words = tracked(OTHER_TEXT, tokens_of(FIRST) + tokens_of(SECOND)).words()
    assert [word.text for word in words] == OTHER_TEXT.split()
    assert sum(word.start is not None for word in words) <= 2


@pytest.mark.parametrize("kind", ["silence", "speech"])
def test_sound_that_is_not_in_the_text_only_delays_the_words(kind):
    stray = tokens_in(np.zeros(48_000), 24_000) if kind == "silence" else tokens_of(THIRD)
    stray = stray + stray[-1:] * 150
    text = f"{FIRST} {SECOND}"
    plain = tracked(text, tokens_of(FIRST) + tokens_of(SECOND)).words()
    delayed = tracked(text, stray + tokens_of(FIRST) + stray + tokens_of(SECOND)).words()
    delay = len(stray) * 0.08
    expected = [word.start + delay * (1 if word.span[0] < len(FIRST) else 2) for word in plain]
    assert [word.start for word in delayed] == pytest.approx(expected, abs=0.12)


def test_a_long_text_that_repeats_itself_is_followed_to_its_end():
    words = tracked(" ".join([FIRST] * 30), tokens_of(FIRST) * 30).words()
    starts = np.array([word.start for word in words], float).reshape(30, -1)
    assert np.diff(starts, axis=0) == pytest.approx(len(tokens_of(FIRST)) * 0.08, abs=0.12)


@pytest.mark.parametrize("text", ["", " \n", "**", "🙂"])
def test_a_text_with_nothing_to_say_has_passed(text):
    tracker = tracked(text, tokens_of(SHORT))
    assert tracker.cursor == len(text)
    assert tracker.heard().unheard == ""


def test_a_local_head_goes_where_the_observer_does_as_its_text_grows():
    path = STORED / "local.v1.pt"
    (utterance, *_) = read_corpus([STORED / "corpus.v1.jsonl"])
    text = " ".join([utterance.text] * 200)
    tokens = utterance.tokens * 3
    tracker = Tracker("en", head=path)
    tracker.add_text(text[:500])
    tracker.add_tokens(tokens[:10])
    assert tracker.cursor < 500
    tracker.add_text(text[500:])
    tracker.add_tokens(tokens[10:])
    tracker.end_audio()

    longer = utterance.model_copy(update={"text": text, "tokens": tokens})
    reached = replay(load_head(path), [longer])[0].cursor[-1]
    assert 0 < tracker.cursor <= reached <= len(text) - len(tracker.heard().unheard)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda t: t.add_text(b"hi"), TypeError, "str"),
        (lambda t: (t.end_text(), t.add_text("more")), ValueError, "text has ended"),
        (lambda t: (t.end_audio(), t.add_tokens([1])), ValueError, "audio has ended"),
        (lambda t: t.add_audio(b"\0\0", 16_000), TypeError, "floats"),
        (lambda t: t.add_audio(np.zeros((2, 500)), 16_000), ValueError, "shape"),
        (lambda t: t.add_audio(np.array([np.nan]), 16_000), ValueError, "not finite"),
        (lambda t: t.add_audio(np.array([9000.0]), 16_000), ValueError, "far beyond"),
        (lambda t: t.add_audio(np.zeros(9), 16), ValueError, "in Hz"),
        (lambda t: t.add_tokens([2048]), ValueError, "0 to 2047"),
        (lambda t: (t.add_tokens([1]), t.add_audio(np.zeros(9), 8000)), ValueError, "had tokens"),
        (lambda t: t.heard(-1), ValueError, "0 or more"),
        (lambda _: Tracker("ru"), HeadError, "cannot follow"),
        (lambda _: Tracker(head="missing.pt"), HeadError, "cannot read"),
    ],
)
def test_misuse_is_named(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(Tracker())
