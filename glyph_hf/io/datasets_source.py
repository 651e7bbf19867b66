"""`dataset`: the corpora that are known by name, and any `datasets` dataset, streamed."""

import hashlib
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from glyph_hf.hanzi.scripts import SCRIPTS, convert_mixed
from glyph_hf.models.errors import GlyphError, first_line

from . import gigaword, wikipedia
from .file_patterns import digest_files, expand
from .sources import FileReader, Source, lines_of, report_skipped
from .text_columns import Document, Record, column_documents, column_texts

Rows = Iterable[Record]
WIKIPEDIA_CONFIGS = (*SCRIPTS, "original")


class _Stream(NamedTuple):
    rows: Callable[[], Rows]  # starts from the first row at each call
    version: Callable[[], str]  # changes when the rows do


def streamed_rows(
    name: str, config: str | None, split: str, revision: str | None = None
) -> Iterator[Record]:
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
    """The latest revision of a dataset on the Hub."""
    from huggingface_hub import HfApi

    try:
        return str(HfApi().dataset_info(name).sha)
    except Exception as error:  # the client raises its transport's errors as well as its own
        raise _unreadable(name, error) from None


def wikipedia_rows(dump: Path | None, config: str) -> Iterator[dict[str, str]]:
    """From a dump, or else from the Hub's copy."""
    if config not in WIKIPEDIA_CONFIGS:
        raise GlyphError(f"unknown config {config!r}; wikipedia has {', '.join(WIKIPEDIA_CONFIGS)}")
    pages: Rows
    if dump:
        pages = chain.from_iterable(map(wikipedia.articles, expand([dump])))
    else:
        pages = streamed_rows(wikipedia.HUB_ID, wikipedia.HUB_CONFIG, "train")
    for page in pages:
        row = {"id": page["id"], "title": page["title"], "text": page["text"]}
        if config != "original":
            row["title"] = convert_mixed(row["title"], config)
            row["text"] = convert_mixed(row["text"], config)
        yield row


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
    if isinstance(dataset, str | Path):
        stream = _named_stream(name, config, split, data_dir)
    else:
        stream = _loaded_stream(dataset, name, split, reader.columns)

    def texts() -> Iterator[str]:
        reader.skipped.clear()  # a job may read its corpus more than once
        return column_texts(stream.rows(), reader.columns, name, reader.skipped)

    def documents() -> Iterator[Document]:
        return column_documents(enumerate(stream.rows(), 1), reader.columns, name, reader.skipped)

    return Source(
        name=Path(name).name if Path(name).exists() else name,
        texts=texts,
        fingerprint=lambda: repr((stream.version(), config, split, *reader.columns)),
        documents=documents,
        skipped=reader.skipped,
    )


def _named_stream(name: str, config: str | None, split: str, data_dir: Path | None) -> _Stream:
    def version_of_known_corpus() -> str:
        return _digest_folder(data_dir, name) if data_dir else _commit(wikipedia.HUB_ID)

    if name == "wikipedia":
        rows = partial(wikipedia_rows, data_dir, config or SCRIPTS[0])
        return _Stream(rows, version_of_known_corpus)
    if name == "gigaword":
        gigaword_rows(data_dir)  # a wrong folder is refused before the long work
        return _Stream(partial(gigaword_rows, data_dir), version_of_known_corpus)
    if data_dir is not None:
        raise GlyphError(
            "`data_dir` goes with wikipedia or gigaword; for other files, use `corpus`"
        )
    if Path(name).exists():
        version = partial(_digest_folder, Path(name), name)
        return _Stream(partial(streamed_rows, name, config, split), version)
    commit = _commit(name)
    return _Stream(partial(streamed_rows, name, config, split, commit), version=lambda: commit)


def _loaded_stream(dataset: Any, name: str, split: str, columns: Sequence[str]) -> _Stream:
    rows = dataset[split] if isinstance(dataset, dict) else dataset
    if iter(rows) is rows:
        raise GlyphError(
            "`dataset` is read more than once; pass a list or a Dataset, not an iterator"
        )
    return _Stream(
        rows=lambda: rows,
        version=lambda: _digest_texts(column_texts(rows, columns, name, skipped={})),
    )


def _digest_folder(folder: Path, name: str) -> str:
    return digest_files(expand([folder]), name)


def _digest_texts(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode("utf-8", "surrogatepass"))
    return digest.hexdigest()
