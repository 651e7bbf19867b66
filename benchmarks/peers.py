"""gensim's models, trained with the options that glyph-hf uses by default."""

import time
from pathlib import Path
from typing import Any

from common import WORK, remembered, segmented_corpus
from gensim.models import FastText, KeyedVectors, Word2Vec

from glyph_hf.options import usable_cores

PEERS = ("word2vec-skipgram", "word2vec-cbow", "fasttext-skipgram", "fasttext-cbow")


def train_peer(name: str, segmented: Path, epochs: int) -> tuple[Any, float, float]:
    """The model, and the wall and processor seconds of training alone."""
    family, kind = name.split("-")
    options = {
        "vector_size": 300,
        "window": 5,
        "negative": 10,
        "sample": 1e-4,
        "min_count": 5,
        "sg": int(kind == "skipgram"),
        "alpha": 0.025 if kind == "skipgram" else 0.05,
        "workers": usable_cores(),
    }
    model = Word2Vec(**options) if family == "word2vec" else FastText(min_n=1, max_n=2, **options)
    model.build_vocab(corpus_file=str(segmented))
    wall, processor = time.perf_counter(), time.process_time()
    model.train(corpus_file=str(segmented), total_words=model.corpus_total_words, epochs=epochs)
    return model, time.perf_counter() - wall, time.process_time() - processor


def whole_corpus_peer(name: str) -> tuple[Any, float]:
    """Its vectors after five epochs, trained if they are not stored, and the processor seconds."""
    path = str(WORK / f"{name}.kv")

    def train() -> float:
        model, _, spent = train_peer(name, segmented_corpus(), epochs=5)
        model.wv.save(path)
        return spent

    spent = remembered(f"{name}.seconds", train)
    return KeyedVectors.load(path, mmap="r"), spent
