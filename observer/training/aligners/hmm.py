"""Finds word times for utterances that have none, from their tokens and text alone.

A hidden Markov model says which tokens each letter emits, and is trained on the sum over all
alignments. It has to be generative: a model that saw the tokens around a frame could settle on any
constant shift.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from tqdm import tqdm

from observer.corpus import Utterance
from observer.labels import is_syllable
from observer.training.batches import PADDING, Integers, batch_indices, padded
from observer.training.codebook import standardized
from observer.training.optimizer import Optimizer
from observer.word_shapes import Gap, gap_after

_WIDTH = 48
_NUM_JUMPS = 5  # A frame moves on by 0 to 4 states.
_TRAINING_STEPS = 700
_BATCH_FRAMES = 1000
_LEARNING_RATE = 0.01

_SHARE_WITHOUT_CONTEXT = 0.4
"""For this share of training a letter ignores its neighbours, while the alignment takes shape."""

_LOG_ZERO = -1e4  # Minus infinity would make the gradients NaN.
_SILENCE = 0  # The id of the symbol for a pause.


class _Word(NamedTuple):
    text_start: int
    text_end: int
    first_state: int
    end_state: int


class _Chain(NamedTuple):
    """An utterance's states: its letters, with silence at both ends and at punctuation."""

    symbols: Integers  # [states] The id of the letter, or of the silence, that each one stands for.
    words: list[_Word]


class _Batch(NamedTuple):
    symbols: Tensor  # [rows, states], padded with PADDING.
    tokens: Tensor  # [rows, frames], padded with PADDING.


class _HiddenMarkovModel(nn.Module):
    """A state emits the tokens whose vectors are like its symbol's vector."""

    def __init__(self, num_symbols: int, num_tokens: int, codebook: Tensor | None) -> None:
        super().__init__()
        self.codebook = None if codebook is None else standardized(codebook)
        token_size = num_tokens if codebook is None else codebook.shape[1]
        self.token_projection = nn.Linear(token_size, _WIDTH, bias=False)
        self.token_bias = nn.Parameter(torch.zeros(num_tokens))
        self.symbol_vectors = nn.Parameter(torch.zeros(num_symbols, _WIDTH))

        # What a symbol's two neighbours add to its vector. At first they add nothing.
        self.context_embedding = nn.Sequential(nn.Embedding(num_symbols, _WIDTH), nn.Dropout(0.1))
        self.context_mixer = nn.Sequential(
            nn.Linear(3 * _WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )
        nn.init.zeros_(self.context_mixer[-1].get_parameter("weight"))

        # [symbols, jumps]. At first, a jump of one state is the likeliest.
        first_logits = -0.7 * (torch.arange(_NUM_JUMPS) - 1.0).abs()
        self.jump_logits = nn.Parameter(first_logits.repeat(num_symbols, 1))

    def emissions(self, batch: _Batch, use_context: bool) -> Tensor:
        """[rows, frames, states]: the log probability of each frame's token in each state."""
        token_vectors = self._token_vectors()
        vectors, vector_index = self._state_vectors(batch.symbols.clamp(min=0), use_context)
        table = F.linear(vectors, token_vectors, self.token_bias).log_softmax(dim=1)
        cells = vector_index[:, None] * table.shape[1] + batch.tokens.clamp(min=0)[..., None]
        return table.take(cells).masked_fill(batch.symbols[:, None] == PADDING, _LOG_ZERO)

    def log_likelihood(self, emissions: Tensor, batch: _Batch) -> Tensor:
        """[rows]: the log probability of the tokens, over all paths through the chain.

        A path may leave out the silence at either end.
        """
        rows, num_states = batch.symbols.shape
        states = torch.arange(num_states)
        leaving = self.jump_logits.log_softmax(1)[batch.symbols.clamp(min=0)]
        by_jump = [
            F.pad(leaving[..., jump], (jump, 0))[:, :num_states] for jump in range(_NUM_JUMPS)
        ]
        arriving = torch.stack(by_jump[::-1], dim=1)  # [rows, jumps, states], the longest first.

        # For each frame, [rows, states]: the log probability of all paths that end in each state.
        paths = [emissions[:, 0] + _LOG_ZERO * (states > 1)]
        for emitted in emissions.unbind(1)[1:]:
            previous = F.pad(paths[-1], (_NUM_JUMPS - 1, 0), value=_LOG_ZERO)
            sources = previous.unfold(1, num_states, 1)  # [rows, jumps, states]
            paths.append((sources + arriving).logsumexp(dim=1) + emitted)

        frame_counts = (batch.tokens != PADDING).sum(dim=1)
        state_counts = (batch.symbols != PADDING).sum(dim=1, keepdim=True)
        whole_paths = torch.stack(paths)[frame_counts - 1, torch.arange(rows)]
        ends_too_soon = states < state_counts - 2
        return (whole_paths + _LOG_ZERO * ends_too_soon).logsumexp(dim=1)

    def _token_vectors(self) -> Tensor:
        """[tokens, width]"""
        if self.codebook is None:
            # Each token has a vector of its own. Scaling them up makes them learn faster.
            return 16 * self.token_projection.weight.T
        return self.token_projection(self.codebook)

    def _state_vectors(self, symbols: Tensor, use_context: bool) -> tuple[Tensor, Tensor]:
        """The distinct vectors, [n, width], and which of them each state has, [rows, states]."""
        if not use_context:
            distinct, index = symbols.unique(return_inverse=True)
            return self.symbol_vectors[distinct], index
        trigrams = F.pad(symbols, (1, 1)).unfold(1, 3, 1)  # [rows, states, 3]
        distinct, index = trigrams.flatten(0, 1).unique(dim=0, return_inverse=True)
        own_vectors = self.symbol_vectors[distinct[:, 1]]
        context = self.context_mixer(self.context_embedding(distinct).flatten(1))
        return own_vectors + 0.2 * context, index.view_as(symbols)


def with_units(
    utterances: Sequence[Utterance], num_tokens: int, codebook: Tensor | None, seed: int
) -> list[Utterance]:
    """The utterances, with `units` filled in where they had none."""
    aligned = list(utterances)
    if all(utterance.units is not None for utterance in utterances):
        return aligned

    rng = random.Random(seed)
    symbol_ids: dict[str, int] = {}
    chains = [_chain_of(utterance, symbol_ids) for utterance in utterances]
    lengths = [len(utterance.tokens) for utterance in utterances]
    model = _HiddenMarkovModel(len(symbol_ids) + 1, num_tokens, codebook)

    def batch_of(indices: list[int]) -> _Batch:
        return _Batch(
            symbols=padded([chains[index].symbols for index in indices], PADDING),
            tokens=padded([np.array(utterances[index].tokens) for index in indices], PADDING),
        )

    optimizer = Optimizer(model, _LEARNING_RATE)
    waiting: list[list[int]] = []
    for step in tqdm(range(_TRAINING_STEPS), "aligning", disable=None):
        if not waiting:
            waiting = batch_indices(lengths, _BATCH_FRAMES, rng)
        batch = batch_of(waiting.pop())
        use_context = step > _SHARE_WITHOUT_CONTEXT * _TRAINING_STEPS
        log_likelihood = model.log_likelihood(model.emissions(batch, use_context), batch)
        optimizer.step(-log_likelihood.sum() / _BATCH_FRAMES, step / _TRAINING_STEPS)

    model.eval()
    for indices in batch_indices(lengths, _BATCH_FRAMES, rng):
        all_durations = _state_durations(model, batch_of(indices))
        for index, durations in zip(indices, all_durations, strict=True):
            if utterances[index].units is None:
                aligned[index] = _with_word_times(utterances[index], chains[index], durations)
    return aligned


def _chain_of(utterance: Utterance, symbol_ids: dict[str, int]) -> _Chain:
    """Symbols that are new get the next ids in `symbol_ids`."""
    labels = utterance.labels
    symbols = [_SILENCE]
    words = []
    starts_word = True
    for name, end, shape in zip(labels.names, labels.ends, labels.shapes, strict=True):
        if starts_word:
            text_start = end - 1
            first_state = len(symbols)
        for symbol in _symbols_of(name):
            symbols.append(symbol_ids.setdefault(symbol, len(symbol_ids) + 1))
        gap = gap_after(shape)
        starts_word = gap != Gap.NONE
        if starts_word:
            words.append(_Word(text_start, end, first_state, len(symbols)))
        if gap >= Gap.CLAUSE:
            symbols.append(_SILENCE)
    if symbols[-1] != _SILENCE:
        symbols.append(_SILENCE)
    return _Chain(np.array(symbols), words)


def _symbols_of(label_name: str) -> list[str]:
    """A syllable is spelled out, so that rare ones learn from the rest.

    A letter sounds different as the first of its syllable, as the second, and as a later one.
    """
    if not is_syllable(label_name):
        return [label_name]
    return [f"{min(index, 2)}{letter}" for index, letter in enumerate(label_name)]


def _state_durations(model: _HiddenMarkovModel, batch: _Batch) -> Tensor:
    """[rows, states]: how many frames are expected in each state."""
    emissions = model.emissions(batch, use_context=True)
    # The gradient of the likelihood by the emissions is each frame's posterior over the states.
    (posterior,) = torch.autograd.grad(model.log_likelihood(emissions, batch).sum(), emissions)
    return posterior.sum(dim=1)


def _with_word_times(utterance: Utterance, chain: _Chain, durations: Tensor) -> Utterance:
    # A letter that is first heard in a frame began, on average, in the middle of it.
    onset_frames = F.pad(durations.cumsum(dim=0), (1, 0)) + 0.5
    onsets = (onset_frames * utterance.frame_ms / 1000).tolist()  # In seconds.
    units = [
        (word.text_start, word.text_end, onsets[word.first_state], onsets[word.end_state])
        for word in chain.words
    ]
    return utterance.model_copy(update={"units": units})
