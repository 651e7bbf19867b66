"""CBOW and skip-gram as one Triton kernel. A program trains one block of words.

It goes over the columns three times: for the scores, for the steps' lengths, and to add the steps.
"""

from typing import Any

import torch
import triton
import triton.language as tl
from torch import Tensor

from glyph_hf.training.word2vec.composition import Composition, Network
from glyph_hf.training.word2vec.sampling import Draws, Sampler

_COLUMNS = 64  # of the table, that a program holds at one time
_SMALLEST_PRODUCT = 16  # tl.dot's limit
WARPS = 4
BLOCK = _SMALLEST_PRODUCT  # the words that share negatives
# The three passes over the columns.
_SCORING = tl.constexpr(0)
_MEASURING = tl.constexpr(1)
_UPDATING = tl.constexpr(2)


@triton.jit
def _entries(start: tl.tensor, words: tl.tensor, real: tl.tensor) -> Any:
    """Where each word's entries start in a composition, and how many it has."""
    first = tl.load(start + words, real, other=0)
    after = tl.load(start + words + 1, real, other=0)
    return first, (after - first).to(tl.int32)


@triton.jit
def _compose(
    table: tl.tensor, width: tl.tensor, columns: tl.tensor,
    rows: tl.tensor, forward: tl.tensor, first: tl.tensor, sizes: tl.tensor,
) -> Any:  # fmt: skip
    """Each word's vector in these columns: the weighted sum of its entries' rows."""
    total = tl.zeros((first.shape[0], columns.shape[0]), tl.float32)
    most = tl.max(sizes)
    entry = 0
    while entry < most:
        there = entry < sizes
        row = tl.load(rows + first + entry, there, other=0).to(tl.int64)
        cells = there[:, None] & (columns < width)[None, :]
        values = tl.load(table + row[:, None] * width + columns[None, :], cells, other=0.0)
        total += tl.load(forward + first + entry, there, other=0.0)[:, None] * values
        entry += 1
    return total


@triton.jit
def _add(
    table: tl.tensor, width: tl.tensor, columns: tl.tensor,
    damping: tl.tensor, row: tl.tensor, weight: tl.tensor, steps: tl.tensor,
) -> None:  # fmt: skip
    scale = weight * tl.load(damping + row)
    cells = table + row[:, None] * width + columns[None, :]
    moving = (scale != 0)[:, None] & (columns < width)[None, :]
    tl.atomic_add(cells, scale[:, None] * steps, moving, sem="relaxed")


@triton.jit
def _update(
    table: tl.tensor, width: tl.tensor, columns: tl.tensor, damping: tl.tensor,
    rows: tl.tensor, update: tl.tensor, first: tl.tensor, sizes: tl.tensor, steps: tl.tensor,
) -> None:  # fmt: skip
    """Add each word's step to the rows that it is composed of."""
    most = tl.max(sizes)
    entry = 0
    while entry < most:
        there = entry < sizes
        row = tl.load(rows + first + entry, there, other=0).to(tl.int64)
        weight = tl.load(update + first + entry, there, other=0.0)
        _add(table, width, columns, damping, row, weight, steps)
        entry += 1


@triton.jit(do_not_specialize=["count", "first_output"])
def train_block(
    table: tl.tensor, damping: tl.tensor, output_rates: tl.tensor,
    input_start: tl.tensor, input_rows: tl.tensor, input_forward: tl.tensor,
    input_update: tl.tensor,
    extra_start: tl.tensor, extra_rows: tl.tensor, extra_forward: tl.tensor,
    extra_update: tl.tensor,
    words: tl.tensor, lefts: tl.tensor, rights: tl.tensor, negatives: tl.tensor,
    blocks: tl.tensor, totals: tl.tensor,
    count: tl.tensor, width: tl.tensor, first_output: tl.tensor, rate: tl.tensor,
    negative_share: tl.tensor, limit: tl.tensor,
    CBOW: tl.constexpr, WINDOW: tl.constexpr, NEGATIVES: tl.constexpr,
    BLOCK: tl.constexpr, AROUND: tl.constexpr, NOISE: tl.constexpr, COLUMNS: tl.constexpr,
) -> None:  # fmt: skip
    # The block's words are the centres. `in_window[i, j]` is 1 if word j is in centre i's window.
    block = tl.load(blocks + tl.program_id(0))
    centre_at = block * BLOCK + tl.arange(0, BLOCK)
    around_at = block * BLOCK - WINDOW + tl.arange(0, AROUND)
    left = tl.load(lefts + centre_at, centre_at < count, other=0)
    right = tl.load(rights + centre_at, centre_at < count, other=0)
    distance = around_at[None, :] - centre_at[:, None]
    within_reach = (distance >= -left[:, None]) & (distance <= right[:, None])
    in_window = (within_reach & (distance != 0)).to(tl.float32)
    centre_real = left + right > 0
    around_real = tl.max(in_window, 0) > 0
    centres = tl.load(words + centre_at, centre_real, other=0)
    around = tl.load(words + around_at, around_real, other=0)
    noise_real = tl.arange(0, NOISE) < NEGATIVES
    noise = tl.load(negatives + block * NEGATIVES + tl.arange(0, NOISE), noise_real, other=0)

    # `positive` and `negative` weigh each pair of a hidden vector and an output row.
    if CBOW:
        first, sizes = _entries(input_start, around, around_real)
        extra_first, extra_sizes = _entries(extra_start, centres, centre_real)
        context_shares = in_window / tl.maximum(left + right, 1)[:, None]
        targets = centres
        target_real = centre_real
        is_own_word = centre_at[:, None] == centre_at[None, :]
        positive = (is_own_word & centre_real[:, None]).to(tl.float32)
    else:
        first, sizes = _entries(input_start, centres, centre_real)
        targets = around
        target_real = around_real
        positive = in_window
    is_other_word = (targets[:, None] != noise[None, :]) & noise_real[None, :]
    negative = negative_share * tl.dot(positive, is_other_word.to(tl.float32))
    target_rows = targets.to(tl.int64) + first_output
    noise_rows = noise.to(tl.int64) + first_output

    target_scores = tl.zeros_like(positive)
    noise_scores = tl.zeros_like(negative)
    target_errors = tl.zeros_like(positive)
    noise_errors = tl.zeros_like(negative)
    target_scales = tl.load(output_rates + targets, target_real, other=0.0)
    noise_scales = tl.load(output_rates + noise, noise_real, other=0.0)
    hidden_squares = tl.zeros((BLOCK,), tl.float32)
    step_squares = tl.zeros((BLOCK,), tl.float32)
    step_scales = tl.zeros((BLOCK,), tl.float32)
    for stage in tl.static_range(3):
        column = 0
        while column < width:
            columns = column + tl.arange(0, COLUMNS)
            inside = (columns < width)[None, :]
            cells = table + columns[None, :]
            outputs = tl.load(
                cells + target_rows[:, None] * width, target_real[:, None] & inside, other=0.0
            )
            noises = tl.load(
                cells + noise_rows[:, None] * width, noise_real[:, None] & inside, other=0.0
            )
            if stage != _MEASURING:
                hidden = _compose(table, width, columns, input_rows, input_forward, first, sizes)
                if CBOW:
                    extra = _compose(
                        table, width, columns, extra_rows, extra_forward, extra_first, extra_sizes
                    )
                    hidden = tl.dot(context_shares, hidden) + extra
            if stage == _SCORING:
                target_scores += tl.dot(hidden, tl.trans(outputs))
                noise_scores += tl.dot(hidden, tl.trans(noises))
                hidden_squares += tl.sum(hidden * hidden, 1)
            else:
                steps = tl.dot(target_errors, outputs) + tl.dot(noise_errors, noises)
            if stage == _MEASURING:
                step_squares += tl.sum(steps * steps, 1)
            if stage == _UPDATING:
                steps *= step_scales[:, None]
                target_steps = tl.dot(tl.trans(target_errors), hidden)
                _add(table, width, columns, damping, target_rows, target_scales, target_steps)
                noise_steps = tl.dot(tl.trans(noise_errors), hidden)
                _add(table, width, columns, damping, noise_rows, noise_scales, noise_steps)
                if CBOW:
                    _update(table, width, columns, damping,
                            extra_rows, extra_update, extra_first, extra_sizes, steps)  # fmt: skip
                    context_steps = tl.dot(tl.trans(in_window), steps)
                    _update(table, width, columns, damping,
                            input_rows, input_update, first, sizes, context_steps)  # fmt: skip
                else:
                    _update(table, width, columns, damping,
                            input_rows, input_update, first, sizes, steps)  # fmt: skip
            column += COLUMNS
        if stage == _SCORING:
            target_errors = rate * positive * tl.sigmoid(-target_scores)
            noise_errors = -rate * negative * tl.sigmoid(noise_scores)
            # An output row's step is shortened if it would move a score by more than `limit`.
            moved = hidden_squares[:, None] / limit
            target_scales /= tl.maximum(target_scales * tl.sum(target_errors * moved, 0), 1.0)
            noise_scales /= tl.maximum(-noise_scales * tl.sum(noise_errors * moved, 0), 1.0)
        if stage == _MEASURING:  # and so is a hidden vector's
            total_errors = tl.sum(target_errors, 1) - tl.sum(noise_errors, 1) + 1e-30
            step_scales = 1 / tl.maximum(step_squares / (limit * total_errors), 1.0)
    loss = tl.sum(positive * _softplus(-target_scores)) + tl.sum(negative * _softplus(noise_scores))
    tl.store(totals + 2 * tl.program_id(0), loss)
    tl.store(totals + 2 * tl.program_id(0) + 1, tl.sum(positive))


@triton.jit
def _softplus(scores: tl.tensor) -> Any:
    return 0.5 * (scores + tl.abs(scores)) + tl.log(1 + tl.exp(-tl.abs(scores)))


def constants(cbow: bool, window: int, negatives: int, block: int) -> dict[str, Any]:
    return {
        "CBOW": cbow,
        "WINDOW": window,
        "NEGATIVES": negatives,
        "BLOCK": block,
        "AROUND": triton.next_power_of_2(block + 2 * window),
        "NOISE": max(_SMALLEST_PRODUCT, triton.next_power_of_2(negatives)),
        "COLUMNS": _COLUMNS,
    }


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
    """As in `torch_kernel`, but each block sees the updates of those that ended before it."""
    totals = torch.empty(len(blocks), 2, device=blocks.device)
    for launched, results in zip(blocks.split(at_once), totals.split(at_once), strict=True):
        train_block[(len(launched),)](
            network.table,
            damping,
            network.output_rates,
            *network.inputs,
            *network.targets,
            *draws,
            launched,
            results,
            count=len(draws.words),
            width=network.table.shape[1],
            first_output=network.first_output,
            rate=rate,
            negative_share=sampler.negative_share,
            limit=sampler.largest_step,
            **constants(cbow, sampler.window, sampler.negatives, sampler.block),
            num_warps=WARPS,
        )
    return totals.sum(0)


def try_launch(device: torch.device, cbow: bool, window: int, negatives: int) -> None:
    """Compile the kernel and run it on no words, so that whatever is wrong is raised now."""

    def zeros(dtype: torch.dtype, size: int = 16) -> Tensor:
        return torch.zeros(size, dtype=dtype, device=device)

    integers = zeros(torch.int32, max(negatives, BLOCK))
    floats = zeros(torch.float32)
    parts = Composition(zeros(torch.int64), integers, floats, floats)
    network = Network(floats[None], 0, parts, parts, None, floats)  # type: ignore[arg-type]
    sampler = Sampler(None, None, None, window, negatives, BLOCK, 1.0)
    draws = Draws(integers, integers, integers, integers)
    train_blocks(network, draws, zeros(torch.int64, 1), sampler, cbow, 0.0, floats, 1).tolist()
