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

MAX_ROWS = 2**31 - 1


@dataclass
class TrainingInputs:
    options: TrainOptions
    corpus: Corpus
    segmenter: Segmenter
    ranks: Ranks
    backend: str | None = None  # for the architectures that have a choice
    non_compositional: Collection[str] = ()  # words that take nothing from their characters
    earlier: StoredModel | None = None  # the model to continue
    features: CharacterTable | None = None  # of the glyphs

    def vocabulary(self) -> Vocabulary:
        corpus = self.corpus
        words, counts = list(corpus.words), corpus.counts.tolist()
        return Vocabulary(words, counts, both_scripts=corpus.both_scripts)

    def check_memory(self, rows: int, copies: int = 1) -> None:
        needed = 4 * rows * self.options.dim * copies
        available = available_memory()
        if needed > available or rows > MAX_ROWS:
            raise GlyphError(
                f"the tables need {needed / 2**30:.1f} GB of memory and {available / 2**30:.1f} GB "
                "is free; raise `min_count` or lower `dim`"
            )
