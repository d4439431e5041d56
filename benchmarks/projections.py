"""Real projections. Each draws a reference, and returns its map and a function for new cells."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

Projection = tuple[np.ndarray, Callable[[np.ndarray], np.ndarray]]


def by_opentsne(reference: np.ndarray, n_jobs: int = 1) -> Projection:
    from openTSNE import TSNE

    fitted = TSNE(random_state=0, n_jobs=n_jobs).fit(reference)
    return np.array(fitted), lambda cells: np.array(fitted.transform(cells))


def by_umap(reference: np.ndarray) -> Projection:
    from umap import UMAP

    fitted = UMAP(min_dist=0.5, random_state=0, n_jobs=1, compatibility_layout=True).fit(reference)
    return fitted.embedding_, fitted.transform


PROJECTIONS = {"openTSNE": by_opentsne, "umap-learn": by_umap}
