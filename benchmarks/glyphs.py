"""What the bundled glyph encoder knows, beside the raw pixels.

The radical part needs two fonts that the encoder never saw: Debian's fonts-arphic-ukai and
fonts-wqy-zenhei.
"""

import numpy as np
from common import encoded_corpus, print_table, run_parts, trained, wordnet_categories

from glyph_hf.evaluation.metrics import category_precisions
from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.hanzi.characters import RADICAL_COUNT, character_counts, radicals
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import encode_glyphs, load_encoder, locate_encoder
from glyph_hf.training.finishing.characters import fit_glyph_vectors

UNSEEN_FONTS = {
    "AR PL UKai": "/usr/share/fonts/truetype/arphic/ukai.ttc",
    "WenQuanYi Zen Hei": "/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
}
COMMONEST = 5500
NEIGHBOURS = 10  # as `category_precisions` counts


def held_out() -> set[str]:
    """As in scripts/build_bundled_models.py."""
    members = {member.character for member in wordnet_categories()}
    return members | {c for c in radicals() if ord(c) % 20 == 0}


def features_of(characters: str, fonts: FontChain) -> dict[str, np.ndarray]:
    pixels = fonts.draw(characters).reshape(len(characters), -1).astype(np.float32)
    encoded = encode_glyphs(load_encoder(locate_encoder(None)), fonts, characters)
    return {"pixels": pixels, "bundled encoder": encoded}


def common_characters(fonts: FontChain) -> str:
    corpus = encoded_corpus()
    counts = character_counts(corpus.words, corpus.counts)
    usable = (c for c, _ in counts.most_common() if c in radicals() and c in fonts)
    return "".join(usable)[:COMMONEST]


def same_radical() -> None:
    """Of a held-out character's 10 nearest among the corpus's commonest, in an unseen font."""
    never_trained = held_out()
    rows = []
    for name, path in UNSEEN_FONTS.items():
        fonts = FontChain([path])
        characters = common_characters(fonts)
        labels = np.array([radicals()[c] for c in characters])
        is_asked = np.array([c in never_trained for c in characters])
        shares = []
        for values in features_of(characters, fonts).values():
            precisions = category_precisions(values - values.mean(0), labels.tolist())
            shares.append(float(precisions[is_asked].mean()))
        others_of_radical = np.bincount(labels)[labels] - 1
        best_possible = np.minimum(others_of_radical, NEIGHBOURS)[is_asked].mean() / NEIGHBOURS
        rows.append([name, int(is_asked.sum()), *shares, float(best_possible)])
    header = ["Same radical", "Characters", "Pixels", "Bundled", "Best possible"]
    print_table(header, rows)


def same_category() -> None:
    """By the vectors predicted for the WordNet characters, which are left out of the fit."""
    fonts = FontChain()
    model, _ = trained("default")
    vocabulary = model.lexicon.vocabulary
    members = [member for member in wordnet_categories() if member.character in fonts]
    asked = "".join(member.character for member in members)
    categories = [member.category for member in members]
    fitted = "".join(c for c in vocabulary.characters if c in fonts and c not in asked)
    targets = CharacterTable(fitted, np.array([model.vector(c) for c in fitted]))
    counts = character_counts(vocabulary.words, vocabulary.counts)

    features = features_of(fitted + asked, fonts)
    one_hot = np.eye(RADICAL_COUNT + 1, dtype=np.float32)
    features["Unihan radical"] = one_hot[[radicals().get(c, -1) for c in fitted + asked]]
    shares = {}
    for name, values in features.items():
        glyphs = fit_glyph_vectors(CharacterTable(fitted + asked, values), targets, counts)
        shares[name] = float(category_precisions(glyphs.of(asked), categories).mean())
    print_table(["", *shares], [["Same category", *shares.values()]])


if __name__ == "__main__":
    run_parts(__doc__, {"radical": same_radical, "category": same_category})
