"""Sammon mapping: keep all distances, the short ones most."""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize

from embconf.arrays.pca import principal_components
from embconf.runtime import for_rows, kernel


def sammon(
    data: np.ndarray, n_components: int, seed: int, *, init: str = "pca", max_iter: int = 200
) -> np.ndarray:
    """Lower Sammon's stress by L-BFGS, from the principal components or from a random start."""
    from sklearn.metrics import pairwise_distances

    if init not in {"pca", "random"}:
        raise ValueError(f"`init` is {init!r}. Pass 'pca' or 'random'.")
    distinct, copies = np.unique(data, axis=0, return_inverse=True)
    # Duplicates would have infinite weight, so they are placed once.
    distances = pairwise_distances(distinct - distinct.mean(axis=0))
    scale = float(distances.mean())
    distances /= scale
    shape = (len(distinct), n_components)
    start = np.random.default_rng(seed).normal(size=shape)
    if init == "pca":
        start[copies] = principal_components(data, n_components) / scale

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        columns, gradient = np.ascontiguousarray(flat.reshape(shape).T), np.empty(shape)
        parts = for_rows(
            lambda rows: _stress(distances[rows], rows.start, columns, gradient[rows]),
            len(distinct),
            size=256,
        )
        return sum(parts) / len(distinct), gradient.ravel() / len(distinct)

    found = minimize(
        objective, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": max_iter}
    )
    return scale * found.x.reshape(shape)[copies]


@kernel
def _stress(distances: np.ndarray, first: int, columns: np.ndarray, gradient: np.ndarray) -> float:
    """Return these rows' part of the sum over ordered pairs, and fill in their gradient."""
    n_components, n_cells = columns.shape
    work, total = np.empty(n_cells), 0.0
    for i in range(len(distances)):
        work[:] = 0
        for axis in range(n_components):
            own = columns[axis, first + i]
            for j in range(n_cells):
                work[j] += (own - columns[axis, j]) ** 2
        for j in range(n_cells):
            wanted, on_map = max(distances[i, j], 1e-6), max(np.sqrt(work[j]), 1e-6)
            error = (on_map - wanted) / wanted
            total += error * (on_map - wanted)
            work[j] = 4 * error / on_map
        for axis in range(n_components):
            own, pull = columns[axis, first + i], 0.0
            for j in range(n_cells):
                pull += work[j] * (own - columns[axis, j])
            gradient[i, axis] = pull
    return total
