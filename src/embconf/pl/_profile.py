from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from embconf.io.results import Results, read_results
from embconf.pl import _canvas as canvas
from embconf.report.words.notes import doubt_notes
from embconf.report.words.phrases import shorten

if TYPE_CHECKING:
    from anndata import AnnData

_SIDES = {"data": (canvas.BLUE, "o"), "map": (canvas.ORANGE, "s")}


def profile(
    adata: AnnData,
    cell: str | int | None = None,
    *,
    key: str = "confidence",
    ax: Axes | None = None,
    show: bool | None = None,
) -> Axes:
    """Draw one cell's sorted distances to its data neighbours and to its map neighbours.

    Both are measured in the data. The wider the gap between the curves, the less the cell's
    map neighbours are like it.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    cell
        A name from `obs_names`, or a row number. By default the cell with the lowest score.
    key
        The `key_added` of the scores.
    ax
        Axes to draw on. By default, those of a new figure.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> embconf.tl.confidence(adata)
    >>> ax = embconf.pl.profile(adata, adata.obs_names[0], show=False)
    """
    results = read_results(adata, key)
    row = _find_row(results, cell)
    distances = {side: np.sort(results.graph(side)[[row]].data) for side in _SIDES}
    axes = canvas.get_axes(ax, (4.2, 3.2))
    lines = [
        axes.plot(np.arange(len(d)) + 1, d, color=colour, marker=marker, ms=3.5, lw=1.2)[0]
        for d, (colour, marker) in zip(distances.values(), _SIDES.values(), strict=True)
    ]
    distance = "Distance along the graph" if "graph" in results.params else "Distance in the data"
    canvas.style_chart(axes, "Neighbour, nearest first", distance)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.set_ylim(bottom=0, top=1.05 * axes.get_ylim()[1])
    canvas.add_legend(axes, lines, [f"{side} neighbours" for side in _SIDES], loc="best")

    facts = f"Confidence {results.values('confidence')[row]:.2f}, "
    facts += f"NPR {results.values('npr')[row]:.2f}"
    if results.label_key is not None and isinstance(label := results.labels()[row], str):
        facts += f", {shorten(label)}"
    short = min(map(len, distances.values())) < results.params["n_neighbors"]
    notes = [facts, *(["Neighbours outside this subset are not shown"] if short else [])]
    canvas.set_title(axes, shorten(adata.obs_names[row]), notes + doubt_notes(results))
    canvas.finish(show, ax)
    return axes


def _find_row(results: Results, cell: str | int | None) -> int:
    names, scores = results.adata.obs_names, results.values("confidence")
    if cell is None:
        if np.isnan(scores).all():
            raise ValueError("None of these cells was scored. Plot a subset with scored cells.")
        return int(np.nanargmin(scores))
    if isinstance(cell, Integral):
        if not -len(names) <= cell < len(names):
            raise IndexError(f"There is no row {cell} among {len(names)} cells.")
        rows = np.array([cell % len(names)])
    else:
        rows = np.flatnonzero(names == cell)
    if len(rows) == 0:
        raise KeyError(f"There is no {cell!r} in `adata.obs_names`. Pass a name or a row number.")
    if len(rows) > 1:
        raise ValueError(f"The rows {rows[:10].tolist()} are all named {cell!r}. Pass one of them.")
    if np.isnan(scores[rows[0]]):
        raise ValueError(f"The cell {cell!r} was masked or is not on the map. Pass a scored cell.")
    return int(rows[0])
