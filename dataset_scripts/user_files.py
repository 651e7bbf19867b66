from collections.abc import Iterator
from dataclasses import dataclass

from datasets import BuilderConfig

from glyph_hf.evaluation.builder import TEXT, Builder
from glyph_hf.io.datasets_source import paragraphs
from glyph_hf.io.sources import FileReader
from glyph_hf.models.errors import GlyphError


@dataclass
class UserFilesConfig(BuilderConfig):
    text_column: str = "text"
    encoding: str = "utf-8"


class UserFiles(Builder):
    """Your own files at `data_dir` or `data_files`, read as `--corpus` reads them.

    Each row is a paragraph.
    """

    BUILDER_CONFIG_CLASS = UserFilesConfig
    features = dict.fromkeys(("text",), TEXT)

    def split_names(self) -> list[str]:
        return list(self.config.data_files or self.splits)

    def rows(self, split: str) -> Iterator[dict[str, str]]:
        if not (self.config.data_dir or self.config.data_files):
            raise GlyphError("user_files needs data_dir: a file, a folder or a glob")
        reader = FileReader([self.config.text_column], self.config.encoding)
        paths = [self.config.data_dir] if self.config.data_dir else self.config.data_files[split]
        return ({"text": text} for text in paragraphs(reader.source(paths)))
