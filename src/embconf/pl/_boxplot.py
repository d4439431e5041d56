from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from embconf.io.columns import read_labels
from embconf.io.results import Results, read_results
from embconf.neighbors.label_shares import MIN_LABEL_SIZE
from embconf.pl import _canvas as canvas
from embconf.pl._judged import named_scores, read_judged
from embconf.report.words.phrases import shorten

if TYPE_CHECKING:
    from anndata import AnnData

_PERCENTILES = (5, 25, 50, 75, 95)
_WIDTH = 5.2


def boxplot(
    adata: AnnData,
    groupby: str | None = None,
    *,
    key: str = "confidence",
    others: Sequence[str] = (),
    min_label_size: int = MIN_LABEL_SIZE,
    ax: Axes | None = None,
    show: bool | None = None,
) -> Axes:
    """Compare the scores of correct and erroneous cells, or of each group.

    Boxes show the quartiles, and whiskers the 5th and 95th percentile. If the cells were scored
    without labels, and there is no `groupby`, each score gets one box for all cells.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    groupby
        A column of `obs`. Draws the model's score for each of its groups, the lowest first.
    key
        The `key_added` of the scores.
    others
        More columns of `obs` to show beside the model and NPR, such as other models' scores.
    min_label_size
        As in `tl.evaluate`, cells of smaller labels count neither as correct nor as erroneous.
    ax
        Axes to draw on. By default, those of a new figure.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The axes.

    Examples
    --------
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> ax = embconf.pl.boxplot(adata, show=False)
    >>> ax = embconf.pl.boxplot(adata, "bulk_labels", show=False)
    """
    results = read_results(adata, key)
    if groupby is not None:
        if len(others):
            raise ValueError("`groupby` shows one score. Leave out `others`, or choose by `key`.")
        axes = _by_group(results, groupby, ax)
    elif results.label_key is None:
        axes = _one_box_each(*named_scores(results, others), "Scores of all cells", "Score", ax)
    else:
        axes = _by_error(results, others, min_label_size, ax)
    canvas.finish(show, ax)
    return axes


def _by_group(results: Results, groupby: str, ax: Axes | None) -> Axes:
    groups = read_labels(results.adata, groupby)
    canvas.check_legible(len(groups.categories), groupby)
    ((score, values), _), notes = named_scores(results, ())
    by_group = pd.Series(values).groupby(groups, observed=True)
    rows = [
        (f"{shorten(name)} ({cells.count():,})", cells.to_numpy())
        for name, cells in by_group
        if cells.count()
    ]
    rows.sort(key=lambda row: float(np.nanmedian(row[1])))
    return _one_box_each(rows, notes, f"Confidence by {shorten(groupby)}", score, ax)


def _one_box_each(
    rows: list[tuple[str, np.ndarray]], notes: list[str], title: str, xlabel: str, ax: Axes | None
) -> Axes:
    axes = canvas.get_axes(ax, (_WIDTH, canvas.rows_height(len(rows))))
    _draw_boxes(axes, [values for _, values in rows], 0, 0.65, canvas.SKY)
    canvas.style_chart(axes, xlabel)
    canvas.name_rows(axes, [name for name, _ in rows])
    canvas.set_title(axes, title, notes)
    return axes


def _by_error(
    results: Results, others: Sequence[str], min_label_size: int, ax: Axes | None
) -> Axes:
    judged = read_judged(results, others, min_label_size)
    axes = canvas.get_axes(ax, (_WIDTH + 1, 1.2 + 0.65 * len(judged.scores)))
    kinds = [
        ("correct", ~judged.erroneous, -0.19, canvas.SKY),
        ("erroneous", judged.erroneous, 0.19, canvas.VERMILION),
    ]
    for _, cells, offset, colour in kinds:
        _draw_boxes(axes, [values[cells] for _, values in judged.scores], offset, 0.3, colour)
    canvas.style_chart(axes, "Score")
    canvas.name_rows(axes, [name for name, _ in judged.scores])
    handles = [Patch(facecolor=colour, edgecolor="black", lw=0.6) for *_, colour in kinds]
    canvas.add_legend(axes, handles, [f"{kind} ({cells.sum():,})" for kind, cells, *_ in kinds])
    title = "Correct and erroneous cells" if judged.erroneous.any() else "No cell is erroneous"
    canvas.set_title(axes, title, judged.notes)
    return axes


def _draw_boxes(
    ax: Axes, rows: list[np.ndarray], offset: float, height: float, colour: str
) -> None:
    """Draw a box at each row that has values, with a few artists however many rows there are."""
    filled = [i for i, values in enumerate(rows) if not np.isnan(values).all()]
    summary = np.reshape([np.nanpercentile(rows[i], _PERCENTILES) for i in filled], (-1, 5))
    low, first, median, third, high = summary.T
    y = np.array(filled) + offset
    ax.use_sticky_edges = False
    ax.hlines(y, low, high, color="black", lw=0.6, zorder=1)
    ax.barh(y, third - first, height, left=first, color=colour, edgecolor="black", lw=0.6, zorder=2)
    ax.vlines(median, y - height / 2, y + height / 2, color="black", lw=1.4, zorder=3)
