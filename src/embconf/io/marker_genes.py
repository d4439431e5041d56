"""The islands' marker genes, from a few cells of each."""

from __future__ import annotations

import numpy as np

from embconf.arrays.matrix import take
from embconf.arrays.transforms import holds_counts, log_normalised
from embconf.groups.markers import N_SAMPLED, markers
from embconf.groups.sampling import few_of_each
from embconf.io.shapes import Shapes
from embconf.io.source import Matrices, Source
from embconf.io.source.matrices import has_x


def marker_genes(shapes: Shapes, nearest: dict[int, int]) -> dict[int, str]:
    """Name the genes of `X` that are highest in each island against its nearest."""
    home = shapes.results.home
    if not (nearest and has_x(home)):
        return {}
    few, sampled = few_of_each(shapes.islands, shapes.points, N_SAMPLED), shapes.cells.copy()
    cells = np.sort(np.concatenate(list(few.values())))
    sampled[shapes.cells] = np.isin(np.arange(len(shapes.points)), cells, kind="table")
    genes = take(Matrices(home, sampled).as_stored(Source()), np.arange(len(cells)))
    genes = log_normalised(genes) if holds_counts(genes) else genes
    rows = {island: np.searchsorted(cells, own) for island, own in few.items()}
    found = markers(genes, rows, nearest)
    return {i: ", ".join(map(str, home.var_names[columns])) for i, columns in found.items()}
