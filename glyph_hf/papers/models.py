"""What each paper trained, what it set each model against, and its tables."""

from typing import Any, NamedTuple

from glyph_hf.training.architectures import ARCHITECTURES


class Row(NamedTuple):
    options: dict[str, Any]
    baseline: str | None = None

    def takes(self, option: str) -> bool:
        return ARCHITECTURES[self.options["arch"]].takes(option)

    @property
    def has_budget(self) -> bool:
        """GloVe goes through counts and not text, and an RNN is a hundred times as slow."""
        return "preset" in self.options and self.takes("backend")


class Paper(NamedTuple):
    rows: dict[str, Row]
    tables: dict[str, list[str]]  # each one's test sets
    notes: list[str]
    segmenters: tuple[str, ...] = ()  # the rows whose character vectors start a segmenter
    budget: int = 0  # the words of its corpus, times its passes
    cases: tuple[tuple[str, str], ...] = ()  # the pairs that it discusses
    with_glyphs: tuple[str, ...] = ()  # the rows that add glyphs to their baseline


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
        [
            "In brackets is Su and Lee's figure, from 317M words of news and their autoencoder.",
            "The first two case studies are theirs. Glyphs help one, and mislead on the other. "
            "Any others are the test pairs that ctxG raises most, and those that it lowers most.",
        ],
        budget=317_000_000 * 5,  # they do not give their passes, and five is word2vec's default
        cases=(("聰明", "伶俐"), ("山峰", "蜂蜜")),
        with_glyphs=("cbow+cwe+ctxg", "skipgram+cwe+ctxg"),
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
            "The categories are model-labelled.",
            "Sun et al. used other test sets, so no figure of theirs is shown.",
        ],
        segmenters=("cw", "cw+radical"),
    ),
}
