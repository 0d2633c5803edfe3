import gzip
import json

import pytest

from observer.corpus import append_to_corpus, read_corpus, resume_corpus
from observer.errors import CorpusError
from tests.observer.synthetic import CYRILLIC, utterances

BOTH_KINDS = pytest.mark.parametrize("name", ["corpus.jsonl", "corpus.jsonl.gz"])


def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path):
    expected = utterances(3)
    lines = [each.model_dump_json() for each in expected]
    untidy = ("\ufeff" + "\r\n\r\n".join(lines) + "\r\n  ").encode()
    plain = tmp_path / "a.jsonl"
    plain.write_bytes(untidy)
    gzipped = tmp_path / "b.jsonl.gz"
    gzipped.write_bytes(gzip.compress(untidy))
    assert read_corpus([plain, gzipped]) == expected * 2
    assert resume_corpus(plain) == resume_corpus(gzipped) == expected


@pytest.mark.parametrize(("tag", "code"), [("nl", "nl"), ("PT_br", "pt"), ("auto", None)])
def test_a_language_is_kept_as_its_code(tag, code):
    assert utterances(1, language=tag)[0].language == code


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"tokens": [-1]}, "line 2, tokens, 0"),
        ({"units": [(0, 999, 0.0, 1.0)]}, "line 2: .*outside the text"),
        ({"units": None}, "line 2: no `units`"),
        ({"frame_ms": 40.0}, "one codec"),
    ],
)
def test_a_bad_line_is_named(tmp_path, change, complaint):
    (good,) = utterances(1)
    path = tmp_path / "corpus.jsonl"
    append_to_corpus(path, good)
    append_to_corpus(path, good.model_copy(update=change))
    with pytest.raises(CorpusError, match=complaint):
        read_corpus([path], need_units=True)


@pytest.mark.parametrize("read", [resume_corpus, lambda path: read_corpus([path])])
def test_any_damage_to_a_gzipped_corpus_is_an_error_that_names_it(tmp_path, read):
    path = tmp_path / "corpus.jsonl.gz"
    for utterance in utterances(9):
        append_to_corpus(path, utterance)
    intact = path.read_bytes()
    for index in range(12, 120, 4):
        damaged = intact[:index] + b"\xff\xff\xff" + intact[index + 3 :]
        path.write_bytes(damaged)
        with pytest.raises(CorpusError, match=path.name):
            read(path)
        assert path.read_bytes() == damaged


@BOTH_KINDS
def test_a_corpus_that_was_cut_at_any_byte_can_be_resumed(tmp_path, name):
    first, cut_short, added = utterances(3, alphabet=CYRILLIC, units=False)
    path = tmp_path / name
    append_to_corpus(path, first)
    first_size = path.stat().st_size
    append_to_corpus(path, cut_short)
    whole = path.read_bytes()
    for size in range(first_size, len(whole)):
        path.write_bytes(whole[:size])
        kept = resume_corpus(path)
        assert kept in ([first], [first, cut_short])
        append_to_corpus(path, added)
        assert read_corpus([path]) == [*kept, added]


@BOTH_KINDS
def test_a_last_record_without_a_newline_is_kept_apart_from_the_next(tmp_path, name):
    first, second = utterances(2)
    path = tmp_path / name
    line = first.model_dump_json().encode()
    path.write_bytes(gzip.compress(line) if name.endswith(".gz") else line)
    assert resume_corpus(path) == [first]
    append_to_corpus(path, second)
    assert read_corpus([path]) == [first, second]


@BOTH_KINDS
@pytest.mark.parametrize("content", ["My notes", '{"title": "My no', 'My notes\n{"voice": "'])
def test_a_file_that_is_not_a_corpus_is_never_mended(tmp_path, name, content):
    path = tmp_path / name
    path.write_text(content)
    with pytest.raises(CorpusError):
        resume_corpus(path)
    assert path.read_text() == content


def test_another_tools_use_of_a_newer_key_is_ignored(tmp_path):
    (utterance,) = utterances(1)
    path = tmp_path / "corpus.jsonl"
    path.write_text(json.dumps(utterance.model_dump() | {"audio": {"rate": 8000}, "source": 3}))
    assert read_corpus([path]) == [utterance]
