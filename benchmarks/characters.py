"""Sun et al.'s sweep of alpha, and how far the two category sets agree."""

from itertools import combinations

import numpy as np
from common import ROOT, print_table, run_parts, scores, trained, wordnet_categories

from glyph_hf.evaluation.sets import SETS

ALPHAS = (0.0, 0.4, 0.8, 0.95, 1.0)
CATEGORY_SETS = {
    "character_categories": "Model-labelled categories",
    "wordnet": "WordNet categories",
}


def alpha() -> None:
    from matplotlib import pyplot

    found = []
    for value in ALPHAS:
        if value == 1:
            model, _ = trained("cw", arch="cw")
        else:
            name = "cw+radical" if value == 0.8 else f"cw+radical-{value}"
            model, _ = trained(name, arch="cw+radical", alpha=value)
        found.append(scores(model, list(CATEGORY_SETS), "drop"))
    series = {label: [one[task] for one in found] for task, label in CATEGORY_SETS.items()}
    print_table(["Alpha", *map(str, ALPHAS)], [[label, *row] for label, row in series.items()])
    figure, axes = pyplot.subplots(figsize=(5.5, 3), layout="constrained")
    for label, row in series.items():
        axes.plot(ALPHAS, row, marker="o", label=label)
    axes.set(xlabel="alpha (1 is plain cw)", ylabel="precision at 10", ylim=(0, None))
    axes.legend()
    figure.savefig(ROOT / "docs" / "alpha.png", dpi=100)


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
    run_parts(__doc__, {"alpha": alpha, "agreement": agreement})
