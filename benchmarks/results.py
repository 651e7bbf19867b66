"""Every architecture and gensim's models on the whole corpus. A stopped run goes on.

Name rows to train and print only those.
"""

import argparse
from typing import Any

import numpy as np
from common import (
    CORPUS,
    PAIR_NAMES,
    PAIRS,
    WORK,
    as_model,
    print_table,
    remembered,
    scores,
    trained,
    words_of,
)
from peers import PEERS, whole_corpus_peer

from glyph_hf.evaluation.published import PUBLISHED
from glyph_hf.training.architectures import ARCHITECTURES
from glyph_hf.training.finishing.whitening import even_out
from glyph_hf.training.options import TrainOptions
from glyph_hf.vectors.stored import StoredModel

OURS: dict[str, dict[str, Any]] = {
    "default": {},
    **{arch: {"arch": arch} for arch in ARCHITECTURES},
    "authors-formula": {"arch": "cbow+cwe+ctxg", "formula": "authors"},
    # Plain jieba takes long over the whole corpus, so this row has one source.
    "paper-preset": {"preset": "paper", "corpus": CORPUS / "taiwan-md.txt.gz"},
}
DROPPING = {
    **dict(zip(PAIR_NAMES[:3], PAIRS, strict=False)),
    **{name.title(): name for name in ("analogy", "capital", "city", "family")},
    "TrainingInputs&place": "job_place",
    "CA8": "ca8",
}
COMPOSING = {
    **dict(zip(PAIR_NAMES, PAIRS, strict=True)),
    "WordNet": "wordnet",
    "Own categories": "character_categories",
}
_SECTIONS = ("capital", "city", "family")


def measured(model: StoredModel, composing: StoredModel, spent: float) -> dict[str, Any]:
    characters_only = model.arch.startswith("cw")
    tasks = [task for task in DROPPING.values() if task not in _SECTIONS]
    return {
        "drop": {} if characters_only else scores(model, tasks, "drop"),
        "compose": scores(composing, list(COMPOSING.values()), "compose"),
        "minutes": spent / 60,
    }


def own_row(name: str) -> dict[str, Any]:
    model, spent = trained(name, **OURS[name])
    return measured(model, model, spent)


def peer_row(name: str, finishing: dict[str, Any]) -> dict[str, Any]:
    """fastText composes unknown words itself, so its vectors for them join its vocabulary."""
    keyed, spent = whole_corpus_peer(name)
    known = keyed.index_to_key
    extra = [w for w in words_of(PAIRS) if w not in keyed.key_to_index and "fasttext" in name]
    table = np.vstack([keyed.vectors, *(keyed[word] for word in extra)])
    even_out(table, {}, TrainOptions(output_dir=WORK, **finishing))
    return measured(as_model(known, table[: len(known)]), as_model(known + extra, table), spent)


def rows_of(name: str) -> dict[str, dict[str, Any]]:
    if name in OURS:
        return {name: remembered(f"{name}.scores", lambda: own_row(name))}
    whiten = TrainOptions(output_dir=WORK).resolved().whiten
    variants = {
        "": {},
        ", whitened": {"whiten": whiten},
        ", top 3 removed": {"remove_components": 3},
    }
    return {
        f"gensim {name}{label}": remembered(
            f"{name}{label}.scores",
            lambda finishing=finishing: peer_row(name, finishing),  # type: ignore[misc]
        )
        for label, finishing in variants.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=", ".join([*OURS, *PEERS]))
    names = parser.parse_args().rows or [*OURS, *PEERS]
    if unknown := set(names) - {*OURS, *PEERS}:
        parser.error(f"unknown row {unknown.pop()}")
    rows = {label: row for name in names for label, row in rows_of(name).items()}
    print_table(
        ["Every item scored", *COMPOSING, "Core-minutes"],
        [
            [label, *map(row["compose"].get, COMPOSING.values()), f"{row['minutes']:.1f}"]
            for label, row in rows.items()
        ],
    )
    dropping = {label: row["drop"] for label, row in rows.items() if row["drop"]}
    dropping |= {f"published {arch}": found for arch, found in PUBLISHED.items()}
    print_table(
        ["Unknown words dropped", *DROPPING],
        [[label, *map(found.get, DROPPING.values())] for label, found in dropping.items()],
    )


if __name__ == "__main__":
    main()
