from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D

from embconf.io import log
from embconf.io.results import read_results
from embconf.io.shapes import Shapes
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.report.words.notes import doubt_notes
from embconf.report.words.phrases import shorten

if TYPE_CHECKING:
    from anndata import AnnData

_STYLES: dict[str, dict] = {
    "false_split": {"linestyle": (0, (3, 1.5)), "marker": "o", "mfc": "white"},
    "false_contact": {"linestyle": "-", "marker": "X", "mfc": "white", "ms": 7},
}
_LINE: dict = {"color": "black", "lw": 1.2, "ms": 4, "mew": 0.8}


def cluster_links(
    adata: AnnData,
    label_key: str | None = None,
    *,
    key: str = "confidence",
    max_links: int = 12,
    size: float | None = None,
    dimensions: tuple[int, int] = (0, 1),
    ax: Axes | None = None,
    show: bool | None = None,
) -> Axes:
    """Draw the suspect links of `tl.cluster_links` on the map, with their groups in colour.

    A dashed line is a false split, and a solid line between crosses a false contact.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    label_key
        A column of `obs` with cell types or clusters. By default, the map's own islands.
    key
        The `key_added` of the scores.
    max_links
        Draw at most this many links of each kind, the strongest.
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
    >>> ax = embconf.pl.cluster_links(adata, "bulk_labels", show=False)
    """
    results = read_results(adata, key)
    points = maps.plane(results.coordinates, dimensions)
    with log.running(None):
        links = Shapes(results).links(label_key)
    shown = links.suspect.groupby("verdict", observed=True).head(max_links)
    names = list(dict.fromkeys(shown[["group_a", "group_b"]].to_numpy().ravel()))
    codes = links.groups.set_categories(names).codes
    colours = to_rgba_array([*np.resize(canvas.PALETTE, len(names)), canvas.FAINT])

    axes = canvas.get_axes(ax, maps.MAP_SIZE)
    cells = maps.drawing_order(points)
    cells = cells[np.argsort(codes[cells] >= 0, kind="stable")]
    size = maps.point_size(len(points)) if size is None else size
    maps.draw_cells(axes, points[cells], size, c=colours[codes[cells]])
    maps.frame_scored(axes, results, dimensions)

    middles = maps.middles(points, codes, len(names))
    tags = [str(number + 1) for number in range(len(names))]
    handles = [canvas.dot(colour) for colour in colours[:-1]]
    entries = [f"{tag}  {shorten(name)}" for tag, name in zip(tags, names, strict=True)]
    for link in shown.to_dict("records"):
        a, b = names.index(link["group_a"]), names.index(link["group_b"])
        style = _LINE | _STYLES[link["verdict"]]
        axes.plot(*middles[[a, b]].T, **style)
        handles.append(Line2D([], [], **style))
        entries.append(
            f"{tags[a]} and {tags[b]}: {link['verdict'].replace('_', ' ')} "
            f"(data {link['data_strength']:.2f}, map {link['map_strength']:.2f})"
        )
    if names:
        maps.draw_tags(axes, middles, tags, beside=True)
        legend = canvas.add_legend(axes, handles, entries)
        if ax is None:
            canvas.make_room(axes, legend)
    n_suspect, of = len(links.suspect), "islands" if label_key is None else "labels"
    notes = [f"The strongest {len(shown)} are drawn"] if len(shown) < n_suspect else []
    title = f"{n_suspect or 'No'} suspect link{'' if n_suspect == 1 else 's'} between {of}"
    canvas.set_title(axes, title, notes + doubt_notes(results))
    canvas.finish(show, ax)
    return axes
