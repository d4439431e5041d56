from __future__ import annotations

from collections.abc import Sequence
from textwrap import wrap
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from embconf.constants import K
from embconf.io import log
from embconf.io.columns import read_labels
from embconf.io.redrawn import Redrawn, read_redrawn
from embconf.maps.stability import kept_company
from embconf.neighbors import search
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.pl._labels import draw_labels, label_legend
from embconf.pl._panels import get_panels
from embconf.report.words.redrawn import describe_change

if TYPE_CHECKING:
    from anndata import AnnData

#: A cell has moved if under a quarter of its earlier neighbours are in the nearest fifth of cells.
_MOVED_BELOW, _NEAR = 0.25, 0.2


def redraw(
    adata: AnnData,
    color: str | None = None,
    *,
    key: str | None = None,
    size: float | None = None,
    ax: Axes | Sequence[Axes] | None = None,
    show: bool | None = None,
) -> list[Axes]:
    """Draw the map before and after `tl.redraw`, and ring the cells that moved.

    A cell has moved if most of its neighbours on the earlier map are no longer near it. A group
    that was shifted as a whole has not.

    Parameters
    ----------
    adata
        Annotated data that `tl.redraw` was run on.
    color
        A column of `obs` with cell types or clusters.
    key
        The redrawn map's key in `obsm`, if there are several.
    size
        The area of a dot, in square points. By default it falls with the number of cells.
    ax
        Two axes to draw on, or one to divide. By default, those of a new figure.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The axes before and after. Without an earlier map, only those after.

    Examples
    --------
    >>> embconf.tl.redraw(adata)
    >>> before, after = embconf.pl.redraw(adata, "bulk_labels", show=False)
    """
    redrawn = read_redrawn(adata, key)
    labels = None if color is None else read_labels(adata, color)
    if labels is not None:
        canvas.check_legible(len(labels.categories), color)
    moved = _moved(redrawn)
    panels = {"After": (redrawn.key, redrawn.after, describe_change(redrawn.measures))}
    if "basis" in redrawn.params:
        note = f"{moved.sum():,} cells moved ({moved.mean():.1%}), and are ringed"
        panels = {"Before": (redrawn.params["basis"], redrawn.before, [note])} | panels
    axes = get_panels(ax, len(panels), 2, (4.6, 5.0))
    size = maps.point_size(adata.n_obs) if size is None else size
    for panel, (title, (basis, coordinates, notes)) in zip(axes, panels.items(), strict=True):
        points = maps.plane(coordinates)
        if labels is None:
            maps.draw_cells(panel, points[maps.drawing_order(points)], size, color=canvas.FAINT)
        else:
            draw_labels(panel, points, labels, size)
        ring = {"facecolors": "none", "edgecolors": "black", "linewidths": 0.4}
        maps.draw_cells(panel, points[moved], 2 * size, **ring)
        maps.frame_map(panel, basis, coordinates.shape[1])
        canvas.set_title(panel, title, [line for note in notes for line in wrap(note, 80)])
    if labels is not None:
        label_legend(axes[-1], labels, own_figure=ax is None)
    canvas.finish(show, ax)
    return axes


def _moved(redrawn: Redrawn) -> np.ndarray:
    moved = ~np.isnan(np.hstack([redrawn.before, redrawn.after])).any(axis=1)
    if moved.sum() <= K:
        return moved & False
    with log.running(None):
        company = search(redrawn.before[moved], K).indices
        shares = kept_company(redrawn.after[moved], company, np.random.default_rng(0), _NEAR)
    moved[moved] = shares < _MOVED_BELOW
    return moved
