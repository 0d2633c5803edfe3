"""Which head follows a segment, and what is claimed for it."""

import os
from dataclasses import replace

import pytest
import torch

from observer.default_heads import DefaultHead
from observer.models.belief import BeliefHead
from observer.models.head import About, Head, load_head, save_head
from tests.support.client import FIREHOSE
from tests.support.scripted import FRAME, TOKENS, VOICE, write_head
from tests.support.serving import serving


def install_belief_head(folder, language, seed=0):
    """An untrained head that is validated for the scripted voice in one language."""
    torch.manual_seed(seed)
    model = BeliefHead(TOKENS, labels=27, rate=0.8, lookahead=1, width=8, key_size=4)
    vocab = {f"en:{chr(96 + id)}": id for id in range(1, 27)}
    about = About(
        matcher="belief", vocab=vocab, codec="scripted", voices=[VOICE], languages=[language]
    )
    path = folder / f"{language}.pt"
    save_head(Head(model, about), path)
    os.utime(path, (seed, seed))


def qualities(client):
    """Each segment's quality, at its last anchor."""
    events = (event for event in client.events if event["type"] == "text_progress")
    return list({each["segment_id"]: each["meta"]["progress_quality"] for each in events}.values())


def test_under_auto_quality_follows_each_segments_language(backbone, tmp_path):
    install_belief_head(tmp_path, "en")
    backbone.info = replace(backbone.info, autoregressive=False)
    with serving(lambda _: backbone, text_progress={"heads_dir": tmp_path}) as server:
        with server.call() as client:
            client.speak(["This is it. Ich habe Hunger. 你好。The end."])
    assert qualities(client) == ["aligned", "unvalidated", "rough", "aligned"]


@pytest.mark.parametrize("language", ["nl", "pl", "sv", "tr", "cs", "vi"])
def test_a_head_is_used_in_the_language_that_it_was_calibrated_for(backbone, tmp_path, language):
    install_belief_head(tmp_path, language)
    backbone.info = replace(backbone.info, languages=[language], autoregressive=False)
    with serving(lambda _: backbone, text_progress={"heads_dir": tmp_path}) as server:
        with server.call() as client:
            client.speak(["Dzień dobry."])
        voices = server.get("/v1/capabilities").json()["native_cursor"]["voices"]
    assert qualities(client) == [voices["ada"]["progress_quality"]] == ["aligned"]


def test_a_default_head_that_names_no_voice_is_unvalidated(backbone, tmp_path):
    head = load_head(write_head(tmp_path / "head.bin"))
    head.about.voices = []
    sha256 = save_head(head, head.path)
    backbone.info = replace(backbone.info, default_head=DefaultHead(lambda: head.path, sha256))
    backbone.faults.append(lambda tokens: tokens[:3])
    with serving(lambda _: backbone) as server, server.call() as client:
        client.speak(["The gate is closed. "])
    assert (qualities(client), client.samples) == (["unvalidated"], 3 * FRAME)


def test_two_heads_in_one_batch_each_give_what_they_give_alone(backbone, tmp_path):
    write_head(tmp_path / "en.pt")
    install_belief_head(tmp_path, "de")
    backbone.info = replace(backbone.info, autoregressive=False)
    batch_sizes = set()
    step = backbone.step
    backbone.step = lambda slots, urgent: batch_sizes.add(len(slots)) or step(slots, urgent)
    text = "abcd efgh ijkl mnop " * 30

    def begin(client, language):
        client.send("start", config=FIREHOSE | {"language": language})
        client.send("text", text=text)
        client.send("end")

    def positions(client):
        client.finish()
        return [float(anchor["native_position"]) for anchor in client.anchors]

    with serving(lambda _: backbone, text_progress={"heads_dir": tmp_path}) as server:
        with server.call() as english, server.call() as german:
            begin(english, "en")
            english_alone = positions(english)
            begin(german, "de")
            german_alone = positions(german)
            begin(english, "en")
            begin(german, "de")
            assert positions(english) == pytest.approx(english_alone, abs=1e-3)
            assert positions(german) == pytest.approx(german_alone, abs=1e-3)
    assert 2 in batch_sizes and english_alone != german_alone
