"""One self-contained HTML file with the paper's figures for one or more models."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Template

from glyph_hf.evaluation.model_names import differences, labels
from glyph_hf.evaluation.published_scores import PUBLISHED
from glyph_hf.evaluation.sets import SETS
from glyph_hf.evaluation.significance import compare_models
from glyph_hf.evaluation.tasks import Selection, evaluate_words
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.hanzi.glyph_features import locate_encoder
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.extras import require
from glyph_hf.support.writing import writing
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.stored import StoredModel

from .cards import command_line
from .report_figures import glyph_figures, search_data

# An earlier report is known by this tag, within its first bytes.
_GENERATOR = b'<meta name="generator" content="glyph-hf">'
_HEAD_BYTES = 1000
_MOVED_MOST = 5  # pairs of each set


def write_report(
    names: Sequence[str | Path | None],
    output: Path,
    *,
    fonts: Sequence[str | Path],
    glyph_model: str | Path | None,
    oov: str,
    selection: Selection,
) -> None:
    # Whatever may be refused is tried before the slow work.
    require("sklearn.manifold", "report")
    _check_output(output)
    font_chain = FontChain(fonts)
    encoder = locate_encoder(glyph_model)

    opened = [open_model(name, encoding=selection.encoding) for name in names]
    records = [model.record for model in opened]
    models = dict(zip(labels(names, records), opened, strict=True))
    scores = {name: _scores(model, selection, oov) for name, model in models.items()}
    tasks = list(dict.fromkeys(task for results in scores.values() for task in results))
    figures = {
        "loss": [[name, model.record.get("loss", [])] for name, model in models.items()],
        "search": [[name, search_data(model)] for name, model in models.items()],
        "glyphs": glyph_figures(models, font_chain, encoder),
    }
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    page = Template(template, autoescape=True).render(
        models=models,
        scores=scores,
        tasks=tasks,
        published=_published(models, tasks),
        oov=oov,
        differences=dict(zip(models, differences(records), strict=True)),
        command_line=command_line,
        first=next(iter(models)),
        comparisons=_comparisons(models, tasks, oov),
        data=figures,
    )
    with writing(output) as draft:
        draft.write_text(page, encoding="utf-8")


def _check_output(output: Path) -> None:
    is_other_file = output.is_file() and _GENERATOR not in output.read_bytes()[:_HEAD_BYTES]
    if is_other_file or output.is_dir():
        raise GlyphError(f"{output} exists and is not an earlier report; choose another `output`")


def _scores(model: StoredModel, selection: Selection, oov: str) -> dict[str, Any]:
    """By set, with the paper's analogies followed by their three sections."""
    results = {}
    if selection.lists and not selection.tasks:  # a user's lists join the published sets
        results = evaluate_words(model, Selection(), oov)
    results |= evaluate_words(model, selection, oov)

    scores = {}
    for task, result in results.items():
        scores[f"your {task}" if task in selection.lists else task] = result
        if task == "analogy":
            scores |= {name: part for name, part in result["sections"].items() if part["used"]}
    return scores


def _published(models: Mapping[str, StoredModel], tasks: Sequence[str]) -> dict[str, Any]:
    """The paper's rows that have a figure to set beside one of these models'."""
    rows = {model.arch: PUBLISHED.get(model.arch, {}) for model in models.values()}
    return {arch: row for arch, row in rows.items() if row.keys() & tasks}


def _comparisons(
    models: Mapping[str, StoredModel], tasks: Sequence[str], oov: str
) -> dict[str, Any]:
    """Each later model against the first, on those of the tasks that are sets of pairs."""
    pair_sets = Selection(default=[t for t in tasks if t in SETS and SETS[t].kind == "pairs"])
    first, *others = models
    return {
        name: compare_models(models[first], models[name], pair_sets, oov, moved=_MOVED_MOST)
        for name in others
    }
