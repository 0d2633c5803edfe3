"""Which revision each download asks for."""

import pytest
import torch
from huggingface_hub import constants, snapshot_download

from observer import hub
from observer.audio import mimi_checkpoint
from server.backbones.piper import voices
from server.errors import SetupError

PINNED = "a" * 40
NEWER = "b" * 40


@pytest.fixture
def cached_repository(tmp_path, monkeypatch):
    """A cache with two revisions of a repository, and no connection."""

    def offline(*arguments, **options):
        return snapshot_download(*arguments, **options | {"local_files_only": True})

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "snapshot_download", offline)
    repository = tmp_path / "models--someone--model"
    for revision in PINNED, NEWER:
        snapshot = repository / "snapshots" / revision
        snapshot.mkdir(parents=True)
        (snapshot / "weights").write_text(revision)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(NEWER)
    return "someone/model"


@pytest.mark.parametrize(("revision", "expected"), [(PINNED, PINNED), (None, NEWER)])
def test_a_cached_revision_needs_no_connection(cached_repository, revision, expected):
    folder = hub.fetch(cached_repository, ["weights"], revision)
    assert (folder / "weights").read_text() == expected


def test_another_revision_never_stands_in_for_a_pinned_one(cached_repository):
    with pytest.raises(SetupError, match="cannot download someone/model"):
        hub.fetch(cached_repository, ["weights"], "c" * 40)


def test_the_defaults_are_pinned_and_other_voices_are_not(tmp_path, monkeypatch):
    downloaded_revisions = []

    def download(repository, revision, local_files_only=False, allow_patterns=()):
        if local_files_only:
            raise FileNotFoundError
        downloaded_revisions.append(revision)
        for name in allow_patterns:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        return tmp_path

    monkeypatch.setattr(hub, "snapshot_download", download)
    mimi_checkpoint.mimi_weights(torch.device("cpu"))
    voices.find_voice(voices.DEFAULT_VOICE)
    voices.find_voice("de_DE-thorsten-high")
    assert downloaded_revisions == [mimi_checkpoint.REVISION, voices.REVISION, None]
