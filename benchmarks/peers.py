"""gensim's and fastText's models, trained with the options that glyph-hf uses by default."""

import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from common import WORK, remembered
from gensim.models import FastText, KeyedVectors, Word2Vec

from glyph_hf.support.machine import usable_cores


def _options(name: str) -> dict[str, Any]:
    skipgram = name.endswith("skipgram")
    options = {"vector_size": 300, "window": 5, "negative": 10, "sample": 1e-4, "min_count": 5}
    subwords = {"min_n": 1, "max_n": 2} if name.startswith("fasttext") else {}
    return options | subwords | {"sg": int(skipgram), "alpha": 0.025 if skipgram else 0.05}


def train_peer(name: str, segmented: Path, epochs: int, seed: int = 1) -> tuple[Any, float, float]:
    """gensim's model, and the wall and processor seconds of training alone."""
    family = FastText if name.startswith("fasttext") else Word2Vec
    model = family(**_options(name), workers=usable_cores(), seed=seed)
    model.build_vocab(corpus_file=str(segmented))
    wall, processor = time.perf_counter(), time.process_time()
    model.train(corpus_file=str(segmented), total_words=model.corpus_total_words, epochs=epochs)
    return model, time.perf_counter() - wall, time.process_time() - processor


def train_fasttext(kind: str, segmented: Path, epochs: int) -> tuple[Any, float]:
    """The `fasttext` package's model, and the wall seconds, which include counting the words."""
    import fasttext

    options = {"dim": 300, "ws": 5, "neg": 10, "t": 1e-4, "minCount": 5, "minn": 1, "maxn": 2}
    started = time.perf_counter()
    model = fasttext.train_unsupervised(
        str(segmented), kind, epoch=epochs, thread=usable_cores(), verbose=0, **options
    )
    return model, time.perf_counter() - started


def stored_peer(name: str, segmented: Path, epochs: int) -> tuple[Any, float]:
    """Its vectors, trained if they are not stored, and the processor seconds."""
    path = WORK / f"{name}.{segmented.stem}.{epochs}.kv"

    def train() -> float:
        model, _, spent = train_peer(name, segmented, epochs)
        model.wv.save(str(path))
        return spent

    spent = remembered(path.stem, [_options(name), segmented, version("gensim")], train)
    return KeyedVectors.load(str(path), mmap="r"), spent
