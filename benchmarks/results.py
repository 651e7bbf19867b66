"""Word scores beside gensim's and fastText's, and the papers' tables. A stopped run goes on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from common import (
    DATA,
    PAIR_NAMES,
    PAIRS,
    TRAINING_CODE,
    WIDE,
    WORK,
    as_model,
    digest,
    print_table,
    run_parts,
    scores,
    segmented_corpus,
    speed_corpus,
    speed_options,
    timed_training,
    trained,
    words_of,
)
from peers import stored_peer, train_fasttext

import glyph_hf
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.support.linear_algebra import best_first, unit
from glyph_hf.training.finishing.whitening import even_out
from glyph_hf.training.options import TrainOptions
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.stored import StoredModel

PAPER_EPOCHS = 20
FINISHES: dict[str, dict[str, Any]] = {
    "as trained": {},
    "whitened": {"whiten": 0.4},
    "top 3 axes removed": {"remove_components": 3},
}


def similarities(model: StoredModel, oov: str = "compose") -> list[float]:
    found = scores(model, PAIRS, oov)
    return [found[task] for task in PAIRS]


def coverage(model: StoredModel) -> str:
    cosines = Scorer(model, "compose").cosines(
        [p for t in PAIRS for p in SETS[t].items("traditional")]
    )
    return f"{np.mean(~np.isnan(cosines)):.0%}"


def sharing_a_character(model: StoredModel) -> float:
    """Of the 10 nearest of the words ranked 2,000 to 2,500."""
    words, table, asked = model.lexicon.vocabulary.words, unit(model.words), range(2000, 2500)
    nearest = (best_first(cosines, 11)[1:] for cosines in table[asked] @ table.T)
    pairs = (
        (words[row], words[n]) for row, found in zip(asked, nearest, strict=True) for n in found
    )
    return float(np.mean([bool(set(a) & set(b)) for a, b in pairs]))


def recipe() -> None:
    """On the wide corpus. `speed.py command` scores it on the benchmark corpus."""
    rows = []
    for seed in range(2):
        model, _ = trained(f"default-wide-{seed}", corpus=WIDE, seed=seed)
        found = scores(model, ["analogy", "wordnet"], "compose")
        others = found["analogy"], found["wordnet"], sharing_a_character(model)
        rows.append([seed, *similarities(model), *others])
    print_table(["Seed", *PAIR_NAMES, "Analogy", "WordNet", "Sharing a character"], rows)


def at_its_best(name: str, words: Sequence[str], table: np.ndarray) -> list[object]:
    """With whichever finish does best on the two sets that glyph-hf was tuned on."""
    models = {}
    for label, options in FINISHES.items():
        even_out(finished := np.array(table), {}, TrainOptions(output_dir=WORK, **options))
        models[label] = as_model(words, finished)
    best = max(models, key=lambda label: sum(similarities(models[label])[::3]))
    return [f"{name}, {best}", *similarities(models[best]), coverage(models[best])]


def peers() -> None:
    """On the speed corpus, with whole calls timed. fastText composes the words that it lacks."""
    corpus, asked = speed_corpus(), words_of(PAIRS)
    vectors, _, wall = timed_training(**speed_options())
    print(f"default: {wall:.0f} s")
    model = open_model(vectors)
    rows: list[list[object]] = [["default", *similarities(model), coverage(model)]]
    for kind in ("skipgram", "cbow"):
        own, wall = train_fasttext(kind, corpus, 5)
        print(f"fasttext {kind}: {wall:.0f} s")
        words = list(dict.fromkeys([*own.words, *asked]))
        rows.append(at_its_best(f"fasttext {kind}", words, np.array([own[w] for w in words])))
    keyed, _ = stored_peer("word2vec-skipgram", corpus, 5)
    rows.append(at_its_best("gensim's skip-gram", keyed.index_to_key, keyed.vectors))
    print_table(["Every pair scored", *PAIR_NAMES, "Pairs with vectors"], rows)


def reproduced(paper: str, part: str = "", **options: Any) -> Path:
    folder = WORK / f"{paper}{part}.{digest(TRAINING_CODE)}"
    glyph_hf.reproduce(paper=paper, output_dir=folder, **options)
    print((folder / "tables.md").read_text(encoding="utf-8"))
    return folder


def su_lee(part: str, models: str, seeds: int = 1, epochs: int | None = PAPER_EPOCHS) -> None:
    """On the wide corpus. Each part has a folder, so that several can run at once."""
    text = {"corpus": segmented_corpus(WIDE), "segmenter": "whitespace"}
    reproduced("su-lee", part, **text, models=models.split(), dim=300, epochs=epochs, seeds=seeds)


def su_lee_glyphs() -> None:
    """The central comparison."""
    su_lee("-cbow", "cbow+cwe cbow+cwe+ctxg", seeds=3)


def su_lee_cbow() -> None:
    su_lee("-cbow", "cbow cbow+cwe cbow+cwe+mge cbow+cwe+ctxg cbow+cwe+targ")


def su_lee_skipgram() -> None:
    su_lee("-skipgram", "skipgram skipgram+cwe skipgram+cwe+ctxg")


def su_lee_others() -> None:
    su_lee("-others", "glove rnn-skipgram rnn-glove", epochs=None)


def gensim_cbow() -> None:
    """With its usual five passes, to show whether the paper's CBOW is trained long enough."""
    keyed, _ = stored_peer("word2vec-cbow", segmented_corpus(WIDE), 5)
    found = scores(as_model(keyed.index_to_key, keyed.vectors), ["analogy"], "drop")
    print_table(list(found), [list(found.values())])


def sun() -> None:
    categories = DATA / "eval" / "wordnet-character-categories.tsv"
    reproduced("sun", corpus=WIDE, categories=categories, seeds=1)


if __name__ == "__main__":
    papers = su_lee_glyphs, su_lee_cbow, su_lee_skipgram, su_lee_others, gensim_cbow, sun
    parts = recipe, peers, *papers
    run_parts(__doc__, {part.__name__: part for part in parts})
