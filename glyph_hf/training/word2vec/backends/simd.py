"""Register-blocked row arithmetic.

Rows are passed by address and their width is a multiple of `ROW_ALIGN`.
The other rows go `COLUMNS` at a time, so their list is padded to a multiple of that.
A tile is `TILE` adjacent rows; `weights` holds `TILE` numbers for each of the other rows.
While a product works on `rows[j]` it prefetches `ahead[j]`, which hides memory behind arithmetic.
"""

from functools import partial
from typing import Any

from numba import types

from .emitter import COLUMNS, FLOAT, I64, INT, LANES, TILE, ZERO, Emitter, primitive


@primitive(*[INT] * 6)
def score_rows(
    e: Emitter, scores: Any, tile: Any, ahead: Any, rows: Any, count: Any, width: Any
) -> None:
    """scores[j, i] = rows[j] . tile[i]."""
    with e.loop(count, COLUMNS) as first:
        others, totals = e.group(rows, first), e.accumulators(LANES)

        def body(offset: Any) -> None:
            own = [e.load(e.at(row, offset)) for row in e.tile(tile, width)]
            for j, row in enumerate(others):
                other = e.load(e.at(row, offset))
                for i in range(TILE):
                    e.accumulate(totals[j * TILE + i], own[i], other)

        e.lines(width, e.group(ahead, first), body)
        e.store(e.at(scores, e.b.mul(first, I64(TILE))), e.sums([e.b.load(t) for t in totals]))


@primitive(*[INT] * 8)
def exchange_rows(
    e: Emitter,
    gradient: Any,
    tile: Any,
    weights: Any,
    scales: Any,
    ahead: Any,
    rows: Any,
    count: Any,
    width: Any,
) -> None:
    """gradient[i] += weights[j, i] * rows[j], and rows[j] += scales[j] * weights[j, i] * tile[i].

    In one pass, so that each row is fetched once.
    """
    with e.loop(count, COLUMNS) as first:
        others, shares = e.group(rows, first), e.group_weights(weights, first)

        def body(offset: Any) -> None:
            e.gather(e.tile(gradient, width), shares, others, offset)
            own = [e.load(e.at(row, offset)) for row in e.tile(tile, width)]
            for j, (row, share) in enumerate(zip(others, shares, strict=True)):
                # Loaded again, since the same row may be listed twice.
                place = e.at(row, offset)
                scale = e.load(e.at(scales, e.b.add(first, I64(j))), FLOAT)
                e.store(place, e.fma(e.splat(scale), e.combination(share, own), e.load(place)))

        e.lines(width, e.group(ahead, first), body)


@primitive(*[INT] * 6)
def gather_rows(
    e: Emitter, tile: Any, weights: Any, ahead: Any, rows: Any, count: Any, width: Any
) -> None:
    """tile[i] += weights[j, i] * rows[j]."""
    with e.loop(count, COLUMNS) as first:
        others, shares = e.group(rows, first), e.group_weights(weights, first)
        body = partial(e.gather, e.tile(tile, width), shares, others)
        e.lines(width, e.group(ahead, first)[:1], body)


@primitive(*[INT] * 6)
def scatter_rows(
    e: Emitter, tile: Any, weights: Any, ahead: Any, rows: Any, count: Any, width: Any
) -> None:
    """rows[j] += weights[j, i] * tile[i]."""
    with e.loop(count, COLUMNS) as first:
        others, shares = e.group(rows, first), e.group_weights(weights, first)

        def body(offset: Any) -> None:
            own = [e.load(e.at(row, offset)) for row in e.tile(tile, width)]
            for row, share in zip(others, shares, strict=True):
                e.store(e.at(row, offset), e.combination(share, own, e.load(e.at(row, offset))))

        e.lines(width, e.group(ahead, first)[:1], body)


def _logistic(e: Emitter, score: Any) -> tuple[Any, Any]:
    """The sigmoid and the softplus, from short polynomials for exp(-|score|) and its log1p."""
    b, one = e.b, e.constant(1)
    falling = b.fneg(e.larger(b.fneg(score), score))
    x = b.fmul(e.larger(e.constant(-16), falling), e.constant(1 / 32))
    decay = e.polynomial(x, 1, 1, 1 / 2, 1 / 6, 1 / 24, 1 / 120)
    for _ in range(5):
        decay = b.fmul(decay, decay)
    z = b.fdiv(decay, b.fadd(e.constant(2), decay))
    log1p = b.fmul(z, e.polynomial(b.fmul(z, z), 2, 2 / 3, 2 / 5, 2 / 7))
    sigmoid = b.fdiv(b.select(b.fcmp_ordered(">", score, ZERO), one, decay), b.fadd(one, decay))
    return sigmoid, b.fadd(log1p, e.larger(ZERO, score))


@primitive(*[INT] * 7, types.float32, types.float32)
def find_steps(
    e: Emitter,
    scores: Any,
    positive: Any,
    negative: Any,
    scales: Any,
    squares: Any,
    totals: Any,
    count: Any,
    rate: Any,
    limit: Any,
) -> None:
    """Turn scores[j, i] into its step, and lower scales[j] if row j's steps would pass the limit.

    `squares` has the tile's squared lengths. `totals` gets the sum of the steps' sizes for each
    row of the tile, and after that the loss for each.
    """
    b, (sizes, losses) = e.b, e.accumulators(2)
    lengths = b.fdiv(e.repeated(squares), e.splat(limit))
    with e.loop(count, COLUMNS) as first:
        at = b.mul(first, I64(TILE))
        score, wanted, unwanted = (e.load(e.at(a, at)) for a in (scores, positive, negative))
        both, (sigmoid, softplus) = b.fadd(wanted, unwanted), _logistic(e, score)
        e.accumulate(losses, both, softplus)
        e.accumulate(losses, b.fneg(wanted), score)
        step = b.fmul(e.splat(rate), b.fsub(wanted, b.fmul(both, sigmoid)))
        e.store(e.at(scores, at), step)
        size = e.larger(b.fneg(step), step)
        b.store(b.fadd(b.load(sizes), size), sizes)
        moved = e.paired(e.paired(b.fmul(size, lengths), 1), 2)
        scale = e.shuffle(e.load(e.at(scales, first)), ZERO, (k // TILE for k in range(LANES)))
        scale = b.fdiv(scale, e.larger(e.constant(1), b.fmul(scale, moved)))
        e.store(e.at(scales, first), e.shuffle(scale, ZERO, range(0, LANES, TILE)))
    for place, total in ((totals, b.load(sizes)), (e.at(totals, TILE), b.load(losses))):
        for distance in range(TILE, LANES // 2 + 1, TILE):
            total = e.paired(total, distance)
        e.store(place, e.shuffle(total, ZERO, range(TILE)))


@primitive(INT, types.float32, INT, INT)
def repeat_weights(e: Emitter, weights: Any, scale: Any, source: Any, count: Any) -> None:
    """weights[j, i] = scale * source[i], up to the next multiple of `COLUMNS`."""
    values = e.b.fmul(e.splat(scale), e.repeated(source))
    with e.loop(e.b.mul(count, I64(TILE)), LANES) as offset:
        e.store(e.at(weights, offset), values)


@primitive(INT, INT, INT)
def square_lengths(e: Emitter, squares: Any, tile: Any, width: Any) -> None:
    """squares[i] = tile[i] . tile[i]. It writes `LANES` numbers."""
    totals = e.accumulators(TILE)
    with e.loop(width, LANES) as offset:
        for slot, row in zip(totals, e.tile(tile, width), strict=True):
            value = e.load(e.at(row, offset))
            e.accumulate(slot, value, value)
    e.store(squares, e.sums([*map(e.b.load, totals), *[ZERO] * (LANES - TILE)]))


@primitive(INT, types.float32, INT, INT)
def add_row(e: Emitter, target: Any, scale: Any, source: Any, width: Any) -> None:
    """target += scale * source."""

    def body(offset: Any) -> None:
        place = e.at(target, offset)
        e.store(place, e.fma(e.splat(scale), e.load(e.at(source, offset)), e.load(place)))

    e.lines(width, [], body)


@primitive(INT, types.float32, INT, INT)
def set_row(e: Emitter, target: Any, scale: Any, source: Any, width: Any) -> None:
    """target = scale * source."""
    e.lines(
        width,
        [],
        lambda at: e.store(e.at(target, at), e.b.fmul(e.splat(scale), e.load(e.at(source, at)))),
    )


@primitive(INT, INT)
def clear_row(e: Emitter, target: Any, width: Any) -> None:
    with e.loop(width, LANES) as offset:
        e.store(e.at(target, offset), ZERO)


@primitive(INT, INT)
def prefetch_row(e: Emitter, row: Any, width: Any) -> None:
    e.lines(width, [row], lambda offset: None)
