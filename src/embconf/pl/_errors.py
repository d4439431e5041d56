from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from embconf.io.results import read_results
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.pl._labels import TAGS_PER_MAP, draw_labels, label_colours, tags_and_names
from embconf.report.words.notes import result_notes

if TYPE_CHECKING:
    from anndata import AnnData

#: More rings than this would hide the map.
_MAX_RINGS = 3000


def errors(
    adata: AnnData,
    *,
    key: str = "confidence",
    palette: Sequence[str] = canvas.PALETTE,
    size: float | None = None,
    dimensions: tuple[int, int] = (0, 1),
    ax: Axes | None = None,
    show: bool | None = None,
) -> Axes:
    """Draw the map by label, with the erroneous cells ringed and counted.

    A cell is erroneous when under half of its map neighbours have its label. Labels are numbered
    on the map, so the figure does not rest on colour alone.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored with labels.
    key
        The `key_added` of the scores.
    palette
        Colours, in the order of the labels. They repeat if there are too few.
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
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> ax = embconf.pl.errors(adata, show=False)
    """
    results = read_results(adata, key)
    labels, flags = results.labels(), results.values("erroneous")
    points, n_labels = maps.plane(results.coordinates, dimensions), len(labels.categories)
    canvas.check_legible(n_labels, results.label_key)
    colours = label_colours(labels, palette)
    # With many labels the figure grows, so that their numbers stay near their cells.
    zoom = max(1, (n_labels / TAGS_PER_MAP) ** 0.5) if ax is None else 1
    size = zoom * maps.point_size(len(points)) if size is None else size
    wrong, judged = flags == 1, ~np.isnan(flags)
    ringed = np.random.default_rng(0).permutation(np.flatnonzero(wrong))[:_MAX_RINGS]

    axes = canvas.get_axes(ax, (zoom * maps.MAP_SIZE[0], zoom * maps.MAP_SIZE[1]))
    draw_labels(axes, points, labels, size, palette)
    ring = {"facecolors": "white", "edgecolors": "black", "linewidths": min(0.5, 0.2 + size / 15)}
    maps.draw_cells(axes, points[ringed], 2 * size + 2, **ring)
    maps.draw_cells(axes, points[ringed], size, c=colours[labels.codes[ringed]])
    maps.frame_scored(axes, results, dimensions)

    names = tags_and_names(labels)[1]
    n_wrong, n_judged = (labels[mask].value_counts().to_numpy() for mask in (wrong, judged))
    names = [
        f"{name} ({w:,} of {n:,})" for name, w, n in zip(names, n_wrong, n_judged, strict=True)
    ]
    names += ["no label"] if (labels.isna() & ~np.isnan(points[:, 0])).any() else []
    handles = [canvas.dot(colour) for colour in colours[: len(names)]]
    legend = canvas.add_legend(
        axes, [canvas.dot("white", mec="black"), *handles], ["erroneous", *names]
    )
    if ax is None:
        canvas.make_room(axes, legend)

    notes = result_notes(results)
    if wrong.sum() > len(ringed):
        notes.append(f"A random {len(ringed):,} of them are ringed")
    share = wrong.sum() / max(judged.sum(), 1)
    title = f"{wrong.sum():,} of {judged.sum():,} cells are erroneous ({share:.1%})"
    canvas.set_title(axes, title, notes)
    canvas.finish(show, ax)
    return axes
