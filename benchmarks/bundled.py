"""The bundled model's words, beside the first release's and its teacher's."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
from common import (
    PAIR_NAMES,
    PAIRS,
    TEACHER,
    as_model,
    print_table,
    release_model,
    run_parts,
    scores,
    seconds,
    words_of,
)
from rare import share_beside_their_kind, unseen_by

from glyph_hf import WordVectors, bundled_model
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.training.distill.fusion import evened_out
from glyph_hf.training.distill.teacher import Teacher
from glyph_hf.vectors.loading import open_model

TASKS = (*PAIRS, "analogy", "wordnet")


def quality() -> None:
    """The teacher is asked as `distill` asks it: in simplified characters, and evened out."""
    rows, models = [], {"bundled": open_model(None), "0.1.0": open_model(release_model())}
    for name, model in models.items():
        unseen = share_beside_their_kind(model.vector, unseen_by(model.lexicon))["all"]
        rows.append([name, *map(scores(model, TASKS, "compose").get, TASKS), unseen])
    simplified = scores(models["bundled"], TASKS[:-1], "compose", "simplified")
    rows.append(["bundled, simplified sets", *map(simplified.get, TASKS), None])
    words = list(dict.fromkeys([*models["bundled"].lexicon.vocabulary.words, *words_of(PAIRS)]))
    taught = evened_out(Teacher(TEACHER).vectors(list(map(dictionary_key, words))))
    rows.append(
        ["teacher", *map(scores(as_model(words, taught), TASKS, "compose").get, TASKS), None]
    )
    print_table(["", *PAIR_NAMES, "Analogy", "WordNet", "Unseen characters"], rows)


def synonyms() -> None:
    lines = Path(__file__).with_name("synonyms.txt").read_text(encoding="utf-8").splitlines()
    pairs = [pair.split("/") for line in lines if line[0] != "#" for pair in line.split()]

    def near(vectors: WordVectors, word: str, other: str) -> bool:
        if word not in vectors or other not in vectors:
            return False
        return vectors.get_index(other) in [
            vectors.get_index(w, -1) for w, _ in vectors.most_similar(word)
        ]

    rows = []
    for name, folder in (("bundled", None), ("0.1.0", release_model())):
        vectors = WordVectors.from_pretrained(folder)
        ways = np.array([(near(vectors, a, b), near(vectors, b, a)) for a, b in pairs])
        known = np.mean([a in vectors and b in vectors for a, b in pairs])
        rows.append([name, *map(float, (known, ways.any(1).mean(), ways.all(1).mean()))])
    print_table([f"{len(pairs)} pairs", "Both known", "Near one way", "Near both ways"], rows)


def synonym_lists() -> None:
    lines = Path(__file__).with_name("true_synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = [group.split("/") for line in lines if line[0] != "#" for group in line.split()]
    vectors, rows = WordVectors.from_pretrained(), []
    for top in 10, 1:
        found = [
            [
                other in true
                for other, cosine in vectors.most_similar(word, topn=top)
                if cosine >= 0.7
            ]
            for word, *true in groups
        ]
        count = sum(map(len, found))
        rows.append([str(top), found.count([]), count, sum(map(sum, found)) / count])
    print_table(["--top, at 0.7", "Words with none", "Neighbours", "True synonyms"], rows)


def cost() -> None:
    code = "import glyph_hf; glyph_hf.WordVectors.from_pretrained()"
    starts = [
        seconds(partial(subprocess.run, [sys.executable, "-c", code + use], check=True), 5)
        for use in ("['醫生']", ".encode('醫生在醫院工作')")
    ]
    size = sum(file.stat().st_size for file in Path(bundled_model()).iterdir()) / 1e6
    header = ["Words", "MB", "Seconds to a word's vector", "To a text's"]
    print_table(header, [[len(open_model(None).words), size, *(f"{s:.2f}" for s in starts)]])


if __name__ == "__main__":
    run_parts(__doc__, {part.__name__: part for part in (quality, synonyms, synonym_lists, cost)})
