"""Trains every model on the same batches, with the same optimizer, for the same number of steps."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from bench.paper.cache import cached
from observer.corpus import Utterance
from observer.models.head import Head, Matcher
from observer.training.augmentation import Augmenter
from observer.training.batches import Batch, Example, batch_indices
from observer.training.codebook import codebook_added
from observer.training.loop import BATCH_FRAMES, LEARNING_RATE, new_about, new_network
from observer.training.optimizer import Optimizer


@dataclass(frozen=True)
class Recipe:
    name: str
    matcher: Matcher
    """The product's network that the model starts from."""
    loss: Callable[[Any, Batch], Tensor]
    ablation: Callable[[Any], None] | None = None
    """Changes that network in place."""
    baseline: Callable[[Any], Any] | None = None
    """Builds another model from that network's encoders."""
    lookahead: int = 1  # Frames.
    has_codebook: bool = True
    is_augmented: bool = False
    seeds: int = 1
    """How many times it is trained. Rows that are close to another get a second seed."""


@dataclass(frozen=True)
class Trainer:
    utterances: Sequence[Utterance]
    codebook: Tensor  # [tokens, size]
    steps: int
    folder: Path

    def head(self, recipe: Recipe, seed: int) -> Head:
        """Train the model, unless the folder has it already."""
        torch.manual_seed(seed)
        about = new_about(self.utterances, recipe.matcher, recipe.lookahead)
        model = new_network(about, len(self.codebook))
        if recipe.ablation:
            recipe.ablation(model)
        if recipe.baseline:
            model = recipe.baseline(model)
        head = Head(model, about)

        path = self.folder / f"{recipe.name}.seed{seed}.pt"
        model.load_state_dict(cached(path, lambda: self._fit(head, recipe, seed)))
        model.eval().requires_grad_(False)
        return head

    def _fit(self, head: Head, recipe: Recipe, seed: int) -> dict[str, Tensor]:
        model = head.model
        codebook = self.codebook if recipe.has_codebook else None
        with codebook_added(model.trunk.emb[0], codebook, is_new=True):
            optimizer = Optimizer(model, LEARNING_RATE)
            for step, batch in enumerate(islice(self._batches(head, recipe, seed), self.steps)):
                optimizer.step(recipe.loss(model, batch), progress=step / self.steps)
        return model.state_dict()

    def _batches(self, head: Head, recipe: Recipe, seed: int) -> Iterator[Batch]:
        """One epoch after another, without end."""
        rng = random.Random(seed)
        augmenter = Augmenter(len(self.codebook), self.codebook, self.utterances[0].frame_ms, seed)
        examples = [Example.of(utterance, head) for utterance in self.utterances]
        while True:
            epoch = augmenter.epoch(examples) if recipe.is_augmented else examples
            for indices in batch_indices([len(each.tokens) for each in epoch], BATCH_FRAMES, rng):
                yield Batch.of([epoch[index] for index in indices])
