"""Which word and characters each token came from, for `BatchEncoding`'s `word_ids` and its kin."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .lazy import lazy

Span = tuple[int, int]


class Origin(NamedTuple):
    token: str
    sequence: int | None = None  # 0, 1 in the second text of a pair, or None for padding
    word: int | None = None  # its number within that text
    span: Span = (0, 0)


class TokenOrigins:
    """Stands in for a `tokenizers.Encoding`, which Python cannot make, and so has its names."""

    def __init__(self, trace: Callable[[int], list[Origin]], row: int) -> None:
        """`trace(row)` takes longer than tokenizing does, so it waits until somebody asks."""
        self._trace = trace
        self._row = row

    def __getstate__(self) -> dict[str, Any]:
        return {"_origins": self._origins}  # without `trace`, which holds the whole tokenizer

    @lazy
    def _origins(self) -> list[Origin]:
        return self._trace(self._row)

    @lazy
    def tokens(self) -> list[str]:
        return [origin.token for origin in self._origins]

    @lazy
    def sequence_ids(self) -> list[int | None]:
        return [origin.sequence for origin in self._origins]

    @lazy
    def word_ids(self) -> list[int | None]:
        return [origin.word for origin in self._origins]

    @lazy
    def offsets(self) -> list[Span]:
        return [origin.span for origin in self._origins]

    @property
    def n_sequences(self) -> int:
        return 2 if 1 in self.sequence_ids else 1

    def _tokens_of(self, sequence: int) -> Iterator[int]:
        for token, sequence_id in enumerate(self.sequence_ids):
            if sequence_id == sequence:
                yield token

    def token_to_sequence(self, token: int) -> int | None:
        return self.sequence_ids[token]

    def token_to_word(self, token: int) -> int | None:
        return self.word_ids[token]

    def token_to_chars(self, token: int) -> Span | None:
        return None if self.word_ids[token] is None else self.offsets[token]

    def word_to_tokens(self, word: int, sequence: int = 0) -> Span | None:
        for token in self._tokens_of(sequence):
            if self.word_ids[token] == word:
                return token, token + 1
        return None

    def word_to_chars(self, word: int, sequence: int = 0) -> Span | None:
        tokens = self.word_to_tokens(word, sequence)
        return None if tokens is None else self.offsets[tokens[0]]

    def char_to_token(self, position: int, sequence: int = 0) -> int | None:
        for token in self._tokens_of(sequence):
            start, end = self.offsets[token]
            if start <= position < end:
                return token
        return None

    def char_to_word(self, position: int, sequence: int = 0) -> int | None:
        token = self.char_to_token(position, sequence)
        return None if token is None else self.word_ids[token]
