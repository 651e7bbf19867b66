"""The RNN models' network, which makes a word's vector from its characters' glyph features."""

import torch
from torch import Tensor, nn

from .segmentation import MAX_WORD_LENGTH
from .unpacking import sums


class GlyphReader(nn.Module):
    """Reads a word's glyph features with a 2-layer GRU. Each head is two dense ELU layers."""

    centre: Tensor  # the vocabulary's mean vector, which would swamp every cosine
    projection: Tensor  # evens out the principal axes of the centred vectors

    def __init__(self, features: int, size: int, dim: int, heads: int) -> None:
        super().__init__()
        self.register_buffer("centre", torch.zeros(dim))
        self.register_buffer("projection", torch.eye(dim))
        self.gru = nn.GRU(features, size, num_layers=2, batch_first=True)
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(size, size), nn.ELU(), nn.Linear(size, dim), nn.ELU())
            for _ in range(heads)
        )

    def forward(self, glyphs: Tensor, lengths: Tensor | None = None) -> Tensor:
        """(words, characters, features) to (heads, words, dim). `lengths` excludes padding."""
        states, _ = self.gru(glyphs)
        if lengths is None:
            last_states = states[:, -1]
        else:
            last_steps = (lengths - 1)[:, None, None].expand(-1, 1, states.shape[2])
            last_states = states.gather(1, last_steps)[:, 0]
        return torch.stack([head(last_states) for head in self.heads])

    def word_vectors(self, glyphs: Tensor, lengths: Tensor) -> Tensor:
        """A row for each of `lengths`. `glyphs` has the words' features, one after another."""
        # One spare word is read too, since onnxruntime aborts on a GRU that has nothing to read.
        lengths = nn.functional.pad(lengths, (0, 1), value=1)
        if torch.compiler.is_compiling():  # torch exports no GRU whose sizes depend on the data
            words = torch.arange(lengths.shape[0], device=lengths.device)
            steps = MAX_WORD_LENGTH
        else:
            (words,) = lengths.nonzero(as_tuple=True)
            steps = int(lengths.max())
        # The GRU reads on past a word's end, which changes nothing before it.
        starts = lengths.cumsum(0) - lengths
        places = starts[words, None] + torch.arange(steps, device=lengths.device)
        padded = nn.functional.pad(glyphs, (0, 0, 0, steps))
        heads = self(padded[places], lengths[words].clamp(min=1))
        vectors = (heads.sum(0) - self.centre) @ self.projection
        return sums(vectors, words, lengths.shape[0])[:-1]
