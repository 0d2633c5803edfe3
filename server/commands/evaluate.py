from argparse import Namespace

from observer.corpus import read_corpus
from observer.evaluation import ema_cursors, score
from observer.head import load_head
from observer.plot import plot_trajectories
from observer.replay import replay


def run(args: Namespace) -> None:
    utterances = read_corpus(args.corpus, need_units=True)
    trajectories = replay(load_head(args.head), utterances)
    cursors = {"native": [each.reached for each in trajectories], "ema": ema_cursors(utterances)}
    print(f"{len(utterances)} utterances\n{'':10}{'MAE':>8}{'onset accuracy':>17}")
    for name, reached in cursors.items():
        mae, onset_accuracy = score(utterances, reached)
        print(f"{name:10}{mae:8.3f}{onset_accuracy:17.3f}")
    plot_trajectories(utterances, cursors, args.plot)
    print(f"trajectories: {args.plot}")
