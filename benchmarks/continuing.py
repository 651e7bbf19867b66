"""`--init-from`: a model of the President's press releases is continued on Wikipedia paragraphs."""

import numpy as np
from common import CORPUS, WORK, mean_rho, print_table, trained

from glyph_hf import WordVectors
from glyph_hf.support.linear_algebra import unit
from glyph_hf.vectors.stored import StoredModel

SHOWN_WORDS = 6


def neighbours(vectors: WordVectors, word: str) -> str:
    return " ".join(other for other, _ in vectors.most_similar(word, topn=5))


def retrained_cosine(first: StoredModel, second: StoredModel) -> float:
    """The mean cosine of a word's old and new vectors, over the words that the new text has."""
    old = WordVectors(first)
    new = WordVectors(second)
    cosines = (unit(old.vectors) * unit(new[old.index_to_key])).sum(axis=1)
    new_rows = [new.key_to_index[word] for word in old]
    new_counts = np.array(second.lexicon.vocabulary.counts)[new_rows]
    was_retrained = new_counts > first.lexicon.vocabulary.counts
    return float(cosines[was_retrained].mean())


def main() -> None:
    first, _ = trained("president", corpus=CORPUS[0] / "president-press.txt.gz")
    second, _ = trained("continued", corpus=CORPUS[0] / "drcd.txt.gz", init_from=WORK / "president")
    old = WordVectors(first)
    new = WordVectors(second)
    added = [word for word in new if word not in old]

    header = ["Words added", "Retrained words' mean cosine to before", "Mean rho before", "After"]
    rhos = [mean_rho(model, "compose") for model in (first, second)]
    print_table(header, [[len(added), retrained_cosine(first, second), *rhos]])

    shown = [word for word in added if len(word) > 1][:SHOWN_WORDS]
    rows = [
        [word, neighbours(old, word), neighbours(new, word)]
        for word in shown
        if first.vector(word) is not None
    ]
    print_table(["Commonest new words", "Composed, before", "After"], rows)


if __name__ == "__main__":
    main()
