"""`distill` from start to end."""

from pathlib import Path
from typing import Any

from glyph_hf.corpus.word_lists import read_words
from glyph_hf.evaluation.tasks import offline_results
from glyph_hf.hanzi.glyph_features import GlyphSource
from glyph_hf.options import paths, portable, takes
from glyph_hf.training.distill.fusion import choose_words, distilled
from glyph_hf.training.distill.teacher import Teacher
from glyph_hf.training.options import DistillOptions
from glyph_hf.vectors.opening import open_model
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.word_vectors import WordVectors

from .saving import claimed, push, save


@takes(DistillOptions)
def distill(options: DistillOptions) -> WordVectors:
    """Make a static word model from a sentence-transformers teacher, and save it.

    Returns:
        The model that was saved.

    Raises:
        GlyphError: The teacher, a file or the output folder is not usable.
    """
    with claimed(options):
        _distill(options)
    return WordVectors.from_pretrained(options.folder)


def _distill(options: DistillOptions) -> None:
    own = open_model(options.model) if options.model else None
    vocabulary = choose_words(
        options, own, [word for path in paths(options.words) for word in read_words(path)]
    )
    teacher = Teacher(str(options.teacher))
    model = distilled(options, teacher, own, vocabulary, GlyphSource().features())
    record: dict[str, Any] = {"command": "distill", "teacher": portable(options.teacher)}
    if own and "corpus" in own.record:
        record["corpus"] = own.record["corpus"]
    model.record = record

    def write(folder: Path) -> None:
        model.write(folder, options.dtype)
        record["results"] = offline_results(StoredModel.load(folder))  # as quantised

    save(options, record, write)
    push(options)
