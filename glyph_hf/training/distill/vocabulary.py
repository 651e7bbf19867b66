"""Which words a distilled model has, and how common each is."""

from collections.abc import Mapping, Sequence

from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.hanzi.scripts import SIMPLIFIED, TRADITIONAL, written_in
from glyph_hf.hanzi.spellings import word_keys
from glyph_hf.models.errors import GlyphError
from glyph_hf.models.lexicon import Vocabulary
from glyph_hf.models.normalization import HAN_WORD
from glyph_hf.training.options import DistillOptions
from glyph_hf.vectors.stored import StoredModel

# Each source's counts are scaled to this total, so that neither outvotes the other.
_SCALED_TOTAL = 50_000_000


def choose_words(
    options: DistillOptions, model: StoredModel | None, extra: Sequence[str]
) -> Vocabulary:
    """The model's words and the user's as spelled, then the dictionary's, as traditional."""
    trained = model.lexicon.vocabulary if model else Vocabulary([], [])
    trained_counts = _scaled(dict(zip(trained.words, trained.counts, strict=True)))
    dictionary_counts = _scaled(general_dictionary())
    dictionary_words = [word for word in dictionary_counts if HAN_WORD.fullmatch(word)]

    spelling_by_key = _first_spellings([*trained.words[: options.model_words], *extra])
    counts = {word: trained_counts.get(word, 0) for word in reversed(spelling_by_key.values())}
    # The word that stands for each entry of the dictionary. If several could, it is the commonest.
    rarest_first = sorted(counts, key=counts.__getitem__)
    spelling_by_entry = {dictionary_key(word): word for word in rarest_first}

    added = dictionary_words[: options.dictionary_words]
    traditional = written_in(TRADITIONAL, added, SIMPLIFIED)
    for entry, converted, key in zip(added, traditional, word_keys(traditional), strict=True):
        spelling = spelling_by_key.setdefault(key, converted)
        spelling = spelling_by_entry.setdefault(entry, spelling)
        counts.setdefault(spelling, trained_counts.get(spelling, 0))
    for entry in dictionary_words:
        if entry in spelling_by_entry:
            counts[spelling_by_entry[entry]] += dictionary_counts[entry]
    return _ranked(counts)


def _scaled(counts: Mapping[str, int]) -> dict[str, float]:
    scale = _SCALED_TOTAL / max(sum(counts.values()), 1)
    return {word: count * scale for word, count in counts.items()}


def _first_spellings(words: list[str]) -> dict[str, str]:
    """The first spelling of each word, by the key that its spellings share. The last word leads."""
    return dict(zip(reversed(word_keys(words)), reversed(words), strict=True))


def _ranked(counts: Mapping[str, float]) -> Vocabulary:
    if not counts:
        raise GlyphError(
            "there are no words to distil; pass `words` or `model`, or raise `dictionary_words`"
        )
    words = sorted(counts, key=counts.__getitem__, reverse=True)
    whole_counts = [max(1, round(counts[word])) for word in words]
    return Vocabulary(words, whole_counts, composition="subwords", both_scripts=True)
