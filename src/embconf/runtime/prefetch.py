"""Asking for memory ahead of its use. A cell's neighbours lie all over a large matrix."""

from __future__ import annotations

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from embconf.runtime.jit import kernel

_CACHE_LINE, _MAX_BYTES = 64, 256


@kernel
def prefetch(array: np.ndarray, first: int, n_rows: int) -> None:
    """Start loading some rows of a contiguous array. It is only a hint, so any rows are safe."""
    start = np.int64(array.ctypes.data) + np.int64(first) * array.strides[0]
    stop = start + min(n_rows * array.strides[0], _MAX_BYTES)
    for address in range(start & -_CACHE_LINE, stop, _CACHE_LINE):
        _hint(address)


@intrinsic
def _hint(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, flag = context.get_value_type(types.voidptr), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, to be kept in every cache, as data.
        builder.call(hint, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])
        return context.get_dummy_value()

    return types.void(types.int64), emit
