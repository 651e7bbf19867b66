"""Which words a distilled model has, and how common each is."""

from collections.abc import Sequence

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
    dictionary = general_dictionary()
    scale = _SCALED_TOTAL / sum(dictionary.values())
    own = model.lexicon.vocabulary if model else Vocabulary([], [])
    own_scale = _SCALED_TOTAL / max(sum(own.counts), 1)
    own_counts = dict(zip(own.words, own.counts, strict=True))
    chosen = [*own.words[: options.model_words], *extra]
    words = dict(zip(reversed(word_keys(chosen)), reversed(chosen), strict=True))
    counts = {word: own_counts.get(word, 0) * own_scale for word in reversed(words.values())}
    spellings = {dictionary_key(word): word for word in sorted(counts, key=counts.__getitem__)}
    general = [word for word in dictionary if HAN_WORD.fullmatch(word)]
    added = general[: options.dictionary_words]
    traditional = written_in(TRADITIONAL, added, SIMPLIFIED)
    for word, spelling, key in zip(added, traditional, word_keys(traditional), strict=True):
        spelling = spellings.setdefault(word, words.setdefault(key, spelling))
        counts.setdefault(spelling, own_counts.get(spelling, 0) * own_scale)
    for word in general:
        if word in spellings:
            counts[spellings[word]] += dictionary[word] * scale
    if not counts:
        raise GlyphError(
            "there are no words to distil; pass `words` or `model`, or raise `dictionary_words`"
        )
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    uses = [max(1, round(counts[word])) for word in ranked]
    return Vocabulary(ranked, uses, composition="subwords", both_scripts=True)
