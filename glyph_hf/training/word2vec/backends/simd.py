"""Register-blocked row arithmetic, emitted as LLVM vector code.

Numba's own vectoriser keeps one accumulator and half the vector width, and BLAS is slow on
matrices this small. Rows are passed by address and their width is a multiple of `ROW_ALIGN`.
The other rows go `COLUMNS` at a time, so their list is padded to a multiple of that.
A tile is `TILE` adjacent rows; `weights` holds `TILE` numbers for each of the other rows.
While a product works on `rows[j]` it prefetches `ahead[j]`, which hides memory behind arithmetic.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from glyph_hf.support.linear_algebra import ROW_ALIGN

# Numba's annotations count the typing context among the caller's arguments.
_intrinsic: Any = intrinsic

TILE = 4
_CHOSEN = vars(config)["CPU_FEATURES"]
_FEATURES = binding.get_host_cpu_features().flatten() if _CHOSEN is None else _CHOSEN
LANES = 16 if "+avx512f" in _FEATURES else 8
# The other side of a register block: 4x4 fills half of 32 registers, 4x2 half of 16.
COLUMNS = LANES // TILE

_FLOAT, _I32, _I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_FLOAT, LANES)
_ZERO = ir.Constant(_VECTOR, None)


class _Emitter:
    def __init__(self, builder: Any) -> None:
        self.b = builder

    def at(self, address: Any, floats: Any) -> Any:
        offset = _I64(4 * floats) if isinstance(floats, int) else self.b.mul(floats, _I64(4))
        return self.b.add(address, offset)

    def tile(self, address: Any, width: Any) -> list[Any]:
        return [self.at(address, self.b.mul(width, _I64(i))) for i in range(TILE)]

    def load(self, address: Any, kind: Any = _VECTOR) -> Any:
        return self.b.load(self.b.inttoptr(address, kind.as_pointer()), align=4)

    def store(self, address: Any, value: Any) -> None:
        self.b.store(value, self.b.inttoptr(address, value.type.as_pointer()), align=4)

    def row(self, rows: Any, index: Any) -> Any:
        return self.load(self.b.add(rows, self.b.mul(index, _I64(8))), _I64)

    def prefetch(self, address: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(self.b.module, kind, "llvm.prefetch.p0")
        self.b.call(function, [self.b.inttoptr(address, pointer), _I32(0), _I32(2), _I32(1)])

    def shuffle(self, a: Any, b: Any, lanes: list[int]) -> Any:
        return self.b.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, LANES), lanes))

    def splat(self, value: Any) -> Any:
        return self.shuffle(self.b.insert_element(_ZERO, value, _I32(0)), _ZERO, [0] * LANES)

    def weights(self, weights: Any, index: Any) -> list[Any]:
        first = self.at(weights, self.b.mul(index, _I64(TILE)))
        return [self.splat(self.load(self.at(first, i), _FLOAT)) for i in range(TILE)]

    def fma(self, a: Any, b: Any, total: Any) -> Any:
        return self.b.fadd(self.b.fmul(a, b, flags=["contract"]), total, flags=["contract"])

    def accumulators(self, count: int) -> list[Any]:
        return [cgutils.alloca_once_value(self.b, _ZERO) for _ in range(count)]

    def accumulate(self, slot: Any, a: Any, b: Any) -> None:
        self.b.store(self.fma(a, b, self.b.load(slot)), slot)

    @contextmanager
    def loop(self, stop: Any, step: int = 1) -> Iterator[Any]:
        with cgutils.for_range_slice(self.b, _I64(0), stop, _I64(step)) as (index, _):
            yield index

    def lines(self, width: Any, coming: list[Any], body: Callable[[Any], None]) -> None:
        """Emit `body(offset)` for each vector of a row, prefetching the `coming` rows meanwhile."""
        with self.loop(width, ROW_ALIGN) as line:
            for row in coming:
                self.prefetch(self.at(row, line))
            for k in range(0, ROW_ALIGN, LANES):
                body(self.b.add(line, _I64(k)))

    def group(self, rows: Any, first: Any) -> list[Any]:
        return [self.row(rows, self.b.add(first, _I64(j))) for j in range(COLUMNS)]

    def group_weights(self, weights: Any, first: Any) -> list[list[Any]]:
        return [self.weights(weights, self.b.add(first, _I64(j))) for j in range(COLUMNS)]

    def combination(self, shares: list[Any], values: list[Any], total: Any = None) -> Any:
        for share, value in zip(shares, values, strict=True):
            total = self.b.fmul(share, value) if total is None else self.fma(share, value, total)
        return total

    def gather(
        self, tile: list[Any], shares: list[list[Any]], rows: list[Any], offset: Any
    ) -> None:
        """tile[i] += shares[j][i] * rows[j], for one vector of each row."""
        values = [self.load(self.at(row, offset)) for row in rows]
        for i, place in enumerate(self.at(row, offset) for row in tile):
            self.store(place, self.combination([s[i] for s in shares], values, self.load(place)))

    def sums(self, vectors: list[Any]) -> Any:
        """One vector whose lane k is the sum of `vectors[k]`."""
        even, odd = list(range(0, 2 * LANES, 2)), list(range(1, 2 * LANES, 2))
        while len(vectors) > 1:
            pairs = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [
                self.b.fadd(self.shuffle(a, b, even), self.shuffle(a, b, odd)) for a, b in pairs
            ]
        return vectors[0]


def _primitive(*kinds: Any) -> Callable[[Callable[..., None]], Any]:
    """Make an intrinsic of a function that emits code. Kernels pass its arguments as one tuple."""

    def decorate(emit: Callable[..., None]) -> Any:
        def typer(typing: Any, arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                given = zip(cgutils.unpack_tuple(builder, values[0]), arguments, kinds, strict=True)
                emit(_Emitter(builder), *(context.cast(builder, *argument) for argument in given))
                return context.get_dummy_value()

            return types.void(arguments), generate

        typer.__name__ = typer.__qualname__ = emit.__name__
        return intrinsic(typer)

    return decorate


_INT = types.int64


@_intrinsic
def address(typing: Any, array: Any, row: Any) -> Any:
    """Where `array[row]` starts. It is checked like an index when bounds checking is on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = [values[1], *[_I64(0)] * (array.ndim - 1)]
        view = context.make_array(array)(context, builder, values[0])
        pointer = cgutils.get_item_pointer(
            context, builder, array, view, indices, boundscheck=context.enable_boundscheck
        )
        return builder.ptrtoint(pointer, _I64)

    return _INT(array, _INT), generate


@_primitive(*[_INT] * 6)
def score_rows(
    e: _Emitter, scores: Any, tile: Any, ahead: Any, rows: Any, count: Any, width: Any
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
        e.store(e.at(scores, e.b.mul(first, _I64(TILE))), e.sums([e.b.load(t) for t in totals]))


@_primitive(*[_INT] * 8)
def exchange_rows(
    e: _Emitter,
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
                scale = e.load(e.at(scales, e.b.add(first, _I64(j))), _FLOAT)
                e.store(place, e.fma(e.splat(scale), e.combination(share, own), e.load(place)))

        e.lines(width, e.group(ahead, first), body)


@_primitive(*[_INT] * 6)
def gather_rows(
    e: _Emitter, tile: Any, weights: Any, ahead: Any, rows: Any, count: Any, width: Any
) -> None:
    """tile[i] += weights[j, i] * rows[j]."""
    with e.loop(count, COLUMNS) as first:
        others, shares = e.group(rows, first), e.group_weights(weights, first)
        body = partial(e.gather, e.tile(tile, width), shares, others)
        e.lines(width, e.group(ahead, first)[:1], body)


@_primitive(*[_INT] * 6)
def scatter_rows(
    e: _Emitter, tile: Any, weights: Any, ahead: Any, rows: Any, count: Any, width: Any
) -> None:
    """rows[j] += weights[j, i] * tile[i]."""
    with e.loop(count, COLUMNS) as first:
        others, shares = e.group(rows, first), e.group_weights(weights, first)

        def body(offset: Any) -> None:
            own = [e.load(e.at(row, offset)) for row in e.tile(tile, width)]
            for row, share in zip(others, shares, strict=True):
                e.store(e.at(row, offset), e.combination(share, own, e.load(e.at(row, offset))))

        e.lines(width, e.group(ahead, first)[:1], body)


@_primitive(_INT, _INT, _INT)
def square_lengths(e: _Emitter, squares: Any, tile: Any, width: Any) -> None:
    """squares[i] = tile[i] . tile[i]. It writes `LANES` numbers."""
    totals = e.accumulators(TILE)
    with e.loop(width, LANES) as offset:
        for slot, row in zip(totals, e.tile(tile, width), strict=True):
            value = e.load(e.at(row, offset))
            e.accumulate(slot, value, value)
    e.store(squares, e.sums([*map(e.b.load, totals), *[_ZERO] * (LANES - TILE)]))


@_primitive(_INT, types.float32, _INT, _INT)
def add_row(e: _Emitter, target: Any, scale: Any, source: Any, width: Any) -> None:
    """target += scale * source."""

    def body(offset: Any) -> None:
        place = e.at(target, offset)
        e.store(place, e.fma(e.splat(scale), e.load(e.at(source, offset)), e.load(place)))

    e.lines(width, [], body)


@_primitive(_INT, types.float32, _INT, _INT)
def set_row(e: _Emitter, target: Any, scale: Any, source: Any, width: Any) -> None:
    """target = scale * source."""
    e.lines(
        width,
        [],
        lambda at: e.store(e.at(target, at), e.b.fmul(e.splat(scale), e.load(e.at(source, at)))),
    )


@_primitive(_INT, _INT)
def clear_row(e: _Emitter, target: Any, width: Any) -> None:
    with e.loop(width, LANES) as offset:
        e.store(e.at(target, offset), _ZERO)


@_primitive(_INT, _INT)
def prefetch_row(e: _Emitter, row: Any, width: Any) -> None:
    e.lines(width, [row], lambda offset: None)
