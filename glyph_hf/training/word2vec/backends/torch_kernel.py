"""CBOW and skip-gram in torch: many blocks of words at once, with sparse updates."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from glyph_hf.training.corpus.cutting import BREAK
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
    """The composition entries of some blocks' words, ready to be used a batch at a time."""

    def __init__(self, parts: Composition, words: Tensor, at_once: int, damping: Tensor) -> None:
        self._per_block, self._per_batch = words.shape[1], at_once * words.shape[1]
        first = parts.start[words.flatten()]
        sizes = parts.start[words.flatten() + 1] - first
        ends = sizes.cumsum(0)
        offsets = ends - sizes
        # The one wait for the device, for all the batches.
        edges = torch.cat([offsets[:: self._per_batch], ends[-1:]]).tolist()
        owner = torch.repeat_interleave(sizes, output_size=edges[-1])
        entry = torch.arange(edges[-1], device=words.device) + (first - offsets)[owner]
        rows, counts = parts.row[entry].long(), [b - a for a, b in pairwise(edges)]
        self._rows, self._owners = rows.split(counts), (owner % self._per_batch).split(counts)
        self._forward = parts.forward[entry].split(counts)
        self._update = (parts.update[entry] * damping[rows])[:, None].split(counts)
        firsts = offsets[:: self._per_batch].repeat_interleave(self._per_batch)
        self._offsets = (offsets - firsts[: len(offsets)]).split(self._per_batch)

    def vectors(self, table: Tensor, batch: int) -> Tensor:
        rows, offsets, weights = self._rows[batch], self._offsets[batch], self._forward[batch]
        summed = functional.embedding_bag(
            rows, table, offsets, mode="sum", per_sample_weights=weights
        )
        return summed.view(-1, self._per_block, table.shape[1])

    def apply(self, table: Tensor, steps: Tensor, batch: int) -> None:
        own = steps.flatten(0, 1).index_select(0, self._owners[batch])
        table.index_add_(0, self._rows[batch], own.mul_(self._update[batch]))


def train_blocks(
    network: Network,
    draws: Draws,
    blocks: Tensor,
    sampler: Sampler,
    cbow: bool,
    rate: float,
    damping: Tensor,
    at_once: int,
) -> Tensor:
    """An update from each `at_once` blocks. Returns the summed loss and the predictions.

    All that does not depend on the table is worked out first, for every batch together.
    """
    table, limit = network.table, sampler.largest_step
    centres, around, marks = block_windows(draws, blocks, sampler.block, sampler.window)
    inputs = _Entries(network.inputs, around if cbow else centres, at_once, damping)
    extras = _Entries(network.targets, centres, at_once, damping) if cbow else None
    targets, positive, sizes = around, marks, marks.sum(2, keepdim=True)
    if cbow:
        targets, positive = centres, torch.diag_embed((sizes[..., 0] > 0).float())
    negatives = draws.negatives[blocks].long()
    rows = network.first_output + torch.cat([targets, negatives], 1)
    negative = sampler.negative_share * negative_weights(positive, targets, negatives)
    weights = torch.cat([positive, negative], 2)
    labels = functional.pad(positive, (0, negatives.shape[1]))
    scores = torch.empty_like(weights)
    own_rates = network.output_rates[rows - network.first_output][..., None]
    speeds = own_rates, own_rates * damping[rows][..., None]
    parts = rows, *speeds, marks, marks / sizes.clamp(min=1), scores
    batches = zip(*(t.split(at_once) for t in (*parts, rate * labels, rate * weights)), strict=True)
    for batch, (row, own_rate, speed, mark, share, score, label, weight) in enumerate(batches):
        hidden, outputs = inputs.vectors(table, batch), functional.embedding(row, table)
        if extras:
            hidden = torch.baddbmm(extras.vectors(table, batch), share, hidden)
        torch.bmm(hidden, outputs.mT, out=score)
        errors = torch.addcmul(label, weight, score.sigmoid(), value=-1)
        steps, amounts = torch.bmm(errors, outputs), errors.abs()
        moved = torch.bmm(amounts.mT, hidden.square().sum(2, True))
        scales = speed / moved.mul_(own_rate).div_(limit).clamp_(min=1)
        table.index_add_(0, row.flatten(), torch.bmm(errors.mT * scales, hidden).flatten(0, 1))
        moved = steps.square().sum(2, True) / amounts.sum(2, True).add_(1e-30)
        steps /= moved.div_(limit).clamp_(min=1)
        if extras:
            extras.apply(table, steps, batch)
        inputs.apply(table, torch.bmm(mark.mT, steps) if cbow else steps, batch)
    loss = (weights * functional.softplus(scores) - labels * scores).sum()
    return torch.stack([loss, labels.sum()])
