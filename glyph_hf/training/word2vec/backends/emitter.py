"""Writing LLVM vector code that a Numba kernel calls as a function.

Numba's own vectoriser keeps one accumulator and half the vector width, and BLAS is slow on
matrices as small as word2vec's.

The code here runs while a kernel is compiled. Its values are LLVM's, so a Python loop is unrolled,
and only `Emitter.loop` and `Emitter.along_row` make loops that exist when the kernel runs.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Annotated, Any, TypeAlias

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic

from glyph_hf.support.linear_algebra import ROW_ALIGN


def _cpu_features() -> str:
    chosen = vars(config)["CPU_FEATURES"]  # NUMBA_CPU_FEATURES
    return binding.get_host_cpu_features().flatten() if chosen is None else chosen


TILE = 4  # consecutive words that are trained together
LANES = 16 if "+avx512f" in _cpu_features() else 8  # floats in a vector register
# The rows that meet a tile at once. 4x4 sums fill half of 32 registers, and 4x2 half of 16.
GROUP = LANES // TILE

# The types of a primitive's parameters.
Address: TypeAlias = Annotated[Any, types.int64]
Int: TypeAlias = Annotated[Any, types.int64]
Float: TypeAlias = Annotated[Any, types.float32]
Vector: TypeAlias = Any  # `LANES` floats

_FLOAT = ir.FloatType()
_I32 = ir.IntType(32)
_I64 = ir.IntType(64)
_VECTOR = ir.VectorType(_FLOAT, LANES)
ZERO = ir.Constant(_VECTOR, None)

_FLOAT_BYTES = 4
_ADDRESS_BYTES = 8
# The arguments of `llvm.prefetch`.
_FOR_READING = _I32(0)
_INTO_SECOND_LEVEL_CACHE = _I32(2)
_AS_DATA = _I32(1)


class Emitter:
    """Appends instructions to the function that `builder` is writing."""

    def __init__(self, builder: ir.IRBuilder) -> None:
        self.builder = builder

    # Addresses

    def times(self, number: Int, factor: int) -> Int:
        return self.builder.mul(number, _I64(factor))

    def plus(self, number: Int, addend: int) -> Int:
        return self.builder.add(number, _I64(addend))

    def offset(self, address: Address, floats: Int | int) -> Address:
        """The address that lies so many floats further on."""
        if isinstance(floats, int):
            return self.plus(address, floats * _FLOAT_BYTES)
        return self.builder.add(address, self.times(floats, _FLOAT_BYTES))

    def tile_rows(self, tile: Address, width: Int) -> list[Address]:
        return [self.offset(tile, self.times(width, i)) for i in range(TILE)]

    def group_rows(self, rows: Address, first: Int) -> list[Address]:
        """The `GROUP` addresses from `rows[first]` on."""
        offsets = [self.times(self.plus(first, j), _ADDRESS_BYTES) for j in range(GROUP)]
        return [self._read(self.builder.add(rows, offset), _I64) for offset in offsets]

    # Memory

    def _read(self, address: Address, kind: ir.Type) -> Any:
        pointer = self.builder.inttoptr(address, kind.as_pointer())
        return self.builder.load(pointer, align=_FLOAT_BYTES)

    def load(self, address: Address, offset: Int | int = 0) -> Vector:
        return self._read(self.offset(address, offset), _VECTOR)

    def load_splat(self, address: Address, offset: Int | int) -> Vector:
        """One float, in every lane."""
        return self.splat(self._read(self.offset(address, offset), _FLOAT))

    def load_repeated(self, address: Address) -> Vector:
        """The `TILE` floats at an address, once for each row of a group."""
        return self.pick_lanes(self.load(address), list(range(TILE)) * GROUP)

    def store(self, address: Address, offset: Int | int, value: Vector) -> None:
        pointer = self.builder.inttoptr(self.offset(address, offset), value.type.as_pointer())
        self.builder.store(value, pointer, align=_FLOAT_BYTES)

    def prefetch(self, address: Address) -> None:
        byte_pointer = ir.IntType(8).as_pointer()
        signature = ir.FunctionType(ir.VoidType(), [byte_pointer, _I32, _I32, _I32])
        module = self.builder.module
        function = cgutils.get_or_insert_function(module, signature, "llvm.prefetch.p0")
        pointer = self.builder.inttoptr(address, byte_pointer)
        self.builder.call(function, [pointer, _FOR_READING, _INTO_SECOND_LEVEL_CACHE, _AS_DATA])

    # Lanes

    def constant(self, value: float) -> Vector:
        return ir.Constant(_VECTOR, [ir.Constant(_FLOAT, value)] * LANES)

    def splat(self, value: Float) -> Vector:
        """The value in every lane."""
        return self.pick_lanes(self.builder.insert_element(ZERO, value, _I32(0)), [0] * LANES)

    def pick_lanes(self, vector: Vector, lanes: Iterable[int], second: Vector = ZERO) -> Vector:
        """A vector of the chosen lanes. Those of `second` are numbered from `LANES`."""
        chosen = list(lanes)
        mask = ir.Constant(ir.VectorType(_I32, len(chosen)), chosen)
        return self.builder.shuffle_vector(vector, second, mask)

    def add_partners(self, vector: Vector, bit: int) -> Vector:
        """Each lane plus the lane whose number differs from its own in that bit."""
        partners = self.pick_lanes(vector, [lane ^ bit for lane in range(LANES)])
        return self.builder.fadd(vector, partners)

    def lane_sums(self, vectors: list[Vector]) -> Vector:
        """One vector whose lane k is the sum of `vectors[k]`."""
        while len(vectors) > 1:
            halved = []
            for first, second in zip(vectors[::2], vectors[1::2], strict=True):
                even = self.pick_lanes(first, range(0, 2 * LANES, 2), second)
                odd = self.pick_lanes(first, range(1, 2 * LANES, 2), second)
                halved.append(self.builder.fadd(even, odd))
            vectors = halved
        return vectors[0]

    # Arithmetic

    def maximum(self, a: Vector, b: Vector) -> Vector:
        """It is `b` where either is NaN."""
        return self.builder.select(self.builder.fcmp_ordered(">", a, b), a, b)

    def absolute(self, vector: Vector) -> Vector:
        return self.maximum(self.builder.fneg(vector), vector)

    def fma(self, a: Vector, b: Vector, total: Vector) -> Vector:
        """a * b + total, in one instruction where the CPU has it."""
        product = self.builder.fmul(a, b, flags=["contract"])
        return self.builder.fadd(product, total, flags=["contract"])

    def polynomial(self, x: Vector, coefficients: list[float]) -> Vector:
        """By Horner's rule. The constant term comes first."""
        total = self.constant(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = self.fma(total, x, self.constant(coefficient))
        return total

    def weighted_sum(
        self, weights: list[Vector], values: list[Vector], total: Vector | None = None
    ) -> Vector:
        for weight, value in zip(weights, values, strict=True):
            if total is None:
                total = self.builder.fmul(weight, value)
            else:
                total = self.fma(weight, value, total)
        return total

    # Loops

    def accumulator(self) -> Any:
        """A variable that starts at zero and lasts through a loop."""
        return cgutils.alloca_once_value(self.builder, ZERO)

    def accumulate(self, accumulator: Any, a: Vector, b: Vector) -> None:
        """accumulator += a * b."""
        self.builder.store(self.fma(a, b, self.builder.load(accumulator)), accumulator)

    @contextmanager
    def loop(self, stop: Int, step: int) -> Iterator[Int]:
        with cgutils.for_range_slice(self.builder, _I64(0), stop, _I64(step)) as (index, _):
            yield index

    def along_row(self, width: Int, prefetching: Iterable[Address] = ()) -> Iterator[Int]:
        """Loops over the offset of each vector in a row, and prefetches other rows meanwhile."""
        with self.loop(width, ROW_ALIGN) as cache_line:
            for row in prefetching:
                self.prefetch(self.offset(row, cache_line))
            for within_line in range(0, ROW_ALIGN, LANES):
                yield self.plus(cache_line, within_line)


def primitive(emit: Callable[..., None]) -> Any:
    """Make a function that emits code callable from kernels, without its first parameter.

    Each argument is cast to its parameter's annotation: `Address`, `Int` or `Float`.
    """
    _, *parameters = inspect.signature(emit).parameters.values()
    kinds = [parameter.annotation.__metadata__[0] for parameter in parameters]

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        emit(Emitter(builder), *values)
        return context.get_dummy_value()

    @wraps(emit)  # Numba reads the parameters' names, so that kernels can pass keywords
    def typer(typing_context: Any, *arguments: Any, **keywords: Any) -> Any:
        return types.void(*kinds), generate

    return intrinsic(typer)


# Numba's annotations count the typing context among the caller's arguments.
_untyped_intrinsic: Any = intrinsic


@_untyped_intrinsic
def address(typing_context: Any, array: Any, row: Any) -> Any:
    """Where `array[row]` starts. It is checked like an index when bounds checking is on."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        array_value, row_value = values
        indices = [row_value] + [_I64(0)] * (array.ndim - 1)
        view = context.make_array(array)(context, builder, array_value)
        pointer = cgutils.get_item_pointer(
            context, builder, array, view, indices, boundscheck=context.enable_boundscheck
        )
        return builder.ptrtoint(pointer, _I64)

    return types.int64(array, types.int64), generate
