import random

import torch

from observer.training.token_vectors import vectors_from_context
from tests.observer.synthetic import utterances

NUM_SOUNDS = 30
VARIANTS = 10


def test_tokens_of_one_sound_become_neighbours():
    """Each sound has ten tokens, and can be followed by three other sounds."""
    rng = random.Random(0)
    torch.manual_seed(0)
    successors = [rng.sample(range(NUM_SOUNDS), 3) for _ in range(NUM_SOUNDS)]
    sounds = list(range(NUM_SOUNDS))
    for _ in range(10_000):
        sounds.append(rng.choice(successors[sounds[-1]]))
    tokens = [sound * VARIANTS + rng.randrange(VARIANTS) for sound in sounds]
    corpus = [utterances(1)[0].model_copy(update={"tokens": tokens})]

    vectors = vectors_from_context(corpus, num_tokens=400)
    common = torch.tensor(tokens).bincount(minlength=400).ge(10).nonzero()[:, 0]
    nearest = (vectors[common] @ vectors.T).topk(2).indices[:, 1]
    assert (nearest // VARIANTS == common // VARIANTS).float().mean() > 0.9
    assert not vectors[NUM_SOUNDS * VARIANTS :].any()


def test_a_tiny_corpus_gets_no_vectors():
    corpus = [utterances(1)[0].model_copy(update={"tokens": [5000]})]
    assert vectors_from_context(corpus, num_tokens=6561) is None
