"""What characters, radicals and glyphs add to the default recipe, over three seeds.

It trains on the speed corpus, which is small enough to leave many test words rare, with every
word cut out that holds one of the characters of rare.py. Each p is against characters alone.
The bundled encoder learned from the whole benchmark corpus, so its row has had more text.
"""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from common import (
    PAIRS,
    TRAINING_CODE,
    WORK,
    print_table,
    remembered,
    scores,
    speed_corpus,
    timed_training,
    without,
)
from rare import RARE, share_beside_their_kind
from scipy.stats import rankdata

from glyph_hf.evaluation.metrics import spearman
from glyph_hf.evaluation.scoring import Scorer
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.significance import compare_cosines
from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, radicals
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import features_of_fonts, locate_encoder
from glyph_hf.jobs.train_glyphs import train_glyphs
from glyph_hf.training.options import TrainOptions
from glyph_hf.vectors.stored import StoredModel

CONDITIONS = ("no characters", "characters", "radicals", "autoencoder", "glyphs", "shuffled glyphs")
SEEDS = range(3)
EPOCHS = 3
RARE_BELOW = 20


def autoencoder() -> Path:
    folder = WORK / "autoencoder"
    if not folder.exists():
        train_glyphs(output_dir=folder, recipe="autoencoder", overwrite=True)
    return folder


def features_for(condition: str, seed: int) -> CharacterTable | None:
    encoder = autoencoder() if condition == "autoencoder" else locate_encoder(None)
    features = features_of_fonts(FontChain(), encoder)
    if condition == "characters":  # one glyph, which the corpus does not use
        return CharacterTable("\u3105", features.of("\u3105"))
    if condition == "radicals":
        numbers = [radicals().get(c, RADICAL_COUNT) for c in features.characters]
        return replace(features, values=np.eye(RADICAL_COUNT + 1, dtype=np.float32)[numbers])
    if condition == "shuffled glyphs":
        return replace(features, values=np.random.default_rng(seed).permutation(features.values))
    return features


@cache
def pairs() -> list[list[Any]]:
    return [SETS[task].items("traditional") for task in PAIRS]


def within_set_ranks(sets: list[Any]) -> list[float]:
    """So that the four sets can be pooled, although their scales differ."""
    return np.concatenate([rankdata(values) / len(values) for values in sets]).tolist()


def measure(condition: str, seed: int) -> dict[str, Any]:
    options: dict[str, Any] = {}
    if condition == "no characters":
        recipe = TrainOptions(output_dir=WORK).resolved()
        options = {
            "arch": "skipgram",
            "whiten": recipe.whiten,
            "output_weight": recipe.output_weight,
        }
    corpus = without("".join(RARE.values()), speed_corpus())
    with mock.patch(
        "glyph_hf.hanzi.glyph_features.GlyphSource.features",
        return_value=features_for(condition, seed),
    ):
        timed_training(
            corpus=corpus,
            segmenter="whitespace",
            epochs=EPOCHS,
            seed=seed,
            output_dir=WORK / "ablation",
            **options,
        )
    model = StoredModel.load(WORK / "ablation")
    scorer, counts = Scorer(model, "compose"), [*model.lexicon.vocabulary.counts, 0]
    by_position = len(model.lexicon.vocabulary.glyphs) > 1
    return {
        "cosines": within_set_ranks([scorer.per_item("pairs", items) for items in pairs()]),
        "rare": [
            min(counts[scorer.row(word)] for word in pair[:2]) < RARE_BELOW
            for items in pairs()
            for pair in items
        ],
        "wordnet": scores(model, ["wordnet"], "compose")["wordnet"],
        "unseen": share_beside_their_kind(model.vector)["all"] if by_position else 0.0,
    }


def main() -> None:
    runs = {
        name: [
            remembered(f"ablation {name} {seed}", TRAINING_CODE, partial(measure, name, seed))
            for seed in SEEDS
        ]
        for name in CONDITIONS
    }
    human = np.array(within_set_ranks([[pair.score for pair in items] for items in pairs()]))
    rare = np.array(runs["glyphs"][0]["rare"])
    cosines = {name: np.array([run["cosines"] for run in runs[name]]) for name in CONDITIONS}

    def spread(values: Any) -> str:
        return f"{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}".replace("0.", ".")

    rows = []
    for name in CONDITIONS:
        row: list[object] = [name]
        for chosen in (~rare, rare):
            own, base = (cosines[which][:, chosen] for which in (name, "characters"))
            p = compare_cosines(base.mean(0), own.mean(0), human[chosen])["p"]
            row += [
                spread([spearman(run, human[chosen]) for run in own]),
                f"{p:.1g}" if p < 1 else None,
            ]
        rows.append(
            row + [spread([run[key] for run in runs[name]]) for key in ("wordnet", "unseen")]
        )
    counted = f"{(~rare).sum():,} frequent pairs", f"{rare.sum():,} with a rare word"
    print_table(["", counted[0], "p", counted[1], "p", "WordNet", "Unseen characters"], rows)


if __name__ == "__main__":
    main()
