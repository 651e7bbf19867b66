"""How a word outside the vocabulary is taken apart into rows that the model has.

The word is split into runs of Han characters and known Latin words. If that leaves anything out,
rows drawn by a hash of its spelling stand for the rest. The two functions differ in what they take
from a run of Han, and stored models were trained on each as it is.
"""

import re

from .errors import GlyphError
from .lexicon import HASH_BANKS, SINGLE, Lexicon, positions
from .normalization import HAN, HAN_CHARACTER, HAN_WORD
from .segmentation import MAX_WORD_LENGTH

_RUNS = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]{{3,}}")
_LONGEST_PIECE = 8


def subwords_of_word(lexicon: Lexicon, word: str) -> list[int]:
    """The subwords whose mean is the word's own vector; empty if nothing is known of it."""
    word = lexicon.segmenter.normalize(word)
    if len(word) > MAX_WORD_LENGTH:
        raise GlyphError(
            f"{word[:12]!r}... has {len(word)} characters and a word has at most "
            f"{MAX_WORD_LENGTH}; pass it as a text, not as a word"
        )
    if not lexicon.vocabulary.hashed_rows or not any(map(str.isalnum, word)):
        return [subword for subword in _by_character(lexicon, word) if subword is not None]
    found: list[int | None] = []
    for run in _runs(lexicon, word):
        if HAN_WORD.match(run):
            found += _by_character(lexicon, run)
        else:
            found.append(lexicon.first_word + lexicon.folded_index[run])
    known = [subword for subword in found if subword is not None]
    if HAN_WORD.fullmatch(word) and len(known) == len(found):
        return known
    return known * HASH_BANKS + lexicon.hashed_ids(word)  # so that the hash counts as one part


def subwords_in_text(lexicon: Lexicon, word: str, folded: str) -> list[tuple[int, str]]:
    """The subwords that a normalised word adds to a text: its longest known words, in turn.

    A stock tokenizer cuts it the same way, which lets the exports agree. Where a character is in
    no known word, its last subword comes with the folded character, and the others with "".
    """
    if not lexicon.vocabulary.hashed_rows:
        return []
    if HAN_WORD.fullmatch(word):
        return _by_longest_word(lexicon, word, folded)
    if not any(map(str.isalnum, word)):
        return []
    runs = _runs(lexicon, word)
    known = [piece for run in runs for piece in _by_longest_word(lexicon, run, lexicon.fold(run))]
    return known + [(subword, "") for subword in lexicon.hashed_ids(word)]


def _runs(lexicon: Lexicon, word: str) -> list[str]:
    """A word's runs of Han, and the known words among its runs of three or more letters."""
    joined = lexicon.fold(word.replace("-", ""))  # Wi-Fi is WiFi
    if not HAN_CHARACTER.search(word) and joined.isalpha() and joined in lexicon.folded_index:
        return [joined]
    runs = (run if HAN_WORD.match(run) else lexicon.fold(run) for run in _RUNS.findall(word))
    return [run for run in runs if HAN_WORD.match(run) or run in lexicon.folded_index]


def _longest_word(lexicon: Lexicon, folded: str) -> tuple[int, int | None]:
    """The length and the subword of the longest known word that `folded` starts with."""
    for length in range(len(folded), 0, -1):
        if (row := lexicon.folded_index.get(folded[:length])) is not None:
            return length, lexicon.first_word + row
    return 1, None


def _by_character(lexicon: Lexicon, run: str) -> list[int | None]:
    """Each character's subword. A distilled model adds the longest known word around each."""
    own = [lexicon.character_id(c, at) for c, at in zip(run, positions(len(run)), strict=False)]
    if lexicon.vocabulary.composition != "subwords":
        return own
    around, lengths = list(own), [2] * len(run)
    folded = "".join(lexicon.fold(c)[0] for c in run)
    for start in range(len(run)):
        length, subword = _longest_word(lexicon, folded[start:])
        for i in range(start, start + length):
            # A letter has no subword of its own, and half a Latin word means nothing.
            if own[i] is not None and length >= lengths[i]:
                around[i], lengths[i] = subword, length
    return own + around


def _by_longest_word(lexicon: Lexicon, run: str, folded: str) -> list[tuple[int, str]]:
    row_of, first_word = lexicon.folded_index.get, lexicon.first_word
    if len(folded) > _LONGEST_PIECE and (row := row_of(folded)) is not None:
        return [(first_word + row, "")]
    pieces, start = [], 0
    while start < len(run):
        piece = folded[start : start + _LONGEST_PIECE]
        while piece and (row := row_of(piece)) is None:
            piece = piece[:-1]
        if piece and row is not None:
            pieces.append((first_word + row, ""))
        else:
            own = lexicon.character_id(run[start], SINGLE)
            *others, last = lexicon.hashed_ids(run[start]) if own is None else [own]
            pieces += [*((other, "") for other in others), (last, folded[start])]
        start += len(piece) or 1
    return pieces
