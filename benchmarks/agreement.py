"""Whether a model's neighbours mean the same: how far a judge that knows no characters agrees.

The judge is plain `skipgram`, trained on the wide corpus without the small ones here. Of the words
that a model and the judge both saw 30 times, agreement is the share of a word's 10 nearest that are
among the judge's 30. Only words that the judge saw 30 times can be neighbours.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import PAIRS, WIDE, mean_rho, print_table, run_parts, trained

from glyph_hf import WordVectors
from glyph_hf.hanzi.jieba_dictionary import dictionary_key, tagged_as_names
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.support.linear_algebra import row_blocks, unit
from glyph_hf.vectors.stored import StoredModel

FILES = {path.name.partition(".")[0]: path for folder in WIDE for path in sorted(folder.iterdir())}
SMALL_CORPORA = {
    "taiwan-md": [FILES["taiwan-md"]],
    "Wikipedia": [FILES["wikipedia"]],
    "Two technical books": [FILES["d2l"], FILES["javaguide"]],
}
LEAST_COUNT = 30
NEIGHBOURS = 10
JUDGES_NEIGHBOURS = 30
HEADER = ["Agreement: names", "Other words", "Sharing a character", "Mean rho"]


class Agreement(NamedTuple):
    names: float  # the words that jieba tags so
    other_words: float
    sharing_a_character: float  # of the neighbours, with the word asked


@cache
def judge() -> StoredModel:
    small = [path for paths in SMALL_CORPORA.values() for path in paths]
    others = [path for path in FILES.values() if path not in small]
    return trained("judge", corpus=others, arch="skipgram")[0]


def nearest(table: np.ndarray, asked: np.ndarray, count: int) -> list[list[int]]:
    """For each row asked, its nearest other rows, in no order."""
    table = unit(table)
    found = []
    for block in row_blocks(len(asked)):
        cosines = table[asked[block]] @ table.T
        np.put_along_axis(cosines, asked[block, None], -np.inf, axis=1)
        found += np.argpartition(-cosines, count, axis=1)[:, :count].tolist()
    return found


def agreement(model: StoredModel, own_counts: dict[str, int]) -> Agreement:
    """`own_counts` are those of the text under test, whose words alone are asked or answered."""
    judges = judge().lexicon
    words = []
    for word in own_counts:
        row = judges.find(word)
        is_known = row is not None and judges.vocabulary.counts[row] >= LEAST_COUNT
        if is_known and word in model.lexicon:
            words.append(word)
    is_asked = [
        own_counts[w] >= LEAST_COUNT and len(w) > 1 and bool(HAN_WORD.fullmatch(w)) for w in words
    ]
    asked = np.flatnonzero(is_asked)

    ours = nearest(WordVectors(model)[words], asked, NEIGHBOURS)
    theirs = nearest(WordVectors(judge())[words], asked, JUDGES_NEIGHBOURS)
    shares = (
        np.array([len(set(a) & set(b)) for a, b in zip(ours, theirs, strict=True)]) / NEIGHBOURS
    )
    sharing = [
        not set(words[row]).isdisjoint(words[other])
        for row, neighbours in zip(asked, ours, strict=True)
        for other in neighbours
    ]
    keys = [dictionary_key(words[row]) for row in asked]
    tags = tagged_as_names(set(keys))
    is_name = np.array([tags.get(key, False) for key in keys])
    return Agreement(
        names=float(shares[is_name].mean()),
        other_words=float(shares[~is_name].mean()),
        sharing_a_character=float(np.mean(sharing)),
    )


def small_model(files: list[Path], label: str = "default", **options: object) -> StoredModel:
    return trained(f"{files[0].name.partition('.')[0]}-{label}", corpus=files, **options)[0]


def small() -> None:
    """The default recipe, without its last step, and from the bundled model."""
    rows = []
    for name, files in SMALL_CORPORA.items():
        models = {
            "default": small_model(files),
            "`--char-blend 0`": small_model(files, "unblended", char_blend=0),
            "`--init-from bundled`": small_model(files, "continued", init_from="bundled"),
        }
        counts = models["default"].lexicon.word_counts()
        for label, model in models.items():
            rows.append([name, label, *agreement(model, counts), mean_rho(model, "compose", PAIRS)])
    print_table(["Corpus", "Model", *HEADER], rows)


if __name__ == "__main__":
    run_parts(__doc__, {"small": small})
