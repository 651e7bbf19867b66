"""The two ways into `datasets`: running a builder, and writing parquet repositories."""

import importlib.util
import inspect
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.sets import SETS, named_set
from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.io.sources import digest_files, expand
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cache_dir, shipped
from glyph_hf.support.folders import check_replaceable
from glyph_hf.support.writing import writing

from .uploads import DATASET_FILES


def metric_path(name: str) -> str:
    """Find a metric module, for `evaluate.load`.

    Args:
        name: word_similarity, analogy, job_place, category_precision or segmentation_f1.

    Returns:
        Its folder.

    Raises:
        GlyphError: There is no such metric.
    """
    names = sorted(path.parent.name for path in shipped("metrics").glob("*/*.py"))
    if name not in names:
        raise GlyphError(f"unknown metric {name!r}; choose from {', '.join(names)}")
    return str(shipped("metrics") / name)


@cache
def builder_class(name: str) -> Any:
    scripts = {path.stem: path for path in sorted(shipped("dataset_scripts").glob("*.py"))}
    if name not in scripts:
        raise GlyphError(f"unknown dataset {name!r}; choose from {', '.join(scripts)}")
    spec: Any = importlib.util.spec_from_file_location(f"glyph_hf_dataset_{name}", scripts[name])
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name.title().replace("_", ""))


def load_dataset(
    name: str, config: str | None = None, *, split: str | None = None, **options: Any
) -> Any:
    """Load a test set or a corpus.

    Args:
        name: Any of `evaluate`'s tasks, or wikipedia, gigaword or user_files.
        config: "traditional" or "simplified".
        split: One split, such as "test".
        **options: For the builder, such as a corpus's `data_dir`.

    Returns:
        A `datasets.DatasetDict`, or with `split` a `Dataset`.

    Raises:
        GlyphError: The name or config is unknown, or a file cannot be fetched or read.
    """
    from datasets.exceptions import DatasetGenerationError

    builder = builder_class(name)
    configs = list(builder.builder_configs)
    if config is not None and config not in configs:
        raise GlyphError(f"unknown config {config!r}; {name} has {', '.join(configs) or 'none'}")
    if options.get("data_dir"):
        options["data_dir"] = str(options["data_dir"])
    # datasets would serve a changed file from its cache. A test set is built afresh in memory,
    # which checks its checksum too, and a corpus is cached under its content.
    content = digest_files(expand([options["data_dir"]]))[:32] if options.get("data_dir") else name
    with tempfile.TemporaryDirectory() as scratch:
        folder = scratch if name in SETS else str(cache_dir("datasets") / content)
        prepared = builder(cache_dir=folder, config_name=config, **options)
        try:
            prepared.download_and_prepare()
        except DatasetGenerationError as error:
            raise error.__cause__ if isinstance(error.__cause__, GlyphError) else error from None
        return prepared.as_dataset(split, in_memory=name in SETS)


def write_repositories(names: Sequence[str], output: Path, overwrite: bool) -> None:
    for name in names:
        named_set(name)
        own = DATASET_FILES if (output / name / SCRIPTS[0]).is_dir() else ()
        check_replaceable(output / name, own, f"an earlier copy of {name}", overwrite)
    for name in names:
        _write_repository(name, output / name)


def _write_repository(name: str, folder: Path) -> None:
    from huggingface_hub import DatasetCard, DatasetCardData

    builder = builder_class(name)
    configs = {script: load_dataset(name, script) for script in SCRIPTS}
    listed = [
        {
            "config_name": script,
            "default": script == builder.DEFAULT_CONFIG_NAME,
            "data_files": [
                {"split": str(split), "path": f"{script}/{split}.parquet"} for split in splits
            ],
        }
        for script, splits in configs.items()
    ]
    card = DatasetCard.from_template(
        DatasetCardData(
            language="zh", license=builder.license_id, pretty_name=name, configs=listed
        ),
        template_str=(shipped("model_cards") / "dataset.md").read_text(encoding="utf-8"),
        builder=builder,
        description=inspect.getdoc(builder),
        published=SETS[name].files,
        rows={
            s: ", ".join(f"{len(rows):,} {split}" for split, rows in splits.items())
            for s, splits in configs.items()
        },
    )
    with writing(folder) as draft:
        for script, splits in configs.items():
            (draft / script).mkdir(parents=True)
            for split, rows in splits.items():
                rows.to_parquet(draft / script / f"{split}.parquet")
        card.save(draft / "README.md")
