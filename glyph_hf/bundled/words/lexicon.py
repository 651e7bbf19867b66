"""Which stored vectors make up a word. `WordVectors` and the tokenizer both ask a `Lexicon`."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from safetensors.numpy import save_file

from .crf import CrfCutter
from .errors import GlyphError
from .lazy import lazy
from .normalization import HAN, HAN_CHARACTER, HAN_WORD, LazyTable
from .segmentation import MAX_WORD_LENGTH, Segmenter, TextRules
from .storage import damaged, map_tensors, read_json, write_json

FILES = {"vocab_file": "vocab.json", "text_file": "text.json", "crf_file": "crf.safetensors"}
BEGIN, MIDDLE, END, SINGLE = range(4)
POSITIONS = 4
SPECIAL_ROWS = 2  # padding and unknown follow the words
# A hashed word takes one row from each bank, so two words share them all once in 2**32.
HASH_BANKS, BANK_ROWS = 4, 256
_PARTS = re.compile(rf"[{HAN}]+|[^\W\d_{HAN}]{{3,}}")


def positions(length: int) -> list[int]:
    return [SINGLE] if length == 1 else [BEGIN, *[MIDDLE] * (length - 2), END]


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
    both_scripts: bool = False  # each word also stands for its simplified spelling
    # Spellings that belong to another row than the commonest one that folds like them.
    aliases: dict[str, int] = field(default_factory=dict)
    hashed_rows: int = 0  # which end the character table
    # The words and characters that have a row of the text offsets. None in format 1, which
    # stores no rule for a text's vector.
    offsets: list[str] | None = None

    @property
    def character_row_count(self) -> int:
        return max(map(max, self.character_rows), default=-1) + 1 + self.hashed_rows

    def is_consistent(self) -> bool:
        return (
            len(self.words) == len(self.counts)
            and set(map(type, self.words)) == {str}
            and min(self.counts) >= 0
            and all(0 <= row < len(self.words) for row in self.aliases.values())
            and self.hashed_rows in (0, HASH_BANKS * BANK_ROWS)
            and len(self.characters) == len(self.character_rows)
            and all(len(rows) in (1, POSITIONS) and min(rows) >= 0 for rows in self.character_rows)
        )


class Lexicon:
    """A model's vocabulary and text rules.

    A subword is a row of the glyph, character and word tables laid end to end.
    """

    def __init__(
        self, vocabulary: Vocabulary, rules: TextRules, crf: CrfCutter | None = None
    ) -> None:
        self.vocabulary = vocabulary
        self.rules = rules
        self.crf = crf
        self.index = dict(zip(vocabulary.words, range(len(vocabulary.words)), strict=True))
        self.segmenter = Segmenter(rules, crf, self._spelling_counts)
        self.first_character = len(vocabulary.glyphs)
        self.first_word = self.first_character + vocabulary.character_row_count
        variants = dict(zip(*rules.variants, strict=True))
        self._folding = LazyTable(lambda character: variants.get(character, character).casefold())
        self._simplified = str.maketrans(rules.simplified[0], rules.simplified[1])

    @classmethod
    def load(
        cls, vocab_file: str | Path, text_file: str | Path, crf_file: str | Path | None
    ) -> "Lexicon":
        try:
            rules = TextRules(**read_json(text_file))
        except TypeError as error:
            raise damaged(text_file, error) from None
        try:
            vocabulary = Vocabulary(**read_json(vocab_file))
            consistent = vocabulary.is_consistent()
        except (TypeError, AttributeError) as error:
            raise damaged(vocab_file, error) from None
        if not consistent:
            raise damaged(vocab_file, "its lists do not match")
        if rules.segmenter != "crf":
            return cls(vocabulary, rules)
        return cls(vocabulary, rules, CrfCutter(map_tensors(crf_file or FILES["crf_file"])))

    def save(self, folder: str | Path) -> tuple[str, ...]:
        vocab_file, text_file, crf_file = (str(Path(folder, name)) for name in FILES.values())
        write_json(vocab_file, vars(self.vocabulary))
        write_json(text_file, asdict(self.rules))
        if self.crf is None:
            return vocab_file, text_file
        save_file(self.crf.tensors, crf_file)
        return vocab_file, text_file, crf_file

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Without the lazy indexes, so that `datasets` fingerprints do not change with use.
        return Lexicon, (self.vocabulary, self.rules, self.crf)

    def __contains__(self, word: str) -> bool:
        """Whether the word has a row of its own, rather than a variant's or none."""
        if word in self.index or not self.rules.open_vocabulary:
            return word in self.index or word in self.simplified_index
        if (row := self.find(word)) is None:
            return False
        spelled = self.segmenter.normalize(word).casefold()
        return self.vocabulary.both_scripts or self.vocabulary.words[row].casefold() == spelled

    def simplify(self, text: str) -> str:
        return text.translate(self._simplified)

    def fold(self, text: str) -> str:
        """The key that a word shares with its variant and other-script spellings."""
        return self._folding.translate(text)

    def plain(self, text: str) -> str:
        """A raw text, normalised and folded."""
        return self.fold(self.segmenter.normalize(text))

    def find(self, word: str) -> int | None:
        """The row of the word, or of the commonest spelling of it that the model has."""
        if (row := self.index.get(word)) is not None:
            return row
        word = self.segmenter.normalize(word)
        return self.find_normalized(word, self.fold(word))

    def find_normalized(self, word: str, folded: str) -> int | None:
        if (row := self.index.get(word, self._aliases.get(word))) is not None:
            return row
        return self.folded_index.get(folded)

    def subword_ids(self, word: str) -> list[int]:
        """What a word outside the vocabulary is composed from; empty if nothing is known."""
        word = self.segmenter.normalize(word)
        if len(word) > MAX_WORD_LENGTH:
            raise GlyphError(
                f"{word[:12]!r}... has {len(word)} characters and a word has at most "
                f"{MAX_WORD_LENGTH}; pass it as a text, not as a word"
            )
        if not self.vocabulary.hashed_rows or not any(map(str.isalnum, word)):
            return [subword for subword in self._by_character(word) if subword is not None]
        parts: list[int | None] = []
        for part in self.parts(word):
            parts += (
                self._by_character(part)
                if HAN_WORD.match(part)
                else [self.first_word + self.folded_index[part]]
            )
        known = [subword for subword in parts if subword is not None]
        if HAN_WORD.fullmatch(word) and len(known) == len(parts):
            return known
        return known * HASH_BANKS + self.hashed_ids(word)  # so that the hash counts as one part

    def parts(self, word: str) -> list[str]:
        """A word's runs of Han, and the known words among its runs of three or more letters."""
        joined = self.fold(word.replace("-", ""))  # Wi-Fi is WiFi
        if not HAN_CHARACTER.search(word) and joined.isalpha() and joined in self.folded_index:
            return [joined]
        runs = (run if HAN_WORD.match(run) else self.fold(run) for run in _PARTS.findall(word))
        return [run for run in runs if HAN_WORD.match(run) or run in self.folded_index]

    def hashed_ids(self, word: str) -> list[int]:
        """The same in every process, and in any letter case or script."""
        digest = hashlib.blake2b(self.fold(word).encode(), digest_size=HASH_BANKS).digest()
        first = self.first_word - self.vocabulary.hashed_rows
        return [first + bank * BANK_ROWS + byte for bank, byte in enumerate(digest)]

    def _by_character(self, word: str) -> list[int | None]:
        own = [self.character_id(c, at) for c, at in zip(word, positions(len(word)), strict=False)]
        if self.vocabulary.composition == "subwords":
            own += self._covering_words(word, own)
        return own

    def character_id(self, character: str, position: int) -> int | None:
        rows = self._character_rows.get(character) or self._folded_rows.get(self.fold(character))
        if rows:
            return self.first_character + rows[position % len(rows)]
        return self._glyph_rows.get(character)

    def _covering_words(self, word: str, own: Sequence[int | None]) -> list[int | None]:
        """For each character, the longest known word around it, or else its own subword."""
        covering, lengths = list(own), [0] * len(word)
        folded = [self.fold(c) for c in word]
        for start in range(len(word)):
            for end in range(start + 2, len(word) + 1):
                if (row := self.folded_index.get("".join(folded[start:end]))) is None:
                    continue
                for i in range(start, end):
                    # A letter has no subword of its own, and half a Latin word means nothing.
                    if own[i] is not None and end - start >= lengths[i]:
                        covering[i], lengths[i] = self.first_word + row, end - start
        return covering

    def _spelling_counts(self) -> dict[str, int]:
        return dict(zip(self.vocabulary.words, self.vocabulary.counts, strict=True))

    @lazy
    def simplified_index(self) -> dict[str, int]:
        if not self.vocabulary.both_scripts:
            return {}
        return {self.simplify(word): row for word, row in reversed(self.index.items())}

    @lazy
    def _aliases(self) -> dict[str, int]:
        return self.simplified_index if self.vocabulary.offsets is None else self.vocabulary.aliases

    @lazy
    def folded_index(self) -> dict[str, int]:
        # Other tools' words were never normalised.
        words = self.vocabulary.words
        folded = self.plain("\n".join(words)).split("\n")
        if len(folded) != len(words):  # a word holds a line break
            folded = list(map(self.plain, words))
        return dict(zip(reversed(folded), reversed(range(len(words))), strict=True))

    @lazy
    def _character_rows(self) -> dict[str, list[int]]:
        return dict(zip(self.vocabulary.characters, self.vocabulary.character_rows, strict=True))

    @lazy
    def _folded_rows(self) -> dict[str, list[int]]:
        return {self.fold(c): rows for c, rows in reversed(self._character_rows.items())}

    @lazy
    def _glyph_rows(self) -> dict[str, int]:
        return {character: row for row, character in enumerate(self.vocabulary.glyphs)}
