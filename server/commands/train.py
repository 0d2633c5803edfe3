from argparse import Namespace

from observer.corpus import read_corpus
from observer.head import save_head
from observer.training import train
from server.backbones.codecs import codebook_of
from server.errors import SetupError


def run(args: Namespace) -> None:
    if not args.output.parent.is_dir():
        raise SetupError(f"there is no folder {args.output.parent}")
    utterances = read_corpus(args.corpus, need_units=True)
    codebook = codebook_of(utterances[0].codec, args.model)
    head = train(utterances, codebook, args.lookahead, args.epochs, args.seed)
    print(f"{save_head(head, args.output)}  {args.output}")
