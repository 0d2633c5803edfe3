"""Trains a head on recorded utterances."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize
from tqdm import tqdm

from observer.batches import Batch, Example, epoch
from observer.corpus import Utterance
from observer.errors import CorpusError
from observer.head import About, Head
from observer.local import LocalHead
from observer.local_loss import local_loss

_BATCH = 24
_LEARNING_RATE = 2e-3


class _WithCodebook(nn.Module):
    """Adds what the codec knows of each token to its embedding, and is folded into it after."""

    def __init__(self, vectors: Tensor, width: int) -> None:
        super().__init__()
        self.vectors = (vectors - vectors.mean(dim=0)) / vectors.std()
        self.project = nn.Linear(vectors.shape[1], width, bias=False)

    def forward(self, embedding: Tensor) -> Tensor:
        return 0.05 * embedding + self.project(self.vectors)


def train(
    utterances: Sequence[Utterance],
    codebook: Tensor | None = None,
    lookahead: int = 1,
    epochs: int = 10,
    seed: int = 0,
) -> Head:
    """`codebook` has the codec's own vector for each token."""
    tokens = max(max(utterance.tokens) for utterance in utterances) + 1
    if codebook is not None:
        if tokens > len(codebook):
            raise CorpusError(f"{utterances[0].codec} has no token {tokens - 1}")
        tokens = len(codebook)
    names = sorted({name for utterance in utterances for name in utterance.labels.names})
    if not names:
        raise CorpusError("the corpus has no Chinese characters or ASCII letters to follow")
    frames = sum(len(utterance.tokens) for utterance in utterances)
    about = About(
        vocab={name: index for index, name in enumerate(names, start=1)},
        right_context=lookahead,
        rate_labels_per_frame=sum(len(utterance.labels) for utterance in utterances) / frames,
        native_frame_us=round(utterances[0].frame_ms * 1000),
        codec=utterances[0].codec,
        voices=sorted({utterance.voice for utterance in utterances}),
    )
    torch.manual_seed(seed)
    head = Head(LocalHead(tokens, len(names) + 1, about.rate_labels_per_frame, lookahead), about)
    nn.init.normal_(head.model.trunk.out.weight, std=0.2)
    nn.init.normal_(head.model.off_emb.weight, std=0.3)
    embedding = head.model.trunk.emb[0]
    if codebook is not None:
        informed = _WithCodebook(codebook, head.model.wq.in_features)
        parametrize.register_parametrization(embedding, "weight", informed)
    examples = [Example.of(each, head.ids(each.labels.names)) for each in utterances]
    _fit(head.model, examples, epochs, random.Random(seed))
    if codebook is not None:
        parametrize.remove_parametrizations(embedding, "weight")
    head.model.eval().requires_grad_(False)
    return head


def _fit(model: LocalHead, examples: list[Example], epochs: int, rng: random.Random) -> None:
    batches = [batch for _ in range(epochs) for batch in epoch(examples, _BATCH, rng)]
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, _LEARNING_RATE, len(batches) + 1, pct_start=0.05, cycle_momentum=False
    )
    for batch in (progress := tqdm(batches, "training", unit="batch", disable=None)):
        loss = local_loss(model, Batch.of(batch))
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
