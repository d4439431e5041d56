"""Fitting the paper's random forest."""

from __future__ import annotations

import warnings
from itertools import product
from typing import Any

import numpy as np

from embconf.models.forest.predictor import Forest
from embconf.runtime import n_threads, progress

#: The paper's usual setting, but that tries every feature at each split. Trying a few is as
#: accurate, and several times as fast.
DEFAULT = {"n_estimators": 200, "max_features": "sqrt", "max_depth": 10, "min_samples_split": 10}
GRID: dict[str, tuple[Any, ...]] = {
    "n_estimators": (20, 50, 100, 200),
    "max_features": (1.0, "sqrt"),
    "max_depth": (2, 5, 10, 20),
    "min_samples_split": (2, 5, 10, 20),
}


def fit_forest(
    features: np.ndarray, target: np.ndarray, params: dict[str, Any], seed: int, step: str | None
) -> Forest:
    from sklearn.ensemble import RandomForestRegressor

    regressor = RandomForestRegressor(
        **params, warm_start=True, random_state=seed, n_jobs=n_threads()
    )
    n_trees, batch = params["n_estimators"], max(20, 2 * n_threads())
    # scikit-learn's threads race on the warning filters, and then warn that those are lost.
    with warnings.catch_warnings(record=True):
        for grown in progress(range(0, n_trees, batch), step):
            regressor.set_params(n_estimators=min(grown + batch, n_trees)).fit(features, target)
    return Forest.from_sklearn(regressor)


def search_grid(features: np.ndarray, target: np.ndarray, seed: int) -> dict[str, Any]:
    """Return the setting of the paper's grid with the least 3-fold squared error."""
    fold = np.random.default_rng(seed).permutation(len(target)) % 3
    shapes = {name: values for name, values in GRID.items() if name != "n_estimators"}
    trials = []
    for values in progress(list(product(*shapes.values())), "grid search"):
        params = dict(zip(shapes, values, strict=True), n_estimators=max(GRID["n_estimators"]))
        errors = dict.fromkeys(GRID["n_estimators"], 0.0)
        for test in (fold == number for number in range(3)):
            forest = fit_forest(features[~test], target[~test], params, seed, None)
            # The smaller forests are the first trees of the largest.
            for n_trees in errors:
                smaller = Forest(forest.roots[:n_trees], forest.feature, forest.value, forest.right)
                errors[n_trees] += np.sum((smaller.predict(features[test]) - target[test]) ** 2)
        trials += [(error, params | {"n_estimators": n}) for n, error in errors.items()]
    return min(trials, key=lambda trial: trial[0])[1]
