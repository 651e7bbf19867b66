"""Running a model over named sets and a user's own lists."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import listed
from glyph_hf.support.progress import logger
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel

from .correction_scoring import Correct, score_corrections
from .downloads import OutOfReachError
from .lists import read_analogies, read_categories, read_pairs, read_queries, read_typos
from .metrics import TooFewItemsError
from .options import TaskOptions
from .scoring import Result, Scorer, score_segmenter, suited_script
from .sets import SETS, TEXT_KINDS, WORD_TASKS, EvaluationSet, named_set
from .text_scoring import TextScorer

Measure = Callable[[str, list[Any]], Result]  # takes a set's kind and its items
ScriptChoice = Callable[[EvaluationSet], str]

_LIST_READERS: dict[str, Callable[[Path, str], list[Any]]] = {
    "pairs": read_pairs,
    "analogies": read_analogies,
    "categories": read_categories,
    "queries": read_queries,
    "typos": read_typos,
}
_SLOW_TASKS = ("ca8",)  # it has 17,813 analogies


@dataclass
class Selection:
    """What to score. With nothing chosen, it is every set in `default` that can be scored."""

    tasks: Sequence[str] = ()
    lists: Mapping[str, Path] = field(default_factory=dict)  # a user's own files, by their kind
    encoding: str = "utf-8"
    default: Sequence[str] = tuple(WORD_TASKS)
    download: bool = True

    def __post_init__(self) -> None:
        for name in self.tasks:  # so that a wrong name is refused before a large model is read
            named_set(name)

    @classmethod
    def of(cls, options: TaskOptions) -> Self:
        return cls(
            tasks=[task.lower() for task in listed(options.tasks)],
            lists={kind: Path(path) for kind, path in options.own_lists().items() if path},
            encoding=options.encoding,
        )

    def run(self, script_for: ScriptChoice, measure: Measure) -> dict[str, Result]:
        """Each set's result. A chosen set must be scored, and a default one may be skipped."""
        lists = {
            kind: _LIST_READERS[kind](path, self.encoding) for kind, path in self.lists.items()
        }
        if not (self.tasks or self.lists):
            return self._run_default(script_for, measure)
        results = {}
        for name in dict.fromkeys([*self.tasks, *lists]):
            try:
                if name in lists:
                    results[name] = measure(name, lists[name])
                else:
                    results[name] = _measure_set(name, script_for, measure, self.download)
            except (OutOfReachError, TooFewItemsError) as error:
                raise GlyphError(f"{self.lists.get(name, name)}: {error}") from None
        return results

    def _run_default(self, script_for: ScriptChoice, measure: Measure) -> dict[str, Result]:
        results = {}
        download = self.download
        for name in self.default:
            try:
                results[name] = _measure_set(name, script_for, measure, download)
            except (OutOfReachError, TooFewItemsError) as error:
                if isinstance(error, OutOfReachError):
                    download = False  # wait for a network that is down only once
                if self.download:
                    logger.warning("%s is not scored: %s", name, error)
        return results


def _measure_set(name: str, script_for: ScriptChoice, measure: Measure, download: bool) -> Result:
    test_set = named_set(name)
    return measure(test_set.kind, test_set.items(script_for(test_set), download))


def _run_noting_scripts(
    selection: Selection, script_for: ScriptChoice, measure: Measure
) -> dict[str, Result]:
    """The result of a named set says which script it was read in."""
    results = selection.run(script_for, measure)
    for name, result in results.items():
        if name not in selection.lists:
            result["script"] = script_for(named_set(name))
    return results


def scripts_for(model: StoredModel, script: str | None = None) -> ScriptChoice:
    """The script to test a model in. One that has both reads texts as they were published."""
    if script:
        return lambda _: script
    suited = suited_script(model)

    def script_for(test_set: EvaluationSet) -> str:
        if model.lexicon.vocabulary.both_scripts and test_set.kind in TEXT_KINDS:
            return test_set.own_script
        return suited

    return script_for


def evaluate_words(
    model: StoredModel,
    selection: Selection,
    oov: str = "drop",
    script: str | None = None,
    errors: str = "any",
) -> dict[str, Result]:
    """`errors` is the kind of misspelling that the model is told to expect."""
    scorer = Scorer(model, oov)

    def measure(kind: str, items: list[Any]) -> Result:
        if kind == "sentences":
            return score_segmenter(model.lexicon.segmenter.cut_as_given, items)
        if kind in TEXT_KINDS:
            return TextScorer(model, errors).score(kind, items)
        return scorer.score(kind, items) | {"oov": oov}

    return _run_noting_scripts(selection, scripts_for(model, script), measure)


def evaluate_segmenter(path: Path, selection: Selection, script: str | None) -> dict[str, Result]:
    cutter = open_cutter(path)

    def measure(kind: str, items: list[Any]) -> Result:
        if kind != "sentences":
            raise TooFewItemsError("the model is a segmenter; its task is ud_gsd")
        return score_segmenter(cutter.cut, items)

    selection = replace(selection, default=["ud_gsd"])
    return _run_noting_scripts(selection, lambda _: script or SCRIPTS[0], measure)


def evaluate_corrector(
    correct: Correct, selection: Selection, script: str | None
) -> dict[str, Result]:
    typo_tasks = [name for name, test_set in SETS.items() if test_set.kind == "typos"]

    def measure(kind: str, items: list[Any]) -> Result:
        if kind != "typos":
            raise TooFewItemsError(f"a corrector's tasks are {', '.join(typo_tasks)}, and `typos`")
        return score_corrections(correct, items)

    selection = replace(selection, default=typo_tasks)
    return _run_noting_scripts(selection, lambda test_set: script or test_set.own_script, measure)


def offline_results(model: StoredModel) -> dict[str, Result]:
    """For the end of a run: no download, no slow set, and no failure."""
    oov = "compose" if len(model.tensors["glyph_codes"]) else "drop"
    results: dict[str, Result] = {}
    for name in WORD_TASKS:
        if name in _SLOW_TASKS:
            continue
        try:
            results |= evaluate_words(model, Selection(default=[name], download=False), oov)
        except GlyphError as error:
            logger.warning("%s is not scored: %s", name, error)
    return results
