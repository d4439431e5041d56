from __future__ import annotations

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import LogNorm

from embconf.io.results import read_results
from embconf.io.shapes import needed
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.pl._panels import get_panels
from embconf.report.words.notes import result_notes
from embconf.report.words.phrases import shorten

if TYPE_CHECKING:
    from anndata import AnnData

_MAX_ROWS = 25
_FACTORS = (0.25, 0.5, 1, 2, 4)
STRETCH_TICKS: dict[str, Any] = {"ticks": _FACTORS, "format": "{x:g}"}


def distortion(
    adata: AnnData,
    *,
    key: str = "confidence",
    size: float | None = None,
    dimensions: tuple[int, int] = (0, 1),
    ax: Axes | Sequence[Axes] | None = None,
    show: bool | None = None,
) -> list[Axes]:
    """Draw the results of `tl.distortion`: the stretch on the map, and each group's size.

    The 25 most distorted groups are listed, with their neighbour where the map has another.

    Parameters
    ----------
    adata
        Annotated data that `tl.distortion` was run on.
    key
        The `key_added` of the scores.
    size
        The area of a dot, in square points. By default it falls with the number of cells.
    dimensions
        The two columns of the map to draw.
    ax
        Two axes to draw on, or one to divide. By default, those of a new figure.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The axes of the map, and those of the groups.

    Examples
    --------
    >>> embconf.tl.confidence(adata)
    >>> table = embconf.tl.distortion(adata, "bulk_labels")
    >>> on_map, by_group = embconf.pl.distortion(adata, show=False)
    """
    results = read_results(adata, key)
    record, stretch = needed(results, "distortion")
    points = maps.plane(results.coordinates, dimensions)
    on_map, by_group = get_panels(ax, 2, 2, (5.4, 4.6))
    canvas.add_colorbar(on_map, draw_stretch(on_map, points, stretch, size), **STRETCH_TICKS)
    maps.frame_scored(on_map, results, dimensions)
    canvas.set_title(on_map, "Stretch", wrap(record["distances"], 70) + result_notes(results))
    _draw_groups(by_group, record)
    canvas.finish(show, ax)
    return [on_map, by_group]


def draw_stretch(ax: Axes, points: np.ndarray, stretch: Any, size: float | None) -> PathCollection:
    values = np.asarray(stretch, dtype=float)
    cells = maps.drawing_order(np.where(np.isnan(values)[:, None], np.nan, points))
    size = maps.point_size(len(points)) if size is None else size
    style = {"c": values[cells], "cmap": "coolwarm", "norm": LogNorm(min(_FACTORS), max(_FACTORS))}
    return maps.draw_cells(ax, points[cells], size, **style)


def _draw_groups(ax: Axes, record: Mapping[str, Any]) -> None:
    table = record["table"].head(_MAX_ROWS)
    rows, ratios = np.arange(len(table)), table["size_ratio"].to_numpy()
    colours = np.where(table["concern"].notna(), canvas.VERMILION, canvas.BLUE).tolist()
    ax.hlines(rows, 1, ratios, colors=colours, linewidth=1)
    ax.scatter(ratios, rows, s=16, c=colours)
    ax.axvline(1, color=canvas.GREY, linewidth=0.6)
    ax.set_xscale("log", base=2)
    reach = 1.3 * np.nanmax([max(_FACTORS), *ratios, *(1 / ratios)])
    ax.xaxis.set_major_formatter(lambda x, _: f"{x:g}" if x >= 1 else f"1/{1 / x:g}")
    ax.set_xlim(1 / reach, reach)
    ax.minorticks_off()
    canvas.style_chart(ax, "Width as drawn over spread in the data")
    canvas.name_rows(ax, [shorten(name) for name in table.index])
    for row, group in enumerate(table.to_dict("records")):
        if group["concern"] == "false_neighbor":
            drawn, true = (shorten(group[f"nearest_{side}"]) for side in ("on_map", "in_data"))
            place: dict[str, Any] = {
                "xycoords": ax.get_yaxis_transform(),
                "va": "center",
                "color": canvas.VERMILION,
            }
            text = f"beside {drawn},\nnot {true}"
            ax.annotate(text, (1.01, row), **place, **canvas.as_text(canvas.SMALL_SIZE - 1))
    canvas.set_title(ax, "Sizes", wrap(record["sizes"], 60))
