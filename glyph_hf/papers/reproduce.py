"""`reproduce` from start to end: train what is missing, score it all, and write the tables."""

import importlib.util
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.downloads import OutOfReachError, fetch
from glyph_hf.evaluation.lists import read_categories
from glyph_hf.evaluation.scoring import OOV_RULES, suited_script
from glyph_hf.evaluation.sets import SETS, ud_gsd_file
from glyph_hf.evaluation.tasks import Selection
from glyph_hf.io.segmented_text import read_gold
from glyph_hf.io.sources import digest_files
from glyph_hf.jobs.train import train
from glyph_hf.jobs.train_segmenter import train_segmenter
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.storage import read_json, write_json
from glyph_hf.publishing.model_folder import is_model
from glyph_hf.support.options import PathName, listed, option, portable, takes
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import exclusive, writing
from glyph_hf.training.architectures import ARCHITECTURES
from glyph_hf.training.options import TrainOptions
from glyph_hf.vectors.records import read_record
from glyph_hf.vectors.stored import StoredModel

from .models import PAPERS, Paper, Row
from .scores import ModelFolders, case_studies, segmenter_cells, word_cells
from .tables import SIGNIFICANT, Cell, write_tables

_PLAN = "reproduce.json"
_SET_FOR_EACH = {"output_dir", "arch", "seed", "resume", "push_to_hub"}
_PASSED_ON = [item for item in fields(TrainOptions) if item.name not in _SET_FOR_EACH]
_SHAPING = [item.name for item in _PASSED_ON if not item.metadata.get("free")]
_CHARACTERS_PER_WORD = 1.75
_MOST_EPOCHS = 50  # more would only learn a small corpus by heart
_LOW_BUDGET = 0.25  # as a share of the paper's


@dataclass(kw_only=True)
class ReproduceOptions(TrainOptions):
    paper: str = option("whose models", choices=tuple(PAPERS), required=True, python_only=True)
    output_dir: PathName = option("the folder for the models and tables", Path, required=True)
    seeds: int = option("runs of each model, from `seed` on (default 3)", int, 3, range=(1, 100))
    models: str | Sequence[str] = option("only these of the paper's models", many=True)
    arch: str = option("one more model, to set beside the paper's", choices=tuple(ARCHITECTURES))
    epochs: int = option(
        "passes over the data (default: as near the paper's updates as 50 allow)",
        int,
        range=(1, 100_000),
    )
    oov: str = option("items with unknown words (default drop)", str, "drop", choices=OOV_RULES)
    categories: PathName = option("for sun, your own list of categories, in UTF-8", Path)
    gold_train: PathName = option("for sun, your own segmented text to train on, in UTF-8", Path)
    gold_test: PathName = option("and to score the segmenters on (default: UD GSD)", Path)
    overwrite: bool = option("train the models again, even if they are there", bool, False)
    push_to_hub: str = option("upload each model that is trained, with its name added to this")

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.gold_train or self.gold_test) and not PAPERS[self.paper].segmenters:
            raise GlyphError("`gold_train` and `gold_test` are for sun, which trains segmenters")
        if isinstance(self.texts, Iterator):  # a generator can be read only once
            self.texts = list(self.texts)

    def given(self) -> dict[str, Any]:
        """Those of `train`'s options that were set."""
        values = ((item, getattr(self, item.name)) for item in _PASSED_ON)
        return {item.name: value for item, value in values if value is not item.default}


@takes(ReproduceOptions)
def reproduce(options: ReproduceOptions) -> Path:
    """Train a paper's models over several seeds, and write its tables and the report.

    Each option of `train` goes to the models that it applies to, in place of the paper's setting.
    The same call goes on from where a stopped one was, and may add seeds or models.

    Returns:
        The folder, with `tables.md`, `tables.csv`, `tables.tex`, `report.html` and `models/`.

    Raises:
        GlyphError: An option or a file is not usable, or the folder holds another experiment.
    """
    paper, folder = _chosen(options), options.folder
    own = read_categories(Path(options.categories)) if options.categories else None
    for gold in filter(None, (options.gold_train, options.gold_test)):
        read_gold(Path(gold))  # before the long work
    with exclusive(folder):
        epochs = _claim(paper, options)
        runs = {name: _trained(name, row, options, epochs) for name, row in paper.rows.items()}
        first = [folders[0] for folders in runs.values()]
        script = suited_script(StoredModel.load(first[0]))
        cells = [
            *word_cells(paper, runs, script, options.oov, own),
            *case_studies(paper, runs, script, options.oov),
            *_segmenter_cells(paper, runs, options),
        ]
        write_tables(cells, _notes(paper, first[0], options, epochs), folder)
        if importlib.util.find_spec("sklearn"):
            from glyph_hf.publishing.report import write_report

            drawing = listed(options.font), options.glyph_model
            write_report(first, folder / "report.html", *drawing, options.oov, Selection())
        else:
            logger.warning("for report.html, install the extra `report` and run this again")
    return folder


def _chosen(options: ReproduceOptions) -> Paper:
    """The paper, with only the rows to train."""
    paper = PAPERS[options.paper]
    names = [name.lower() for name in listed(options.models)] or list(paper.rows)
    if unknown := set(names) - set(paper.rows):
        raise GlyphError(f"`models` takes {', '.join(paper.rows)}, not {unknown.pop()}")
    rows = {name: row for name, row in paper.rows.items() if name in (*names, options.arch)}
    if options.arch and options.arch not in rows:
        rows[options.arch] = Row({"arch": options.arch}, next(iter(rows)))
    for name in options.given():
        if not any(row.takes(name) for row in rows.values()):
            logger.warning("`%s` applies to none of these models, and is not used", name)
    return paper._replace(rows=rows)


def _claim(paper: Paper, options: ReproduceOptions) -> int | None:
    """A model is used again, so it must have been begun on this text and with these options.

    Gives the epochs of the models that have the paper's budget.
    """
    folder, given = options.folder, options.given()
    plan = {name: portable(given.get(name)) for name in _SHAPING}
    plan |= {"paper": options.paper, "corpus": options.source().fingerprint()}
    earlier, begun = {}, list[Row]()
    if (folder / _PLAN).is_file():
        earlier = read_json(folder / _PLAN)
        rows = PAPERS.get(earlier.get("paper", ""), paper).rows
        names = {path.name.partition("-seed")[0] for path in folder.glob("models/[!.]*")}
        begun = [rows.get(name) or Row({"arch": name}) for name in names & {*rows, *ARCHITECTURES}]
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GlyphError(f"{folder} is not empty; choose another `output_dir`")
    if changed := [n for n in plan if earlier.get(n) != plan[n] and any(r.takes(n) for r in begun)]:
        raise GlyphError(f"{folder} was made with another `{changed[0]}`; choose a new folder")
    settled = any(row.has_budget for row in begun)
    # A folder from before epochs were chosen has none, and goes on as it began.
    plan["chosen_epochs"] = earlier.get("chosen_epochs") if settled else _epochs(paper, options)
    with writing(folder / _PLAN) as draft:
        write_json(draft, plan, indent=2)
    return plan["chosen_epochs"]


def _epochs(paper: Paper, options: ReproduceOptions) -> int | None:
    if not (paper.budget and any(row.has_budget for row in paper.rows.values())):
        return None
    characters = sum(
        len(run) for text in options.source().texts() for run in HAN_WORD.findall(text)
    )
    words = max(characters / _CHARACTERS_PER_WORD, 1)
    epochs = options.epochs or min(math.ceil(paper.budget / words), _MOST_EPOCHS)
    if (share := epochs * words / paper.budget) < _LOW_BUDGET:
        logger.warning(
            "%d epochs of this corpus are about %.2g%% of the paper's updates, so expect lower "
            "scores, above all on analogies; add text, or raise `epochs`",
            epochs,
            100 * share,
        )
    return epochs


def _finished(job: Callable[..., object], name: str, options: ReproduceOptions, **own: Any) -> Path:
    folder = options.folder / "models" / name
    if options.overwrite or not is_model(folder):
        logger.info("training %s", name)
        stopped = TrainOptions(output_dir=folder).checkpoint_path.exists() and not options.overwrite
        repository = options.push_to_hub and f"{options.push_to_hub}-{name.replace('+', '-')}"
        job(output_dir=folder, resume=stopped, push_to_hub=repository, **own)
    return folder


def _trained(name: str, row: Row, options: ReproduceOptions, epochs: int | None) -> list[Path]:
    given = row.options | {"epochs": epochs if row.has_budget else None}
    given |= {n: value for n, value in options.given().items() if row.takes(n)}
    if "alpha" in row.options:  # a row of the sweep is named for its own
        given["alpha"] = row.options["alpha"]
    given["no_evaluation"] = True
    seeds = range(options.seed, options.seed + options.seeds)
    return [_finished(train, f"{name}-seed{seed}", options, seed=seed, **given) for seed in seeds]


def _segmenter_cells(paper: Paper, runs: ModelFolders, options: ReproduceOptions) -> Iterator[Cell]:
    starts: dict[str, Sequence[Path | None]] = {n: runs[n] for n in paper.segmenters if n in runs}
    if not starts:
        return
    try:
        gold = Path(options.gold_train or fetch(ud_gsd_file("train")))
        test = options.gold_test and read_gold(Path(options.gold_test))
        test = test or [sentence.words for sentence in SETS["ud_gsd"].items()]
    except OutOfReachError as error:
        logger.warning("no segmenter is trained: %s", error)
        return
    kept = "epochs", "threads", "overwrite", "license", "private", "public"
    shared = {"train": gold, "preset": "paper"} | {name: getattr(options, name) for name in kept}
    kind = f"segmenter-{digest_files([gold])[:8]}" if options.gold_train else "segmenter"
    segmenters = {
        name: [
            _finished(
                train_segmenter, f"{kind}-{name}-seed{n}", options, seed=n, init_from=own, **shared
            )
            for n, own in enumerate(models, options.seed)
        ]
        for name, models in {"random": [None] * options.seeds, **starts}.items()
    }
    yield from segmenter_cells(
        paper, segmenters, "your_gold" if options.gold_test else "ud_gsd", test
    )


def _notes(paper: Paper, model: Path, options: ReproduceOptions, epochs: int | None) -> list[str]:
    corpus, given = read_record(model)["corpus"], options.given()
    changed = [f"{name} {portable(given[name])}" for name in _SHAPING if name in given]
    notes = [
        f"Trained on {corpus['size']:,} {corpus['unit']}"
        + (f", with {', '.join(changed)}." if changed else "."),
        f"The mean and standard deviation of {options.seeds} seeds."
        if options.seeds > 1
        else "One seed, so no deviation.",
        "Items with unknown words are " + ("dropped." if options.oov == "drop" else "scored too."),
        f"A star marks p below {SIGNIFICANT}, against the model in the last column, on each item's "
        "mean over the seeds. It is Steiger's test for rho, and otherwise a paired t-test.",
    ]
    if epochs and paper.budget:
        share = epochs * corpus["size"] / paper.budget
        notes.append(
            f"CBOW and skip-gram took {epochs} epochs, {share:.1%} of the paper's updates."
        )
    if paper.segmenters:
        gold = portable(options.gold_train) or "UD Chinese GSD"
        notes.append(f"The segmenters learn from {gold}.")
    return notes + paper.notes
