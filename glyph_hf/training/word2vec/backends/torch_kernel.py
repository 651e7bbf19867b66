"""CBOW and skip-gram in torch: many blocks of words at once, with sparse updates."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from glyph_hf.corpus.cutting import BREAK
from glyph_hf.training.word2vec.composition import Composition, Network
from glyph_hf.training.word2vec.sampling import Draws, Sampler


def draw_on_device(ids: Tensor, sampler: Sampler, generator: torch.Generator) -> Draws:
    """As `sampling.draw`, with the sampler's tables on the device of `ids`."""
    source: dict[str, Any] = {"generator": generator, "device": ids.device}
    known = (ids >= 0) & (ids < len(sampler.keep))
    kept = known & (torch.rand(ids.shape, **source) < sampler.keep[ids * known])
    words, paragraph = ids[kept], (ids == BREAK).cumsum(0)[kept]
    at = torch.arange(len(words), device=ids.device)
    reach = torch.randint(1, sampler.window + 1, words.shape, **source)
    left = torch.minimum(reach, at - torch.searchsorted(paragraph, paragraph))
    right = torch.minimum(reach, torch.searchsorted(paragraph, paragraph, right=True) - 1 - at)
    shape = (-(-len(words) // sampler.block), sampler.negatives)
    column = torch.randint(len(sampler.alias), shape, **source)
    negatives = torch.where(
        torch.rand(shape, **source) < sampler.accept[column], column, sampler.alias[column]
    )
    return Draws(words.int(), left.int(), right.int(), negatives.int())


def block_windows(
    draws: Draws, blocks: Tensor, block: int, window: int
) -> tuple[Tensor, Tensor, Tensor]:
    """Each block's words, the words around and in it, and which of those pair with which."""
    count, device = len(draws.words), blocks.device
    centres = blocks[:, None] * block + torch.arange(block, device=device)
    around = blocks[:, None] * block + torch.arange(-window, block + window, device=device)
    inside = centres.clamp(max=count - 1)
    distance = around[:, None, :] - centres[:, :, None]
    marks = (distance >= -draws.left[inside][..., None]) & (
        distance <= draws.right[inside][..., None]
    )
    marks &= (distance != 0) & (centres < count)[..., None]
    return draws.words[inside].long(), draws.words[around.clamp(0, count - 1)].long(), marks.float()


def negative_weights(positive: Tensor, targets: Tensor, negatives: Tensor) -> Tensor:
    """A shared negative counts once for each pair, except where it is the pair's target."""
    return positive @ (targets[:, :, None] != negatives[:, None, :]).float()


class _Entries:
    """The composition entries of a batch of words."""

    def __init__(self, parts: Composition, words: Tensor) -> None:
        self._shape, flat = words.shape, words.flatten()
        first = parts.start[flat]
        sizes = parts.start[flat + 1] - first
        self._offsets = sizes.cumsum(0) - sizes
        self._owner = torch.repeat_interleave(sizes)
        entry = (
            torch.arange(len(self._owner), device=words.device)
            + (first - self._offsets)[self._owner]
        )
        self._rows, self._forward, self._update = (
            parts.row[entry].long(),
            parts.forward[entry],
            parts.update[entry],
        )

    def vectors(self, table: Tensor) -> Tensor:
        summed = functional.embedding_bag(
            self._rows, table, self._offsets, mode="sum", per_sample_weights=self._forward
        )
        return summed.view(*self._shape, -1)

    def apply(self, table: Tensor, steps: Tensor, damping: Tensor) -> None:
        weights = self._update * damping[self._rows]
        table.index_add_(0, self._rows, steps.flatten(0, 1)[self._owner].mul_(weights[:, None]))


def train_blocks(
    network: Network,
    draws: Draws,
    blocks: Tensor,
    sampler: Sampler,
    cbow: bool,
    rate: float,
    damping: Tensor,
) -> Tensor:
    """One update from all of `blocks`. Returns the summed loss and the number of predictions."""
    table = network.table
    centres, around, marks = block_windows(draws, blocks, sampler.block, sampler.window)
    if cbow:
        inputs, extras = _Entries(network.inputs, around), _Entries(network.targets, centres)
        sizes = marks.sum(2, keepdim=True)
        hidden = (marks / sizes.clamp(min=1)) @ inputs.vectors(table) + extras.vectors(table)
        targets, positive = centres, torch.diag_embed((sizes[..., 0] > 0).float())
    else:
        inputs = _Entries(network.inputs, centres)
        hidden, targets, positive = inputs.vectors(table), around, marks
    negatives = draws.negatives[blocks].long()
    rows = network.first_output + torch.cat([targets, negatives], 1)
    negative = sampler.negative_share * negative_weights(positive, targets, negatives)
    weights = torch.cat([positive, negative], 2)
    labels = functional.pad(positive, (0, negatives.shape[1]))
    outputs = functional.embedding(rows, table)
    scores = hidden @ outputs.mT
    errors = rate * (labels - weights * scores.sigmoid())
    steps = errors @ outputs
    table.index_add_(
        0, rows.flatten(), ((errors.mT * damping[rows][..., None]) @ hidden).flatten(0, 1)
    )
    if cbow:
        extras.apply(table, steps, damping)
    inputs.apply(table, marks.mT @ steps if cbow else steps, damping)
    return torch.stack(
        [(weights * functional.softplus(scores) - labels * scores).sum(), labels.sum()]
    )
