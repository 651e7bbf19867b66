"""What each paper trained, what it set each model against, and its tables."""

from typing import Any, NamedTuple

from glyph_hf.training.architectures import ARCHITECTURES


class PaperModel(NamedTuple):
    """One of the models that a paper compares."""

    options: dict[str, Any]  # for `train`
    baseline: str | None = None  # the model that it is tested against

    def takes(self, option: str) -> bool:
        return ARCHITECTURES[self.options["arch"]].takes(option)

    @property
    def has_budget(self) -> bool:
        """Whether it is given as many updates as in the paper, which CBOW and skip-gram are.

        GloVe goes through counts and not text, and an RNN is a hundred times as slow.
        """
        return "preset" in self.options and self.takes("backend")


class Paper(NamedTuple):
    models: dict[str, PaperModel]
    tables: dict[str, list[str]]  # each one's title and test sets
    notes: tuple[str, ...] = ()
    published_note: str = ""  # for tables that show some figure of the paper's
    segmenters: tuple[str, ...] = ()  # the models whose character vectors start a segmenter
    budget: int = 0  # the words of its corpus, times its passes
    cases: tuple[tuple[str, str], ...] = ()  # the pairs that it discusses
    with_glyphs: tuple[str, ...] = ()  # the models that add glyphs to their baseline


# Each architecture, and the one that it is tested against.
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
_SU_LEE_OPTIONS = {"preset": "paper", "min_count": 5, "segmenter": "rjieba"}

_SU_LEE = Paper(
    models={
        arch: PaperModel(_SU_LEE_OPTIONS | {"arch": arch}, baseline)
        for arch, baseline in _SU_LEE_BASELINES.items()
    },
    tables={
        "Word similarity (Spearman's rho)": ["wordsim240", "wordsim296", "simlex999"],
        "Analogies (accuracy)": ["analogy", "job_place"],
    },
    published_note=(
        "In brackets is Su and Lee's figure, from 317M words of news and their autoencoder."
    ),
    budget=317_000_000 * 5,  # they do not give their passes, and five is word2vec's default
    cases=(("聰明", "伶俐"), ("山峰", "蜂蜜"), ("無趣", "好笑")),
    with_glyphs=("cbow+cwe+ctxg", "skipgram+cwe+ctxg"),
)

_SUN = Paper(
    models={
        "cw": PaperModel({"arch": "cw"}),
        "cw+radical": PaperModel({"arch": "cw+radical"}, baseline="cw"),
        "cw+radical-0.95": PaperModel({"arch": "cw+radical", "alpha": 0.95}, baseline="cw"),
        "cw+radical-0.4": PaperModel({"arch": "cw+radical", "alpha": 0.4}, baseline="cw"),
        "cw+radical-0.0": PaperModel({"arch": "cw+radical", "alpha": 0.0}, baseline="cw"),
    },
    tables={"Character categories (precision at 10)": ["character_categories"]},
    notes=(
        "A number after cw+radical is its alpha, which is otherwise 0.8.",
        "The categories are model-labelled.",
        "Sun et al. used other test sets, so no figure of theirs is shown.",
    ),
    segmenters=("cw", "cw+radical"),
)

PAPERS = {"su-lee": _SU_LEE, "sun": _SUN}
