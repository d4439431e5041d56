"""What a reader must know about some scores."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from embconf.cells.verdict import WARNINGS
from embconf.io.inputs import UNEXPLAINED
from embconf.io.results import DATA_CHANGED, Results
from embconf.report.words.cells import FOREIGN, OFFSETS
from embconf.report.words.phrases import shorten


def in_sample_notes(results: Iterable[Results]) -> list[str]:
    models = dict.fromkeys(shorten(r.params["model"]) for r in results if r.in_sample)
    return [
        f"In-sample: the model {model} was trained on these cells, so may flatter them"
        for model in models
    ]


def result_notes(results: Results) -> list[str]:
    """Return what every figure of many cells must say."""
    return doubt_notes(results) + subset_notes(results)


def doubt_notes(results: Results) -> list[str]:
    notes = [
        FOREIGN if results.is_foreign else WARNINGS.get(results.verdict or ""),
        None if results.explained else UNEXPLAINED,
        DATA_CHANGED if results.data_changed else None,
        OFFSETS.get((results.reference or {}).get("offset", "")),
    ]
    return list(filter(None, notes))


def subset_notes(results: Results) -> list[str]:
    """Say so if cells have lost neighbours, since their scores still count those."""
    name = f"{results.key}_map_neighbors"
    if name not in results.adata.obsp:
        return []
    counts = np.diff(results.graph("map").indptr)[results.scored]
    cut = (counts < results.params["n_neighbors"]).any()
    return ["A subset, as scored among all cells"] if cut else []
