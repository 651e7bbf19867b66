"""The test sets as parquet repositories, which plain `datasets.load_dataset` opens."""

import inspect
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.sets import SETS, named_set
from glyph_hf.hanzi.scripts import SCRIPTS
from glyph_hf.support.folders import check_replaceable
from glyph_hf.support.writing import writing

from .cards import card_template
from .dataset_loading import builder_class, load_dataset
from .uploads import DATASET_FILES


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
