"""Tables 1 and 2 of the X2-NativeCursor paper, on our corpora.

python -m bench.paper CORPUS_FOLDER

The folder has en.train, en.dev, en.other-voice, zh.train and zh.dev, each a .jsonl.gz of Mimi's
tokens with `units`. Run it again to resume. To time the methods again, delete `cost` in the work
folder. Results are kept by name, so use a new work folder after changing a method or a corpus.
"""

import argparse
from pathlib import Path

import torch

from bench.paper.corpora import read_corpora
from bench.paper.study import Study
from bench.paper.tables import ablation_table, method_table
from observer.errors import CorpusError


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("corpus_folder", type=Path)
    add("--work", type=Path, default=Path("build/paper"), help="keeps the models and the results")
    add("--steps", type=int, default=1000, help="of training for each model, of 1,000 frames each")
    add("--kokoro", type=Path, help="Kokoro's folder; by default, the one that the tests make")
    args = parser.parse_args()
    if args.steps < 1:
        parser.error("--steps must be at least 1")
    try:
        corpora = read_corpora(args.corpus_folder)
    except CorpusError as error:
        parser.error(str(error))

    torch.set_num_threads(1)
    study = Study(corpora, args.work, args.steps, args.kokoro)
    print("Table 1\n", *method_table(study), sep="\n", flush=True)
    print("\nTable 2\n", *ablation_table(study), sep="\n")


if __name__ == "__main__":
    main()
