"""Compiled kernels, threads, progress bars and safe file writes."""

from embconf.runtime.files import atomic_path
from embconf.runtime.jit import kernel, numba_threads
from embconf.runtime.prefetch import prefetch
from embconf.runtime.seeds import seed_from
from embconf.runtime.threads import for_rows, n_threads, progress, resources, thread_map

__all__ = [
    "atomic_path",
    "for_rows",
    "kernel",
    "n_threads",
    "numba_threads",
    "prefetch",
    "progress",
    "resources",
    "seed_from",
    "thread_map",
]
