"""Writing LLVM vector code that a Numba kernel calls as a function.

Numba's own vectoriser keeps one accumulator and half the vector width, and BLAS is slow on
matrices as small as word2vec's.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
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

FLOAT, _I32, I64 = ir.FloatType(), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(FLOAT, LANES)
ZERO = ir.Constant(_VECTOR, None)


class Emitter:
    def __init__(self, builder: Any) -> None:
        self.b = builder

    def at(self, address: Any, floats: Any) -> Any:
        offset = I64(4 * floats) if isinstance(floats, int) else self.b.mul(floats, I64(4))
        return self.b.add(address, offset)

    def tile(self, address: Any, width: Any) -> list[Any]:
        return [self.at(address, self.b.mul(width, I64(i))) for i in range(TILE)]

    def load(self, address: Any, kind: Any = _VECTOR) -> Any:
        return self.b.load(self.b.inttoptr(address, kind.as_pointer()), align=4)

    def store(self, address: Any, value: Any) -> None:
        self.b.store(value, self.b.inttoptr(address, value.type.as_pointer()), align=4)

    def row(self, rows: Any, index: Any) -> Any:
        return self.load(self.b.add(rows, self.b.mul(index, I64(8))), I64)

    def prefetch(self, address: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(self.b.module, kind, "llvm.prefetch.p0")
        self.b.call(function, [self.b.inttoptr(address, pointer), _I32(0), _I32(2), _I32(1)])

    def shuffle(self, a: Any, b: Any, lanes: Iterable[int]) -> Any:
        picked = list(lanes)
        return self.b.shuffle_vector(a, b, ir.Constant(ir.VectorType(_I32, len(picked)), picked))

    def constant(self, value: float) -> Any:
        return ir.Constant(_VECTOR, [ir.Constant(FLOAT, value)] * LANES)

    def repeated(self, address: Any) -> Any:
        """The `TILE` numbers at an address, once for each of the `COLUMNS`."""
        return self.shuffle(self.load(address), ZERO, [*range(TILE)] * COLUMNS)

    def paired(self, values: Any, distance: int) -> Any:
        """Each lane plus the one whose number differs from its own in the bit `distance`."""
        return self.b.fadd(values, self.shuffle(values, ZERO, (k ^ distance for k in range(LANES))))

    def larger(self, a: Any, b: Any) -> Any:
        """It is `b` where either is NaN."""
        return self.b.select(self.b.fcmp_ordered(">", a, b), a, b)

    def polynomial(self, x: Any, *coefficients: float) -> Any:
        """The constant term comes first."""
        total = self.constant(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self.fma(total, x, self.constant(coefficient))
        return total

    def splat(self, value: Any) -> Any:
        return self.shuffle(self.b.insert_element(ZERO, value, _I32(0)), ZERO, [0] * LANES)

    def weights(self, weights: Any, index: Any) -> list[Any]:
        first = self.at(weights, self.b.mul(index, I64(TILE)))
        return [self.splat(self.load(self.at(first, i), FLOAT)) for i in range(TILE)]

    def fma(self, a: Any, b: Any, total: Any) -> Any:
        return self.b.fadd(self.b.fmul(a, b, flags=["contract"]), total, flags=["contract"])

    def accumulators(self, count: int) -> list[Any]:
        return [cgutils.alloca_once_value(self.b, ZERO) for _ in range(count)]

    def accumulate(self, slot: Any, a: Any, b: Any) -> None:
        self.b.store(self.fma(a, b, self.b.load(slot)), slot)

    @contextmanager
    def loop(self, stop: Any, step: int = 1) -> Iterator[Any]:
        with cgutils.for_range_slice(self.b, I64(0), stop, I64(step)) as (index, _):
            yield index

    def lines(self, width: Any, coming: list[Any], body: Callable[[Any], None]) -> None:
        """Emit `body(offset)` for each vector of a row, prefetching the `coming` rows meanwhile."""
        with self.loop(width, ROW_ALIGN) as line:
            for row in coming:
                self.prefetch(self.at(row, line))
            for k in range(0, ROW_ALIGN, LANES):
                body(self.b.add(line, I64(k)))

    def group(self, rows: Any, first: Any) -> list[Any]:
        return [self.row(rows, self.b.add(first, I64(j))) for j in range(COLUMNS)]

    def group_weights(self, weights: Any, first: Any) -> list[list[Any]]:
        return [self.weights(weights, self.b.add(first, I64(j))) for j in range(COLUMNS)]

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


def primitive(*kinds: Any) -> Callable[[Callable[..., None]], Any]:
    """Make an intrinsic of a function that emits code. Kernels pass its arguments as one tuple."""

    def decorate(emit: Callable[..., None]) -> Any:
        def typer(typing: Any, arguments: Any) -> Any:
            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                given = zip(cgutils.unpack_tuple(builder, values[0]), arguments, kinds, strict=True)
                emit(Emitter(builder), *(context.cast(builder, *argument) for argument in given))
                return context.get_dummy_value()

            return types.void(arguments), generate

        typer.__name__ = typer.__qualname__ = emit.__name__
        return intrinsic(typer)

    return decorate


INT = types.int64


@_intrinsic
def address(typing: Any, array: Any, row: Any) -> Any:
    """Where `array[row]` starts. It is checked like an index when bounds checking is on."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        indices = [values[1], *[I64(0)] * (array.ndim - 1)]
        view = context.make_array(array)(context, builder, values[0])
        pointer = cgutils.get_item_pointer(
            context, builder, array, view, indices, boundscheck=context.enable_boundscheck
        )
        return builder.ptrtoint(pointer, I64)

    return INT(array, INT), generate
