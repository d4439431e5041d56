"""A map coloured by label. Each label is tagged too, since only ten colours can be told apart."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.report.words.phrases import shorten

#: Longer names would hide the cells, so they are numbered.
_MAX_TAG_LENGTH = 3
TAGS_PER_MAP = 40


def label_colours(labels: pd.Categorical, palette: Sequence[Any] = canvas.PALETTE) -> np.ndarray:
    """Return a colour for each label, and last one for no label."""
    colours = np.resize(to_rgba_array(list(palette)), (len(labels.categories), 4))
    return np.vstack([colours, to_rgba_array(canvas.FAINT)])


def tags_and_names(labels: pd.Categorical) -> tuple[list[str], list[str]]:
    """Return what stands for each label on the map, and in its legend."""
    names = [shorten(name) for name in labels.categories]
    if max(map(len, names), default=0) <= _MAX_TAG_LENGTH:
        return names, names
    tags = [str(number + 1) for number in range(len(names))]
    return tags, [f"{tag}  {name}" for tag, name in zip(tags, names, strict=True)]


def draw_labels(
    ax: Axes,
    points: np.ndarray,
    labels: pd.Categorical,
    size: float,
    palette: Sequence[Any] = canvas.PALETTE,
    max_tags: int | None = None,
) -> None:
    """Draw the cells, and tag the first `max_tags` labels."""
    cells, tags = maps.drawing_order(points), tags_and_names(labels)[0][:max_tags]
    maps.draw_cells(ax, points[cells], size, c=label_colours(labels, palette)[labels.codes[cells]])
    middles = maps.middles(points, np.where(labels.codes < len(tags), labels.codes, -1), len(tags))
    maps.draw_tags(ax, middles, tags, beside=len(tags) <= TAGS_PER_MAP)


def label_legend(ax: Axes, labels: pd.Categorical, *, own_figure: bool) -> None:
    handles = [canvas.dot(colour) for colour in label_colours(labels)[:-1]]
    legend = canvas.add_legend(ax, handles, tags_and_names(labels)[1])
    if own_figure:
        canvas.make_room(ax, legend)
