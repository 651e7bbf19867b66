"""Which word and characters each token came from, for `BatchEncoding`'s `word_ids` and its kin."""

from collections.abc import Iterator
from dataclasses import dataclass

Span = tuple[int, int]


@dataclass
class TokenOrigins:
    """It has the names of a `tokenizers.Encoding`, which Python cannot make. Padding has None."""

    tokens: list[str]
    sequence_ids: list[int | None]
    word_ids: list[int | None]
    offsets: list[Span]

    @property
    def n_sequences(self) -> int:
        return 1 + (1 in self.sequence_ids)

    def _tokens_of(self, sequence: int) -> Iterator[int]:
        return (token for token, own in enumerate(self.sequence_ids) if own == sequence)

    def token_to_sequence(self, token: int) -> int | None:
        return self.sequence_ids[token]

    def token_to_word(self, token: int) -> int | None:
        return self.word_ids[token]

    def token_to_chars(self, token: int) -> Span | None:
        return None if self.word_ids[token] is None else self.offsets[token]

    def word_to_tokens(self, word: int, sequence: int = 0) -> Span | None:
        spans = ((t, t + 1) for t in self._tokens_of(sequence) if self.word_ids[t] == word)
        return next(spans, None)

    def word_to_chars(self, word: int, sequence: int = 0) -> Span | None:
        tokens = self.word_to_tokens(word, sequence)
        return tokens and self.offsets[tokens[0]]

    def char_to_token(self, at: int, sequence: int = 0) -> int | None:
        return next((t for t in self._tokens_of(sequence) if at in range(*self.offsets[t])), None)

    def char_to_word(self, at: int, sequence: int = 0) -> int | None:
        token = self.char_to_token(at, sequence)
        return None if token is None else self.word_ids[token]
