"""What each paper trained, what it set each model against, and its tables."""

from typing import Any, NamedTuple


class Row(NamedTuple):
    options: dict[str, Any]
    baseline: str | None = None


class Paper(NamedTuple):
    rows: dict[str, Row]
    tables: dict[str, list[str]]  # each one's test sets
    notes: list[str]
    segmenters: tuple[str, ...] = ()  # the rows whose character vectors start a segmenter


_SU_LEE_BASELINES = {
    "cbow": None,
    "cbow+cwe": "cbow",
    "cbow+cwe+mge": "cbow+cwe",
    "cbow+cwe+ctxg": "cbow+cwe",
    "cbow+cwe+targ": "cbow+cwe",
    "skipgram": None,
    "skipgram+cwe": "skipgram",
    "skipgram+cwe+ctxg": "skipgram+cwe",
    "glove": None,
    "rnn-skipgram": "skipgram",
    "rnn-glove": "glove",
}
# The paper's lowest count of 26 suits its 317M words, and rjieba is a faster jieba.
_SU_LEE = {"preset": "paper", "min_count": 5, "segmenter": "rjieba"}

PAPERS = {
    "su-lee": Paper(
        {name: Row(_SU_LEE | {"arch": name}, base) for name, base in _SU_LEE_BASELINES.items()},
        {
            "Word similarity (Spearman's rho)": ["wordsim240", "wordsim296", "simlex999"],
            "Analogies (accuracy)": ["analogy", "job_place"],
        },
        ["In brackets is Su and Lee's figure, from 317M words of news and their own autoencoder."],
    ),
    "sun": Paper(
        {
            "cw": Row({"arch": "cw"}),
            "cw+radical": Row({"arch": "cw+radical"}, "cw"),
            **{
                f"cw+radical-{alpha}": Row({"arch": "cw+radical", "alpha": alpha}, "cw")
                for alpha in (0.95, 0.4, 0.0)
            },
        },
        {"Character categories (precision at 10)": ["character_categories"]},
        [
            "A number after cw+radical is its alpha, which is otherwise 0.8.",
            "The categories are model-labelled, and the segmenters learn from UD Chinese GSD.",
            "Sun et al. used other test sets, so no figure of theirs is shown.",
        ],
        segmenters=("cw", "cw+radical"),
    ),
}
