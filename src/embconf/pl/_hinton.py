from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.patches import Rectangle

from embconf.maps.raters.picks import count_votes, vote_shares
from embconf.maps.raters.table import EVERYONE, read_picks
from embconf.pl._canvas import (
    BLUE,
    SMALL_SIZE,
    VERMILION,
    as_text,
    finish,
    name_rows,
    set_title,
)
from embconf.pl._panels import get_panels
from embconf.report.words.phrases import shorten

MAX_GROUPS, MAX_NAMES = 12, 100
_COLOURS = {"best": BLUE, "worst": VERMILION}
#: The side of the square of a map that every rater picked.
_FULL = 0.9


def hinton(
    picks: pd.DataFrame,
    *,
    maps: Sequence[str] | None = None,
    ax: Axes | Sequence[Axes] | None = None,
    show: bool | None = None,
) -> np.ndarray:
    """Draw which maps were picked: a square's area is the share of raters who picked that map.

    Parameters
    ----------
    picks
        The table of picks that `tl.rater_agreement` takes.
    maps
        The maps that were shown, in the order of the rows. By default those that `picks` names.
    ax
        Axes for each diagram, row by row, or one to divide up. By default, a new figure's.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` is given.

    Returns
    -------
    The axes: a row for the best picks and one for the worst, and a column for each group.

    Examples
    --------
    >>> import pandas as pd
    >>> made_up = pd.DataFrame({"rater": [1, 2], "dataset": "a", "map": "X_umap", "pick": "best"})
    >>> embconf.pl.hinton(made_up, maps=["X_umap", "X_tsne"], show=False).shape
    (2, 1)
    """
    shares = vote_shares(count_votes(read_picks(picks), maps))
    groups, datasets, names = (shares.index.unique(level) for level in range(3))
    if len(groups) > MAX_GROUPS or max(len(datasets), len(names)) > MAX_NAMES:
        raise ValueError(
            f"`picks` has {len(groups)} groups, {len(datasets)} data sets and {len(names)} maps. "
            f"A figure holds {MAX_GROUPS} groups and {MAX_NAMES} of each other; pass a part."
        )
    size = 1.7 + 0.3 * len(datasets), 1.4 + 0.3 * len(names)
    panels = get_panels(ax, len(_COLOURS) * len(groups), len(groups), size)
    axes = np.array(panels, dtype=object).reshape(len(_COLOURS), -1)
    for row, (pick, colour) in zip(axes, _COLOURS.items(), strict=True):
        for panel, group in zip(row, groups, strict=True):
            share = shares.loc[group, pick]
            columns = datasets.get_indexer(share.index.get_level_values("dataset"))
            rows = names.get_indexer(share.index.get_level_values("map"))
            # A pale full square marks each map that was shown.
            for values, face in [(np.ones(len(share)), "#EEEEEE"), (share.to_numpy(), colour)]:
                panel.add_collection(_squares(columns, rows, _FULL * np.sqrt(values), face))
            _name_cells(panel, datasets, names)
            who = "" if list(groups) == [EVERYONE] else f"{shorten(group)}: "
            set_title(panel, f"{who}picked {pick}")
    finish(show, ax)
    return axes


def _squares(x: np.ndarray, y: np.ndarray, sides: np.ndarray, colour: str) -> PatchCollection:
    corners = zip(x - sides / 2, y - sides / 2, sides, strict=True)
    squares = [Rectangle((left, low), side, side) for left, low, side in corners]
    return PatchCollection(squares, facecolor=colour, linewidth=0)


def _name_cells(ax: Axes, datasets: pd.Index, names: pd.Index) -> None:
    name_rows(ax, [shorten(name) for name in names])
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", **as_text(SMALL_SIZE)}
    ax.set_xticks(range(len(datasets)), [shorten(name) for name in datasets], **slant)
    ax.set(xlim=(-0.6, len(datasets) - 0.4), aspect="equal", frame_on=False)
    ax.tick_params(length=0)
    ax.grid(False)
