"""Aligns CTC posteriors with a known text as they arrive. Both CTC baselines decode with this.

A *step* is one output of a CTC model, and a frame has several. A *symbol* is what the model spells
the text in. State 2n is the blank after n symbols, and state 2n - 1 is symbol n itself.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

BLANK = 0

CHOICES = {
    "acoustic_scale": (1, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1.5),
    "skip_weight": (0.01, 0, 1e-4, 1e-3, 0.03, 0.1, 0.3, 0.6),
    "advance_weight": (1, 0.03, 0.1, 0.3, 3, 10, 30, 100),
    "blank_weight": (1, 0.03, 0.1, 0.3, 3, 10, 30),
}

_MAX_SKIPPED_SYMBOLS = 4
_MIN_LOG_PROBABILITY = -25


def symbols_begun(
    log_posteriors: NDArray[np.float32],
    symbols: Sequence[int],
    steps_per_frame: int,
    *,
    delay_steps: int,
    acoustic_scale: float,
    skip_weight: float,
    advance_weight: float,
    blank_weight: float,
) -> list[int]:
    """For each frame, the median number of symbols that have begun by its end.

    `log_posteriors` is [frames, steps, vocabulary]: each frame's own steps, and then those of its
    lookahead. Only the own steps enter the state that is kept from frame to frame. The others
    refine this frame's answer, by a backward pass. A CTC model may mark a symbol late, so the
    answer is read `delay_steps` after the frame's last step.
    """
    state_symbols = np.full(2 * len(symbols) + 1, BLANK)
    state_symbols[1::2] = symbols
    scores = log_posteriors[..., state_symbols].clip(min=_MIN_LOG_PROBABILITY).astype(float)
    all_emissions = np.exp(acoustic_scale * scores)  # [frames, steps, states]
    all_emissions[..., ::2] *= blank_weight
    transitions = _transitions(state_symbols, skip_weight, advance_weight)
    steps_to_answer = steps_per_frame + delay_steps

    kept = np.zeros(len(state_symbols))
    kept[0] = 1
    counts = []
    for emissions in all_emissions:
        forward = [kept]
        for emission in emissions[: max(steps_per_frame, steps_to_answer)]:
            forward.append(forward[-1] @ transitions * emission)
        kept = forward[steps_per_frame] / forward[steps_per_frame].sum()

        backward = np.ones(len(state_symbols))
        for emission in emissions[steps_to_answer:][::-1]:
            backward = transitions @ (emission * backward)
            backward /= backward.sum()

        cumulative = np.cumsum(forward[steps_to_answer] * backward)
        median_state = int(np.searchsorted(cumulative, cumulative[-1] / 2))
        counts.append((median_state + 1) // 2)
    return counts


def _transitions(
    state_symbols: NDArray[np.int_], skip_weight: float, advance_weight: float
) -> NDArray[np.float64]:
    """[from, to]: CTC's own moves, and moves that pass over symbols which were not recognized."""
    states = np.arange(len(state_symbols))
    begun = (states + 1) // 2
    skipped = begun - begun[:, None] - 1
    is_symbol = states % 2 == 1

    may_advance = is_symbol & (skipped >= 0) & (skipped <= _MAX_SKIPPED_SYMBOLS)
    # As in CTC, a symbol that is written twice has a blank between.
    is_doubled = (skipped == 0) & (state_symbols == state_symbols[:, None]) & is_symbol[:, None]
    weights = advance_weight * skip_weight ** skipped.clip(min=0) * (may_advance & ~is_doubled)
    weights = weights.astype(float)
    weights[states, states] = 1
    weights[states[is_symbol], states[is_symbol] + 1] = 1
    return weights
