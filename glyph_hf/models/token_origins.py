"""Which word and characters each token came from, for `BatchEncoding`'s `word_ids` and its kin."""

from collections.abc import Iterator
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass
class TokenOrigins:
    """Stands in for a `tokenizers.Encoding`, which Python cannot make, and so has its names.

    The sequence and the word of a padding token are None.
    """

    tokens: list[str]
    sequence_ids: list[int | None]
    word_ids: list[int | None]
    offsets: list[Span]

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
