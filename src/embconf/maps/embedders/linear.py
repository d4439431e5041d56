"""Maps that are projections of the data."""

from __future__ import annotations

import warnings

import numpy as np

from embconf.arrays.pca import principal_components

#: The mean of log cosh under the standard normal distribution.
_GAUSSIAN_LOG_COSH = 0.374567


def pca(data: np.ndarray, n_components: int, seed: int) -> np.ndarray:
    return principal_components(data, n_components)


def projection_pursuit(
    data: np.ndarray, n_components: int, seed: int, *, n_directions: int = 10
) -> np.ndarray:
    """Project onto the least Gaussian directions within the leading principal components.

    FastICA alone, asked for two components, would only turn the plane of the first two PCs.
    """
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    leading = principal_components(data, max(n_directions, n_components)).astype(np.float64)
    spread = leading.std(axis=0)
    # Whitening would blow the rounding noise of flat data up to a direction of its own.
    rank = np.count_nonzero(spread > 1e-5 * spread[0])
    with warnings.catch_warnings():
        # Gaussian directions have no fixed point to converge to, and they are not the ones kept.
        warnings.simplefilter("ignore", ConvergenceWarning)
        sources = FastICA(random_state=seed).fit_transform(leading[:, :rank])
    log_cosh = np.logaddexp(sources, -sources) - np.log(2)
    negentropy = (log_cosh.mean(axis=0) - _GAUSSIAN_LOG_COSH) ** 2
    kept = sources[:, np.argsort(-negentropy)[:n_components]]
    return np.pad(kept, [(0, 0), (0, n_components - kept.shape[1])])


def random_projection(
    data: np.ndarray, n_components: int, seed: int, *, draw: int = 0
) -> np.ndarray:
    from sklearn.random_projection import GaussianRandomProjection

    return GaussianRandomProjection(n_components, random_state=seed + draw).fit_transform(data)
