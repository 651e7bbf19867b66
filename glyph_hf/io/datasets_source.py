"""`dataset`: the corpora that are known by name, and any `datasets` dataset, streamed."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from glyph_hf.hanzi.scripts import SCRIPTS, convert_mixed
from glyph_hf.models.errors import GlyphError, first_line

from . import gigaword, wikipedia
from .sources import (
    FileReader,
    Source,
    column_documents,
    column_texts,
    digest_files,
    expand,
    lines_of,
    report_skipped,
)

Rows = Iterable[Mapping[str, Any]]
WIKIPEDIA_CONFIGS = (*SCRIPTS, "original")


def streamed_rows(
    name: str, config: str | None, split: str, revision: str | None = None
) -> Iterator[Mapping[str, Any]]:
    import datasets

    try:
        if Path(name, "state.json").exists() or Path(name, "dataset_dict.json").exists():
            saved = datasets.load_from_disk(name)
            yield from saved[split] if isinstance(saved, datasets.DatasetDict) else saved
            return
        # A fresh cache, because a rewritten local file can be served stale from the usual one.
        with tempfile.TemporaryDirectory() as cache:
            yield from datasets.load_dataset(
                name, config, split=split, streaming=True, revision=revision, cache_dir=cache
            )
    except Exception as error:  # datasets passes on whatever its readers and transports raise
        raise _unreadable(name, error) from None


def _unreadable(name: str, error: Exception) -> GlyphError:
    return GlyphError(
        f"cannot read the dataset {name} ({first_line(error)}); "
        "check `dataset`, `dataset_config` and `dataset_split`"
    )


def _commit(name: str) -> str:
    from huggingface_hub import HfApi

    try:
        return str(HfApi().dataset_info(name).sha)
    except Exception as error:  # as above
        raise _unreadable(name, error) from None


def wikipedia_rows(dump: Path | None, config: str) -> Iterator[dict[str, str]]:
    """From a dump, or else from the Hub's copy."""
    if config not in WIKIPEDIA_CONFIGS:
        raise GlyphError(f"unknown config {config!r}; wikipedia has {', '.join(WIKIPEDIA_CONFIGS)}")
    dumped = (page for path in expand([dump] if dump else []) for page in wikipedia.articles(path))
    pages: Rows = dumped if dump else streamed_rows(*wikipedia.HUB_COPY, "train")
    for page in pages:
        texts = {
            key: page[key] if config == "original" else convert_mixed(page[key], config)
            for key in ("title", "text")
        }
        yield {"id": page["id"], **texts}


def gigaword_rows(folder: Path | None) -> Iterator[dict[str, str]]:
    if folder is None:
        raise GlyphError("gigaword is licensed by the LDC; give your copy's folder as `data_dir`")
    return chain.from_iterable(map(gigaword.documents, gigaword.agency_files(folder)))


def paragraphs(source: Source) -> Iterator[str]:
    yield from filter(None, map(str.strip, lines_of(source.texts())))
    report_skipped(source.skipped)


def dataset_source(
    dataset: Any, config: str | None, split: str, data_dir: Path | None, reader: FileReader
) -> Source:
    """`dataset` is a name, a Hub id, a folder, or a dataset that is already loaded."""
    name = str(dataset) if isinstance(dataset, str | Path) else "a loaded dataset"

    def source(rows: Callable[[], Rows], content: Callable[[], str]) -> Source:
        def texts() -> Iterator[str]:
            reader.skipped.clear()
            return column_texts(rows(), reader.columns, name, reader.skipped)

        return Source(
            Path(name).name if Path(name).exists() else name,
            texts,
            lambda: repr((content(), config, split, *reader.columns)),
            lambda: column_documents(enumerate(rows(), 1), reader.columns, name, reader.skipped),
            reader.skipped,
        )

    def files(folder: Path | None) -> Callable[[], str]:
        return lambda: (
            digest_files(expand([folder]), name) if folder else _commit(wikipedia.HUB_COPY[0])
        )

    if not isinstance(dataset, str | Path):
        rows = dataset[split] if isinstance(dataset, dict) else dataset
        if iter(rows) is rows:
            raise GlyphError(
                "`dataset` is read more than once; pass a list or a Dataset, not an iterator"
            )
        return source(
            lambda: rows, lambda: _digest_texts(column_texts(rows, reader.columns, name, {}))
        )
    if name == "user_files":
        if data_dir is None:
            raise GlyphError("`dataset='user_files'` needs `data_dir`")
        return reader.source([data_dir])
    if name == "wikipedia":
        return source(lambda: wikipedia_rows(data_dir, config or SCRIPTS[0]), files(data_dir))
    if name == "gigaword":
        gigaword_rows(data_dir)
        return source(lambda: gigaword_rows(data_dir), files(data_dir))
    if data_dir is not None:
        raise GlyphError(
            "`data_dir` goes with wikipedia, gigaword or user_files; for other files, use `corpus`"
        )
    if Path(name).exists():
        return source(lambda: streamed_rows(name, config, split), files(Path(name)))
    commit = _commit(name)
    return source(lambda: streamed_rows(name, config, split, commit), lambda: commit)


def _digest_texts(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()
