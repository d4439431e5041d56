"""Training a model, and measuring it on cells that it did not see."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from embconf.models.accuracy import best_threshold, catching_threshold, detection
from embconf.models.examples import Examples
from embconf.models.forest.fit import DEFAULT, fit_forest, search_grid
from embconf.models.general.fit import fit_general
from embconf.models.model import Model
from embconf.neighbors.label_shares import ERRONEOUS_BELOW
from embconf.runtime import progress

N_FOLDS = 3
#: Forests are fitted on a sample of at most this many cells.
MAX_FOREST_CELLS = 200_000
MAX_FOLD_CELLS = 6_000
MAX_GRID_CELLS = 1_500


def train_model(
    maps: Sequence[Examples],
    *,
    kind: str,
    name: str,
    fingerprints: Sequence[np.ndarray],
    grid_search: bool = False,
    seed: int = 0,
) -> Model:
    erroneous = np.concatenate([examples.observed for examples in maps]) < ERRONEOUS_BELOW
    if not erroneous.any() or erroneous.all():
        raise ValueError(
            f"{erroneous.sum()} of the {len(erroneous)} labelled cells are erroneous, so there is "
            "nothing to learn from. Use other labels, or add data sets with some errors."
        )
    params, untuned = DEFAULT, maps
    if grid_search:
        tuned_on = _sample(maps, min(MAX_GRID_CELLS, len(erroneous) // 2))
        params = search_grid(*_pooled(tuned_on), seed)
        untuned = [examples[len(used) :] for examples, used in zip(maps, tuned_on, strict=True)]

    def fit(training: Sequence[Examples], max_cells: int, step: str | None = None) -> Any:
        if kind == "general":
            return fit_general(training)
        return fit_forest(*_pooled(_sample(training, max_cells)), params, seed, step)

    by_set = len({examples.group for examples in maps if len(examples)}) > 1
    scores, shares = [], []
    for training, test in progress(list(_folds(untuned, by_set=by_set)), "cross-validation"):
        features, observed = _pooled(test)
        scores.append(fit(training, MAX_FOLD_CELLS).predict(features))
        shares.append(observed)
    held_out = np.concatenate(scores), np.concatenate(shares)
    card = {
        "n_maps": len(maps),
        "n_cells": len(erroneous),
        **({"parameters": dict(params)} if kind == "forest" else {}),
        "validation": (
            "cross-validated over whole data sets"
            if by_set
            else "cross-validated over the cells of one data set, which flatters it on others"
        ),
        "accuracy": detection(*held_out),
    }
    predictor = fit(maps, MAX_FOREST_CELLS, "training")
    threshold = (catching_threshold if kind == "general" else best_threshold)(*held_out)
    return Model(name, kind, threshold, card, predictor, tuple(fingerprints))


def _folds(
    maps: Sequence[Examples], *, by_set: bool
) -> Iterator[tuple[list[Examples], list[Examples]]]:
    """Yield training and test cells. Of one data set, only the first map is used."""
    maps = [examples for examples in maps if len(examples)]
    groups = list(dict.fromkeys(examples.group for examples in maps))
    for fold in range(min(N_FOLDS, len(groups)) if by_set else N_FOLDS):
        if by_set:
            held = groups[fold::N_FOLDS]
            yield [e for e in maps if e.group not in held], [e for e in maps if e.group in held]
        else:
            test = np.arange(len(maps[0])) % N_FOLDS == fold
            yield [maps[0][~test]], [maps[0][test]]


def _sample(maps: Sequence[Examples], max_cells: int) -> list[Examples]:
    share = min(1, max_cells / sum(map(len, maps)))
    return [examples[: int(np.ceil(share * len(examples)))] for examples in maps]


def _pooled(maps: Sequence[Examples]) -> tuple[np.ndarray, np.ndarray]:
    return np.vstack([e.features for e in maps]), np.concatenate([e.observed for e in maps])
