import pytest

from observer.errors import CorpusError
from observer.training.recordings import list_recordings

FIRST = '"Well, it is two; go'
SECOND = "Then we left the house."
QUOTED_FIRST = '"""Well, it is two; go"'

LISTS = [
    ("metadata.csv", f'a|"Well, it is 2; go|{FIRST}\nb|{SECOND}|{SECOND}'),
    ("metadata.csv", f"a|{FIRST}\nb|{SECOND}|{SECOND}"),
    ("metadata.csv", f"a|{FIRST}|\n||\nb.flac | {SECOND} |"),
    ("metadata.csv", f"a|narrator_one|{FIRST}\nb|narrator_one|{SECOND}"),
    ("metadata.csv", f'"a"|{QUOTED_FIRST}\n"b"|"{SECOND}"'),
    ("metadata.csv", f"a,{QUOTED_FIRST}\nb,{SECOND}"),
    ("metadata.csv", f"Transcription;File Name\n{QUOTED_FIRST};a.wav\n{SECOND};b.flac"),
    ("metadata.csv", f"a|{QUOTED_FIRST}\nb|{SECOND}"),
    ("metadata.csv", f"Session one, May\nid|text\na|{FIRST}\nb|{SECOND}"),
    ("train.txt", f"wavs\\a.wav|{FIRST}|0\nwavs/b.flac|{SECOND}|1"),
    ("dev.tsv", f"client_id\tpath\tsentence\nx\ta.wav\t{FIRST}\nx\tb.flac\t{SECOND}"),
    (
        "manifest.jsonl",
        f'{{"audio_filepath": "wavs/a.wav", "text": "\\{FIRST}", "duration": 1.5}}\n'
        f'{{"audio": {{"path": "b.flac"}}, "sentence": "{SECOND}"}}',
    ),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wavs").mkdir()
    (tmp_path / "wavs/a.wav").touch()
    (tmp_path / "wavs/b.flac").touch()
    return tmp_path


def as_windows_saves(text):
    return ("\ufeff\n" + text.replace("\n", "\n\n") + "\n \n").replace("\n", "\r\n").encode()


@pytest.mark.parametrize("save", [str.encode, as_windows_saves])
@pytest.mark.parametrize(("name", "content"), LISTS)
def test_each_kind_of_list_gives_the_same_recordings(folder, name, content, save):
    (folder / name).write_bytes(save(content))
    recordings = list_recordings(folder if name.startswith("m") else folder / name)
    assert [(each.audio, each.transcript, each.duration) for each in recordings] == [
        (folder / "wavs/a.wav", FIRST, None),
        (folder / "wavs/b.flac", SECOND, None),
    ]


def test_a_folder_is_read_through_links_once_and_without_hidden_folders(folder):
    (folder / "wavs/a.txt").write_text("One.")
    (folder / "set/.Trash").mkdir(parents=True)
    (folder / "set/.Trash/old.wav").touch()
    (folder / "set/anna").symlink_to(folder / "wavs")
    (folder / "set/loop").symlink_to(folder / "set")
    found = [each.audio for each in list_recordings(folder / "set")]
    assert found == [folder / "set/anna/a.wav", folder / "set/anna/b.flac"]


def test_a_folder_pairs_audio_with_text_of_the_same_name(folder):
    (folder / "wavs/a.txt").write_bytes(as_windows_saves("One\ntwo."))
    (folder / "wavs/._a.wav").touch()
    (folder / "take.2.MP3").touch()
    (folder / "take.2.TXT").write_text("Three.")
    (folder / "README.txt").write_text("Not a transcript.")
    found = {each.audio.name: each.transcript.split() for each in list_recordings(folder)}
    assert found == {"a.wav": ["One", "two."], "b.flac": [], "take.2.MP3": ["Three."]}


def test_a_manifest_may_give_a_language_and_a_part_of_a_file(folder):
    path = folder / "parts.json"
    path.write_text('{"audio": "a", "text": "Ja.", "lang": "nl-BE", "offset": 2, "duration": 0.5}')
    (recording,) = list_recordings(path)
    assert (recording.language, recording.offset, recording.duration) == ("nl", 2, 0.5)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [
        ("a.csv", b"a,One.\nb,Two, three.", "line 2: expected 2 fields"),
        ("a.csv", b'a,"One.\nb,Two.', "line 2: unexpected end"),
        ("a.csv", "a|Café.".encode("cp1252"), "save it as UTF-8"),
        ("a.csv", "a|One.".encode("utf-16-le"), "save it as UTF-8"),
        ("a.csv", b"", "no recordings with transcripts"),
        ("a.txt", b"Only a sentence.", "no recordings with transcripts"),
        ("a.wav", b"", "is one recording"),
        ("a.jsonl", b'\n["a.wav"]', "line 2: expected a JSON object"),
        ("a.jsonl", b'{"text": "One."}', "line 1: expected the name of an audio file"),
        ("a.jsonl", b'{"audio": "a", "words": "One."}', "line 1: expected a transcript"),
        ("a.jsonl", b'{"audio": "a", "text": "One.", "offset": -1}', "`offset` must be"),
    ],
)
def test_a_list_that_cannot_be_trusted_is_an_error(folder, name, content, complaint):
    (folder / name).write_bytes(content)
    with pytest.raises(CorpusError, match=complaint):
        list_recordings(folder / name)
