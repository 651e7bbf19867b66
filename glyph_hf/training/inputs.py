"""What every word and character objective starts from."""

from collections.abc import Collection
from dataclasses import dataclass

from glyph_hf.hanzi.character_table import CharacterTable
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.support.machine import available_memory
from glyph_hf.vectors.stored import StoredModel

from .corpus.encoding import Corpus
from .options import TrainOptions
from .run.ranks import Ranks

MAX_ROWS = 2**31 - 1  # rows are numbered in int32
_BYTES_PER_VALUE = 4
_GIGABYTE = 2**30


@dataclass
class TrainingInputs:
    options: TrainOptions
    corpus: Corpus
    segmenter: Segmenter
    ranks: Ranks
    backend: str | None = None  # for the architectures that have a choice
    non_compositional: Collection[str] = ()  # words that take nothing from their characters
    earlier: StoredModel | None = None  # the model to continue
    fuses: bool = False  # the text is trained on alone, and only then combined with `earlier`
    features: CharacterTable | None = None  # of the glyphs
    quick_learning: bool = True  # whether an architecture that can learn quickly does so

    @property
    def learns_quickly(self) -> bool:
        return self.fuses or (self.quick_learning and self.options.learns_quickly)

    def vocabulary(self) -> Vocabulary:
        corpus = self.corpus
        return Vocabulary(
            list(corpus.words), corpus.counts.tolist(), both_scripts=corpus.both_scripts
        )

    def check_memory(self, rows: int, copies: int = 1) -> None:
        """Refuse a table of so many rows if its copies would not fit in memory."""
        needed = _BYTES_PER_VALUE * rows * self.options.dim * copies
        available = available_memory()
        if needed > available or rows > MAX_ROWS:
            raise GlyphError(
                f"the tables need {needed / _GIGABYTE:.1f} GB of memory and "
                f"{available / _GIGABYTE:.1f} GB is free; raise `min_count` or lower `dim`"
            )
