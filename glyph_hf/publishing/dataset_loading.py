"""Running a builder of `dataset_scripts/`, and finding a metric of `metrics/`."""

import importlib.util
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.sets import SETS
from glyph_hf.io.file_patterns import digest_files, expand
from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cache_dir as default_cache_dir
from glyph_hf.support.files import shipped
from glyph_hf.support.options import listed

_DIGEST_LENGTH = 32  # characters, in the name of a cached corpus's folder
# Arguments of `datasets.load_dataset`: those for reading the files, and those with no use here.
_PREPARING_OPTIONS = ("download_config", "download_mode", "verification_mode", "num_proc")
_IGNORED_OPTIONS = ("save_infos", "trust_remote_code")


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
    path: str,
    name: str | None = None,
    data_dir: str | Path | None = None,
    data_files: Any = None,
    split: Any = None,
    *,
    cache_dir: str | Path | None = None,
    keep_in_memory: bool | None = None,
    revision: str | None = None,
    streaming: bool = False,
    **options: Any,
) -> Any:
    """Load a test set or a corpus, with the arguments of `datasets.load_dataset`.

    Args:
        path: Any of `evaluate`'s tasks, or wikipedia, gigaword or user_files.
        name: The config: "traditional" or "simplified".
        data_dir: Where a corpus has its files.
        data_files: For user_files: a file, a list of them, or either for each split.
        split: One split, such as "test".
        cache_dir: Where a corpus is kept once it is read.
        keep_in_memory: Whether a corpus is held in memory. A test set always is.
        revision: There is only "main", since each set is pinned by its checksum.
        streaming: Read the rows as they are asked for, and keep none.
        **options: The other arguments of `datasets.load_dataset`, and those of the builder.

    Returns:
        A `datasets.DatasetDict`, or with `split` a `Dataset`. With `streaming`, their iterable kin.

    Raises:
        GlyphError: The path or name is unknown, or a file cannot be fetched or read.
    """
    _check_choices(path, name, data_dir, data_files, revision)
    preparing = {key: options.pop(key) for key in _PREPARING_OPTIONS if key in options}
    for key in _IGNORED_OPTIONS:
        options.pop(key, None)
    # datasets would serve a changed file from its cache. So a corpus is cached under its content,
    # and a test set is built afresh in memory, which checks its checksum too.
    is_test_set = path in SETS
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if not (is_test_set or streaming):
            folder = Path(cache_dir or default_cache_dir("datasets"))
            folder /= _content_key(data_dir, data_files) or path
        builder = builder_class(path)(
            cache_dir=str(folder),
            config_name=name,
            data_dir=None if data_dir is None else str(data_dir),
            data_files=None if data_files is None else _by_split(data_files),
            **options,
        )
        if streaming:
            return builder.as_streaming_dataset(split)
        _prepare(builder, preparing)
        return builder.as_dataset(split, in_memory=is_test_set or bool(keep_in_memory))


def _check_choices(
    path: str, name: str | None, data_dir: object, data_files: object, revision: str | None
) -> None:
    configs = list(builder_class(path).builder_configs)
    if name is not None and name not in configs:
        raise GlyphError(f"unknown config {name!r}; {path} has {', '.join(configs) or 'none'}")
    if data_files is not None and path != "user_files":
        raise GlyphError(f"{path} takes no `data_files`; load your own files as user_files")
    if data_dir is not None and path in SETS:
        raise GlyphError(f"{path} takes no `data_dir`; set GLYPH_HF_DATA_DIR to read a copy of it")
    if data_dir is not None and data_files is not None:
        raise GlyphError("pass `data_dir` or `data_files`, not both")
    if revision not in (None, "main"):
        raise GlyphError(f"{path} has one version, so leave `revision` out")


def _by_split(data_files: Any) -> Any:
    """The files of each split, in the form that `datasets` takes as already found."""
    from datasets.data_files import DataFilesDict

    if not isinstance(data_files, Mapping):
        data_files = {"train": data_files}
    found = {split: expand(listed(given)) for split, given in data_files.items()}
    return DataFilesDict({split: list(map(str, files)) for split, files in found.items()})


def _content_key(data_dir: str | Path | None, data_files: Any) -> str | None:
    given = data_dir or data_files
    if not given:
        return None
    paths = [Path(file) for split_files in _by_split(given).values() for file in split_files]
    return digest_files(paths)[:_DIGEST_LENGTH]


def _prepare(builder: Any, options: Mapping[str, Any]) -> None:
    from datasets.exceptions import DatasetGenerationError

    try:
        builder.download_and_prepare(**options)
    except DatasetGenerationError as error:
        if isinstance(error.__cause__, GlyphError):
            raise error.__cause__ from None
        raise
