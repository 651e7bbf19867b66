"""How a kernel is compiled to a function that C could call, with its arguments in one array."""

import importlib
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract"},  # no reordered sums: two cuts must tie exactly when they do in rjieba
    "no_cpython_wrapper": True,
    "_nrt": False,
}
_C_FUNCTIONS = {"log", "exp"}  # the only ones that a process without Numba is sure to have
_WORD = ir.IntType(64)
# Numba's annotations count the typing context among the caller's arguments.
_untyped_intrinsic: Any = intrinsic


def kernel(function: Callable[..., Any]) -> Any:
    options = _OPTIONS | {"forceinline": True, "no_cfunc_wrapper": True}
    return numba.njit(**options)(function)


@_untyped_intrinsic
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


@_untyped_intrinsic
def choose(typing_context: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression that stays free of branches, for a condition as good as random."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
        chosen = builder.select(*values)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    kind = types.unliteral(if_true)
    return kind(types.boolean, kind, kind), generate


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


def compiled_module(name: str, arguments: tuple[Any, ...], entry_name: str) -> Any:
    """The LLVM module of a kernel, for arguments of these types."""
    module_name, _, function_name = name.partition(".")
    function = getattr(importlib.import_module(f"{__package__}.{module_name}"), function_name)
    argument_types = _type_of(arguments)

    @_untyped_intrinsic
    def unpacked(typing_context: Any, pointer: Any) -> Any:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
            words = (builder.load(builder.gep(values[0], [_WORD(n)])) for n in count())
            return _value(context, builder, argument_types, words)

        return argument_types(pointer), generate

    def entry(words: Any) -> int:
        return function(*unpacked(words))

    compiled = numba.cfunc(types.int64(types.CPointer(types.int64)), **_OPTIONS)(entry)
    module = binding.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = entry_name
    _check_stands_alone(module, name)
    return module


def _check_stands_alone(module: Any, name: str) -> None:
    """Loading code that calls into Numba would end the process."""
    declared = {function.name for function in module.functions if function.is_declaration}
    foreign = {called for called in declared - _C_FUNCTIONS if not called.startswith("llvm.")}
    if foreign:
        raise RuntimeError(f"the kernel {name} needs {', '.join(sorted(foreign))}")
