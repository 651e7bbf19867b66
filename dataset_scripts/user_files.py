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
    """Your own files at `data_dir`, read as `--corpus` reads them, a paragraph in each row."""

    BUILDER_CONFIG_CLASS = UserFilesConfig
    features = dict.fromkeys(("text",), TEXT)

    def rows(self, split: str) -> Iterator[dict[str, str]]:
        if not self.config.data_dir:
            raise GlyphError("user_files needs data_dir: a file, a folder or a glob")
        reader = FileReader([self.config.text_column], self.config.encoding)
        return ({"text": text} for text in paragraphs(reader.source([self.config.data_dir])))
