"""Words that training never saw: read by the RNN model, and learned with --init-from."""

import numpy as np
from common import CORPUS, WORK, mean_rho, print_table, run_parts, trained

from glyph_hf import WordVectors
from glyph_hf.support.linear_algebra import unit

UNSEEN = ("鱸魚湯", "胃癌", "鈦合金", "醫藥學", "鯖魚", "腎炎", "楓樹林", "憂傷感")


def neighbours(vectors: WordVectors, word: str) -> str:
    return " ".join(other for other, _ in vectors.most_similar(word, topn=5))


def rnn() -> None:
    vectors = WordVectors(trained("rnn-skipgram", arch="rnn-skipgram")[0])
    rows = [[word, neighbours(vectors, word)] for word in UNSEEN if word not in vectors]
    print_table(["Not in the vocabulary", "Nearest words"], rows)


def init_from() -> None:
    """A model of the President's press releases is continued on Wikipedia paragraphs."""
    first, _ = trained("president", corpus=CORPUS[0] / "president-press.txt.gz")
    second, _ = trained("continued", corpus=CORPUS[0] / "drcd.txt.gz", init_from=WORK / "president")
    old, new = WordVectors(first), WordVectors(second)
    cosines = (unit(old.vectors) * unit(new[old.index_to_key])).sum(1)
    retrained = cosines[
        np.array([second.lexicon.vocabulary.counts[new.key_to_index[w]] for w in old])
        > first.lexicon.vocabulary.counts
    ]
    added = [word for word in new if word not in old]
    header = ["Words added", "Retrained words' mean cosine to before", "Mean rho before", "After"]
    rhos = [mean_rho(model, "compose") for model in (first, second)]
    print_table(header, [[len(added), float(retrained.mean()), *rhos]])
    shown = [word for word in added if len(word) > 1][:6]
    rows = [
        [word, neighbours(old, word), neighbours(new, word)]
        for word in shown
        if first.vector(word) is not None
    ]
    print_table(["Commonest new words", "Composed, before", "After"], rows)


if __name__ == "__main__":
    run_parts(__doc__, {"rnn": rnn, "init_from": init_from})
