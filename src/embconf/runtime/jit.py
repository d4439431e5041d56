"""The one way that functions are compiled."""

from __future__ import annotations

import atexit
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba

_POOL = threading.Lock()


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that releases the GIL, and cache it on disk.

    Kernels are serial and run on Python threads: each of numba's own thread pools
    either aborts after a fork or cannot be entered from two threads.
    """
    # These flags let sums vectorise, and leave infinity and NaN their meaning.
    fastmath = {"reassoc", "contract", "nsz"}
    return numba.njit(nogil=True, cache=True, fastmath=fastmath, error_model="numpy")(function)


@contextmanager
def numba_threads(n_threads: int) -> Iterator[int]:
    """Run another library on numba's own thread pool, which two threads may not enter at once."""
    with _POOL:
        before = numba.get_num_threads()
        numba.set_num_threads(n_threads := min(n_threads, numba.config.NUMBA_NUM_THREADS))
        try:
            yield n_threads
        finally:
            numba.set_num_threads(before)


def _ensure_cache_folder() -> None:
    """Give numba a private folder where neither the install nor the home can be written."""
    try:
        kernel(_ensure_cache_folder)
    except RuntimeError:
        numba.config.CACHE_DIR = tempfile.mkdtemp(prefix="embconf-numba-")
        atexit.register(shutil.rmtree, numba.config.CACHE_DIR, ignore_errors=True)


_ensure_cache_folder()
