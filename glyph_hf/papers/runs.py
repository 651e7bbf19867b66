"""Training a paper's models and segmenters, once for each seed, unless they are there already."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from glyph_hf.io.file_patterns import digest_files
from glyph_hf.jobs.train import train
from glyph_hf.jobs.train_segmenter import train_segmenter
from glyph_hf.publishing.model_folder import is_model
from glyph_hf.support.progress import logger
from glyph_hf.training.options import TrainOptions

from .models import PaperModel
from .options import ReproduceOptions

_PASSED_TO_SEGMENTERS = ("epochs", "threads", "overwrite", "license", "private", "public")


def trained_models(
    name: str, model: PaperModel, options: ReproduceOptions, epochs: int | None
) -> list[Path]:
    """A folder for each seed. `epochs` counts only if the model has the paper's budget."""
    keywords = model.options | {"epochs": epochs if model.has_budget else None}
    keywords |= {key: value for key, value in options.for_train().items() if model.takes(key)}
    if "alpha" in model.options:  # the model is named for it, so the user's does not replace it
        keywords["alpha"] = model.options["alpha"]
    keywords["no_evaluation"] = True
    return [_finished(train, name, seed, options, keywords) for seed in options.each_seed]


def trained_segmenters(
    start_name: str, starts: Sequence[Path | None], gold: Path, options: ReproduceOptions
) -> list[Path]:
    """A folder for each seed. `starts` has each seed's character vectors, or None for random."""
    prefix = f"segmenter-{digest_files([gold])[:8]}" if options.gold_train else "segmenter"
    name = f"{prefix}-{start_name}"
    keywords = {key: getattr(options, key) for key in _PASSED_TO_SEGMENTERS}
    keywords |= {"train": gold, "preset": "paper"}
    return [
        _finished(train_segmenter, name, seed, options, keywords | {"init_from": start})
        for seed, start in zip(options.each_seed, starts, strict=True)
    ]


def _finished(
    job: Callable[..., object],
    name: str,
    seed: int,
    options: ReproduceOptions,
    keywords: dict[str, Any],
) -> Path:
    """The folder of one run, which is trained or resumed if it needs to be."""
    run_name = f"{name}-seed{seed}"
    folder = options.folder / "models" / run_name
    if is_model(folder) and not options.overwrite:
        return folder
    logger.info("training %s", run_name)
    was_stopped = TrainOptions(output_dir=folder).checkpoint_path.exists()
    repository = None
    if options.repository:
        repository = f"{options.repository}-{run_name.replace('+', '-')}"  # the Hub takes no +
    job(
        output_dir=folder,
        seed=seed,
        resume=was_stopped and not options.overwrite,
        push_to_hub=repository,
        **keywords,
    )
    return folder
