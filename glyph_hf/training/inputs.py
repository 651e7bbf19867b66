"""What every word and character objective starts from."""

from collections.abc import Collection
from dataclasses import dataclass

import psutil

from glyph_hf.corpus.encoding import Corpus
from glyph_hf.hanzi.glyph_features import GlyphFeatures
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.models.segmentation import Segmenter
from glyph_hf.vectors.stored import StoredModel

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
    features: GlyphFeatures | None = None
    non_compositional: Collection[str] = ()  # the non-compositional words
    earlier: StoredModel | None = None  # the model to continue

    def vocabulary(self) -> Vocabulary:
        corpus = self.corpus
        return Vocabulary(
            list(corpus.words), corpus.counts.tolist(), both_scripts=corpus.both_scripts, offsets=[]
        )

    def check_memory(self, rows: int, copies: int = 1) -> None:
        needed = 4 * rows * self.options.dim * copies
        available = psutil.virtual_memory().available
        if needed > available or rows > MAX_ROWS:
            raise GlyphError(
                f"the tables need {needed / 2**30:.1f} GB of memory and {available / 2**30:.1f} GB "
                "is free; raise `min_count` or lower `dim`"
            )
