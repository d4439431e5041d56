"""Two non-negative 32-bit numbers as one key to sort by. Such floats sort as their bits do."""

from __future__ import annotations

import numpy as np
from numpy.typing import DTypeLike


def packed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.view(np.int32).astype(np.int64) << 32 | second.view(np.int32)


def unpacked(
    keys: np.ndarray, first: DTypeLike, second: DTypeLike
) -> tuple[np.ndarray, np.ndarray]:
    return (keys >> 32).astype(np.int32).view(first), keys.astype(np.int32).view(second)
