"""Qwen's byte-level BPE, for text that is still arriving."""

import unicodedata
from bisect import bisect_right
from itertools import takewhile
from pathlib import Path

from tokenizers import Regex, models, pre_tokenizers

_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class BytePairTokenizer:
    """Knows no control tokens, so that one typed in the text stays text."""

    def __init__(self, folder: Path) -> None:
        vocab, merges = models.BPE.read_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
        self._model, self._tokens = models.BPE(vocab, merges), sorted(vocab)
        self._splitter = pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(_WORDS), "isolated"),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        )

    def encode(self, text: str) -> list[int]:
        return [id for word in self._words(text) for id in self._ids(word)]

    def stable(self, text: str) -> list[int]:
        body = text.rstrip()
        if not body or text[len(body) :][:1] not in "\r\n":  # A space has ended the last word.
            return self.encode(body)
        *ended, growing = self._words(body)
        # Whatever follows, some token will start where the rest of this word could begin one,
        # and the text before a token is encoded as it would be alone. What all of those
        # encodings agree on is safe, so a run of Chinese need not wait for its end.
        cuts = [cut for cut in range(len(growing)) if self._begins_longer_token(growing[cut:])]
        options = [self._ids(growing[:cut]) for cut in (*cuts, len(growing))]
        agreed = takewhile(lambda ids: len(set(ids)) == 1, zip(*options, strict=False))
        return [id for word in ended for id in self._ids(word)] + [ids[0] for ids in agreed]

    def _words(self, text: str) -> list[str]:
        normalized = unicodedata.normalize("NFC", text)
        return [word for word, _ in self._splitter.pre_tokenize_str(normalized)]

    def _ids(self, word: str) -> list[int]:
        return [token.id for token in self._model.tokenize(word)]

    def _begins_longer_token(self, start: str) -> bool:
        after = bisect_right(self._tokens, start)
        return after < len(self._tokens) and self._tokens[after].startswith(start)
