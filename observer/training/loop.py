"""Trains a head on recorded utterances."""

import copy
import math
import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from tqdm import tqdm

from observer.corpus import Utterance
from observer.errors import CorpusError
from observer.evaluation.validation import split_for_validation, validated
from observer.labels import Labels
from observer.models.belief import BeliefHead
from observer.models.head import ALPHABETS, FORMAT_VERSION, MAX_LOOKAHEAD, About, Head, Matcher
from observer.models.local import LocalHead
from observer.training.aligners.hmm import with_units
from observer.training.augmentation import Augmenter
from observer.training.batches import Batch, Example, batch_indices
from observer.training.belief_loss import belief_loss
from observer.training.codebook import codebook_added
from observer.training.languages import with_languages
from observer.training.local_loss import local_loss
from observer.training.optimizer import Optimizer
from observer.training.token_vectors import vectors_from_context

BATCH_FRAMES = 1000
LEARNING_RATE = 3e-3
_ADAPTATION_LEARNING_RATE = LEARNING_RATE / 10
_DEFAULT_LOOKAHEAD_MS = 80

# By default, training stops at whichever of these comes first. That takes minutes on two cores.
_MAX_EPOCHS = {"belief": 25, "local": 12}
_MAX_FRAMES = {"belief": 2_400_000, "local": 1_400_000}

_FIRST_RESTART_LOGIT = -6  # A new belief head takes restarts to be rare.


def train(
    utterances: Sequence[Utterance],
    codebook: Tensor | None = None,
    matcher: Matcher = "belief",
    lookahead: int | None = None,
    epochs: int | None = None,
    seed: int = 0,
    start_from: Head | None = None,
) -> Head:
    """Train on most of the utterances, and validate on the rest.

    `codebook` has the codec's own vector for each token. `lookahead` is in frames.
    """
    torch.manual_seed(seed)
    num_tokens = _vocabulary_size(utterances, codebook)
    if start_from:
        head = Head(copy.deepcopy(start_from.model), start_from.about)
    else:
        about = new_about(utterances, matcher, lookahead)
        head = Head(new_network(about, num_tokens), about)

    for_training, held_out = split_for_validation(with_languages(utterances))
    if codebook is None:
        codebook = vectors_from_context(for_training, num_tokens)
    aligned = with_units(for_training, num_tokens, codebook, seed)
    examples = [Example.of(utterance, head) for utterance in aligned]
    epochs = epochs or _default_epochs(head.about.matcher, examples)
    _fit(head, examples, codebook, epochs, seed, is_new=start_from is None)
    return validated(head, held_out, voices={utterance.voice for utterance in utterances})


def _fit(
    head: Head,
    examples: list[Example],
    codebook: Tensor | None,
    epochs: int,
    seed: int,
    is_new: bool,
) -> None:
    model = head.model.train().requires_grad_(True)
    rng = random.Random(seed)
    augmenter = None
    if isinstance(model, BeliefHead):  # The published recipe has no augmentation.
        augmenter = Augmenter(model.tokens, codebook, head.about.native_frame_us / 1000, seed)

    with codebook_added(model.trunk.emb[0], codebook, is_new):
        optimizer = Optimizer(model, LEARNING_RATE if is_new else _ADAPTATION_LEARNING_RATE)
        progress_bar = tqdm(range(epochs), "training", unit="epoch", disable=None)
        for epoch in progress_bar:
            varied = augmenter.epoch(examples) if augmenter else examples
            batches = batch_indices([len(each.tokens) for each in varied], BATCH_FRAMES, rng)
            for step, indices in enumerate(batches):
                loss = _loss(model, Batch.of([varied[index] for index in indices]))
                optimizer.step(loss, progress=(epoch + step / len(batches)) / epochs)
            progress_bar.set_postfix(loss=f"{loss.item():.3f}")
    model.eval().requires_grad_(False)


def _loss(model: LocalHead | BeliefHead, batch: Batch) -> Tensor:
    if isinstance(model, LocalHead):
        return local_loss(model, batch)
    return belief_loss(model, batch)


def _vocabulary_size(utterances: Sequence[Utterance], codebook: Tensor | None) -> int:
    highest_token = max(max(utterance.tokens) for utterance in utterances)
    if codebook is None:
        return highest_token + 1
    if highest_token >= len(codebook):
        raise CorpusError(f"{utterances[0].codec} has no token {highest_token}")
    return len(codebook)


def _default_epochs(matcher: Matcher, examples: Sequence[Example]) -> int:
    num_frames = sum(len(example.tokens) for example in examples)
    return min(_MAX_EPOCHS[matcher], math.ceil(_MAX_FRAMES[matcher] / num_frames))


def new_about(utterances: Sequence[Utterance], matcher: Matcher, lookahead: int | None) -> About:
    labels = [name for each in utterances for name in Labels(each.text, ALPHABETS[matcher]).names]
    if not labels:
        raise CorpusError(f"the corpus has no text that the {matcher} matcher can follow")
    frame_ms = utterances[0].frame_ms
    if lookahead is None:
        lookahead = min(round(_DEFAULT_LOOKAHEAD_MS / frame_ms), MAX_LOOKAHEAD)
    return About(
        format_version=FORMAT_VERSION,
        matcher=matcher,
        vocab={name: id for id, name in enumerate(sorted(set(labels)), start=1)},
        right_context=lookahead,
        rate_labels_per_frame=len(labels) / sum(len(each.tokens) for each in utterances),
        native_frame_us=round(frame_ms * 1000),
        codec=utterances[0].codec,
    )


def new_network(about: About, num_tokens: int) -> LocalHead | BeliefHead:
    num_labels = len(about.vocab) + 1  # With the blank.
    rate = about.rate_labels_per_frame
    model: LocalHead | BeliefHead
    if about.matcher == "local":
        model = LocalHead(num_tokens, num_labels, rate, about.right_context)
        nn.init.normal_(model.off_emb.weight, std=0.3)
    else:
        model = BeliefHead(
            num_tokens, num_labels, rate, about.right_context, width=160, key_size=32
        )
        nn.init.normal_(model.shape_emb.weight, std=0.1)
        for projection in model.live, model.late[-1]:
            nn.init.constant_(projection.get_parameter("bias")[:1], _FIRST_RESTART_LOGIT)
    nn.init.normal_(model.trunk.out.weight, std=0.2)
    return model
