"""Axes, colours and text, as all static figures use them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import ceil
from typing import Any

import matplotlib.pyplot as plt
import scanpy as sc
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

#: Okabe and Ito's colours, which stay apart under the common colour blindnesses.
BLUE, ORANGE, GREEN, VERMILION, SKY, PINK = (
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7",
)  # fmt: skip
FAINT, GREY = "#D4D4D4", "#666666"
#: Those, then Paul Tol's muted ones. No more can be told apart, so labels are numbered too.
PALETTE = (SKY, ORANGE, GREEN, PINK, BLUE, "#DDCC77", VERMILION, "#332288", "#999933", "#AA4499")

TITLE_SIZE, TEXT_SIZE, SMALL_SIZE = 10, 8, 7
_LEGEND_ROWS = 40
_MAX_LABELS = 1000
#: Matplotlib's own font lacks Chinese, Japanese and Korean; these ship with common systems.
_WIDE_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic",
)  # fmt: skip


def check_legible(n_labels: int, column: str | None) -> None:
    if n_labels > _MAX_LABELS:
        raise ValueError(
            f"`obs[{column!r}]` has {n_labels:,} labels, and a figure can name {_MAX_LABELS:,}. "
            "Use coarser labels, or plot a subset."
        )


def get_axes(ax: Axes | None, size: tuple[float, float]) -> Axes:
    """Return `ax`, or the axes of a new figure of `size` inches."""
    return plt.subplots(figsize=size, layout="constrained")[1] if ax is None else ax


def finish(show: bool | None, given: object) -> None:
    """Show the figure. By default that follows scanpy, unless the caller has `given` the axes."""
    if show or (show is None and given is None and sc.settings.autoshow):
        plt.show()


def as_text(size: float = TEXT_SIZE) -> dict[str, Any]:
    """Return the text properties under which users' words are drawn as they are written."""
    family = [*plt.rcParams["font.family"], *_installed_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontsize": size, "fontfamily": family}


@cache
def _installed_wide_fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [name for name in _WIDE_FONTS if name in installed]


def set_title(ax: Axes, title: str, notes: Sequence[str] = ()) -> None:
    """Title the axes, with each note on a smaller line below."""
    ax.set_title(title, pad=6 + 1.25 * SMALL_SIZE * len(notes), **as_text(TITLE_SIZE))
    if notes:
        ax.annotate(
            "\n".join(notes),
            (0.5, 1),
            xytext=(0, 3),
            xycoords="axes fraction",
            textcoords="offset points",
            ha="center",
            va="bottom",
            color=GREY,
            **as_text(SMALL_SIZE),
        )


def style_chart(ax: Axes, xlabel: str, ylabel: str = "") -> None:
    ax.set_xlabel(xlabel, **as_text())
    ax.set_ylabel(ylabel, **as_text())
    ax.tick_params(labelsize=TEXT_SIZE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(False)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """Write one name for each of the rows 0, 1, ... from the top down."""
    ax.set_yticks(range(len(names)), names, **as_text(SMALL_SIZE))
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def rows_height(n_rows: int) -> float:
    """Return the height in inches at which the names of this many rows do not overlap."""
    return 1.2 + n_rows * (0.22 if n_rows <= 25 else 0.125)


def dot(colour: Any, **style: Any) -> Line2D:
    """Return a legend handle."""
    return Line2D([], [], **{"marker": "o", "linestyle": "", "color": colour, "ms": 5, **style})


def add_legend(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], **placement: Any
) -> Legend:
    """Add a legend, by default to the right of the axes, in as many columns as it needs."""
    placement = placement or {
        "loc": "upper left",
        "bbox_to_anchor": (1, 1),
        "ncols": max(1, ceil(len(names) / _LEGEND_ROWS)),
    }
    # Names are set afterwards, since Matplotlib drops those that start with an underscore.
    legend = ax.legend(
        handles,
        [" "] * len(names),
        frameon=False,
        fontsize=SMALL_SIZE,
        handletextpad=0.4,
        columnspacing=1,
        labelspacing=0.4,
        **placement,
    )
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **as_text(SMALL_SIZE))
    return legend


def make_room(ax: Axes, legend: Legend) -> None:
    """Enlarge a figure of our own by the legend at its side, so that the map keeps its size."""
    figure: Any = ax.figure
    width, height = legend.get_window_extent().size / figure.dpi
    side = max(figure.get_figheight(), height + 0.9)
    figure.set_size_inches(side * figure.get_figwidth() / figure.get_figheight() + width, side)


def add_colorbar(ax: Axes | Sequence[Axes], drawn: Any, label: str = "", **style: Any) -> None:
    bar = drawn.figure.colorbar(drawn, ax=ax, shrink=0.6, aspect=25, pad=0.03, **style)
    bar.minorticks_off()
    bar.ax.tick_params(labelsize=TEXT_SIZE)
    bar.set_label(label, **as_text())


def legend_below(
    ax: Axes, handles: Sequence[Artist], names: Sequence[str], ncols: int = 3, below: float = 0.05
) -> None:
    add_legend(ax, handles, names, loc="upper center", bbox_to_anchor=(0.5, -below), ncols=ncols)
