"""`distill` from start to end."""

from dataclasses import replace
from pathlib import Path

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
from glyph_hf.vectors.provenance import Credit, Provenance
from glyph_hf.vectors.records import Record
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
    trained = open_model(options.model).detached() if options.model else None
    definitions = _definitions(options)
    vocabulary = choose_words(options, trained, [*_listed_words(options), *definitions])
    sources = _sources(options, trained, definitions)
    model = without_identifiers(distilled(options, sources, vocabulary, GlyphSource().features()))
    model.record = _record(options, trained)

    def write(folder: Path) -> None:
        model.write(folder, options.dtype)
        # Scored as it was saved, since `dtype` may have rounded it.
        model.record["results"] = offline_results(StoredModel.load(folder))

    save(options, model.record, _provenance(options, trained), write)
    push(options)
    return WordVectors.from_pretrained(options.folder)


def _definitions(options: DistillOptions) -> dict[str, str]:
    definitions: dict[str, str] = {}
    for path in paths(options.definitions):
        definitions |= read_definitions(path, options.encoding)
    return definitions


def _listed_words(options: DistillOptions) -> list[str]:
    words: list[str] = []
    for path in paths(options.words):
        words += read_words(path, options.encoding, options.column, options.sheet)
    return words


def _sources(
    options: DistillOptions, trained: StoredModel | None, definitions: dict[str, str]
) -> Sources:
    teacher = Teacher(str(options.teacher)).check_knows_chinese() if options.teacher else None
    reader = teacher
    if options.definition_teacher not in (None, options.teacher):
        reader = Teacher(str(options.definition_teacher))  # it may read another language
    return Sources(teacher=teacher, model=trained, definitions=definitions, reader=reader)


def _teacher_names(options: DistillOptions) -> list[str]:
    return [portable(name) for name in (options.teacher, options.definition_teacher) if name]


def _record(options: DistillOptions, trained: StoredModel | None) -> Record:
    record: Record = {"command": "distill", "teacher": ", ".join(_teacher_names(options))}
    if trained and "corpus" in trained.record:
        record["corpus"] = trained.record["corpus"]
    return record


def _provenance(options: DistillOptions, trained: StoredModel | None) -> Provenance:
    teachers = _teacher_names(options)
    provenance = made_from(options.model, trained).crediting(
        *(Credit(name, "The teacher") for name in teachers),
        *(_definitions_credit(path) for path in paths(options.definitions)),
        Credit("jieba's dictionary", "Words, counts and tags", "MIT"),
    )
    return replace(provenance, base_model=provenance.base_model or teachers[0])


def _definitions_credit(path: Path) -> Credit:
    """A card names none of the user's files."""
    if "cedict" in path.name.lower():
        return Credit("CC-CEDICT", "Definitions", "CC BY-SA 4.0")
    return Credit("A glossary", "Definitions")
