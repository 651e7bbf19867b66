"""`distill` from start to end."""

from pathlib import Path
from typing import Any

from glyph_hf.corpus.word_lists import read_words
from glyph_hf.evaluation.tasks import results_at_hand
from glyph_hf.hanzi.fonts import FontChain
from glyph_hf.runs import check_destination, push, save
from glyph_hf.training.distillation import choose_words, distilled
from glyph_hf.training.glyph_features import glyph_features, locate_encoder
from glyph_hf.training.options import DistillOptions, portable
from glyph_hf.training.teacher import Teacher
from glyph_hf.vectors.locating import open_model
from glyph_hf.vectors.stored import StoredModel


def distill(options: DistillOptions) -> None:
    check_destination(options)
    own = open_model(options.model) if options.model else None
    vocabulary = choose_words(
        options, own, [word for path in options.words or () for word in read_words(path)]
    )
    teacher = Teacher(options.teacher)
    model = distilled(
        options, teacher, own, vocabulary, glyph_features(FontChain(), locate_encoder(None))
    )
    record: dict[str, Any] = {"command": "distill", "teacher": portable(options.teacher)}
    if own and "corpus" in own.record:
        record["corpus"] = own.record["corpus"]
    model.record = record

    def write(folder: Path) -> None:
        model.write(folder, options.dtype)
        record["results"] = results_at_hand(StoredModel.load(folder))  # as quantised

    save(options, record, write)
    push(options)
