"""`distill` from start to end."""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from glyph_hf.evaluation.tasks import offline_results
from glyph_hf.hanzi.glyph_features import GlyphSource
from glyph_hf.io.definitions import read_definitions
from glyph_hf.io.word_lists import read_words
from glyph_hf.support.options import paths, portable, takes
from glyph_hf.training.distill.fusion import Sources, distilled
from glyph_hf.training.distill.teacher import Teacher
from glyph_hf.training.distill.vocabulary import choose_words
from glyph_hf.training.options import DistillOptions
from glyph_hf.vectors.loading import open_model
from glyph_hf.vectors.privacy import without_identifiers
from glyph_hf.vectors.provenance import Credit
from glyph_hf.vectors.stored import StoredModel
from glyph_hf.word_vectors import WordVectors

from .saving import claiming_output, made_from, push, save


@takes(DistillOptions)
@claiming_output
def distill(options: DistillOptions) -> WordVectors:
    """Make a static word model from sentence-transformers teachers and definitions, and save it.

    Returns:
        The model that was saved.

    Raises:
        GlyphError: The teacher, a file or the output folder is not usable.
    """
    own = open_model(options.model).detached() if options.model else None
    definitions: dict[str, str] = {}
    for path in paths(options.definitions):
        definitions |= read_definitions(path, options.encoding)
    lists = (read_words(path, options.encoding, options.column) for path in paths(options.words))
    vocabulary = choose_words(options, own, [*chain(*lists), *definitions])
    teacher = Teacher(str(options.teacher)).check_knows_chinese() if options.teacher else None
    reader = teacher
    if options.definition_teacher not in (None, options.teacher):
        reader = Teacher(str(options.definition_teacher))
    sources = Sources(teacher, own, definitions, reader)
    model = without_identifiers(distilled(options, sources, vocabulary, GlyphSource().features()))
    teachers = [portable(name) for name in (options.teacher, options.definition_teacher) if name]
    record: dict[str, Any] = {"command": "distill", "teacher": ", ".join(teachers)}
    provenance = made_from(options.model, own).crediting(
        *(Credit(name, "The teacher") for name in teachers),
        *(_definitions_credit(path) for path in paths(options.definitions)),
        Credit("jieba's dictionary", "Words, counts and tags", "MIT"),
    )
    provenance = replace(provenance, base_model=provenance.base_model or teachers[0])
    if own and "corpus" in own.record:
        record["corpus"] = own.record["corpus"]
    model.record = record

    def write(folder: Path) -> None:
        model.write(folder, options.dtype)
        record["results"] = offline_results(StoredModel.load(folder))  # as quantised

    save(options, record, provenance, write)
    push(options)
    return WordVectors.from_pretrained(options.folder)


def _definitions_credit(path: Path) -> Credit:
    """A card names none of the user's files."""
    if "cedict" in path.name.lower():
        return Credit("CC-CEDICT", "Definitions", "CC BY-SA 4.0")
    return Credit("A glossary", "Definitions")
