from collections.abc import Iterator
from pathlib import Path

from glyph_hf.evaluation.builder import TEXT, Builder
from glyph_hf.io.datasets_source import gigaword_rows


class Gigaword(Builder):
    """Su and Lee's corpus: the Central News Agency files of your Chinese Gigaword `data_dir`."""

    features = dict.fromkeys(("id", "type", "headline", "text"), TEXT)
    citation = "Chinese Gigaword, LDC2003T09. Linguistic Data Consortium."
    terms = "Licensed by the LDC. It may not be passed on."

    def rows(self, split: str) -> Iterator[dict[str, str]]:
        folder = self.config.data_dir
        return gigaword_rows(Path(folder) if folder else None)
