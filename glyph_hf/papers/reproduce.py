"""`reproduce` from start to end: train what is missing, score it all, and write the tables."""

import importlib.util
from pathlib import Path

from glyph_hf.evaluation.downloads import OutOfReachError, fetch
from glyph_hf.evaluation.lists import read_categories
from glyph_hf.evaluation.scoring import suited_script
from glyph_hf.evaluation.sets import SETS, ud_gsd_file
from glyph_hf.evaluation.tasks import Selection
from glyph_hf.io.segmented_text import read_gold
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import listed, portable, takes
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import exclusive
from glyph_hf.vectors.records import read_record
from glyph_hf.vectors.stored import StoredModel

from .case_studies import case_studies
from .models import PAPERS, Paper, PaperModel
from .options import SHAPING_OPTIONS, ReproduceOptions
from .plan import claim_folder
from .runs import trained_models, trained_segmenters
from .scores import RANDOM_START, ModelFolders, segmenter_cells, word_cells
from .tables import SIGNIFICANT, Cell, write_tables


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
    paper = _with_chosen_models(options)
    # The user's files are read before the long work, in case they are faulty.
    own_categories = read_categories(Path(options.categories)) if options.categories else None
    for gold in (options.gold_train, options.gold_test):
        if gold:
            read_gold(Path(gold))

    with exclusive(options.folder):
        epochs = claim_folder(paper, options)
        runs = {
            name: trained_models(name, model, options, epochs)
            for name, model in paper.models.items()
        }
        first_seeds = [folders[0] for folders in runs.values()]
        script = suited_script(StoredModel.load(first_seeds[0]))
        cases = case_studies(paper, runs, script, options.oov)
        cells = [
            *word_cells(paper, runs, script, options.oov, own_categories),
            *cases.cells,
            *_segmentation_table(paper, runs, options),
        ]
        notes = _notes(paper, first_seeds[0], options, epochs)
        if any(cell.published is not None for cell in cells):
            notes.append(paper.published_note)
        write_tables(cells, notes + cases.notes, options.folder)
        _write_report(first_seeds, options)
    return options.folder


def _with_chosen_models(options: ReproduceOptions) -> Paper:
    """The paper, with only the models to train."""
    paper = PAPERS[options.paper]
    names = [name.lower() for name in listed(options.models)] or list(paper.models)
    for name in names:
        if name not in paper.models:
            raise GlyphError(f"`models` takes {', '.join(paper.models)}, not {name}")
    models = {name: model for name, model in paper.models.items() if name in (*names, options.arch)}
    if options.arch and options.arch not in models:
        models[options.arch] = PaperModel({"arch": options.arch}, baseline=next(iter(models)))
    for name in options.for_train():
        if not any(model.takes(name) for model in models.values()):
            logger.warning("`%s` applies to none of these models, and is not used", name)
    return paper._replace(models=models)


def _segmentation_table(paper: Paper, runs: ModelFolders, options: ReproduceOptions) -> list[Cell]:
    """Trains and scores a segmenter from each model that starts one, and from random vectors."""
    starts = {name: runs[name] for name in paper.segmenters if name in runs}
    if not starts:
        return []
    try:
        training_file = Path(options.gold_train or fetch(ud_gsd_file("train")))
        if options.gold_test:
            test_sentences = read_gold(Path(options.gold_test))
        else:
            test_sentences = [sentence.words for sentence in SETS["ud_gsd"].items()]
    except OutOfReachError as error:
        logger.warning("no segmenter is trained: %s", error)
        return []

    no_models = [None] * options.seeds
    segmenters = {RANDOM_START: trained_segmenters(RANDOM_START, no_models, training_file, options)}
    for name, folders in starts.items():
        segmenters[name] = trained_segmenters(name, folders, training_file, options)
    task = "your_gold" if options.gold_test else "ud_gsd"
    return list(segmenter_cells(paper, segmenters, task, test_sentences))


def _notes(paper: Paper, model: Path, options: ReproduceOptions, epochs: int | None) -> list[str]:
    """What stands under the tables. Any one `model` tells the corpus's size."""
    corpus = read_record(model)["corpus"]
    chosen = options.for_train()
    settings = [f"{name} {portable(chosen[name])}" for name in SHAPING_OPTIONS if name in chosen]
    with_settings = f", with {', '.join(settings)}" if settings else ""
    notes = [f"Trained on {corpus['size']:,} {corpus['unit']}{with_settings}."]
    if options.seeds > 1:
        notes.append(f"The mean and standard deviation of {options.seeds} seeds.")
    else:
        notes.append("One seed, so no deviation.")
    fate = "dropped" if options.oov == "drop" else "scored too"
    notes.append(f"Items with unknown words are {fate}.")
    notes.append(
        f"A star marks p below {SIGNIFICANT}, against the model in the last column, on each item's "
        "mean over the seeds. It is Steiger's test for rho, and otherwise a paired t-test."
    )
    if epochs and paper.budget:
        share = epochs * corpus["size"] / paper.budget
        notes.append(
            f"CBOW and skip-gram took {epochs} epochs, {share:.1%} of the paper's updates."
        )
    if paper.segmenters:
        gold = portable(options.gold_train) or "UD Chinese GSD"
        notes.append(f"The segmenters learn from {gold}.")
    return [*notes, *paper.notes]


def _write_report(models: list[Path], options: ReproduceOptions) -> None:
    if not importlib.util.find_spec("sklearn"):
        logger.warning("for report.html, install the extra `report` and run this again")
        return
    from glyph_hf.publishing.report import write_report

    write_report(
        models,
        options.folder / "report.html",
        fonts=listed(options.font),
        glyph_model=options.glyph_model,
        oov=options.oov,
        selection=Selection(),
    )
