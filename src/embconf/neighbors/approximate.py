"""Approximate search, for data too large to compare every pair.

The data is cut into regions, and each cell is compared with all of its own. Two cells of different
regions lie at least as far apart as their distances from the border between those add up to. So a
pair need only be compared if that sum is under a neighbourhood's radius. In many dimensions a share
of the radius is enough, and the exact neighbours of a sample tell which share.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from embconf.neighbors.borders import (
    NO_RADIUS,
    Batch,
    Seekers,
    across_borders,
    reach,
    within_region,
)
from embconf.neighbors.exact import STEP, nearest_to
from embconf.neighbors.nearest import empty_keys, names_in
from embconf.neighbors.regions import Regions, find_centres
from embconf.neighbors.tiles import centre_of
from embconf.runtime import for_rows, progress, thread_map

#: The least share of the neighbours beyond a border that is to be found. Whole bands of cells are
#: compared, which finds more.
_RECALL = 0.96
_N_PROBES, _MIN_SHARE = 256, 0.25
#: The mean size of a region is at least this many neighbourhoods.
_MIN_REGION = 4
#: Regions are worked on in batches of about this many cells, which fit in the processor's cache.
_BATCH_CELLS, _MIN_BATCHES = 30_000, 8


def approximate_nearest(
    data: np.ndarray, k: int, seed: int, cells: np.ndarray | None = None
) -> np.ndarray:
    """Return `k` near rows of `data` for each of `cells`, or for each row, itself included."""
    rng, origin = np.random.default_rng(seed), np.asarray(centre_of(data))
    n_regions = max(1, min(int(np.sqrt(len(data))), len(data) // (_MIN_REGION * k)))
    centres = find_centres(data, origin, n_regions, rng)
    sought = Regions.of(data, origin, centres)
    seeking = sought if cells is None else Regions.of(cells, origin, centres)
    n_cells = len(seeking.names)
    keys, limits = empty_keys(n_cells, k), np.full(n_cells, np.inf, dtype=np.float32)
    no_limits = np.full(len(data), -np.inf, dtype=np.float32)
    thread_map(
        lambda region: within_region(seeking, limits, sought, no_limits, region, keys),
        range(len(centres)),
    )
    left = Seekers.of(seeking, limits)
    right = left if cells is None else Seekers.of(sought, no_limits)
    probes = rng.choice(n_cells, min(_N_PROBES, n_cells), replace=False)
    _cross_borders(left, right, centres, _share_needed(left, right, centres, probes, k), keys)
    found = np.empty((n_cells, k), dtype=np.int32)

    def in_given_order(rows: slice) -> None:
        found[seeking.names[rows]] = names_in(keys[rows])

    for_rows(in_given_order, n_cells)
    return found


def _share_needed(
    left: Seekers, right: Seekers, centres: np.ndarray, probes: np.ndarray, k: int
) -> float:
    """Return the share of the radius within which the `probes` have their exact neighbours."""
    near = nearest_to(left.regions.values[probes], right.regions.values, k).ravel()
    probes = np.repeat(probes, k)
    a, b = left.regions.region_of(probes), right.regions.region_of(near)
    at_stake = (a != b) & (left.radii[probes] < NO_RADIUS)
    probes, near, a, b = (values[at_stake] for values in (probes, near, a, b))
    steps, axes = right.regions.values[near] - left.regions.values[probes], centres[b] - centres[a]
    across = np.einsum("ij,ij->i", steps, axes) / np.linalg.norm(axes, axis=1).clip(min=1e-30)
    usual = np.minimum(left.usual[a], right.usual[b])
    reaches = reach(left.radii[probes], usual) + reach(right.radii[near], usual)
    # With too few such neighbours to tell, the whole radius counts, and the search is exact.
    shares = np.append(np.minimum(across, reaches) / reaches.clip(min=1e-30), np.ones(10))
    return max(float(np.quantile(shares, _RECALL)), _MIN_SHARE)


def _cross_borders(
    left: Seekers, right: Seekers, centres: np.ndarray, share: float, keys: np.ndarray
) -> None:
    mutual, apart = left is right, cdist(centres, centres).astype(np.float32).clip(min=1e-30)
    n_batches = min(max(len(right.radii) // _BATCH_CELLS, _MIN_BATCHES), len(centres))
    batches = list(pairwise(np.linspace(0, len(centres), n_batches + 1, dtype=int)))

    def batch(seekers: Seekers, own: int, other: int) -> Batch:
        leads = seekers.regions.leads(*batches[own], centres[slice(*batches[other])])
        return Batch(seekers, *batches[own], leads)

    def compare(pair: tuple[int, int]) -> None:
        a, b = pair
        once = mutual and a == b
        across_borders(batch(left, a, b), batch(right, b, a), apart, np.float32(share), once, keys)

    # As in a tournament, no batch is in two pairs of one round. So threads share no rows.
    for turn in progress(range(n_batches), STEP):
        pairs = [(a, (turn - a) % n_batches) for a in range(n_batches)]
        thread_map(compare, [(a, b) for a, b in pairs if a <= b or not mutual])
