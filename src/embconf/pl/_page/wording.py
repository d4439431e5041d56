"""The sentences that only the page needs."""

from __future__ import annotations

import numpy as np

from embconf.io.results import Results
from embconf.report.words.phrases import data_name, map_name


def compared(results: Results, n_scored: int) -> str:
    labels = "" if results.label_key is None else f" Labels are from '{results.label_key}'."
    return (
        f"Where {n_scored:,} cells lie on the {map_name(results)}, against which cells are alike "
        f"by {data_name(results)}.{labels}"
    )


def _sample_note(is_drawn: np.ndarray, n_doubtful: int) -> str:
    """Describe a sample of the scored cells, of which the first `n_doubtful` are doubtful."""
    return (
        f"This page draws {is_drawn.sum():,} of {len(is_drawn):,} cells: the rare types, "
        f"{is_drawn[:n_doubtful].sum():,} of the {n_doubtful:,} doubtful cells, and a random "
        "sample of the rest, so doubt looks commoner on the map than it is. The summary and the "
        "slider count all cells; search and export reach those drawn"
    )


def notes(results: Results, is_drawn: np.ndarray, n_doubtful: int) -> list[str]:
    """Return what a reader must know of the cells that are drawn."""
    n_cells, n_axes = results.coordinates.shape
    found = [] if is_drawn.all() else [_sample_note(is_drawn, n_doubtful)]
    if (n_unscored := n_cells - len(is_drawn)) and results.reference is None:
        found.append(f"{n_unscored:,} of {n_cells:,} cells were not scored, and are not drawn")
    if n_axes > 2:
        found.append(f"The map was scored in {n_axes} dimensions; the first two are drawn")
    return found
