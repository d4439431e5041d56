from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from embconf.io.results import read_results
from embconf.pl._canvas import add_colorbar, finish, get_axes, set_title
from embconf.pl._map import MAP_SIZE, draw_scores, frame_scored, plane
from embconf.report.words.notes import in_sample_notes, result_notes

if TYPE_CHECKING:
    from anndata import AnnData

_SCORES = {
    "confidence": "Confidence",
    "placement": "Placement",
    "npr": "Data neighbours kept on the map (NPR)",
    "novelty": "Novelty",
    "observed": "Map neighbours with the cell's label",
    "observed_data": "Data neighbours with the cell's label",
}


def heatmap(
    adata: AnnData,
    *,
    score: str = "confidence",
    key: str = "confidence",
    cmap: str | Colormap = "viridis",
    vmin: float | None = None,
    vmax: float | None = 1,
    size: float | None = None,
    dimensions: tuple[int, int] = (0, 1),
    ax: Axes | None = None,
    show: bool | None = None,
) -> Axes:
    """Draw the map coloured by score, with the worst cells on top and unscored ones in grey.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    score
        `"confidence"`, `"placement"`, `"npr"`, `"observed"`, `"observed_data"` or, of a query,
        `"novelty"`.
    key
        The `key_added` of the scores.
    cmap, vmin, vmax
        The colour scale. `None` for a limit takes the lowest or highest score. To compare
        figures, pass `vmin=0`.
    size
        The area of a dot, in square points. By default it falls with the number of cells.
    dimensions
        The two columns of the map to draw.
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
    >>> ax = embconf.pl.heatmap(adata, show=False)
    >>> ax.figure.savefig("confidence.pdf", dpi=300)
    """
    if score not in _SCORES:
        raise ValueError(f"`score` is {score!r}. Pass one of {list(_SCORES)}.")
    results = read_results(adata, key)
    points, values = plane(results.coordinates, dimensions), results.values(score)
    axes = get_axes(ax, (MAP_SIZE[0] + 0.7, MAP_SIZE[1]))
    # A query's reference is drawn apart, and of novelty the highest is the worst.
    points = (
        points if results.reference is None else np.where(results.scored[:, None], points, np.nan)
    )
    drawn = draw_scores(
        axes,
        points,
        values,
        lowest_on_top=score != "novelty",
        size=size,
        cmap=cmap,
        vmin=vmin,
        vmax=vmax,
    )
    frame_scored(axes, results, dimensions)
    add_colorbar(axes, drawn, _SCORES[score])
    notes = in_sample_notes([results]) if score == "confidence" else []
    set_title(axes, _SCORES[score], notes + result_notes(results))
    finish(show, ax)
    return axes
