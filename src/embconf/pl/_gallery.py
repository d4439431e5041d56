from __future__ import annotations

from collections.abc import Sequence
from math import ceil, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from embconf.cells.verdict import WARNINGS
from embconf.io import log
from embconf.io.columns import obs_column, read_labels
from embconf.io.comparisons import Comparison, read_comparison, what_changed
from embconf.io.inputs import cells_on_all, find_maps, read_inputs, read_maps
from embconf.io.source import Request
from embconf.io.sweeps import read_sweep
from embconf.models.catalogue import DEFAULT_MODEL, load
from embconf.pl._canvas import (
    GREY,
    SMALL_SIZE,
    add_colorbar,
    as_text,
    check_legible,
    finish,
    set_title,
)
from embconf.pl._curve import draw_curve
from embconf.pl._labels import draw_labels, label_legend
from embconf.pl._map import draw_cells, draw_scores, drawing_order, plane, point_size
from embconf.pl._panels import get_panels
from embconf.report.words.phrases import shorten
from embconf.runtime import seed_from

if TYPE_CHECKING:
    from anndata import AnnData

MAX_MAPS = 64
#: A panel has about this share of the area of a lone map.
_DOT_SCALE = 0.4


def gallery(
    adata: AnnData,
    bases: str | Sequence[str] | None = None,
    *,
    sweep: str | None = None,
    key: str = "compare",
    color: str | None = None,
    blind: bool = False,
    ncols: int | None = None,
    cmap: str | Colormap = "viridis",
    vmin: float | None = None,
    vmax: float | None = None,
    rng: int | np.random.Generator | None = 0,
    ax: Axes | Sequence[Axes] | None = None,
    show: bool | None = None,
) -> list[Axes] | tuple[list[Axes], pd.Series]:
    """Draw maps side by side, best first, coloured by confidence and with their figures.

    Parameters
    ----------
    adata
        Annotated data with maps in `obsm`. It is not changed.
    bases
        The maps' keys in `obsm`. By default those that `tl.compare` ranked, else every map.
    sweep
        The key under which `tl.embed` stored a sweep, to draw its maps and its curve.
    key
        The `key_added` of `tl.compare`. Maps that it has not ranked are compared now, with
        its defaults.
    color
        A column of `obs` to colour by, in place of confidence.
    blind
        Draw the maps for raters: white on black, numbered but unnamed, in random order.
    ncols
        Panels in a row. By default the grid is about square.
    cmap, vmin, vmax
        The colour scale that all maps share. By default from 0 to 1, or over a column's range.
    rng
        Seeds the order of a blind gallery. Give each rater another.
    ax
        Axes for each panel, the curve last, or one to divide up. By default, a new figure's.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The list of axes. If `blind`, that and the key: the name of the map at each panel's number.

    Examples
    --------
    >>> adata.obsm["X_two_pcs"] = adata.obsm["X_pca"][:, :2]
    >>> axes = embconf.pl.gallery(adata, show=False)
    >>> axes, key = embconf.pl.gallery(adata, blind=True, show=False)
    >>> sorted(key)
    ['X_two_pcs', 'X_umap']
    """
    if blind and color is not None:
        raise ValueError("A blind gallery has no colours. Drop `blind` or `color`.")
    colouring = None if color is None else _colouring(adata, color)
    ranked = read_comparison(adata, key)
    changed = None if ranked is None else what_changed(adata, key, ranked)
    if ranked is not None and bases is None and sweep is None:
        if changed is not None:
            raise ValueError(
                f"{changed} has changed since the comparison under {key!r} was made. "
                "Run `embconf.tl.compare` again."
            )
        maps, sweep = ranked.coordinates, ranked.params.get("sweep")
    else:
        keys = find_maps(adata, bases, sweep)
        maps = read_maps(adata, keys, sweep)
        ranked = ranked if ranked is not None and ranked.is_of(maps) and not changed else None
    if len(maps) > MAX_MAPS:
        raise ValueError(
            f"There are {len(maps)} maps, and a gallery holds {MAX_MAPS}. Name some with `bases`."
        )
    if blind:
        axes = get_panels(ax, len(maps), _columns(ncols, len(maps)), (2.6, 2.6))
        blind_key = _draw_blind(axes, maps, rng)
        if ax is None:
            axes[0].figure.set_facecolor("black")
        finish(show, ax)
        return axes, blind_key

    if ranked is None:
        with log.running(None):
            model = load(DEFAULT_MODEL)
            inputs = read_inputs(adata, keys, Request(), model, sweep=sweep, seed=seed_from(0))
            ranked = Comparison.of(inputs, sweep)
    swept = read_sweep(adata, sweep) if sweep is not None and sweep in adata.uns else None
    n_panels = len(maps) + (swept is not None and len(swept.curve) > 1)
    axes = get_panels(ax, n_panels, _columns(ncols, n_panels), (3.0, 3.2))
    names = [name for name in ranked.coordinates if name in maps]
    panels = dict(zip(names, axes, strict=False))
    _title_ranked(panels, ranked)
    if isinstance(colouring, pd.Categorical):
        for name, panel in panels.items():
            draw_labels(
                panel,
                plane(ranked.coordinates[name]),
                colouring,
                _DOT_SCALE * point_size(adata.n_obs),
            )
        label_legend(
            axes[min(len(maps), _columns(ncols, n_panels)) - 1], colouring, own_figure=ax is None
        )
    else:
        low, high = (0, 1) if colouring is None else (np.nanmin(colouring), np.nanmax(colouring))
        scale: dict[str, Any] = {
            "cmap": cmap,
            "vmin": low if vmin is None else vmin,
            "vmax": high if vmax is None else vmax,
        }
        for name, panel in panels.items():
            values = ranked.confidence[name] if colouring is None else colouring
            size = _DOT_SCALE * point_size(adata.n_obs)
            drawn = draw_scores(panel, ranked.coordinates[name], values, size=size, **scale)
        add_colorbar(
            axes[: len(maps)], drawn, "\n".join([shorten(color or "Confidence"), *_notes(ranked)])
        )
    if swept is not None and n_panels > len(maps):
        draw_curve(axes[-1], swept)
    finish(show, ax)
    return axes


def _columns(ncols: int | None, n_panels: int) -> int:
    return max(3, ceil(sqrt(n_panels))) if ncols is None else ncols


def _colouring(adata: AnnData, color: str) -> pd.Categorical | np.ndarray:
    if (column := obs_column(adata, color)).dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    labels = read_labels(adata, color)
    check_legible(len(labels.categories), color)
    return labels


def _title_ranked(panels: dict[str, Axes], ranked: Comparison) -> None:
    for name, ax in panels.items():
        points, figures = ranked.coordinates[name], ranked.table.loc[name]
        notes = [
            "score {score:.3f}, confidence {confidence:.2f}, global {global_correlation:.2f}",
            "trustworthiness {trustworthiness:.3f}, continuity {continuity:.3f}",
            "false splits {false_splits}, false contacts {false_contacts}",
        ]
        title = f"{figures['rank']}. {shorten(name)}" + (" (tied)" if figures["tied"] else "")
        if figures.get("verdict") in WARNINGS:
            notes.append("this map is {verdict}")
        if points.shape[1] > 2:
            notes.append(f"the first 2 of {points.shape[1]} dimensions are drawn")
        set_title(ax, title)
        ax.set_xlabel("\n".join(notes).format_map(figures), **as_text(SMALL_SIZE))


def _notes(ranked: Comparison) -> list[str]:
    label, scores = [], next(iter(ranked.confidence.values()))
    if ranked.params["in_sample"]:
        label.append("In-sample: the model was trained on these cells")
    if not ranked.params.get("explained", True):
        label.append("Nothing stored explains these maps")
    if np.count_nonzero(~np.isnan(scores)) != ranked.params["n_cells"]:
        label.append(f"A subset, as judged among {ranked.params['n_cells']:,} cells")
    return label


def _draw_blind(
    axes: list[Axes], maps: dict[str, np.ndarray], rng: int | np.random.Generator | None
) -> pd.Series:
    names = np.random.default_rng(rng).permutation(np.array(sorted(maps), dtype=object))
    key = pd.Series(names, pd.RangeIndex(1, len(names) + 1, name="panel"), name="map")
    cells = cells_on_all(maps, np.ones(len(maps[names[0]]), dtype=bool))
    for ax, (number, name) in zip(axes, key.items(), strict=True):
        points = plane(maps[name][cells])
        size = _DOT_SCALE * point_size(len(points)) / 2
        draw_cells(ax, points[drawing_order(points)], size, color="white")
        ax.set_facecolor("black")
        ax.text(0.02, 0.98, str(number), color=GREY, va="top", transform=ax.transAxes, **as_text())
    return key
