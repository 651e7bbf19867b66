"""`reproduce` from start to end: train what is missing, score it all, and write the tables."""

import importlib.util
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from glyph_hf.corpus.reading_options import ReadingOptions
from glyph_hf.evaluation.downloads import OutOfReachError, fetch
from glyph_hf.evaluation.lists import read_categories
from glyph_hf.evaluation.metrics import TooFewItemsError, segmentation_scores, sentence_f1
from glyph_hf.evaluation.published_scores import PUBLISHED
from glyph_hf.evaluation.scoring import OOV_RULES, Scorer, suited_script
from glyph_hf.evaluation.seeds import Measured, over_seeds, p_value
from glyph_hf.evaluation.sets import SETS, ud_gsd_file
from glyph_hf.evaluation.tasks import Selection
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.storage import read_json, write_json
from glyph_hf.publishing.model_folder import is_model
from glyph_hf.publishing.paper_tables import SIGNIFICANT, Cell, write_tables
from glyph_hf.support.files import exclusive, writing
from glyph_hf.support.options import PathName, Paths, listed, option, portable, takes
from glyph_hf.support.progress import logger
from glyph_hf.training.architectures import ARCHITECTURES
from glyph_hf.training.options import MAX_DIM, TrainOptions
from glyph_hf.vectors.segmenters import open_cutter
from glyph_hf.vectors.stored import StoredModel, read_record

from .papers import PAPERS, Paper
from .train import train
from .train_segmenter import train_segmenter

_PLAN = "reproduce.json"
_FOR_TRAIN = ("dim", "epochs", "min_count", "subsample", "segmenter", "font", "glyph_model")
ModelFolders = dict[str, list[Path]]  # each row's folders, a seed each


@dataclass(kw_only=True)
class ReproduceOptions(ReadingOptions):
    paper: str = option("whose models", choices=tuple(PAPERS), required=True, python_only=True)
    output_dir: PathName = option("the folder for the models and tables", Path, required=True)
    seeds: int = option("runs of each model (default 3)", int, 3, range=(1, 100))
    models: str | Sequence[str] = option("only these of the paper's models", many=True)
    oov: str = option("items with unknown words (default drop)", str, "drop", choices=OOV_RULES)
    categories: PathName = option("for sun, your own list of categories, in UTF-8", Path)
    dim: int = option("dimensions (default: the paper's)", int, range=(1, MAX_DIM))
    epochs: int = option("passes over the data", int, range=(1, 100_000))
    min_count: int = option("rarer words are left out (default 5)", int, range=(1, 2**62))
    subsample: float = option("0 keeps every word (default: the paper's)", float, range=(0, 1))
    segmenter: PathName = option("rjieba (default), jieba, whitespace or a segmenter model")
    font: Paths = option("font files, tried in order (default: Noto Sans CJK)", Path, many=True)
    glyph_model: PathName = option("a glyph encoder from train-glyphs (default: the bundled one)")
    threads: int = option("default: every core", int, range=(1, 1024))


@takes(ReproduceOptions)
def reproduce(options: ReproduceOptions) -> Path:
    """Train a paper's models over several seeds, and write its tables and the report.

    The same call goes on from where a stopped one was, and may add seeds or models.

    Returns:
        The folder, with `tables.md`, `tables.csv`, `tables.tex`, `report.html` and `models/`.

    Raises:
        GlyphError: An option or a file is not usable, or the folder holds another experiment.
    """
    paper, folder = PAPERS[options.paper], Path(options.output_dir).expanduser()
    names = [name.lower() for name in listed(options.models)] or list(paper.rows)
    if unknown := set(names) - set(paper.rows):
        raise GlyphError(f"`models` takes {', '.join(paper.rows)}, not {unknown.pop()}")
    if isinstance(options.texts, Iterator):  # a generator can be read only once
        options.texts = list(options.texts)
    own = read_categories(Path(options.categories)) if options.categories else None
    with exclusive(folder):
        _claim(folder, options)
        runs = {
            name: _trained(name, paper, folder, options) for name in paper.rows if name in names
        }
        cells = [
            *_word_cells(paper, runs, options.oov, own),
            *_segmenter_cells(paper, runs, options),
        ]
        first = [folders[0] for folders in runs.values()]
        write_tables(cells, _notes(paper, first[0], options), folder)
        if importlib.util.find_spec("sklearn"):
            from glyph_hf.publishing.report import write_report

            drawing = listed(options.font), options.glyph_model
            write_report(first, folder / "report.html", *drawing, options.oov, Selection())
        else:
            logger.warning("for report.html, install the extra `report` and run this again")
    return folder


def _claim(folder: Path, options: ReproduceOptions) -> None:
    """A finished model is used again, so the folder must be for this text and these options."""
    plan = {name: portable(getattr(options, name)) for name in ("paper", *_FOR_TRAIN)}
    plan["corpus"] = options.source().fingerprint()
    if (folder / _PLAN).is_file():
        if changed := [n for n, value in plan.items() if read_json(folder / _PLAN).get(n) != value]:
            raise GlyphError(f"{folder} was made with another `{changed[0]}`; choose a new folder")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GlyphError(f"{folder} is not empty; choose another `output_dir`")
    else:
        with writing(folder / _PLAN) as draft:
            write_json(draft, plan, indent=2)


def _finished(job: Callable[..., object], folder: Path, **options: Any) -> Path:
    if not is_model(folder):
        logger.info("training %s", folder.name)
        stopped = TrainOptions(output_dir=folder).checkpoint_path.exists()
        job(output_dir=folder, resume=stopped, **options)
    return folder


def _trained(name: str, paper: Paper, folder: Path, options: ReproduceOptions) -> list[Path]:
    given = paper.rows[name].options | {"threads": options.threads, "no_evaluation": True}
    given |= {item.name: getattr(options, item.name) for item in fields(ReadingOptions)}
    for option_name in filter(ARCHITECTURES[str(given["arch"])].takes, _FOR_TRAIN):
        if (value := getattr(options, option_name)) is not None:
            given[option_name] = value
    return [
        _finished(train, folder / "models" / f"{name}-seed{seed}", seed=seed, **given)
        for seed in range(options.seeds)
    ]


def _cells(
    table: str,
    task: str,
    total: int,
    measured: Mapping[str, Measured | None],
    baselines: Mapping[str, str | None],
) -> Iterator[Cell]:
    for name, own in measured.items():
        baseline = baselines[name] if baselines[name] in measured else None
        other, scores = measured.get(baseline or ""), own.scores if own else []
        yield Cell(
            table,
            name,
            task,
            float(np.mean(scores)) if scores else None,
            float(np.std(scores, ddof=1)) if scores[1:] else None,
            len(scores),
            int(np.count_nonzero(~np.isnan(own.items))) if own else 0,
            total,
            baseline,
            p_value(own, other) if own and other else None,
            PUBLISHED.get(name, {}).get(task),
        )


def _word_cells(
    paper: Paper, runs: ModelFolders, oov: str, own: list[Any] | None
) -> Iterator[Cell]:
    script = suited_script(StoredModel.load(next(iter(runs.values()))[0]))
    columns: list[tuple[str, str, str, list[Any]]] = []
    for table, tasks in paper.tables.items():
        for task in tasks:
            kind = SETS[task].kind
            try:
                items = SETS[task].items(script)
            except OutOfReachError as error:
                logger.warning("%s is not scored: %s", task, error)
                items = []
            if kind == "analogies":
                for section in dict.fromkeys(item.section for item in items):
                    questions = [item for item in items if item.section == section]
                    columns.append((table, section, kind, questions))
            else:
                columns.append((table, task, kind, items))
            if own and kind == "categories":
                columns.append((table, "your_categories", kind, own))
    measured: list[dict[str, Measured | None]] = [dict.fromkeys(runs) for _ in columns]
    for name, folders in runs.items():
        scorers = [Scorer(StoredModel.load(folder), oov) for folder in folders]
        for found, (_, _, kind, items) in zip(measured, columns, strict=True):
            with suppress(TooFewItemsError):
                found[name] = over_seeds([s.per_item(kind, items) for s in scorers], items, kind)
    baselines = {name: row.baseline for name, row in paper.rows.items()}
    for found, (table, task, _, items) in zip(measured, columns, strict=True):
        yield from _cells(table, task, len(items), found, baselines)


def _segmenter_cells(paper: Paper, runs: ModelFolders, options: ReproduceOptions) -> Iterator[Cell]:
    starts: dict[str, Sequence[Path | None]] = {n: runs[n] for n in paper.segmenters if n in runs}
    if not starts:
        return
    try:
        gold, sentences = fetch(ud_gsd_file("train")), SETS["ud_gsd"].items()
    except OutOfReachError as error:
        logger.warning("no segmenter is trained: %s", error)
        return
    shared = {"train": gold, "preset": "paper", "epochs": options.epochs}
    folder, words = Path(options.output_dir).expanduser() / "models", [s.words for s in sentences]
    measured: dict[str, Measured | None] = {}
    for name, models in {"random": [None] * options.seeds, **starts}.items():
        scores, by_sentence = [], []
        for seed, model in enumerate(models):
            made = folder / f"segmenter-{name}-seed{seed}"
            own = {"seed": seed, "init_from": model, "threads": options.threads}
            cutter = open_cutter(_finished(train_segmenter, made, **shared, **own))
            cuts = [cutter.cut("".join(sentence)) for sentence in words]
            scores.append(segmentation_scores(cuts, words)["f1"])
            by_sentence.append(list(map(sentence_f1, cuts, words)))
        measured[name] = Measured(scores, np.mean(by_sentence, axis=0))
    baselines = {"random": None} | {n: paper.rows[n].baseline or "random" for n in starts}
    title = "Word segmentation, by the characters that it starts from (F1)"
    yield from _cells(title, "ud_gsd", len(words), measured, baselines)


def _notes(paper: Paper, model: Path, options: ReproduceOptions) -> list[str]:
    corpus = read_record(model)["corpus"]
    changed = [f"{n} {portable(v)}" for n in _FOR_TRAIN if (v := getattr(options, n)) is not None]
    return [
        f"Trained on {corpus['name']}, {corpus['size']:,} {corpus['unit']}"
        + (f", with {', '.join(changed)}." if changed else "."),
        f"The mean and standard deviation of {options.seeds} seeds."
        if options.seeds > 1
        else "One seed, so no deviation.",
        "Items with unknown words are " + ("dropped." if options.oov == "drop" else "scored too."),
        f"A star marks p below {SIGNIFICANT}, against the model in the last column, on each item's "
        "mean over the seeds. It is Steiger's test for rho, and otherwise a paired t-test.",
        *paper.notes,
    ]
