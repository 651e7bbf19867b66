"""Running a model over named sets and a user's own lists."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.progress import logger
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel

from .correction_scoring import Correct, score_corrections
from .downloads import OutOfReachError
from .lists import read_analogies, read_categories, read_pairs, read_queries, read_typos
from .metrics import TooFewItemsError
from .scoring import Result, Scorer, score_segmenter, suited_script
from .sets import SETS, TEXT_KINDS, WORD_TASKS, EvaluationSet, named_set
from .text_scoring import TextScorer

Outcome = TypeVar("Outcome")
LIST_READERS: dict[str, Callable[[Path, str], list[Any]]] = {
    "pairs": read_pairs,
    "analogies": read_analogies,
    "categories": read_categories,
    "queries": read_queries,
    "typos": read_typos,
}


@dataclass
class Selection:
    """What to score. With nothing chosen, it is every set in `default` that can be scored."""

    tasks: Sequence[str] = ()
    lists: Mapping[str, Path] = field(default_factory=dict)
    encoding: str = "utf-8"
    default: Sequence[str] = tuple(WORD_TASKS)
    download: bool = True
    errors: str = "any"  # what `suggest` or `correct` is told

    def __post_init__(self) -> None:
        for name in self.tasks:  # before a large model is read
            named_set(name)

    def run(
        self, scripts: Callable[[EvaluationSet], str], measure: Callable[[str, list[Any]], Outcome]
    ) -> Iterator[tuple[str, Outcome]]:
        chosen = bool(self.tasks or self.lists)
        sets = {name: named_set(name) for name in (self.tasks if chosen else self.default)}
        lists = {kind: LIST_READERS[kind](path, self.encoding) for kind, path in self.lists.items()}
        download = self.download
        for name in [*sets, *lists]:
            try:
                if name in lists:
                    yield name, measure(name, lists[name])
                else:
                    items = sets[name].items(scripts(sets[name]), download)
                    yield name, measure(sets[name].kind, items)
            except (OutOfReachError, TooFewItemsError) as error:
                if chosen:
                    raise GlyphError(f"{self.lists.get(name, name)}: {error}") from None
                download = download and not isinstance(error, OutOfReachError)  # wait only once
                if self.download:
                    logger.warning("%s is not scored: %s", name, error)


def evaluate_segmenter(path: Path, selection: Selection, script: str | None) -> dict[str, Result]:
    cutter = open_cutter(path)

    def measure(kind: str, items: list[Any]) -> Result:
        if kind != "sentences":
            raise TooFewItemsError("the model is a segmenter; its task is ud_gsd")
        return score_segmenter(cutter.cut, items) | {"script": script or SCRIPTS[0]}

    return dict(replace(selection, default=["ud_gsd"]).run(lambda _: script or SCRIPTS[0], measure))


def evaluate_corrector(
    correct: Correct, selection: Selection, script: str | None
) -> dict[str, Result]:
    def measure(kind: str, items: list[Any]) -> Result:
        if kind != "typos":
            raise TooFewItemsError(f"a corrector's tasks are {', '.join(typos)}, and `typos`")
        return score_corrections(correct, items)

    def scripts(test: EvaluationSet) -> str:
        return script or test.own_script

    typos = [name for name, test in SETS.items() if test.kind == "typos"]
    return _with_scripts(replace(selection, default=typos), scripts, measure)


def _with_scripts(
    selection: Selection,
    scripts: Callable[[EvaluationSet], str],
    measure: Callable[[str, list[Any]], Result],
) -> dict[str, Result]:
    return {
        name: result | ({} if name in selection.lists else {"script": scripts(named_set(name))})
        for name, result in selection.run(scripts, measure)
    }


def scripts_for(model: StoredModel, script: str | None = None) -> Callable[[EvaluationSet], str]:
    """The script to test a model in. One that has both reads texts as they were published."""
    suited, both = script or suited_script(model), model.lexicon.vocabulary.both_scripts
    return lambda test: (
        test.own_script if both and not script and test.kind in TEXT_KINDS else suited
    )


def evaluate_words(
    model: StoredModel, selection: Selection, oov: str = "drop", script: str | None = None
) -> dict[str, Result]:
    scorer, scripts = Scorer(model, oov), scripts_for(model, script)

    def measure(kind: str, items: list[Any]) -> Result:
        if kind == "sentences":
            return score_segmenter(model.lexicon.segmenter.cut_as_given, items)
        if kind in TEXT_KINDS:
            return TextScorer(model, selection.errors).score(kind, items)
        return scorer.score(kind, items) | {"oov": oov}

    return _with_scripts(selection, scripts, measure)


def offline_results(model: StoredModel) -> dict[str, Result]:
    """For the end of a run: no download, no slow set, and no failure."""
    oov = "compose" if len(model.tensors["glyph_codes"]) else "drop"
    results: dict[str, Result] = {}
    for name in (name for name in WORD_TASKS if name != "ca8"):
        try:
            results |= evaluate_words(model, Selection(default=[name], download=False), oov)
        except GlyphError as error:
            logger.warning("%s is not scored: %s", name, error)
    return results
