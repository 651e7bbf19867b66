"""An experiment's `reproduce.json`, which lets a later call go on with the same models."""

import math
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.models.storage import read_json, write_json
from glyph_hf.support.options import portable
from glyph_hf.support.progress import logger
from glyph_hf.support.writing import writing
from glyph_hf.training.architectures import ARCHITECTURES

from .models import PAPERS, Paper, PaperModel
from .options import SHAPING_OPTIONS, ReproduceOptions

Plan = dict[str, Any]

_PLAN_FILE = "reproduce.json"
_CHARACTERS_PER_WORD = 1.75  # to estimate a corpus's words without cutting it
_MOST_EPOCHS = 50  # more would only learn a small corpus by heart
_LOW_BUDGET = 0.25  # as a share of the paper's; below it, the user is warned


def claim_folder(paper: Paper, options: ReproduceOptions) -> int | None:
    """Writes the plan, and returns the epochs of the models that have the paper's budget.

    A model in the folder is used again, so it must have been begun on this text and with these
    options.
    """
    folder = options.folder
    plan = _plan_of(options)
    earlier = _earlier_plan(folder)
    begun = _begun_models(folder, PAPERS.get(earlier.get("paper", ""), paper))
    for name, value in plan.items():
        if earlier.get(name) != value and any(model.takes(name) for model in begun):
            raise GlyphError(f"{folder} was made with another `{name}`; choose a new folder")

    if any(model.has_budget for model in begun):
        epochs = earlier.get("chosen_epochs")  # without it, models keep `train`'s default
    else:
        epochs = _choose_epochs(paper, options)
    with writing(folder / _PLAN_FILE) as draft:
        write_json(draft, plan | {"chosen_epochs": epochs}, indent=2)
    return epochs


def _plan_of(options: ReproduceOptions) -> Plan:
    chosen = options.for_train()
    plan = {name: portable(chosen.get(name)) for name in SHAPING_OPTIONS}
    return plan | {"paper": options.paper, "corpus": options.source().fingerprint()}


def _earlier_plan(folder: Path) -> Plan:
    if (folder / _PLAN_FILE).is_file():
        return read_json(folder / _PLAN_FILE)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise GlyphError(f"{folder} is not empty; choose another `output_dir`")
    return {}


def _begun_models(folder: Path, paper: Paper) -> list[PaperModel]:
    """Those that have a folder or a checkpoint."""
    names = {path.name.partition("-seed")[0] for path in folder.glob("models/[!.]*")}
    begun = []
    for name in names:
        if name in paper.models:
            begun.append(paper.models[name])
        elif name in ARCHITECTURES:  # one that `arch` added
            begun.append(PaperModel({"arch": name}))
    return begun


def _choose_epochs(paper: Paper, options: ReproduceOptions) -> int | None:
    if not (paper.budget and any(model.has_budget for model in paper.models.values())):
        return None
    words = _estimated_words(options)
    epochs = options.epochs or min(math.ceil(paper.budget / words), _MOST_EPOCHS)
    share = epochs * words / paper.budget
    if share < _LOW_BUDGET:
        logger.warning(
            "%d epochs of this corpus are about %.2g%% of the paper's updates, so expect lower "
            "scores, above all on analogies; add text, or raise `epochs`",
            epochs,
            100 * share,
        )
    return epochs


def _estimated_words(options: ReproduceOptions) -> float:
    texts = options.source().texts()
    characters = sum(len(run) for text in texts for run in HAN_WORD.findall(text))
    return max(characters / _CHARACTERS_PER_WORD, 1)
