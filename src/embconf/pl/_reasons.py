from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from embconf.io.columns import read_labels
from embconf.io.results import Results, read_results
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.report.words.notes import result_notes
from embconf.report.words.phrases import shorten

if TYPE_CHECKING:
    from anndata import AnnData

#: Colour and marker of each reason, from the bottom of the map to the top.
REASON_STYLES = {
    "ok": (canvas.FAINT, "o"),
    "borderline": ("#DDCC77", "o"),
    "rare": (canvas.GREEN, "D"),
    "mixed": (canvas.BLUE, "s"),
    "label_conflict": (canvas.PINK, "P"),
    "misplaced": (canvas.VERMILION, "^"),
    "novel": ("#332288", "*"),
}


def reasons(
    adata: AnnData,
    groupby: str | None = None,
    *,
    key: str = "confidence",
    size: float | None = None,
    dimensions: tuple[int, int] = (0, 1),
    ax: Axes | Sequence[Axes] | None = None,
    show: bool | None = None,
) -> Axes | tuple[Axes, Axes]:
    """Draw why cells are in doubt: on the map, and as shares of each label.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    groupby
        The column of `obs` for the bars. By default, the labels that the cells were scored with.
    key
        The `key_added` of the scores.
    size
        The area of a dot, in square points. By default it falls with the number of cells.
    dimensions
        The two columns of the map to draw.
    ax
        Two axes for the map and the bars, or one for the map alone. By default, a new figure.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The axes of the map and of the bars. Those of the map alone if there are no labels or groups,
    or if `ax` is one axes.

    Examples
    --------
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> on_map, per_label = embconf.pl.reasons(adata, show=False)
    """
    results = read_results(adata, key)
    why = pd.Categorical(results.column("reason")).set_categories(list(REASON_STYLES))
    points = maps.plane(results.coordinates, dimensions)
    column = groupby or results.label_key
    if column is None or isinstance(ax, Axes):
        counts = None
        on_map = canvas.get_axes(ax if ax is None or isinstance(ax, Axes) else ax[0], (4.2, 4.7))
    else:
        counts = _count(why, read_labels(adata, column))
        canvas.check_legible(len(counts), column)
        on_map, bars = _two_axes(len(counts)) if ax is None else ax
        _draw_bars(bars, counts, column)
    canvas.legend_below(on_map, *draw_reasons(on_map, results, points, why, size))
    canvas.set_title(on_map, "Why cells are in doubt", result_notes(results))
    maps.frame_scored(on_map, results, dimensions)
    canvas.finish(show, ax)
    return on_map if counts is None else (on_map, bars)


def _count(why: pd.Categorical, groups: pd.Categorical) -> pd.DataFrame:
    counts = pd.Series(0, range(len(why))).groupby([groups, why], observed=False).size().unstack()
    counts = counts[counts.sum(axis=1) > 0]
    return counts.iloc[np.argsort((counts["ok"] / counts.sum(axis=1)).to_numpy(), kind="stable")]


def _two_axes(n_rows: int) -> tuple[Axes, Axes]:
    height = max(4.7, canvas.rows_height(n_rows))
    figure = plt.figure(figsize=(8.6, height), layout="constrained")
    left, right = figure.subfigures(1, 2, squeeze=False)[0]
    # Beside a long list of labels the map keeps its size, at the top.
    grid = left.add_gridspec(2, 1, height_ratios=[4.7, height - 4.7 + 1e-3], hspace=0)
    return left.add_subplot(grid[0]), right.add_subplot()


def draw_reasons(
    ax: Axes, results: Results, points: np.ndarray, why: pd.Categorical, size: float | None
) -> tuple[list[Line2D], list[str]]:
    """Draw the cells by reason, and return the legend's handles and names."""
    size = maps.point_size(len(points)) if size is None else size
    cells = maps.drawing_order(points)
    handles: list[Line2D] = []
    names: list[str] = []
    for code, (reason, (colour, marker)) in enumerate(REASON_STYLES.items()):
        if n_cells := np.count_nonzero(why.codes == code):
            these = cells[why.codes[cells] == code]
            if reason != "ok" and n_cells <= maps.MAX_ON_TOP:
                these = np.flatnonzero(why.codes == code)
            area = size * (2.2 if marker in "^*" else 1)
            maps.draw_cells(ax, points[these], area, color=colour, marker=marker)
            handles.insert(0, canvas.dot(colour, marker=marker))
            names.insert(0, f"{reason} ({n_cells:,})")
    if results.reference is not None:
        handles.append(canvas.dot(maps.REFERENCE))
        names.append("reference")
    elif len(unscored := cells[why.codes[cells] < 0]):
        hollow = {"facecolors": "none", "edgecolors": canvas.FAINT, "linewidths": 0.4, "zorder": 0}
        maps.draw_cells(ax, points[unscored], size, **hollow)
        handles.append(canvas.dot("white", mec=canvas.FAINT))
        names.append("not scored")
    return handles, names


def _draw_bars(ax: Axes, counts: pd.DataFrame, column: str) -> None:
    totals, left = counts.sum(axis=1), np.zeros(len(counts))
    for reason, (colour, _) in reversed(REASON_STYLES.items()):
        shares = (100 * counts[reason] / totals).to_numpy()
        rows = np.flatnonzero(shares)
        ax.barh(rows, shares[rows], 0.75, left=left[rows], color=colour, ec="white", lw=0.3)
        left += shares
    canvas.style_chart(ax, "Cells (%)")
    canvas.name_rows(ax, [f"{shorten(name)} ({n:,})" for name, n in totals.items()])
    ax.set_xlim(0, 100)
    canvas.set_title(ax, f"By {shorten(column)}")
