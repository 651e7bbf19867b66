from collections.abc import Iterator
from pathlib import Path

from datasets import BuilderConfig

from glyph_hf.evaluation.builder import TEXT, Builder
from glyph_hf.io.datasets_source import WIKIPEDIA_CONFIGS, wikipedia_rows


class Wikipedia(Builder):
    """Chinese Wikipedia, from the dump at `data_dir` or else the Hub's copy.

    Articles mix both scripts. Every config but `original` is converted by machine, with OpenCC.
    """

    BUILDER_CONFIGS = [BuilderConfig(name) for name in WIKIPEDIA_CONFIGS]  # noqa: RUF012
    DEFAULT_CONFIG_NAME = WIKIPEDIA_CONFIGS[0]
    features = dict.fromkeys(("id", "title", "text"), TEXT)
    citation = "Wikipedia's contributors."
    homepage = "https://dumps.wikimedia.org/zhwiki/"
    terms = "CC BY-SA."

    def rows(self, split: str) -> Iterator[dict[str, str]]:
        dump = self.config.data_dir
        return wikipedia_rows(Path(dump) if dump else None, self.config.name)
