from observer.training.aligners.hmm import with_units
from tests.observer.synthetic import utterances


def test_units_that_exist_are_kept():
    given = utterances(3)
    assert with_units(given, num_tokens=200, codebook=None, seed=0) == given
