"""The two ways into `datasets`: running a builder, and writing parquet repositories."""

import importlib.util
import inspect
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.sets import SETS, named_set
from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.io.file_patterns import digest_files, expand
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cache_dir, shipped
from glyph_hf.support.folders import check_replaceable
from glyph_hf.support.writing import writing

from .cards import card_template
from .uploads import DATASET_FILES

_DIGEST_LENGTH = 32  # characters, in the name of a cached corpus's folder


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
    """The class that a file of `dataset_scripts/` defines, such as UdGsd in ud_gsd.py."""
    scripts = {path.stem: path for path in sorted(shipped("dataset_scripts").glob("*.py"))}
    if name not in scripts:
        raise GlyphError(f"unknown dataset {name!r}; choose from {', '.join(scripts)}")
    spec: Any = importlib.util.spec_from_file_location(f"glyph_hf_dataset_{name}", scripts[name])
    module = importlib.util.module_from_spec(spec)
    sys.modules[spec.name] = module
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
    # datasets would serve a changed file from its cache. So a corpus is cached under its content,
    # and a test set is built afresh in memory, which checks its checksum too.
    cache_key = name
    if options.get("data_dir"):
        options["data_dir"] = str(options["data_dir"])
        cache_key = digest_files(expand([options["data_dir"]]))[:_DIGEST_LENGTH]
    is_test_set = name in SETS
    with tempfile.TemporaryDirectory() as scratch:
        folder = scratch if is_test_set else str(cache_dir("datasets") / cache_key)
        prepared = builder(cache_dir=folder, config_name=config, **options)
        try:
            prepared.download_and_prepare()
        except DatasetGenerationError as error:
            if isinstance(error.__cause__, GlyphError):
                raise error.__cause__ from None
            raise
        return prepared.as_dataset(split, in_memory=is_test_set)


def write_repositories(names: Sequence[str], output: Path, overwrite: bool) -> None:
    """A folder in `output` for each test set. All are checked before any is written."""
    for name in names:
        named_set(name)
        is_earlier_copy = (output / name / SCRIPTS[0]).is_dir()
        replaceable = DATASET_FILES if is_earlier_copy else ()
        check_replaceable(output / name, replaceable, f"an earlier copy of {name}", overwrite)
    for name in names:
        _write_repository(name, output / name)


def _write_repository(name: str, folder: Path) -> None:
    by_script = {script: load_dataset(name, script) for script in SCRIPTS}
    card = _dataset_card(name, by_script)
    with writing(folder) as draft:
        for script, splits in by_script.items():
            (draft / script).mkdir(parents=True)
            for split, rows in splits.items():
                rows.to_parquet(draft / _parquet_file(script, split))
        card.save(draft / "README.md")


def _parquet_file(script: str, split: str) -> str:
    return f"{script}/{split}.parquet"


def _dataset_card(name: str, by_script: Mapping[str, Any]) -> Any:
    """Its `configs` are what lets `datasets.load_dataset` open the folder with no script."""
    from huggingface_hub import DatasetCard, DatasetCardData

    builder = builder_class(name)
    configs = []
    sizes = {}
    for script, splits in by_script.items():
        files = [{"split": str(split), "path": _parquet_file(script, split)} for split in splits]
        is_default = script == builder.DEFAULT_CONFIG_NAME
        configs.append({"config_name": script, "default": is_default, "data_files": files})
        sizes[script] = ", ".join(f"{len(rows):,} {split}" for split, rows in splits.items())
    card_data = DatasetCardData(
        language="zh", license=builder.license_id, pretty_name=name, configs=configs
    )
    return DatasetCard.from_template(
        card_data,
        template_str=card_template("dataset"),
        builder=builder,
        description=inspect.getdoc(builder),
        published=SETS[name].files,
        rows=sizes,
    )
