"""When a listener has a word, compared with when a head says that it was spoken."""

from observer.labels import Labels
from tnplan.letters import has_han

_WORD_LEAD_SECONDS = 0.03
"""Listeners recognize a word about 30 ms before its reference end time."""

_SYLLABLE_LAG_SECONDS = 0.08
"""A Chinese character has one label, which is reached at its onset. A listener has it only once
some of its 200 ms or so has sounded."""


def listener_lead(labels: Labels, position: float) -> float:
    """How many seconds a listener is ahead of speech that is at `position`, counted in labels."""
    if not labels:
        return 0
    last_begun = min(max(int(position), 1), len(labels)) - 1
    is_syllable = has_han(labels.text[labels.ends[last_begun] - 1])
    return -_SYLLABLE_LAG_SECONDS if is_syllable else _WORD_LEAD_SECONDS
