"""`evaluate` and `compare` from start to end."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.model_names import labels
from glyph_hf.evaluation.significance import compare_models
from glyph_hf.evaluation.tasks import (
    Selection,
    evaluate_corrector,
    evaluate_segmenter,
    evaluate_words,
)
from glyph_hf.hanzi.scripts import checked_script
from glyph_hf.io.word_lists import WordList
from glyph_hf.models.errors import GlyphError
from glyph_hf.spelling.correction.corrector import THRESHOLD, Corrector
from glyph_hf.spelling.language.language_model import is_corrector
from glyph_hf.support.model_paths import locate
from glyph_hf.support.options import PathName, listed
from glyph_hf.vectors.loading import ModelName, open_model
from glyph_hf.vectors.records import read_record
from glyph_hf.vectors.segmenters import is_segmenter


def chosen_sets(
    tasks: str | Sequence[str] | None, encoding: str, **lists: PathName | None
) -> Selection:
    given = {kind: Path(path) for kind, path in lists.items() if path}
    return Selection([task.lower() for task in listed(tasks)], given, encoding)


def evaluate(
    model: ModelName | Sequence[ModelName] | None = None,
    tasks: str | Sequence[str] | None = None,
    *,
    pairs: PathName | None = None,
    analogies: PathName | None = None,
    categories: PathName | None = None,
    queries: PathName | None = None,
    typos: PathName | None = None,
    errors: str = "any",
    correct: bool = False,
    masked_lm: PathName | None = None,
    words: WordList | None = None,
    threshold: float | None = None,
    oov: str = "drop",
    script: str | None = None,
    revision: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, dict[str, Any]]:
    """Score a word model, a vector file, a segmenter or a corrector.

    Args:
        model: A name, a folder or a `WordVectors`, or a list of them; by default the bundled model.
        tasks: Test sets by name. With no task or list, every word set that can be scored.
        pairs: Your own file of two words and a score a row.
        analogies: Your own file of four words a row.
        categories: Your own file of a character and its category a row.
        queries: Your own file of a query, a passage and perhaps a grade a row.
        typos: Your own file of a word or sentence as written and as meant a row.
        errors: For misspellings, the kind to expect: "any", "ocr" or "typing".
        correct: Score the bundled corrector on whole sentences, in place of the bundled word model.
        masked_lm: For a corrector, as in `Corrector.from_pretrained`. It implies `correct`.
        words: For a corrector, as in `Corrector.correct`. It implies `correct`.
        threshold: The same.
        oov: "drop" leaves out items with unknown words, and "compose" scores them all.
        script: "traditional" or "simplified"; by default the one that suits the model.
        revision: The Hub model's branch, tag or commit.
        encoding: Of a vector file or list.

    Returns:
        For each task its `score`, `interval`, `used`, `total` and `metric`, as `--json` prints.
        For a list of models, that for each, under a name that tells it from the others.

    Raises:
        GlyphError: The model or a chosen set cannot be read or scored.
    """
    script = checked_script(script)
    lists = {"pairs": pairs, "analogies": analogies, "categories": categories, "queries": queries}
    selection = chosen_sets(tasks, encoding, **lists, typos=typos)
    selection.errors = errors
    correct = correct or any(given is not None for given in (masked_lm, words, threshold))
    if isinstance(words, Iterator):
        words = list(words)  # each set needs them

    def scored(name: ModelName | None) -> tuple[dict[str, Any], dict[str, Any]]:
        name = None if correct and name == "bundled" else name
        name = locate(name, revision) if isinstance(name, str | Path) else name
        if correct or (isinstance(name, Path) and is_corrector(name)):
            corrector = Corrector.from_pretrained(name, masked_lm)  # type: ignore[arg-type]
            least = THRESHOLD if threshold is None else threshold
            correcting: Any = partial(
                corrector.correct, errors=errors, words=words, threshold=least
            )
            record, results = {}, evaluate_corrector(correcting, selection, script)
        elif isinstance(name, Path) and is_segmenter(name):
            record, results = read_record(name), evaluate_segmenter(name, selection, script)
        else:
            stored = open_model(name, encoding=encoding)
            record, results = stored.record, evaluate_words(stored, selection, oov, script)
        if not results:
            raise GlyphError("no test set could be scored; see the lines above, or pass `pairs`")
        return record, results

    if not isinstance(model, list | tuple):
        return scored(model)[1]  # type: ignore[arg-type]
    runs = list(map(scored, model))
    names = labels(model, [record for record, _ in runs])
    return {name: results for name, (_, results) in zip(names, runs, strict=True)}


def compare(
    first: ModelName,
    second: ModelName,
    *others: ModelName,
    tasks: str | Sequence[str] | None = None,
    pairs: PathName | None = None,
    analogies: PathName | None = None,
    categories: PathName | None = None,
    queries: PathName | None = None,
    oov: str = "drop",
    topn: int = 5,
    encoding: str = "utf-8",
) -> dict[str, dict[str, Any]]:
    """Test whether models really differ, on the items that both cover.

    Args:
        first: A name, a folder or a `WordVectors`.
        second: The model to compare with it.
        *others: More models, each compared with the first.
        tasks: Test sets by name. With no task or list, every word set that can be scored.
        pairs: Your own file of two words and a score a row.
        analogies: Your own file of four words a row.
        categories: Your own file of a character and its category a row.
        queries: Your own file of a query, a passage and perhaps a grade a row.
        oov: "drop" leaves out items with unknown words, and "compose" scores them all.
        topn: How many of the pairs whose cosine moved most to list.
        encoding: Of a vector file or list.

    Returns:
        For each task both `scores`, their `difference` (second less first) and its `interval`,
        and for pairs Steiger's `p`, as `--json` prints them. With `others`, that for each
        model after the first, under a name that tells it from the rest.

    Raises:
        GlyphError: A model or a chosen set cannot be read or scored.
    """
    selection = chosen_sets(
        tasks, encoding, pairs=pairs, analogies=analogies, categories=categories, queries=queries
    )
    names = first, second, *others
    base, *rest = models = [open_model(name, encoding=encoding) for name in names]
    results = [compare_models(base, model, selection, oov, topn) for model in rest]
    if not all(results):
        raise GlyphError(
            "two of the models cover no test set together; see the lines above, or pass `pairs`"
        )
    if not others:
        return results[0]
    return dict(zip(labels(names, [m.record for m in models])[1:], results, strict=True))
