"""How a word outside the vocabulary is taken apart into rows that the model has.

The word is split into runs of Han characters and known Latin words. If that leaves anything out,
rows drawn by a hash of its spelling stand for the rest. `subwords_of_word` and `subwords_in_text`
differ in what they take from a run of Han, and stored models were trained on each as it is.
"""

import re
import string

from .errors import GlyphError
from .lexicon import HASH_BANKS, SINGLE, Lexicon, positions
from .normalization import HAN, HAN_CHARACTER, HAN_WORD
from .segmentation import MAX_WORD_LENGTH

_HAN_OR_LETTERS = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]{{3,}}")
CONNECTORS = "._-"  # rjieba keeps these inside a word, between letters or digits
_ASCII_WORD = re.compile(f"[a-z0-9]+(?:[{CONNECTORS}][a-z0-9]+)*%?")
SPELLING_ALPHABET = f"{string.ascii_lowercase}{string.digits}{CONNECTORS}%"
FEWEST_LETTERS = 3  # in a run that makes a part by itself
_LETTERS = f"[a-z]{{{FEWEST_LETTERS},}}"
_PART = re.compile(f"(?P<letters>{_LETTERS})|(?:(?!{_LETTERS}).)+")
ROWS_OF_A_PAIR = 2
LONGEST_PIECE = 8  # characters, of a known word that is looked for inside an unknown one
_SHORTEST_WORD_AROUND = 2  # a character on its own already has a subword
# A subword, and the folded character whose offset goes with it, or "". It is a plain tuple because
# `encode` makes one for every part of every unknown word.
Piece = tuple[int, str]


def subwords_of_word(lexicon: Lexicon, word: str) -> list[int]:
    """The subwords whose mean is the word's own vector; empty if nothing is known of it."""
    word = lexicon.segmenter.normalize(word)
    if len(word) > MAX_WORD_LENGTH:
        raise GlyphError(
            f"{word[:12]!r}... has {len(word)} characters and a word has at most "
            f"{MAX_WORD_LENGTH}; pass it as a text, not as a word"
        )
    if not lexicon.vocabulary.hashed_rows or not _has_letter_or_digit(word):
        return [subword for subword in _by_character(lexicon, word) if subword is not None]
    subwords: list[int | None] = []
    for run in _runs(lexicon, word):
        if HAN_WORD.match(run):
            subwords += _by_character(lexicon, run)
        else:
            subwords.append(lexicon.first_word + lexicon.folded_index[run])
    known = [subword for subword in subwords if subword is not None]
    if HAN_WORD.fullmatch(word) and len(known) == len(subwords):
        return known
    # The known parts are repeated so that all the hashed rows together weigh as much as one.
    return known * HASH_BANKS + lexicon.hashed_ids(word)


def subwords_in_text(lexicon: Lexicon, word: str, folded: str) -> list[Piece]:
    """What a normalised word adds to a text: its longest known words, from left to right.

    A stock tokenizer cuts it the same way, which lets the exports agree.
    """
    if not lexicon.vocabulary.hashed_rows:
        return []
    if HAN_WORD.fullmatch(word):
        return _by_longest_word(lexicon, word, folded)
    if not _has_letter_or_digit(word):
        return []
    if lexicon.rules.spells_out and _ASCII_WORD.fullmatch(folded):
        return [(subword, "") for subword in _spelled_out(lexicon, folded)]
    pieces = []
    for run in _runs(lexicon, word):
        pieces += _by_longest_word(lexicon, run, lexicon.fold(run))
    return pieces + [(subword, "") for subword in lexicon.hashed_ids(word)]


def subwords_of_pair(lexicon: Lexicon, pair: str, is_first: bool) -> list[int]:
    """For one or two characters of a word that is spelled out."""
    return lexicon.hashed_ids(" " + pair if is_first else pair)[:ROWS_OF_A_PAIR]


def _spelled_out(lexicon: Lexicon, word: str) -> list[int]:
    """Each part of a folded word is a known word, or else counts as its characters, two at a time.

    A stock tokenizer can do that, and cannot hash a whole word.
    """
    known = lexicon.folded_index
    joined = word.replace("-", "")  # Wi-Fi is WiFi
    if joined.isalpha() and joined in known:
        return [lexicon.first_word + known[joined]]
    subwords = []
    for match in _PART.finditer(word):
        part = match[0].strip(CONNECTORS)
        # What follows a name tells it from its kin, as in GPT-4, so it is not read as a word.
        may_be_word = match.start() == 0 or match["letters"]
        if may_be_word and part in known:
            subwords.append(lexicon.first_word + known[part])
            continue
        for start in range(0, len(part), 2):
            subwords += subwords_of_pair(lexicon, part[start : start + 2], is_first=start == 0)
    return subwords


def _has_letter_or_digit(word: str) -> bool:
    return any(map(str.isalnum, word))


def _runs(lexicon: Lexicon, word: str) -> list[str]:
    """A word's runs of Han, and the known words among its runs of three or more letters."""
    joined = lexicon.fold(word.replace("-", ""))  # Wi-Fi is WiFi
    if not HAN_CHARACTER.search(word) and joined.isalpha() and joined in lexicon.folded_index:
        return [joined]
    runs = []
    for run in _HAN_OR_LETTERS.findall(word):
        if HAN_WORD.match(run):
            runs.append(run)
            continue
        folded = lexicon.fold(run)
        if folded in lexicon.folded_index:
            runs.append(folded)
    return runs


def _longest_word(lexicon: Lexicon, folded: str) -> tuple[int, int | None]:
    """The length and the subword of the longest known word that `folded` starts with."""
    row_of = lexicon.folded_index.get
    for length in range(len(folded), 0, -1):
        row = row_of(folded[:length])
        if row is not None:
            return length, lexicon.first_word + row
    return 1, None


def _by_character(lexicon: Lexicon, run: str) -> list[int | None]:
    """Each character's subword. A distilled model adds the longest known word around each."""
    characters = list(map(lexicon.character_id, run, positions(len(run))))
    if lexicon.vocabulary.composition != "subwords":
        return characters
    return characters + _words_around(lexicon, run, characters)


def _words_around(lexicon: Lexicon, run: str, characters: list[int | None]) -> list[int | None]:
    """For each character, the longest known word that covers it, or else its own subword."""
    around = list(characters)
    longest = [_SHORTEST_WORD_AROUND] * len(run)
    folded = lexicon.fold(run)
    if len(folded) != len(run):  # ß folds to ss
        folded = "".join(lexicon.fold(character)[0] for character in run)
    for start in range(len(run) - _SHORTEST_WORD_AROUND + 1):
        length, subword = _longest_word(lexicon, folded[start:])
        for position in range(start, start + length):
            # A letter has no subword of its own, and half a Latin word means nothing.
            if characters[position] is not None and length >= longest[position]:
                around[position] = subword
                longest[position] = length
    return around


def _by_longest_word(lexicon: Lexicon, run: str, folded: str) -> list[Piece]:
    if len(folded) > LONGEST_PIECE and folded in lexicon.folded_index:
        return [(lexicon.first_word + lexicon.folded_index[folded], "")]
    pieces = []
    start = 0
    while start < len(run):
        length, subword = _longest_word(lexicon, folded[start : start + LONGEST_PIECE])
        if subword is None:
            pieces += _lone_character(lexicon, run[start], folded[start])
        else:
            pieces.append((subword, ""))
        start += length
    return pieces


def _lone_character(lexicon: Lexicon, character: str, folded: str) -> list[Piece]:
    """For a character that is in no known word. Its offset goes with its last subword."""
    subword = lexicon.character_id(character, SINGLE)
    if subword is not None:
        return [(subword, folded)]
    *others, last = lexicon.hashed_ids(character)
    return [(other, "") for other in others] + [(last, folded)]
