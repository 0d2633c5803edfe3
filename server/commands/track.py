from argparse import Namespace

import orjson

from observer.corpus import read_corpus
from observer.head import load_head
from observer.replay import replay, text_cursor


def run(args: Namespace) -> None:
    utterances = read_corpus(args.corpus)
    for utterance, found in zip(utterances, replay(load_head(args.head), utterances), strict=True):
        line = {
            "position": found.position.tolist(),
            "cursor": text_cursor(utterance, found.reached).tolist(),
            "confidence": found.confidence.tolist(),
        }
        print(orjson.dumps(line).decode())
