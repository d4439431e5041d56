from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from embconf.io.columns import not_found
from embconf.io.results import read_results
from embconf.io.shapes import needed
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.report.words.notes import result_notes
from embconf.report.words.phrases import shorten
from embconf.report.words.shapes import describe_test

if TYPE_CHECKING:
    from anndata import AnnData

ISLAND_COLOURS = {"distinct": canvas.SKY, "unclear": canvas.GREY, "unsupported": canvas.VERMILION}
#: The island's cells, those of its nearest, and any others between them.
SIDE_COLOURS = (canvas.ORANGE, canvas.BLUE, canvas.FAINT)
#: So that the verdicts can be read in grey too.
_SIGNS = {"distinct": "", "unclear": "?", "unsupported": "\N{MULTIPLICATION SIGN}"}
_MAX_TAGS = 60


def islands(
    adata: AnnData,
    island: str | int | None = None,
    *,
    key: str = "confidence",
    size: float | None = None,
    dimensions: tuple[int, int] = (0, 1),
    ax: Axes | None = None,
    show: bool | None = None,
) -> Axes:
    """Draw the verdicts of `tl.islands` on the map, or the evidence for one island.

    Parameters
    ----------
    adata
        Annotated data that `tl.islands` was run on.
    island
        An island's name or number. Its cells and those of its nearest are then counted along the
        axis of the data that best parts them. A real gap shows as a valley.
    key
        The `key_added` of the scores.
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
    >>> table = embconf.tl.islands(adata)
    >>> ax = embconf.pl.islands(adata, show=False)
    >>> ax = embconf.pl.islands(adata, "island 2", show=False)
    """
    results = read_results(adata, key)
    record, column = needed(results, "islands")
    table = record["table"]
    if island is not None:
        name = island if island in table.index else f"island {island}"
        if name not in table.index:
            raise not_found(island, "the islands", table.index)
        if len(table) == 1:
            raise ValueError("The map is one island, so there is no gap to draw.")
        axes = canvas.get_axes(ax, (4.8, 3.2))
        _draw_evidence(axes, table.loc[name], record["evidence"][table.index.get_loc(name)])
    else:
        points = maps.plane(results.coordinates, dimensions)
        axes = canvas.get_axes(ax, maps.MAP_SIZE)
        canvas.legend_below(axes, *draw_verdicts(axes, points, table, column, size))
        maps.frame_scored(axes, results, dimensions)
        canvas.set_title(axes, "Islands, and whether the data has a gap", result_notes(results))
    canvas.finish(show, ax)
    return axes


def draw_verdicts(
    ax: Axes,
    points: np.ndarray,
    table: pd.DataFrame,
    column: pd.Series,
    size: float | None,
    max_tags: int = _MAX_TAGS,
) -> tuple[list[Line2D], list[str]]:
    """Draw the cells by their island's verdict, and return the legend's handles and names."""
    codes = pd.Categorical(column).set_categories(table.index).codes
    colours = to_rgba_array([*table["verdict"].map(ISLAND_COLOURS), canvas.FAINT])
    cells = maps.drawing_order(points, codes)
    size = maps.point_size(len(points)) if size is None else size
    maps.draw_cells(ax, points[cells], size, c=colours[codes[cells]])
    tags = [f"{n + 1}{_SIGNS[verdict]}" for n, verdict in enumerate(table["verdict"][:max_tags])]
    tagged = np.where(codes < max_tags, codes, -1)
    maps.draw_tags(ax, maps.middles(points, tagged, len(tags)), tags, beside=True)
    counts = table["verdict"].value_counts()
    names = [f"{counts[name]:,} {name} {sign}" for name, sign in _SIGNS.items()]
    handles = [canvas.dot(colour) for colour in ISLAND_COLOURS.values()]
    return handles, names


def _draw_evidence(ax: Axes, row: pd.Series, counts: np.ndarray) -> None:
    steps, tops = np.arange(counts.shape[1] + 1), counts.cumsum(axis=0)
    bars = [
        ax.stairs(top, steps, baseline=top - own, fill=True, color=colour, linewidth=0)
        for top, own, colour in zip(tops, counts, SIDE_COLOURS, strict=True)
    ]
    # A small island would vanish beside a large one.
    ax.set_yscale(
        "function", functions=(lambda y: np.sign(y) * np.abs(y) ** 0.5, lambda y: y * np.abs(y))
    )
    ax.set(xticks=[], ylim=(0, 1.3 * tops.max()))
    canvas.style_chart(ax, "The axis of the data that best parts them", "Cells (square-root scale)")
    names = [str(row.name), str(row["nearest"]), "others nearby"]
    canvas.add_legend(ax, bars, names, loc="upper center", ncols=3)
    genes = [f"Raised in it: {shorten(row['genes'])}"] if row["genes"] else []
    canvas.set_title(ax, f"{row.name}: {row['verdict']}", [describe_test(row), *genes])
