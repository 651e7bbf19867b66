"""How fast a model is to use and to score, beside gensim, and what storing it smaller costs."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    PAIR_NAMES,
    PAIRS,
    WORK,
    as_model,
    print_table,
    run_parts,
    scores,
    seconds,
    trained,
)

from glyph_hf import WordVectors
from glyph_hf.evaluation.downloads import fetch
from glyph_hf.evaluation.sets import SETS
from glyph_hf.vectors.stored import StoredModel


@cache
def large_model() -> Path:
    """The default model's words, then random ones, to make 150,000 x 300."""
    model, _ = trained("default")
    words = model.lexicon.vocabulary.words[:150_000]
    extra = np.random.default_rng(0).normal(size=(150_000 - len(words), 300))
    words = [*words, *(f"w{number}" for number in range(len(extra)))]
    large = as_model(words, np.vstack([model.words[:150_000], extra]))
    WordVectors(large).save_pretrained(WORK / "large", overwrite=True)
    return WORK / "large"


def queries() -> None:
    ours = WordVectors.from_pretrained(large_model())
    words = ours.index_to_key[1000:1100]

    def ask(vectors: Any) -> float:
        return seconds(lambda: [vectors.most_similar(word) for word in words], 3)

    our_time = ask(ours)
    their_time = ask(ours.to_gensim())
    row = [f"{our_time:.2f}", f"{their_time:.2f}", f"{their_time / our_time:.1f}x"]
    print_table(["`most_similar` for 100 words, s", "gensim", "Ratio"], [row])


def analogies() -> None:
    model = StoredModel.load(large_model())
    keyed, questions = (
        WordVectors(model).to_gensim(),
        fetch(SETS["analogy"].files["traditional"][0]),
    )
    ours = seconds(lambda: scores(model, ["analogy"], "drop"))
    theirs = seconds(lambda: keyed.evaluate_word_analogies(str(questions), case_insensitive=False))
    header = ["The paper's analogies, s", "gensim's evaluator, s", "Ratio"]
    print_table(header, [[f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}x"]])


def storage() -> None:
    vectors, tasks, rows = WordVectors(trained("default")[0]), (*PAIRS, "analogy"), []
    for dtype, most in [("float32", None), ("float16", None), ("int8", None), ("int8", 20_000)]:
        folder = WORK / "smaller"
        vectors.save_pretrained(folder, dtype=dtype, max_words=most, overwrite=True)
        size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        found = scores(StoredModel.load(folder), tasks, "compose")
        rows.append([dtype, f"{most or len(vectors):,}", size, *(found[task] for task in tasks)])
    print_table(["Type", "Words", "MB", *PAIR_NAMES, "Analogy"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (queries, analogies, storage)})
