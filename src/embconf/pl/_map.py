"""Drawing cells on a map, at any number of cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.patheffects import withStroke

from embconf.io.maps import plain_name, technique_name
from embconf.io.results import Results
from embconf.pl._canvas import FAINT, GREY, SMALL_SIZE, as_text

REFERENCE = "#E8E8E8"
MAP_SIZE = (4.2, 4.2)
#: More points than this are drawn as an image inside a PDF or SVG.
MAX_VECTOR_POINTS = 10_000
#: Only this many cells are lifted to the top. More would paint over a large map entirely.
MAX_ON_TOP = 10_000
#: Past this many cells, those hidden under another in one square of the grid are not drawn.
_MAX_DRAWN_WHOLE, _GRID = 50_000, 400
_TAG_GRID, _TAGS_AN_INCH = 26, 6.5


def plane(coordinates: np.ndarray, dimensions: tuple[int, int] = (0, 1)) -> np.ndarray:
    """Return two columns of a map. A one-dimensional map lies on a line."""
    if coordinates.shape[1] == 1:
        coordinates = np.hstack([coordinates, np.zeros_like(coordinates)])
    if len(dimensions) != 2 or not set(dimensions) <= set(range(coordinates.shape[1])):
        raise ValueError(
            f"`dimensions` is {dimensions!r}, and the map has {coordinates.shape[1]} columns. "
            "Pass two of them, counted from 0."
        )
    return coordinates[:, list(dimensions)]


def frame_map(ax: Axes, basis: str, n_columns: int, dimensions: tuple[int, int] = (0, 1)) -> None:
    """Name the axes of a map, which have no units."""
    name = "PC" if plain_name(basis) == "pca" else technique_name(basis)
    of = f" of {n_columns}" if n_columns > 2 else ""
    ax.set_xlabel(f"{name} {dimensions[0] + 1}{of}", **as_text())
    ax.set_ylabel(f"{name} {dimensions[1] + 1}{of}", **as_text())


def frame_scored(
    ax: Axes, results: Results, dimensions: tuple[int, int] = (0, 1), scale: float = 1
) -> None:
    """Name the axes of a scored map, and lay a query's reference under it in grey."""
    frame_map(ax, results.params["basis"], results.coordinates.shape[1], dimensions)
    if results.reference is not None:
        points = plane(results.reference["points"], dimensions)
        size = scale * point_size(len(points))
        draw_cells(ax, points[drawing_order(points)], size, color=REFERENCE, zorder=-1)


def point_size(n_cells: int) -> float:
    """Return the area of a cell's dot on a map of `MAP_SIZE`."""
    return float(np.clip(16_000 / max(n_cells, 1), 0.8, 20))


def drawing_order(points: np.ndarray, urgency: np.ndarray | None = None) -> np.ndarray:
    """Return the cells to draw, bottom first: shuffled, with the most urgent on top.

    Shuffling keeps the last sample or label in the table from covering the others.
    """
    cells = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(points).any(axis=1)))
    if urgency is not None:
        on_top = np.argsort(urgency[cells], kind="stable")[-MAX_ON_TOP:]
        cells = np.concatenate([np.delete(cells, on_top), cells[on_top]])
    if len(cells) <= _MAX_DRAWN_WHOLE:
        return cells
    placed = points[cells]
    # By quantiles, so that one far outlier does not put all others in a few squares.
    side = np.ptp(np.quantile(placed[:_MAX_DRAWN_WHOLE], [0.001, 0.999], axis=0), axis=0).max()
    squares = pd.DataFrame(np.floor(placed * (_GRID / (side or 1))).astype(np.int64))
    return cells[~squares.duplicated(keep="last").to_numpy()]


def draw_cells(ax: Axes, points: np.ndarray, size: float, **style: Any) -> PathCollection:
    """Scatter cells in the order given, on axes without units."""
    style = {"linewidths": 0, "rasterized": len(points) > MAX_VECTOR_POINTS, **style}
    drawn = ax.scatter(points[:, 0], points[:, 1], s=size, **style)
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")
    ax.spines[:].set(color=GREY, linewidth=0.6)
    return drawn


def draw_scores(
    ax: Axes,
    points: np.ndarray,
    scores: np.ndarray,
    *,
    lowest_on_top: bool = True,
    size: float | None = None,
    cmap: Any = "viridis",
    vmin: float | None = 0,
    vmax: float | None = 1,
) -> PathCollection:
    """Colour a map by score, the lowest on top and the unscored grey. Returns it for a colour bar.

    `points` may have NaN rows, and only its first two columns are drawn.
    """
    points, unscored = plane(points), np.isnan(scores)
    size = point_size(len(points)) if size is None else size
    cells = drawing_order(points, np.where(unscored, -np.inf, -scores if lowest_on_top else scores))
    if unscored[cells].any():
        draw_cells(ax, points[cells[unscored[cells]]], size, color=FAINT)
    cells = cells[~unscored[cells]]
    return draw_cells(ax, points[cells], size, c=scores[cells], cmap=cmap, vmin=vmin, vmax=vmax)


def middles(points: np.ndarray, codes: np.ndarray, n_groups: int) -> np.ndarray:
    """Return the place of a cell in the middle of each group; NaN if it has none on the map."""
    found = np.full((n_groups, 2), np.nan)
    codes = np.where(np.isnan(points).any(axis=1), -1, codes)
    for code, cells in pd.Series(codes).groupby(codes).indices.items():
        if code >= 0:
            sample = points[cells[:: len(cells) // 2000 + 1]]
            found[code] = sample[np.abs(sample - np.median(sample, axis=0)).sum(axis=1).argmin()]
    return found


def draw_tags(ax: Axes, places: np.ndarray, tags: Sequence[str], *, beside: bool = False) -> None:
    """Write short tags on the map, each moved to the nearest spot where it covers no other.

    With `beside`, the places themselves stay free too.
    """
    inches = min(ax.get_window_extent().size) / ax.figure.dpi
    n_steps = max(min(_TAG_GRID, _TAGS_AN_INCH * inches), 2.8 * len(tags) ** 0.5)
    step = max(ax.dataLim.width, ax.dataLim.height) / n_steps
    shifts = np.mgrid[-8:9, -8:9].reshape(2, -1).T / 2
    shifts = step * shifts[np.argsort((shifts**2).sum(axis=1), kind="stable")]
    # Each is a place, and half the width and height that it needs, in steps.
    taken = np.column_stack([places, np.full((len(places), 2), 0.3)])[: len(places) * beside]
    inside = ax.dataLim.padded(step / 4)
    for place, tag in zip(places, tags, strict=True):
        if np.isnan(place).any():
            continue
        spots, half = place + shifts, (0.1 + 0.25 * len(tag), 0.45)
        apart = np.abs(spots[:, None] - taken[:, :2]) >= step * (taken[:, 2:] + half)
        free = ~(~apart & ~np.isnan(taken[:, :1])).all(axis=2).any(axis=1)
        within = ((spots >= inside.min) & (spots <= inside.max)).all(axis=1)
        spot = spots[(2 * free + within).argmax()]
        taken = np.vstack([taken, (*spot, *half)])
        line = {"arrowstyle": "-", "linewidth": 0.4, "shrinkA": 0, "shrinkB": 1}
        style: dict[str, Any] = {
            "ha": "center",
            "va": "center",
            "weight": "bold",
            "in_layout": False,
            "path_effects": [withStroke(linewidth=2, foreground="white")],
            "arrowprops": line if np.abs(spot - place).max() > 1.2 * step else None,
        }
        ax.annotate(tag, tuple(place), tuple(spot), **style, **as_text(SMALL_SIZE))
