"""The path that is traced back is the one that earned the best total."""

import numpy as np
import pytest

from observer.models.lattice import NUM_JUMPS
from observer.tracking.viterbi import RETURN_COST, BestPath, SkipCost
from observer.word_shapes import Gap

SKIP = SkipCost(fixed=6, per_label=0.04)


@pytest.mark.parametrize("seed", range(40))
def test_the_runs_add_up_to_the_score(seed):
    rng = np.random.default_rng(seed)
    scores = rng.normal(-4, 5, (30, NUM_JUMPS, 80)).astype(np.float32)
    gaps = rng.choice([Gap.NONE, Gap.SPACE, Gap.CLAUSE], 80, p=[0.6, 0.3, 0.1])
    is_between_words = gaps > Gap.NONE
    starts_on_text = not is_between_words[0] or bool(seed % 2)
    path = BestPath(scores, gaps, starts_on_text, SKIP)

    total = 0
    place = 0
    for run in path.runs:
        assert run.skipped == run.start - place
        if run.skipped:
            total -= SKIP.fixed + SKIP.per_label * run.skipped
        elif run.first_frame > 0 or not starts_on_text:
            total -= RETURN_COST
        if run.first_frame > 0 or run.skipped:
            assert is_between_words[place] and is_between_words[run.start]
        jumps = np.diff([run.start, *run.places])
        frames = run.first_frame + np.arange(len(jumps))
        total += scores[frames, NUM_JUMPS - 1 - jumps, run.places].sum()
        place = run.places[-1]
    last = path.runs[-1]
    if last.first_frame + len(last.places) < len(scores) and gaps[place] < Gap.CLAUSE:
        total -= SKIP.fixed
    assert total == pytest.approx(path.score, abs=1e-3)
