"""Which text a job reads: the options that name it, and the source that they give."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.options import Options, PathName, Paths, listed, option, paths, portable

from .datasets_source import dataset_source
from .in_memory import memory_source
from .rows import SHEET_HELP
from .sources import FileReader, Source


@dataclass(kw_only=True)
class ReadingOptions(Options):
    """The options of every command that reads text."""

    corpus: Paths = option(
        "files, folders or globs: text, JSON Lines, CSV, parquet or Excel",
        Path,
        many=True,
        free=True,
    )
    texts: Iterable[str | Sequence[str]] = option(
        "strings or word lists, from any iterable, in place of `corpus`",
        object,
        free=True,
        python_only=True,
    )
    dataset: Any = option(
        "a datasets id or folder, or wikipedia or gigaword",
        object,
        free=True,
        aliases=["dataset_name"],
    )
    dataset_config: str = option("the dataset's config", free=True, aliases=["dataset_config_name"])
    dataset_split: str = option("the dataset's split", default="train", free=True)
    data_dir: PathName = option("where wikipedia or gigaword has its files", Path, free=True)
    text_column: str | Sequence[str] = option(
        "the column that holds the text, or several (default: text)", many=True, free=True
    )
    sheet: str = option(SHEET_HELP, free=True)
    encoding: str = option(
        "of the files: cp950 or big5hkscs for Big5, gb18030, utf-16", default="utf-8", free=True
    )
    skip_bad_bytes: bool = option(
        "skip and count bytes that do not decode", bool, default=False, free=True
    )
    any_text: bool = option(
        "go on even if the text does not look like Chinese", bool, default=False, free=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        inputs = self._text_inputs()
        if len(inputs) > 1:
            raise GlyphError(f"pass `{inputs[0]}` or `{inputs[1]}`, not both")
        if self.dataset is None and (self.dataset_config or self.data_dir):
            raise GlyphError("`dataset_config` and `data_dir` go with `dataset`")

    def _text_inputs(self) -> list[str]:
        """Which of the three ways to give a text were used."""
        return [name for name in ("corpus", "texts", "dataset") if getattr(self, name) is not None]

    @property
    def names_text(self) -> bool:
        return bool(self._text_inputs())

    def source(self) -> Source:
        source = self._source()
        source.any_text = self.any_text
        return source

    @property
    def text_columns(self) -> list[str]:
        return list(dict.fromkeys(listed(self.text_column))) or ["text"]

    def reader(self) -> FileReader:
        return FileReader(
            columns=self.text_columns,
            encoding=self.encoding,
            skip_bad_bytes=self.skip_bad_bytes,
            any_text=self.any_text,
            sheet=self.sheet,
        )

    def _source(self) -> Source:
        reader = self.reader()
        if self.texts is not None:
            return memory_source(self.texts)
        if self.dataset is not None:
            folder = Path(self.data_dir) if self.data_dir else None
            return dataset_source(
                self.dataset, self.dataset_config, self.dataset_split, folder, reader
            )
        if self.corpus is None:
            raise GlyphError("there is no text to read; pass `corpus` or `dataset`")
        return reader.source(paths(self.corpus))

    def inputs(self) -> dict[str, Any]:
        """The options that name the text, for the card's command."""
        values = {}
        for option_field in fields(ReadingOptions):
            value = getattr(self, option_field.name)
            if value is not None and option_field.name != "texts" and value != option_field.default:
                values[option_field.name] = value
        if self.texts is not None:
            values["corpus"] = "TEXTS"
        if not isinstance(self.dataset, str | Path | None):
            values["dataset"] = "DATASET"
        return {name: portable(value) for name, value in values.items()}
