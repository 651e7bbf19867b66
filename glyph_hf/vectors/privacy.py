"""Keeping people's identifiers out of the models that are saved."""

from collections.abc import Collection
from dataclasses import replace

from glyph_hf.io.identifiers import is_identifier
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.support.progress import logger

from .stored import StoredModel

_SHORTEST_IDENTIFIER = 6  # a@b.cn


def identifiers_of(lexicon: Lexicon) -> set[str]:
    """The words of its vocabulary and its dictionary that look like someone's identifier."""
    normalize = lexicon.segmenter.normalize
    return {
        word
        for word in (*lexicon.vocabulary.words, *lexicon.rules.user_words)
        if len(word) >= _SHORTEST_IDENTIFIER and is_identifier(normalize(word))
    }


def without_identifiers(
    model: StoredModel,
    private: Collection[str] = (),
    earlier: StoredModel | None = None,
    reuse_table: bool = False,
) -> StoredModel:
    """Also without the words that the corpus showed to be `private`, unless `earlier` had them.

    `reuse_table` is as for `StoredModel.without_words`.
    """
    lexicon = model.lexicon
    if earlier is not None:
        private = [word for word in private if earlier.lexicon.find(word) is None]
    gone = identifiers_of(lexicon) | (lexicon.index.keys() & private)
    if not gone:
        return model
    if gone.issuperset(lexicon.vocabulary.words):
        raise GlyphError("every word looks like an ID, phone or card number, so none can be saved")
    logger.warning(
        "left out %s words that look like ID, phone or card numbers, or e-mail names",
        f"{len(gone):,}",
    )
    model = model.without_words(gone, reuse_table)
    entries = lexicon.rules.dictionary.items()
    dictionary = {word: count for word, count in entries if word not in gone}
    rules = replace(lexicon.rules, user_words=[], user_counts=[]).with_words(dictionary)
    return replace(model, lexicon=Lexicon(model.lexicon.vocabulary, rules, lexicon.crf))
