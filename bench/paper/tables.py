"""The rows of each table, as Markdown.

The published figures are from Liu et al., "X2-NativeCursor", arXiv 2609.09677.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from bench.paper import recipes
from bench.paper.corpora import LANGUAGES
from bench.paper.cost import mimi_cpu_seconds, ms_per_frame
from bench.paper.study import Run, Study
from bench.shipped_head.clips import FRAME_MS

_WAVEFORM = "Waveform CTC"
_TOKEN_METHODS = {
    "Cross-attention": recipes.CROSS_ATTENTION,
    "Codec CTC, skip DP": recipes.CODEC_CTC,
    "Local head": recipes.LOCAL,
    "Belief head (ours)": recipes.BELIEF,
}

# English MAE, Mandarin MAE and onset F1.
_PUBLISHED_METHODS = {
    _WAVEFORM: "2.226 / 1.253 / 0.341",
    "Codec CTC, skip DP": "1.568 / 0.416 / 0.823",
    "Local head": "1.247 / 0.151 / 0.924",
}

# A row's title, its recipe, and the published MAE over all text.
_ABLATIONS = (
    ("Local head, whole", recipes.LOCAL, "0.343; other voices 0.788"),
    ("No text encoder", recipes.NO_TEXT_ENCODER, "1.465"),
    ("No text encoder and no label embeddings", recipes.NO_LABELS, ""),
    ("No position and rate features", recipes.NO_POSITION, "0.355"),
    ("No backward and skip offsets", recipes.NO_SKIPS, "English 10.278, from 0.927"),
    ("No lookahead", recipes.NO_LOOKAHEAD, "0.471"),
    ("No codebook vectors", recipes.NO_CODEBOOK, ""),
)
_OTHERS_ON_WHOLE_SETS = (
    ("Cross-attention", recipes.CROSS_ATTENTION, ""),
    ("Codec CTC, skip DP", recipes.CODEC_CTC, ""),
    ("Belief head", recipes.BELIEF, ""),
    ("Belief head, with `train`'s augmentation", recipes.AUGMENTED_BELIEF, ""),
)


def method_table(study: Study) -> Iterator[str]:
    """Table 1. Every method follows the same spoken utterances."""
    yield from _header(
        "Method",
        "Lookahead",
        "Parameters",
        "English MAE",
        "Mandarin MAE",
        "Onset accuracy, English / Mandarin",
        "ms a frame",
        "With Mimi",
        "Published English / Mandarin / F1",
    )
    rows = {_WAVEFORM: [study.waveform_run()]}
    rows |= {title: study.runs(recipe) for title, recipe in _TOKEN_METHODS.items()}

    timed = [study.spoken_tests[language][0] for language in LANGUAGES]
    mimi_ms = ms_per_frame(study.work / "cost/Mimi.pt", mimi_cpu_seconds, timed)
    for title, runs in rows.items():
        method = runs[0].method
        own_ms = ms_per_frame(study.work / f"cost/{title}.pt", method.cpu_seconds, timed)
        parameters = sum(each.numel() for each in method.model.parameters())
        errors = []
        accuracies = []
        for language, recordings in study.spoken_tests.items():
            scores = [run.scores(f"{language}.spoken", recordings) for run in runs]
            errors.append(_over_seeds([each.mae for each in scores]))
            accuracies.append(f"{np.mean([each.onset_accuracy for each in scores]):.3f}")
        yield _row(
            title,
            f"{method.lookahead * FRAME_MS:.0f} ms",
            f"{parameters / 1e6:.1f} M",
            *errors,
            " / ".join(accuracies),
            f"{own_ms:.2f}",
            "not needed" if title == _WAVEFORM else f"{own_ms + mimi_ms:.1f}",
            _PUBLISHED_METHODS.get(title, ""),
        )


def ablation_table(study: Study) -> Iterator[str]:
    """Table 2, on the corpus's own tokens. The other token methods follow, for comparison."""
    yield from _header("MAE", "English", "Mandarin", "Both", "Other voice", "Published, all text")
    for title, recipe, published in (*_ABLATIONS, *_OTHERS_ON_WHOLE_SETS):
        by_seed = [_errors_on_whole_sets(study, run) for run in study.runs(recipe)]
        yield _row(title, *map(_over_seeds, zip(*by_seed, strict=True)), published)


def _errors_on_whole_sets(study: Study, run: Run) -> list[float]:
    tests = study.corpora.tests
    errors = {name: run.scores(name, utterances).mae for name, utterances in tests.items()}
    dev_errors = [errors["en.dev"], errors["zh.dev"]]
    both = np.average(dev_errors, weights=[len(tests["en.dev"]), len(tests["zh.dev"])])
    return [*dev_errors, float(both), errors["en.other-voice"]]


def _over_seeds(errors: Sequence[float]) -> str:
    """The mean, and half the range if there are several."""
    spread = f" ±{np.ptp(errors) / 2:.3f}" if len(errors) > 1 else ""
    return f"{np.mean(errors):.3f}{spread}"


def _header(*titles: str) -> list[str]:
    return [_row(*titles), _row(*["---"] * len(titles))]


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
