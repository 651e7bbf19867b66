"""How a kernel is compiled to a function that C could call, with its arguments in one array."""

import importlib
from collections.abc import Iterator
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},  # no reordered sums: two cuts must tie exactly when they do in rjieba
    "no_cpython_wrapper": True,
    "_nrt": False,
}
_C_FUNCTIONS = {"log", "exp", "sqrt", "sqrtf"}  # which a process without Numba is sure to have
_WORD = ir.IntType(64)
# Numba's annotations count the typing context among the caller's arguments.
untyped_intrinsic: Any = intrinsic


def _type_of(value: Any) -> Any:
    """Whether an array is writable makes no difference to the code."""
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types(list(map(_type_of, value)), type(value))
    return types.int64


def _value(context: Any, builder: ir.IRBuilder, kind: Any, words: Iterator[Any]) -> Any:
    """A value of a Numba type, from the next of the words that `native.py` made."""
    if kind == types.int64:
        return next(words)
    if not isinstance(kind, types.Array):
        members = [_value(context, builder, member, words) for member in kind]
        return context.make_tuple(builder, kind, members)
    array = context.make_array(kind)(context, builder)
    data = builder.inttoptr(next(words), array.data.type)
    shape = [next(words) for _ in range(kind.ndim)]
    strides = [_WORD(kind.dtype.bitwidth // 8 if kind.dtype != types.boolean else 1)]
    for size in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


def compiled_entry(name: str, arguments: tuple[Any, ...]) -> Any:
    """Numba's C function for a kernel, for arguments of these types."""
    module_name, _, function_name = name.partition(".")
    function = getattr(
        importlib.import_module(f"{__package__}.kernels.{module_name}"), function_name
    )
    argument_types = _type_of(arguments)

    @untyped_intrinsic
    def unpacked(typing_context: Any, pointer: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
            words = (builder.load(builder.gep(values[0], [_WORD(n)])) for n in count())
            return _value(context, builder, argument_types, words)

        return argument_types(pointer), generate

    def entry(words: Any) -> int:
        return function(*unpacked(words))

    return numba.cfunc(types.int64(types.CPointer(types.int64)), **OPTIONS)(entry)


def standalone_module(entry: Any, entry_name: str) -> Any | None:
    """Its LLVM module, or None if that calls into Numba, as it does when bounds are checked."""
    module = binding.parse_assembly(entry.inspect_llvm())
    module.get_function(entry.native_name).name = entry_name
    declared = {function.name for function in module.functions if function.is_declaration}
    stands_alone = all(called.startswith("llvm.") for called in declared - _C_FUNCTIONS)
    return module if stands_alone else None
