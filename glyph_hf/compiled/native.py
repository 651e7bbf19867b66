"""Calling a kernel without importing Numba, which takes a second even when its own cache is warm.

A kernel is compiled once for each set of argument types, and its machine code is kept in a file.
Later processes load that file with llvmlite alone. A call releases the interpreter's lock.
"""

import ctypes
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numpy as np
from llvmlite import binding
from xxhash import xxh3_64, xxh3_64_digest

from glyph_hf.models.errors import GlyphError
from glyph_hf.support.files import cache_dir
from glyph_hf.support.writing import writing

_HERE = Path(__file__).parent
# The kernels take constants from these.
_OTHER_SOURCES = ("hanzi/text_terms.py", "models/segmentation.py", "models/subwords.py")
_ENTRY_NAME = "entry"
_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)
_CHECKSUM_BYTES = 8
_loading = threading.Lock()
_loaded: dict[tuple[str, tuple[object, ...]], Callable[[Any], int]] = {}
_code_owners: list[Any] = []  # the machine code lasts only as long as these do
if hasattr(os, "register_at_fork"):  # or a child could inherit the lock while it is held
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


class Kernel:
    """A function of `kernels/`, such as "keys.number_keys", and perhaps its first arguments.

    An argument is an integer, a contiguous array, or a named tuple of those. It returns an integer.
    """

    def __init__(self, name: str, *first_arguments: Any) -> None:
        self._name = name
        self._first_arguments = first_arguments
        self._first_words: list[int] = []
        self._first_types: list[object] = []
        _flatten(first_arguments, self._first_words, self._first_types)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Kernel, (self._name, *self._first_arguments)  # a copy's arrays lie elsewhere

    def __call__(self, *arguments: Any) -> int:
        words = self._first_words.copy()
        types = self._first_types.copy()
        _flatten(arguments, words, types)
        key = (self._name, tuple(types))
        if key not in _loaded:
            with _loading:
                if key not in _loaded:
                    _loaded[key] = _load(self._name, (*self._first_arguments, *arguments), types)
        return _loaded[key]((ctypes.c_int64 * len(words))(*words))


def _flatten(values: Iterable[Any], words: list[int], types: list[object]) -> None:
    """As `entry.py` reads them: an array is its address and its shape."""
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise ValueError("a kernel's arrays must be contiguous")
            words.append(value.ctypes.data)
            words += value.shape
            types += (value.dtype.num, value.ndim)
        elif isinstance(value, tuple):
            types.append(type(value).__name__)
            _flatten(value, words, types)
        else:
            words.append(value)
            types.append("integer")


def _load(name: str, arguments: tuple[Any, ...], types: list[object]) -> Callable[[Any], int]:
    file_name = f"{name}.{xxh3_64(f'{_build()} {types}'.encode()).hexdigest()}.o"
    code = _read_code(file_name)
    if code is None:
        from .entry import compiled_entry, standalone_module

        entry = compiled_entry(name, arguments)
        module = standalone_module(entry, _ENTRY_NAME)
        if module is None:
            _code_owners.append(entry)
            return _ENTRY_TYPE(entry.address)
        code = _target_machine().emit_object(module)
        _write_code(file_name, code)
    engine = binding.create_mcjit_compiler(binding.parse_assembly(""), _target_machine())
    engine.add_object_file(binding.ObjectFileRef.from_data(code))
    engine.finalize_object()
    _code_owners.append(engine)
    return _ENTRY_TYPE(engine.get_function_address(_ENTRY_NAME))


@cache
def _processor() -> tuple[str, str]:
    """Its name and features, which Numba's variables may set."""
    name = os.environ.get("NUMBA_CPU_NAME", binding.get_host_cpu_name())
    features = "" if name == "generic" else binding.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", features)


@cache
def _build() -> str:
    """All that the machine code depends on, beside a kernel's name and types."""
    sources = xxh3_64()
    for path in [*sorted(_HERE.rglob("*.py")), *(_HERE.parent / name for name in _OTHER_SOURCES)]:
        sources.update(path.read_bytes())
    platform = (llvmlite.__version__, binding.get_process_triple(), *_processor())
    return " ".join([sources.hexdigest(), *platform])


def _target_machine() -> Any:
    """A new one, since an engine takes it over."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(binding.get_process_triple())
    return target.create_target_machine(*_processor(), opt=3, jit=True)


def _code_folders() -> list[Path]:
    """Where Numba keeps the other kernels, or else the cache."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "glyph-hf")]
    return [_HERE / "__pycache__", cache_dir("kernels")]


def _read_code(file_name: str) -> bytes | None:
    for folder in _code_folders():
        with suppress(OSError):
            content = (folder / file_name).read_bytes()
            code = content[_CHECKSUM_BYTES:]
            if content[:_CHECKSUM_BYTES] == xxh3_64_digest(code):  # damaged code would crash
                return code
    return None


def _write_code(file_name: str, code: bytes) -> None:
    """If no folder is writable, the next process compiles again."""
    for folder in _code_folders():
        with suppress(OSError, GlyphError):
            with writing(folder / file_name) as draft:
                draft.write_bytes(xxh3_64_digest(code) + code)
            return
