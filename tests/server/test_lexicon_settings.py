"""The lexicon in engine.yaml."""

from server.settings import load_settings


def test_keys_and_readings_stay_as_they_were_typed(tmp_path):
    file = tmp_path / "engine.yaml"
    file.write_text(
        "server: {port: 8010}\n"
        "lexicon:\n  NO: nitric oxide\n  ON: Ontario\n  401: four oh one\n  007: Bond\n"
        "  1.10: one ten\n  null: nul\n  nope: no\n  2024-01-01: 1\n  TM:\n"
    )
    settings = load_settings(file)
    assert settings.server.port == 8010
    assert settings.lexicon == {
        "NO": "nitric oxide",
        "ON": "Ontario",
        "401": "four oh one",
        "007": "Bond",
        "1.10": "one ten",
        "null": "nul",
        "nope": "no",
        "2024-01-01": "1",
        "TM": "",
    }
