"""How a map looks, whatever the data: the characteristics of Lewis, van der Maaten and de Sa."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np
from scipy import stats
from scipy.ndimage import gaussian_filter
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, ndtr

from embconf.maps.sampling import sample_cells
from embconf.neighbors.links import as_links
from embconf.runtime import for_rows

CLUSTERING_NEIGHBORS = range(3, 13)
#: Visual span and Gaussianity rest on at most this many cells.
MAX_POINTS = 10_000
N_PROJECTIONS = 5_000
SIGNIFICANCE = 0.05
#: The span is where the density reaches this share of its peak.
VISIBLE = 0.1
_MAX_HELD_OUT = 300
_N_PIXELS = 2**16


def unit_cube(points: np.ndarray) -> np.ndarray:
    """Centre a map in the unit square or cube, keeping its aspect ratio."""
    low, high = points.min(axis=0), points.max(axis=0)
    return 0.5 + (points - (low + high) / 2) / ((high - low).max() or 1)


def variance(points: np.ndarray) -> float:
    return float(unit_cube(points).var(axis=0).mean())


def skewness(points: np.ndarray) -> float:
    return _mean_over_axes(stats.skew(_varying(points)))


def kurtosis(points: np.ndarray) -> float:
    """Return the fourth standardised moment, which is 3 for a Gaussian."""
    return _mean_over_axes(stats.kurtosis(_varying(points), fisher=False))


def _varying(points: np.ndarray) -> np.ndarray:
    scaled = unit_cube(points)
    return scaled[:, np.ptp(scaled, axis=0) > 1e-9]


def _mean_over_axes(values: np.ndarray) -> float:
    return float(values.mean()) if len(values) else np.nan


def clusteredness(neighbors: np.ndarray, queries: np.ndarray) -> float:
    """Return the highest mean clustering coefficient of the 3- to 12-neighbour graphs."""
    best = 0.0
    for k in CLUSTERING_NEIGHBORS:
        graph = as_links(neighbors[:, :k], bool)
        graph = (graph + graph.T).astype(np.float32)
        around = graph[queries]
        degrees = around.sum(axis=1, dtype=np.float64)
        closed = ((around @ graph) * around).sum(axis=1)
        best = max(best, float(np.mean(closed / (degrees * (degrees - 1)))))
    return best


def visual_span(points: np.ndarray, seed: int) -> float:
    """Return the share of the unit square where a Parzen estimate reaches 10% of its peak."""
    n_cells, n_axes = points.shape
    points = unit_cube(points)[sample_cells(n_cells, MAX_POINTS, seed)]
    side = round(_N_PIXELS ** (1 / n_axes))
    counts = np.histogramdd(points.clip(0, 1), bins=side, range=[(0, 1)] * n_axes)[0]
    density = gaussian_filter(counts, bandwidth(points, seed) * side, mode="constant")
    return float(np.mean(density >= VISIBLE * density.max()))


def bandwidth(points: np.ndarray, seed: int) -> float:
    """Return the width of Gaussian kernel under which held-out points are likeliest."""
    n_cells, n_axes = points.shape
    held_out = sample_cells(n_cells, min(n_cells // 5, _MAX_HELD_OUT), seed)
    squared = cdist(points[held_out], np.delete(points, held_out, axis=0), "sqeuclidean")

    def surprise(log_width: float) -> float:
        return n_axes * log_width - logsumexp(squared / (-2 * np.exp(2 * log_width)), axis=1).mean()

    return float(np.exp(minimize_scalar(surprise, bounds=(-8, 0), options={"xatol": 0.02}).x))


def gaussianity(points: np.ndarray, seed: int) -> float:
    """Return the share of random projections that Lilliefors' test does not reject at 5%."""
    from statsmodels.stats.diagnostic import lilliefors  # Slow to import.

    points = unit_cube(points)[sample_cells(len(points), MAX_POINTS, seed)]
    if np.ptp(points, axis=0).max() == 0:
        return 0.0
    directions = random_directions(points.shape[1], seed)
    parts = for_rows(lambda rows: _from_normal(directions[rows] @ points.T), N_PROJECTIONS, size=32)
    # The p-value falls as the statistic grows, so a dozen tests find where rejection begins.
    n_passed = bisect_left(
        directions[np.argsort(np.concatenate(parts))],
        True,
        key=lambda direction: bool(lilliefors(points @ direction)[1] < SIGNIFICANCE),
    )
    return n_passed / N_PROJECTIONS


def random_directions(n_axes: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=(N_PROJECTIONS, n_axes))


def _from_normal(samples: np.ndarray) -> np.ndarray:
    """Return each row's Kolmogorov-Smirnov distance from the Gaussian fitted to it."""
    size = samples.shape[1]
    expected = ndtr(np.sort(stats.zscore(samples, axis=1, ddof=1)))
    return np.abs(expected - (np.arange(size) + 0.5) / size).max(axis=1) + 0.5 / size
