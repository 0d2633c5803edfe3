"""Follows with a belief head, through speech that may add to its text or leave parts out.

The server knows which segment each frame belongs to. A recording comes with no such knowledge: it
may open with music, or pass over a paragraph. So this searches a window of frames for its best path
through the text ahead (`viterbi.py`), settles the oldest of those frames, and moves the window on.
Each frame is searched a few times against a bounded stretch of text, so time is linear.
"""

from collections.abc import Iterator, Sequence

from observer.models.head import Head
from observer.tracking.follower import Match
from observer.tracking.frame_scores import FrameScores
from observer.tracking.transcript import Transcript
from observer.tracking.viterbi import BestPath, Run, SkipCost

_WINDOW_SECONDS = 5.12
_STRIDE_SECONDS = 1.6

_NEAR_LABELS = 320
_NEAR_SKIP = SkipCost(fixed=6, per_label=0.04)

_FAR_LABELS = 8192
"""About ten minutes of English. They are searched once speech has been lost for _LOST_SECONDS."""
_FAR_SKIP = SkipCost(fixed=36, per_label=0.0005)
"""Some phrase among so many will fit for a while, and a skip cannot be taken back."""
_LOST_SECONDS = 1.6

# What the speech after a skip must score, which is more after a longer one. A guess has more to
# prove, as it is made at every frame and the cursor cannot come back.
_PROOF_TO_SETTLE = 2
_PROOF_TO_GUESS = 12
_PROOF_PER_LABEL = 0.4
_MOST_PROOF = 26

_PROOF_TO_START_PER_SECOND = 1.2
"""What the first words must score, for each second of other sound in their window."""

_TEXT_MARGIN = 24
"""With fewer labels than this ahead, speech that is off the text may be on text still to come."""

_LONGEST_GUESS_SECONDS = 60
"""It bounds the work for each answer, while much audio waits for its text."""


class BeliefFollower:
    def __init__(self, head: Head, transcript: Transcript, tokens: Sequence[int]) -> None:
        self._transcript = transcript
        self._tokens = tokens
        self._scores = FrameScores(head, transcript, tokens)
        self._lookahead = head.model.lookahead
        self._frame_seconds = head.frame_seconds
        # Where the settled path ends.
        self._frame = 0
        self._position = 0
        self._is_on_text = True

    def settle(self, is_audio_whole: bool) -> Iterator[Match]:
        window = self._frames_in(_WINDOW_SECONDS)
        while self._unsettled_frames >= window + self._lookahead:
            runs = self._search(window)
            reached = self._position + (runs[-1].places[-1] if runs else 0)
            labels_ahead = self._transcript.num_final_labels - reached
            if labels_ahead < _TEXT_MARGIN and not self._transcript.is_whole:
                return
            yield from self._settle_first(self._frames_in(_STRIDE_SECONDS), runs)
        if is_audio_whole and self._transcript.is_whole:
            rest = self._unsettled_frames
            yield from self._settle_first(rest, self._search(rest, is_last=True))

    def guess(self) -> list[Match]:
        runs = self._search(min(self._unsettled_frames, self._frames_in(_LONGEST_GUESS_SECONDS)))
        return [self._as_match(run) for run in _until_doubtful(runs, _PROOF_TO_GUESS)]

    @property
    def _unsettled_frames(self) -> int:
        return len(self._tokens) - self._frame

    def _search(self, num_frames: int, is_last: bool = False) -> list[Run]:
        """The best path for the next frames. It counts from the settled frame and position."""
        if num_frames == 0:
            return []
        path = self._best_path(num_frames, _NEAR_LABELS, _NEAR_SKIP, is_last)
        frames_lost = num_frames - sum(place > 0 for run in path.runs for place in run.places)
        has_far_text = len(self._transcript.labels) > self._position + _NEAR_LABELS
        if has_far_text and frames_lost >= self._frames_in(_LOST_SECONDS):
            far_path = self._best_path(num_frames, _FAR_LABELS, _FAR_SKIP, is_last)
            path = max(path, far_path, key=lambda each: each.score)
        # The start of a text is free to match, and the more sound there is, the likelier that its
        # first word fits somewhere by chance.
        proof = _PROOF_TO_START_PER_SECOND * frames_lost * self._frame_seconds
        is_unproven = self._position == 0 and sum(run.score for run in path.runs) <= proof
        return [] if is_unproven else path.runs

    def _best_path(
        self, num_frames: int, num_labels: int, skip_cost: SkipCost, is_last: bool
    ) -> BestPath:
        last_position = min(self._position + num_labels, len(self._transcript.labels))
        scores, gaps = self._scores.between(
            frames=range(self._frame, self._frame + num_frames),
            positions=range(self._position, last_position + 1),
        )
        return BestPath(scores, gaps, self._is_on_text, skip_cost, is_last)

    def _settle_first(self, num_frames: int, runs: list[Run]) -> list[Match]:
        settled = [
            run._replace(places=run.places[: num_frames - run.first_frame])
            for run in _until_doubtful(runs, _PROOF_TO_SETTLE)
            if run.first_frame < num_frames
        ]
        matches = [self._as_match(run) for run in settled]
        self._frame += num_frames
        self._is_on_text = self._position == 0
        if settled:
            last = settled[-1]
            self._position += last.places[-1]
            self._is_on_text = last.first_frame + len(last.places) == num_frames
        return matches

    def _as_match(self, run: Run) -> Match:
        # Label n has begun, and the next has not, from position n to n + 1.
        positions = [self._position + place + 0.5 for place in run.places]
        return Match(self._frame + run.first_frame, self._position + run.start, positions)

    def _frames_in(self, seconds: float) -> int:
        return max(round(seconds / self._frame_seconds), 1)


def _until_doubtful(runs: list[Run], least_proof: float) -> list[Run]:
    """The runs before the first skip that too little speech bears out."""
    for index, run in enumerate(runs):
        proof = min(least_proof + _PROOF_PER_LABEL * run.skipped, _MOST_PROOF)
        if run.skipped and sum(later.score for later in runs[index:]) < proof:
            return runs[:index]
    return runs
