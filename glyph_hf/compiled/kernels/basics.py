"""The kernels' decorators, and two instructions that Numba lacks."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from glyph_hf.compiled.entry import OPTIONS, untyped_intrinsic

_CACHE_LINE = 64  # bytes


def _decorator(**more_options: Any) -> Callable[[Callable[..., Any]], Any]:
    options: dict[str, Any] = {**OPTIONS, "forceinline": True, "no_cfunc_wrapper": True}
    options.update(more_options)
    return numba.njit(**options)


kernel = _decorator()
# For a sum that may be taken in any order, which lets it use vector instructions.
summing_kernel = _decorator(fastmath={"contract", "reassoc"})


@untyped_intrinsic
def prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    """Start to fetch the item at this position of the flattened array, which need not exist."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        pointer = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        flag = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, flag(0), flag(3), flag(1)])  # to read, into L1, as data
        return context.get_dummy_value()

    return types.void(array, types.int64), generate


@kernel
def prefetch_row(table: np.ndarray, row: int) -> None:
    width = table.shape[1]
    for column in range(0, width, _CACHE_LINE // table.itemsize):
        prefetch(table, row * width + column)


@untyped_intrinsic
def choose(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression that stays free of branches, for a condition as good as random."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = types.unliteral(if_true)
    return kind(types.boolean, kind, kind), generate
