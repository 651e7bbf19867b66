"""Register-blocked row arithmetic, for kernels to call.

A row is passed by its address, and its width is a multiple of `ROW_ALIGN`.
A tile is `TILE` adjacent rows, which the formulas below index by i.
`rows` is a list of `count` addresses, indexed by j. They are taken `GROUP` at a time, so the list
must be padded to a multiple of that. `weights` and `scores` hold `TILE` numbers for each of them.
While a product works on `rows[j]` it prefetches `ahead[j]`, which hides memory behind arithmetic.
"""

from glyph_hf.support.linear_algebra import ROW_ALIGN

from .emitter import GROUP, LANES, TILE, ZERO, Address, Emitter, Float, Int, Vector, primitive

_LARGEST_EXPONENT = 16  # exp(-16) is about float32's precision
_SQUARINGS = 5  # exp(x) is exp(x / 32), squared five times
_EXP_SERIES = [1, 1, 1 / 2, 1 / 6, 1 / 24, 1 / 120]
# log(1 + x) is 2 atanh(z), with z = x / (2 + x). This is the series of 2 atanh(z) / z, in z * z.
_ATANH_SERIES = [2, 2 / 3, 2 / 5, 2 / 7]


def _group_weights(code: Emitter, weights: Address, first: Int) -> list[list[Vector]]:
    """weights[first + j, i] for the rows of a group, each in every lane of a vector."""
    by_row = []
    for j in range(GROUP):
        row_weights = code.offset(weights, code.times(code.plus(first, j), TILE))
        by_row.append([code.load_splat(row_weights, i) for i in range(TILE)])
    return by_row


def _add_group_to_tile(
    code: Emitter,
    tile_rows: list[Address],
    weights: list[list[Vector]],
    group: list[Address],
    offset: Int,
) -> None:
    """tile[i] += weights[j][i] * group[j], for one vector of each row."""
    values = [code.load(row, offset) for row in group]
    for i, tile_row in enumerate(tile_rows):
        column = [row_weights[i] for row_weights in weights]
        total = code.weighted_sum(column, values, code.load(tile_row, offset))
        code.store(tile_row, offset, total)


@primitive
def score_rows(
    code: Emitter,
    scores: Address,
    tile: Address,
    rows: Address,
    count: Int,
    width: Int,
    ahead: Address,
) -> None:
    """scores[j, i] = rows[j] . tile[i]."""
    with code.loop(count, GROUP) as first:
        group = code.group_rows(rows, first)
        products = [code.accumulator() for _ in range(GROUP * TILE)]
        for offset in code.along_row(width, prefetching=code.group_rows(ahead, first)):
            tile_values = [code.load(row, offset) for row in code.tile_rows(tile, width)]
            for j, row in enumerate(group):
                row_value = code.load(row, offset)
                for i in range(TILE):
                    code.accumulate(products[j * TILE + i], tile_values[i], row_value)
        sums = code.lane_sums([code.builder.load(product) for product in products])
        code.store(scores, code.times(first, TILE), sums)


@primitive
def exchange_rows(
    code: Emitter,
    gradient: Address,
    tile: Address,
    weights: Address,
    scales: Address,
    rows: Address,
    count: Int,
    width: Int,
    ahead: Address,
) -> None:
    """gradient[i] += weights[j, i] * rows[j], and rows[j] += scales[j] * weights[j, i] * tile[i].

    Both are done in one pass, so that each row is fetched once.
    """
    with code.loop(count, GROUP) as first:
        group = code.group_rows(rows, first)
        group_weights = _group_weights(code, weights, first)
        for offset in code.along_row(width, prefetching=code.group_rows(ahead, first)):
            _add_group_to_tile(code, code.tile_rows(gradient, width), group_weights, group, offset)
            tile_values = [code.load(row, offset) for row in code.tile_rows(tile, width)]
            for j, row in enumerate(group):
                scale = code.load_splat(scales, code.plus(first, j))
                step = code.weighted_sum(group_weights[j], tile_values)
                # The row is loaded again, since it may be listed twice.
                code.store(row, offset, code.fma(scale, step, code.load(row, offset)))


@primitive
def gather_rows(
    code: Emitter,
    tile: Address,
    weights: Address,
    rows: Address,
    count: Int,
    width: Int,
    ahead: Address,
) -> None:
    """tile[i] += weights[j, i] * rows[j]."""
    with code.loop(count, GROUP) as first:
        group = code.group_rows(rows, first)
        group_weights = _group_weights(code, weights, first)
        tile_rows = code.tile_rows(tile, width)
        for offset in code.along_row(width, prefetching=code.group_rows(ahead, first)[:1]):
            _add_group_to_tile(code, tile_rows, group_weights, group, offset)


@primitive
def scatter_rows(
    code: Emitter,
    tile: Address,
    weights: Address,
    rows: Address,
    count: Int,
    width: Int,
    ahead: Address,
) -> None:
    """rows[j] += weights[j, i] * tile[i]."""
    with code.loop(count, GROUP) as first:
        group = code.group_rows(rows, first)
        group_weights = _group_weights(code, weights, first)
        for offset in code.along_row(width, prefetching=code.group_rows(ahead, first)[:1]):
            tile_values = [code.load(row, offset) for row in code.tile_rows(tile, width)]
            for row, row_weights in zip(group, group_weights, strict=True):
                total = code.weighted_sum(row_weights, tile_values, code.load(row, offset))
                code.store(row, offset, total)


def _sigmoid_and_softplus(code: Emitter, score: Vector) -> tuple[Vector, Vector]:
    """Both come from short polynomials for decay = exp(-|score|) and for log(1 + decay)."""
    builder = code.builder
    exponent = code.maximum(code.constant(-_LARGEST_EXPONENT), builder.fneg(code.absolute(score)))
    decay = code.polynomial(builder.fmul(exponent, code.constant(2**-_SQUARINGS)), _EXP_SERIES)
    for _ in range(_SQUARINGS):
        decay = builder.fmul(decay, decay)

    z = builder.fdiv(decay, builder.fadd(code.constant(2), decay))
    log1p = builder.fmul(z, code.polynomial(builder.fmul(z, z), _ATANH_SERIES))

    one = code.constant(1)
    numerator = builder.select(builder.fcmp_ordered(">", score, ZERO), one, decay)
    sigmoid = builder.fdiv(numerator, builder.fadd(one, decay))
    softplus = builder.fadd(log1p, code.maximum(ZERO, score))
    return sigmoid, softplus


def _limit_scales(code: Emitter, scales: Address, first: Int, movements: Vector) -> None:
    """Lower a group's scales, so that scales[j] times the sum of movements[j] is at most 1."""
    builder = code.builder
    row_movements = code.add_partners(code.add_partners(movements, bit=1), bit=2)
    scale = code.pick_lanes(code.load(scales, first), [lane // TILE for lane in range(LANES)])
    excess = code.maximum(code.constant(1), builder.fmul(scale, row_movements))
    code.store(scales, first, code.pick_lanes(builder.fdiv(scale, excess), range(0, LANES, TILE)))


def _store_tile_sums(code: Emitter, sums: Address, accumulator: Vector) -> None:
    """sums[i] is the sum over j of the lanes [j, i]."""
    total = code.builder.load(accumulator)
    for bit in range(TILE, LANES // 2 + 1, TILE):
        total = code.add_partners(total, bit)
    code.store(sums, 0, code.pick_lanes(total, range(TILE)))


@primitive
def find_steps(
    code: Emitter,
    scores: Address,
    positive: Address,
    negative: Address,
    scales: Address,
    squares: Address,
    step_sizes: Address,
    losses: Address,
    count: Int,
    rate: Float,
    limit: Float,
) -> None:
    """Turn scores[j, i] into its step on the logistic loss.

    `positive[j, i]` and `negative[j, i]` say how often the pair counts as true and as false, and
    `squares[i]` is the squared length of tile[i]. `scales[j]` is lowered if row j's steps would
    together move its scores by more than `limit`. `step_sizes[i]` gets the sum of the sizes of
    tile[i]'s steps, and `losses[i]` its loss.
    """
    builder = code.builder
    size_total = code.accumulator()
    loss_total = code.accumulator()
    movement_per_step = builder.fdiv(code.load_repeated(squares), code.splat(limit))
    with code.loop(count, GROUP) as first:
        offset = code.times(first, TILE)
        score = code.load(scores, offset)
        as_true = code.load(positive, offset)
        as_either = builder.fadd(as_true, code.load(negative, offset))
        sigmoid, softplus = _sigmoid_and_softplus(code, score)

        code.accumulate(loss_total, as_either, softplus)
        code.accumulate(loss_total, builder.fneg(as_true), score)

        error = builder.fsub(as_true, builder.fmul(as_either, sigmoid))
        step = builder.fmul(code.splat(rate), error)
        code.store(scores, offset, step)

        size = code.absolute(step)
        builder.store(builder.fadd(builder.load(size_total), size), size_total)
        _limit_scales(code, scales, first, movements=builder.fmul(size, movement_per_step))
    _store_tile_sums(code, step_sizes, size_total)
    _store_tile_sums(code, losses, loss_total)


@primitive
def repeat_weights(
    code: Emitter, weights: Address, scale: Float, source: Address, count: Int
) -> None:
    """weights[j, i] = scale * source[i], up to the next multiple of `GROUP`."""
    values = code.builder.fmul(code.splat(scale), code.load_repeated(source))
    with code.loop(code.times(count, TILE), LANES) as offset:
        code.store(weights, offset, values)


@primitive
def square_lengths(code: Emitter, squares: Address, tile: Address, width: Int) -> None:
    """squares[i] = tile[i] . tile[i]. It writes `LANES` numbers."""
    totals = [code.accumulator() for _ in range(TILE)]
    with code.loop(width, LANES) as offset:
        for total, row in zip(totals, code.tile_rows(tile, width), strict=True):
            value = code.load(row, offset)
            code.accumulate(total, value, value)
    vectors = [code.builder.load(total) for total in totals] + [ZERO] * (LANES - TILE)
    code.store(squares, 0, code.lane_sums(vectors))


@primitive
def add_row(code: Emitter, target: Address, scale: Float, source: Address, width: Int) -> None:
    """target += scale * source."""
    for offset in code.along_row(width):
        total = code.fma(code.splat(scale), code.load(source, offset), code.load(target, offset))
        code.store(target, offset, total)


@primitive
def set_row(code: Emitter, target: Address, scale: Float, source: Address, width: Int) -> None:
    """target = scale * source."""
    for offset in code.along_row(width):
        code.store(target, offset, code.builder.fmul(code.splat(scale), code.load(source, offset)))


@primitive
def clear_row(code: Emitter, target: Address, width: Int) -> None:
    """Write zeros, up to the next multiple of `LANES`."""
    with code.loop(width, LANES) as offset:
        code.store(target, offset, ZERO)


@primitive
def prefetch_row(code: Emitter, row: Address, width: Int) -> None:
    with code.loop(width, ROW_ALIGN) as cache_line:
        code.prefetch(code.offset(row, cache_line))
