"""A `tokenizers.Tokenizer` that reads a text as nearly as it can as a model does.

It is a Unigram model, which like jieba takes the likeliest way through a dictionary.
"""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from glyph_hf.hanzi.jieba_dictionary import dictionary_key, general_dictionary
from glyph_hf.models.lexicon import Lexicon
from glyph_hf.models.normalization import HAN, HAN_WORD
from glyph_hf.models.subwords import CONNECTORS, FEWEST_LETTERS, SPELLING_ALPHABET, subwords_of_pair

_UNKNOWN = "[UNK]"  # has the table's first row
# The normaliser marks off the parts of a Latin word or number, as `subwords.py` finds them.
_START = "^"
_END = "$"
_MAY_BE_WORD = "@"  # before the start. A known word's token has all three, so it matches only whole
_ALPHANUMERIC = "[a-z0-9]"
_CONNECTOR = f"[{CONNECTORS}]"
_IN_WORD = f"[a-z0-9%{CONNECTORS}]"
_LETTERS = f"[a-z]{{{FEWEST_LETTERS}}}"
_REPLACEMENTS = [
    # A space at the start, and in place of whatever is no part of a word.
    (rf"\A|[^\p{{L}}\p{{N}}+#&%{CONNECTORS}]+", " "),
    (f"(?<!{_ALPHANUMERIC})[%{CONNECTORS}]|{_CONNECTOR}(?!{_ALPHANUMERIC})", " "),
    ("%", "% "),
    # The ends of a word, and then the ends of its long runs of letters.
    (f"(?<!{_IN_WORD})(?={_IN_WORD})", _MAY_BE_WORD + _START),
    (f"(?<={_IN_WORD})(?!{_IN_WORD})", _END),
    (f"(?:{_CONNECTOR}|(?<=[0-9]))(?={_LETTERS})", _END + _MAY_BE_WORD + _START),
    (f"(?<={_LETTERS})(?:{_CONNECTOR}|(?=[0-9%]))", _END + _START),
]
_LEAD = 1e-3  # in log probability, of a word over the pieces that it would otherwise be cut into


def stock_normalizer(lexicon: Lexicon) -> Any:
    """One spelling for both scripts and letter cases, so that a word needs one row."""
    from tokenizers import Regex, normalizers

    steps: list[Any] = [normalizers.NFKC()]
    if not lexicon.segmenter.keeps_spaces:
        steps.append(normalizers.Replace(Regex(f"(?<=[{HAN}]) +(?=[{HAN}])"), ""))
    steps += [normalizers.Lowercase(), normalizers.Precompiled(_compiled_variants(lexicon))]
    steps += [normalizers.Replace(Regex(pattern), text) for pattern, text in _REPLACEMENTS]
    return normalizers.Sequence(steps)


def _compiled_variants(lexicon: Lexicon) -> bytes:
    """The table that folds each character's variants, in SentencePiece's form."""
    from sentencepiece import SentencePieceNormalizer, set_min_log_level
    from sentencepiece.sentencepiece_model_pb2 import NormalizerSpec  # type: ignore[attr-defined]

    set_min_log_level(1)  # it reports each table that it builds
    variants = list(zip(*lexicon.rules.variants, strict=True))
    specification = SentencePieceNormalizer(norm_map=variants).serialized_normalizer_spec()
    return NormalizerSpec.FromString(specification).precompiled_charsmap


def spelling_tokens(lexicon: Lexicon) -> dict[str, list[int]]:
    """The tokens that spell out an unknown Latin word or number, each with its subwords."""
    if not (lexicon.rules.spells_out and lexicon.hashed_subwords):
        return {}
    pairs = map("".join, product(SPELLING_ALPHABET, repeat=2))
    # A character is alone only at the end, so there is one way to spell each part.
    pieces = {pair: pair for pair in pairs} | {last + _END: last for last in SPELLING_ALPHABET}
    tokens: dict[str, list[int]] = {_MAY_BE_WORD: [], _END: []}
    for token, pair in pieces.items():
        tokens[_START + token] = subwords_of_pair(lexicon, pair, is_first=True)
        tokens[token] = subwords_of_pair(lexicon, pair, is_first=False)
    return tokens


class WordScores:
    """The log probabilities that the model's own segmenter cuts by."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._user_counts = lexicon.rules.dictionary
        self._follows_jieba = lexicon.rules.cuts_by_dictionary
        self._dictionary = general_dictionary() if self._follows_jieba else {}
        total = sum(self._dictionary.values()) or sum(lexicon.vocabulary.counts)
        self._log_total = math.log(total + 1)

    def of(self, word: str, count: int) -> float:
        """`count` is how often the model's corpus had the word."""
        if not self._follows_jieba or not HAN_WORD.fullmatch(word):
            return self._score(count)
        key = dictionary_key(word)
        listed = self._dictionary.get(key)
        if word not in self._user_counts and listed:
            return self._score(listed)
        import rjieba

        # A user's word just beats its pieces. So does one that jieba guesses from its characters.
        pieces = rjieba.cut(key, False)
        score = sum(self._score(self._dictionary.get(piece, 0)) for piece in pieces)
        score += _LEAD * math.log(count + 2)
        if word in self._user_counts:
            return max(score, self._score(self._user_counts[word]))
        return score

    def _score(self, count: int) -> float:
        return math.log(max(count, 1)) - self._log_total


def stock_tokenizer(scores: Mapping[str, float], spelling: list[str], normalizer: Any) -> Any:
    """Its ids are the unknown token's, then those of `scores`, then those of `spelling`."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    lowest = min(scores.values(), default=0.0) - 1
    vocabulary = [(_UNKNOWN, lowest), *scores.items(), *((token, lowest) for token in spelling)]
    tokenizer = Tokenizer(models.Unigram(vocabulary, unk_id=0))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    return tokenizer
