"""CBOW and skip-gram in torch: many blocks of words at once, with sparse updates.

A block is a few consecutive words, its centres, which share their negatives.
A batch is the blocks that are trained at once, from the same table.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from glyph_hf.training.corpus.numbering import BREAK
from glyph_hf.training.word2vec.composition import Composition, Network
from glyph_hf.training.word2vec.sampling import Draws, Sampler

_TINY = 1e-30  # keeps a word without a window from dividing by zero


def draw_on_device(ids: Tensor, sampler: Sampler, generator: torch.Generator) -> Draws:
    """As `sampling.draw`, with the sampler's tables on the device of `ids`."""
    randomness: dict[str, Any] = {"generator": generator, "device": ids.device}
    is_word = (ids >= 0) & (ids < len(sampler.keep))
    chances = sampler.keep[torch.where(is_word, ids, 0)]
    is_kept = is_word & (torch.rand(ids.shape, **randomness) < chances)
    words = ids[is_kept]

    paragraphs = (ids == BREAK).cumsum(0)[is_kept]
    paragraph_starts = torch.searchsorted(paragraphs, paragraphs)
    paragraph_stops = torch.searchsorted(paragraphs, paragraphs, right=True)
    positions = torch.arange(len(words), device=ids.device)
    reach = torch.randint(1, sampler.window + 1, words.shape, **randomness)
    left = torch.minimum(reach, positions - paragraph_starts)
    right = torch.minimum(reach, paragraph_stops - 1 - positions)

    shape = (math.ceil(len(words) / sampler.block), sampler.negatives)
    candidates = torch.randint(len(sampler.alias), shape, **randomness)
    is_accepted = torch.rand(shape, **randomness) < sampler.accept[candidates]
    negatives = torch.where(is_accepted, candidates, sampler.alias[candidates])
    return Draws(words.int(), left.int(), right.int(), negatives.int())


class Windows(NamedTuple):
    centres: Tensor  # (blocks, centres): each block's words
    around: Tensor  # (blocks, around): those, and the words within a window of them
    marks: Tensor  # (blocks, centres, around): 1 where the second is in the first's window


def block_windows(draws: Draws, blocks: Tensor, block: int, window: int) -> Windows:
    """`blocks` has the blocks' numbers, and `block` is the number of words in each."""
    word_count = len(draws.words)
    starts = blocks[:, None] * block
    centres = starts + torch.arange(block, device=blocks.device)
    around = starts + torch.arange(-window, block + window, device=blocks.device)
    distances = around[:, None, :] - centres[:, :, None]

    # Positions beyond either end get some word, and no mark.
    clamped_centres = centres.clamp(max=word_count - 1)
    clamped_around = around.clamp(0, word_count - 1)
    left = draws.left[clamped_centres][..., None]
    right = draws.right[clamped_centres][..., None]
    marks = (distances >= -left) & (distances <= right) & (distances != 0)
    marks &= (centres < word_count)[..., None]
    return Windows(
        centres=draws.words[clamped_centres].long(),
        around=draws.words[clamped_around].long(),
        marks=marks.float(),
    )


def negative_weights(positive: Tensor, targets: Tensor, negatives: Tensor) -> Tensor:
    """A shared negative counts once for each pair, except where it is the pair's target."""
    return positive @ (targets[:, :, None] != negatives[:, None, :]).float()


class _Entries:
    """The composition entries of some blocks' words, ready to be used a batch at a time."""

    def __init__(self, parts: Composition, words: Tensor, at_once: int, damping: Tensor) -> None:
        self._words_per_block = words.shape[1]
        words_per_batch = at_once * self._words_per_block
        words = words.flatten()

        # The words' entries are laid end to end, and a word's offset is where its own begin.
        first_entries = parts.start[words]
        entry_counts = parts.start[words + 1] - first_entries
        ends = entry_counts.cumsum(0)
        offsets = ends - entry_counts
        batch_offsets = offsets[::words_per_batch]
        # The one wait for the device, for all the batches.
        batch_edges = torch.cat([batch_offsets, ends[-1:]]).tolist()
        batch_sizes = [stop - start for start, stop in pairwise(batch_edges)]
        total = batch_edges[-1]

        owners = torch.repeat_interleave(entry_counts, output_size=total)  # each entry's word
        entries = torch.arange(total, device=words.device) + (first_entries - offsets)[owners]
        rows = parts.row[entries].long()
        self._rows = rows.split(batch_sizes)
        self._owners = (owners % words_per_batch).split(batch_sizes)
        self._forward = parts.forward[entries].split(batch_sizes)
        self._update = (parts.update[entries] * damping[rows])[:, None].split(batch_sizes)
        within_batch = offsets - batch_offsets.repeat_interleave(words_per_batch)[: len(words)]
        self._offsets = within_batch.split(words_per_batch)

    def vectors(self, table: Tensor, batch: int) -> Tensor:
        """(blocks, words, width)."""
        sums = functional.embedding_bag(
            self._rows[batch],
            table,
            offsets=self._offsets[batch],
            mode="sum",
            per_sample_weights=self._forward[batch],
        )
        return sums.view(-1, self._words_per_block, table.shape[1])

    def apply(self, table: Tensor, steps: Tensor, batch: int) -> None:
        """Add each word's step to its rows."""
        entry_steps = steps.flatten(0, 1).index_select(0, self._owners[batch])
        table.index_add_(0, self._rows[batch], entry_steps.mul_(self._update[batch]))


class _Outputs(NamedTuple):
    """What the blocks' centres are scored against: their targets, then their negatives."""

    rows: Tensor  # (blocks, outputs)
    rates: Tensor  # (blocks, outputs, 1): what each row's step is multiplied by
    damped_rates: Tensor
    # These are (blocks, centres, outputs).
    labels: Tensor  # how often the pair counts as true
    weights: Tensor  # how often it counts, as true or false
    scores: Tensor  # filled in by training

    def batches(self, at_once: int, rate: float) -> Iterator["_Outputs"]:
        """Views of each batch, whose labels and weights are multiplied by the learning rate."""
        scaled = self._replace(labels=rate * self.labels, weights=rate * self.weights)
        return map(_Outputs._make, zip(*(field.split(at_once) for field in scaled), strict=True))


def _list_outputs(
    network: Network,
    windows: Windows,
    negatives: Tensor,
    negative_share: float,
    cbow: bool,
    damping: Tensor,
) -> _Outputs:
    if cbow:
        targets = windows.centres
        has_window = windows.marks.sum(2) > 0
        positive = torch.diag_embed(has_window.float())
    else:
        targets = windows.around
        positive = windows.marks
    negative = negative_share * negative_weights(positive, targets, negatives)
    weights = torch.cat([positive, negative], 2)
    words = torch.cat([targets, negatives], 1)
    rows = network.first_output + words
    rates = network.output_rates[words][..., None]
    return _Outputs(
        rows=rows,
        rates=rates,
        damped_rates=rates * damping[rows][..., None],
        labels=functional.pad(positive, (0, negatives.shape[1])),
        weights=weights,
        scores=torch.empty_like(weights),
    )


def _predict(table: Tensor, hidden: Tensor, outputs: _Outputs, limit: float) -> Tensor:
    """Score a batch, update its output rows, and return the steps for its hidden vectors.

    A step is shortened if it would move its scores by more than `limit`.
    """
    output_vectors = functional.embedding(outputs.rows, table)
    torch.bmm(hidden, output_vectors.mT, out=outputs.scores)
    errors = torch.addcmul(outputs.labels, outputs.weights, outputs.scores.sigmoid(), value=-1)
    error_sizes = errors.abs()
    hidden_steps = torch.bmm(errors, output_vectors)

    output_movements = torch.bmm(error_sizes.mT, hidden.square().sum(2, keepdim=True))
    excess = output_movements.mul_(outputs.rates).div_(limit).clamp_(min=1)
    output_steps = torch.bmm(errors.mT * (outputs.damped_rates / excess), hidden)
    table.index_add_(0, outputs.rows.flatten(), output_steps.flatten(0, 1))

    total_errors = error_sizes.sum(2, keepdim=True).add_(_TINY)
    hidden_movements = hidden_steps.square().sum(2, keepdim=True) / total_errors
    hidden_steps /= hidden_movements.div_(limit).clamp_(min=1)
    return hidden_steps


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
    """Train on these blocks, `at_once` at a time. Returns the summed loss and the predictions.

    `damping` multiplies the steps of each row of the table.
    All that does not depend on the table is worked out first, for every batch together.
    """
    table = network.table
    windows = block_windows(draws, blocks, sampler.block, sampler.window)
    negatives = draws.negatives[blocks].long()
    outputs = _list_outputs(network, windows, negatives, sampler.negative_share, cbow, damping)
    batches = enumerate(outputs.batches(at_once, rate))
    if cbow:
        contexts = _Entries(network.inputs, windows.around, at_once, damping)
        target_terms = _Entries(network.targets, windows.centres, at_once, damping)
        window_sizes = windows.marks.sum(2, keepdim=True).clamp(min=1)
        shares = (windows.marks / window_sizes).split(at_once)
        marks = windows.marks.split(at_once)
        for batch, batch_outputs in batches:
            around = contexts.vectors(table, batch)
            hidden = torch.baddbmm(target_terms.vectors(table, batch), shares[batch], around)
            steps = _predict(table, hidden, batch_outputs, sampler.largest_step)
            target_terms.apply(table, steps, batch)
            contexts.apply(table, torch.bmm(marks[batch].mT, steps), batch)
    else:
        centres = _Entries(network.inputs, windows.centres, at_once, damping)
        for batch, batch_outputs in batches:
            hidden = centres.vectors(table, batch)
            steps = _predict(table, hidden, batch_outputs, sampler.largest_step)
            centres.apply(table, steps, batch)
    losses = outputs.weights * functional.softplus(outputs.scores) - outputs.labels * outputs.scores
    return torch.stack([losses.sum(), outputs.labels.sum()])
