"""The decorator for per-point work, and the array types that kernels pass around."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, is_jitted
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Heights = NDArray[np.float32]
Integers = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Records = NDArray[Any]  # of a structured dtype

_Function = TypeVar("_Function", bound=Callable[..., Any])
# numba never frees machine code. So the kernels outlive this module when QGIS reloads the plugin.
_LOADED: dict[tuple[str, int, str], Any] = vars(numba).setdefault("rossurface_kernels", {})


def kernel(function: _Function, fused: bool = False, inlined: bool = False) -> _Function:
    """Compile with numba, free of the GIL and cached on disk.

    From another file it may use only kernels that are imported by name, and constants of their
    files: the cache notices no other change.
    It may take and return only arrays, numbers and plain tuples: the cache would import a class.
    """
    # The cache imports the function's module, which has one name in QGIS and another in the
    # command. With a module that both have, and which no kernel reads, they share its files.
    within = function.__module__.rpartition("rossurface_plugin.")[2]
    name = f"{within}.{function.__qualname__}{_stamp_of_imports(function)}"
    function.__module__, function.__qualname__ = "builtins", name
    options = {"nogil": True, "cache": True, "fastmath": {"contract"} if fused else False}
    options |= {"forceinline": inlined, "_nrt": not inlined}
    path = function.__code__.co_filename
    if (key := (path, _checksum(path), name)) not in _LOADED:
        _LOADED[key] = numba.njit(error_model="numpy", **options)(function)
    compiled: _Function = _LOADED[key]
    return compiled


def _stamp_of_imports(function: Any) -> str:
    """numba watches only a kernel's own file, so the others become part of its name."""
    own = function.__code__.co_filename
    kernels = (each.py_func for each in function.__globals__.values() if is_jitted(each))
    imported = [each for each in kernels if each.__code__.co_filename != own]
    marks = sorted(f"{e.__qualname__} {_checksum(e.__code__.co_filename)}" for e in imported)
    return f"_{zlib.crc32(' '.join(marks).encode()):08x}" if marks else ""


@cache
def _checksum(path: str) -> int:
    return zlib.crc32(Path(path).read_bytes())


def fused_kernel(function: _Function) -> _Function:
    """A product and its sum are one step, which is quicker, but a × b − a × b need not be 0."""
    return kernel(function, fused=True)


def inlined_kernel(function: _Function) -> _Function:
    """For the body of a hot loop. It may make no array, and so counts no references to one."""
    return kernel(function, inlined=True)


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to bring that element into the cache."""

    def emit(context: Any, builder: Any, __: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, word(1), word(3), word(1)])  # to write, soon, as data

    return numba.void(array, index), emit


prefetch: Callable[[NDArray[Any], int], None] = intrinsic(_prefetch)
