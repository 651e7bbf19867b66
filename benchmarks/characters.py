"""How far the two category sets agree."""

from itertools import combinations

import numpy as np
from common import print_table, wordnet_categories

from glyph_hf.evaluation.sets import SETS


def agreement() -> None:
    """Over pairs of the characters that both sets hold, since their categories differ."""
    ours = {m.character: m.category for m in SETS["character_categories"].items("traditional")}
    theirs = {m.character: m.category for m in wordnet_categories()}
    shared = sorted(ours.keys() & theirs.keys())
    together, also = np.array(
        [(ours[a] == ours[b], theirs[a] == theirs[b]) for a, b in combinations(shared, 2)]
    ).T
    header = ["Shared", "Our pairs that WordNet joins", "Its pairs that we join", "Chance"]
    shares = also[together].mean(), together[also].mean(), also.mean()
    print_table(header, [[len(shared), *map(float, shares)]])


if __name__ == "__main__":
    agreement()
