"""The bases of the `datasets` builders in `dataset_scripts/`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, ClassVar

import datasets

from glyph_hf.hanzi.scripts import SCRIPTS

from .sets import SETS

TEXT = datasets.Value("string")
WORDS = datasets.List(TEXT)
PAIR_FEATURES = {"word1": TEXT, "word2": TEXT, "score": datasets.Value("float64")}
ANALOGY_FEATURES = dict.fromkeys(("a", "b", "c", "d", "section"), TEXT)
JOB_FEATURES = {"job1": TEXT, "places1": WORDS, "job2": TEXT, "places2": WORDS}
CATEGORY_FEATURES = {"character": TEXT, "category": TEXT}
SENTENCE_FEATURES = {"text": TEXT, "words": WORDS}
QUERY_FEATURES = {"query": TEXT, "passage": TEXT, "score": datasets.Value("float64")}
SENTENCE_PAIR_FEATURES = {"sentence1": TEXT, "sentence2": TEXT, "score": datasets.Value("float64")}
TYPO_FEATURES = {"wrong": TEXT, "right": TEXT}
SU_AND_LEE = (
    "Su and Lee. Learning Chinese Word Representations From Glyphs Of Characters. EMNLP 2017."
)
CHEN_ET_AL = "The simplified original comes from the CWE repository (Chen et al. 2015)."
GWE_TERMS = "The traditional files were published with Su and Lee's paper and state no licence."


class Builder(datasets.GeneratorBasedBuilder):
    """A subclass's docstring describes it; it gives its features, credit and rows."""

    features: ClassVar[dict[str, Any]]
    citation = ""
    homepage = ""
    terms = ""
    license_id = "unknown"  # as the Hub spells it
    splits: tuple[str, ...] = ("train",)

    def rows(self, split: str) -> Iterable[Mapping[str, Any]]:
        raise NotImplementedError

    def split_names(self) -> list[str]:
        return list(self.splits)

    def _info(self) -> datasets.DatasetInfo:
        return datasets.DatasetInfo(
            description=self.__doc__ or "",
            features=datasets.Features(self.features),
            citation=self.citation,
            homepage=self.homepage,
            license=self.terms,
        )

    def _split_generators(self, dl_manager: Any) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, {"split": split}) for split in self.split_names()]

    def _generate_examples(self, split: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        yield from enumerate(self.rows(split))


class EvaluationBuilder(Builder):
    """One of `SETS`, with a config for each script."""

    BUILDER_CONFIGS = [datasets.BuilderConfig(script) for script in SCRIPTS]  # noqa: RUF012
    DEFAULT_CONFIG_NAME = SCRIPTS[0]
    task: str
    splits: tuple[str, ...] = ("test",)

    def rows(self, split: str) -> Iterable[Mapping[str, Any]]:
        return (item._asdict() for item in SETS[self.task].items(self.config.name))
