"""A model's vocabulary, and the row that a word has in any of its spellings."""

import hashlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path

from safetensors.numpy import save_file

from .crf import CrfCutter
from .lazy import lazy
from .normalization import HAN_CHARACTER, LazyTable, code_points, from_code_points
from .segmentation import Segmenter, TextRules
from .storage import damaged, map_tensors, read_json, write_json
from .upgrade import upgraded_text_rules, upgraded_vocabulary

LEXICON_FILES = {
    "vocab_file": "vocab.json",
    "text_file": "text.json",
    "crf_file": "crf.safetensors",
}
# Where a character stands in its word.
BEGIN, MIDDLE, END, SINGLE = range(4)
POSITIONS = 4
SPECIAL_ROWS = 2  # the rows for padding and for the unknown token, which follow the words'
# A hashed word takes one row from each bank, so two words share them all once in 2**32.
HASH_BANKS = 4
BANK_ROWS = 256  # one for each value of a byte of the hash
_MOST_LOOK_ALIKES_TRIED = 3  # in one word, which bounds the work on a run of rare characters


def positions(length: int) -> list[int]:
    """The position of each character in a word of this length."""
    if length == 1:
        return [SINGLE]
    return [BEGIN] + [MIDDLE] * (length - 2) + [END]


@dataclass
class Vocabulary:
    """What the rows of a model's three tables stand for."""

    words: list[str]
    counts: list[int]
    characters: str = ""
    # For each character, its row at each position, or its one row.
    character_rows: list[list[int]] = field(default_factory=list)
    glyphs: str = ""
    composition: str = "characters"  # or subwords, or rnn
    both_scripts: bool = False  # one row serves a word's traditional and simplified spellings
    # For each script, how the words are written in it, or "" where that is as in `words`.
    written_forms: dict[str, list[str]] = field(default_factory=dict)
    # Spellings that folding would not lead to the right row, such as 了解 for 瞭解.
    aliases: dict[str, int] = field(default_factory=dict)
    # For a folded character, the rare characters and kana that are read as it inside a word.
    look_alikes: dict[str, str] = field(default_factory=dict)
    hashed_rows: int = 0  # how many rows at the end of the character table are for hashed words
    offsets: list[str] = field(default_factory=list)  # what the rows of `text_offsets` stand for
    plain_mean: bool = False  # transformers takes the mean of a text's words, without weights

    @property
    def character_row_count(self) -> int:
        last_row = max(map(max, self.character_rows), default=-1)
        return last_row + 1 + self.hashed_rows

    def is_consistent(self) -> bool:
        return (
            len(self.words) == len(self.counts)
            and set(map(type, self.words)) == {str}
            and min(self.counts) >= 0
            and all(len(forms) <= len(self.words) for forms in self.written_forms.values())
            and all(0 <= row < len(self.words) for row in self.aliases.values())
            and set(map(type, self.look_alikes.values())) <= {str}
            and self.hashed_rows in (0, HASH_BANKS * BANK_ROWS)
            and len(self.characters) == len(self.character_rows)
            and all(len(rows) in (1, POSITIONS) and min(rows) >= 0 for rows in self.character_rows)
        )


class Lexicon:
    """A model's vocabulary and text rules.

    A subword is a row of any of the model's tables. Their ids number the glyph table's rows first,
    then the character table's from `first_character`, then the word table's from `first_word`.
    """

    def __init__(
        self, vocabulary: Vocabulary, rules: TextRules, crf: CrfCutter | None = None
    ) -> None:
        self.vocabulary = vocabulary
        self.rules = rules
        self.crf = crf
        self.index = dict(zip(vocabulary.words, range(len(vocabulary.words)), strict=True))
        self.segmenter = Segmenter(rules, crf, self.word_counts)
        self.first_character = len(vocabulary.glyphs)
        self.first_word = self.first_character + vocabulary.character_row_count
        self.hashed_subwords = range(self.first_word - vocabulary.hashed_rows, self.first_word)
        self.fold = self.segmenter.fold

    @classmethod
    def load(
        cls, vocab_file: str | Path, text_file: str | Path, crf_file: str | Path | None
    ) -> "Lexicon":
        stored_rules = read_json(text_file)
        try:
            rules = TextRules(**upgraded_text_rules(stored_rules))
        except TypeError as error:
            raise damaged(text_file, error) from None
        try:
            vocabulary = Vocabulary(**upgraded_vocabulary(read_json(vocab_file), stored_rules))
            consistent = vocabulary.is_consistent()
        except (TypeError, AttributeError, KeyError) as error:
            raise damaged(vocab_file, error) from None
        if not consistent:
            raise damaged(vocab_file, "its lists do not match")
        if rules.segmenter != "crf":
            return cls(vocabulary, rules)
        return cls(vocabulary, rules, CrfCutter(map_tensors(crf_file or LEXICON_FILES["crf_file"])))

    def save(self, folder: str | Path, vocabulary: Vocabulary | None = None) -> tuple[str, ...]:
        vocab_file, text_file, crf_file = (
            str(Path(folder, name)) for name in LEXICON_FILES.values()
        )
        write_json(vocab_file, vars(vocabulary or self.vocabulary))
        write_json(text_file, vars(self.rules))
        if self.crf is None:
            return vocab_file, text_file
        save_file(self.crf.tensors, crf_file)
        return vocab_file, text_file, crf_file

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        # `datasets.map` pickles its tokenizer for a fingerprint. That must not change with use,
        # so the lazy indexes stay out, and its pickler would take a second over the long lists.
        vocabulary = json.dumps(vars(self.vocabulary), ensure_ascii=False)
        return _unpickled, (vocabulary, self.rules, self.crf)

    def __contains__(self, word: str) -> bool:
        """Whether the word has a row of its own, and does not only borrow another spelling's."""
        if word in self.index:
            return True
        row = self.find(word)
        if row is None:
            return False
        if self.vocabulary.both_scripts:
            return True
        spelled = self.segmenter.normalize(word).casefold()
        return self.rules.open_vocabulary and self.vocabulary.words[row].casefold() == spelled

    def find(self, word: str) -> int | None:
        """The row of the word, or of the commonest spelling of it that the model has."""
        row = self.index.get(word)
        if row is not None:
            return row
        normalized = self.segmenter.normalize(word)
        return self.find_normalized(normalized, self.fold(normalized))

    def find_normalized(self, word: str, folded: str) -> int | None:
        """As `find`, for a caller that has normalised and folded the word."""
        row = self.index.get(word)
        if row is None:
            row = self.vocabulary.aliases.get(word)
        if row is None:
            row = self.folded_index.get(folded)
        return row

    def read(self, word: str) -> int | None:
        """The row that gives the word its vector: its own, or that of the word it looks like."""
        row = self.find(word)
        if row is None:
            row = self.by_sight(self.segmenter.normalize(word))
        return row

    def by_sight(self, word: str, in_dictionary: Callable[[str], bool] | None = None) -> int | None:
        """The commonest word that a normalised one spells if its look-alikes are put right.

        One of its Han characters must stay, and a word of jieba's dictionary is taken as meant.
        `in_dictionary` is a quicker way to tell that than the segmenter's, if the caller has one.
        """
        if self._look_alikes.isdisjoint(word):
            return None
        places = [place for place, character in enumerate(word) if character in self._look_alikes]
        rows = []
        for spelling in self._respellings(word, places[:_MOST_LOOK_ALIKES_TRIED]):
            row = self.folded_index.get(self.fold(spelling))
            if row is not None:
                rows.append(row)
        if not rows or (in_dictionary or self.segmenter.in_dictionary)(word):
            return None
        return min(rows)

    def _respellings(self, word: str, places: list[int]) -> Iterator[str]:
        for count in (1, 2):
            for changed in combinations(places, count):
                kept = (c for place, c in enumerate(word) if place not in changed)
                if any(map(HAN_CHARACTER.match, kept)):
                    choices = [
                        self._meant_by[ord(character)] if place in changed else [character]
                        for place, character in enumerate(word)
                    ]
                    yield from map("".join, product(*choices))

    def hashed_ids(self, word: str) -> list[int]:
        """Subwords drawn by a hash of the spelling, whatever its letter case or script."""
        digest = hashlib.blake2b(self.fold(word).encode(), digest_size=HASH_BANKS).digest()
        first = self.hashed_subwords.start
        return [first + bank * BANK_ROWS + byte for bank, byte in enumerate(digest)]

    def character_id(self, character: str, position: int) -> int | None:
        """The subword for a character at this position of a word, or else its glyph's."""
        rows = self._character_rows.get(character) or self._folded_rows.get(self.fold(character))
        if rows:
            return self.first_character + rows[position % len(rows)]
        return self._glyph_rows.get(character)

    def word_counts(self) -> dict[str, int]:
        return dict(zip(self.vocabulary.words, self.vocabulary.counts, strict=True))

    @lazy
    def folded_words(self) -> list[str]:
        """Imported words need normalising too."""
        words = self.vocabulary.words
        folded = self.segmenter.plain("\n".join(words)).split("\n")
        if len(folded) != len(words):  # a word holds a line break
            return list(map(self.segmenter.plain, words))
        return folded

    @lazy
    def folded_index(self) -> dict[str, int]:
        """The commonest row for each folded spelling."""
        folded = self.folded_words
        # Backwards, so that of the words that fold alike the first is the one that stays.
        return dict(zip(reversed(folded), reversed(range(len(folded))), strict=True))

    @lazy
    def _look_alikes(self) -> frozenset[str]:
        return frozenset("".join(self.vocabulary.look_alikes.values()))

    @lazy
    def _meant_by(self) -> LazyTable:
        """For a look-alike, the characters that it may stand for."""
        look_alikes = self.vocabulary.look_alikes
        written = code_points("".join(look_alikes.values()))
        meant = code_points("".join(key * len(value) for key, value in look_alikes.items()))
        return LazyTable(lambda character: from_code_points(meant[written == ord(character)]))

    @lazy
    def _character_rows(self) -> dict[str, list[int]]:
        return dict(zip(self.vocabulary.characters, self.vocabulary.character_rows, strict=True))

    @lazy
    def _folded_rows(self) -> dict[str, list[int]]:
        folded = self.fold("\0".join(self._character_rows)).split("\0")
        if len(folded) != len(self._character_rows):  # there is none, or one is the separator
            folded = list(map(self.fold, self._character_rows))
        return dict(zip(reversed(folded), reversed(self._character_rows.values()), strict=True))

    @lazy
    def _glyph_rows(self) -> dict[str, int]:
        return {character: row for row, character in enumerate(self.vocabulary.glyphs)}


def _unpickled(vocabulary: str, rules: TextRules, crf: CrfCutter | None) -> Lexicon:
    return Lexicon(Vocabulary(**json.loads(vocabulary)), rules, crf)
