"""The bundled model's words, beside its teacher's."""

import re
import subprocess
import sys
from functools import cache, partial
from pathlib import Path

import numpy as np
from common import (
    DATA,
    PAIR_NAMES,
    PAIRS,
    TEACHER,
    as_model,
    print_table,
    run_parts,
    scores,
    seconds,
    words_of,
)
from rare import share_beside_their_kind, unseen_by

from glyph_hf import WordVectors, bundled_model
from glyph_hf.cli.similar import SYNONYM_THRESHOLD
from glyph_hf.evaluation.lists import Analogy
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.hanzi.jieba_dictionary import dictionary_key
from glyph_hf.io.definitions import read_definitions
from glyph_hf.training.distill.fusion import evened_out
from glyph_hf.training.distill.teacher import Teacher
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.stored import StoredModel

TASKS = (*PAIRS, "analogy", "wordnet")


@cache
def models() -> dict[str, StoredModel]:
    """The teacher is asked as `distill` asks it: in simplified characters, and evened out."""
    bundled = open_model(None)
    words = list(dict.fromkeys([*bundled.lexicon.vocabulary.words, *words_of(PAIRS)]))
    taught = evened_out(Teacher(TEACHER).vectors(list(map(dictionary_key, words))))
    return {"bundled": bundled, "teacher": as_model(words, taught)}


def quality() -> None:
    bundled, teacher = models().values()
    unseen = share_beside_their_kind(bundled.vector, unseen_by(bundled.lexicon))["all"]
    simplified = scores(bundled, TASKS[:-1], "compose", "simplified")
    rows = [
        ["bundled", *map(scores(bundled, TASKS, "compose").get, TASKS), unseen],
        ["bundled, simplified sets", *map(simplified.get, TASKS), None],
        ["teacher", *map(scores(teacher, TASKS, "compose").get, TASKS), None],
    ]
    print_table(["", *PAIR_NAMES, "Analogy", "WordNet", "Unseen characters"], rows)


def analogies() -> None:
    """Apart from those that the dictionary states, as in "Paris, capital of France"."""
    definitions = read_definitions(DATA / "dictionary" / "cedict-glosses.tsv.xz")

    def defined(word: str) -> str:
        return "; ".join(filter(None, map(definitions.get, (word, f"{word}市", f"{word}省"))))

    def names(word: str, other: str) -> bool:
        english = re.findall(r"(?:^|; )(?:the )?([A-Z][\w']+)", defined(other))
        return not set(english).isdisjoint(re.findall(r"[\w']+", defined(word)))

    groups: dict[str, list[Analogy]] = {}
    for item in SETS["analogy"].items("traditional"):
        stated = names(item.c, item.d) or names(item.d, item.c)
        groups.setdefault(f"{item.section}, {'stated' if stated else 'not stated'}", []).append(
            item
        )
    groups["job and place"] = SETS["job_place"].items("traditional")
    scorers = [Scorer(model, "compose") for model in models().values()]
    rows = (
        [name, len(items), *(float(s.per_item("analogies", items).mean()) for s in scorers)]
        for name, items in groups.items()
    )
    print_table(["Analogies", "Questions", *models()], rows)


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
    for name, model in models().items():
        vectors = WordVectors(model)
        ways = np.array([(near(vectors, a, b), near(vectors, b, a)) for a, b in pairs])
        known = np.mean([a in vectors and b in vectors for a, b in pairs])
        rows.append([name, *map(float, (known, ways.any(1).mean(), ways.all(1).mean()))])
    print_table([f"{len(pairs)} pairs", "Both known", "Near one way", "Near both ways"], rows)


def synonym_lists() -> None:
    lines = Path(__file__).with_name("true_synonyms.txt").read_text(encoding="utf-8").splitlines()
    groups = [group.split("/") for line in lines if line[0] != "#" for group in line.split()]
    vectors, rows = WordVectors.from_pretrained(), []
    for threshold in SYNONYM_THRESHOLD, 0.7:
        found = [
            [
                other in true
                for other, cosine in vectors.most_similar(word, topn=10)
                if cosine >= threshold
            ]
            for word, *true in groups
        ]
        count = sum(map(len, found))
        rows.append([str(threshold), found.count([]), count, sum(map(sum, found)) / count])
    print_table(["--threshold", "Words with none", "Neighbours", "True synonyms"], rows)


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
    parts = quality, analogies, synonyms, synonym_lists, cost
    run_parts(__doc__, {part.__name__: part for part in parts})
