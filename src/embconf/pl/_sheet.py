"""A printed page, filled from the top. Lengths are in inches."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any
from unicodedata import east_asian_width

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embconf.pl._canvas import SMALL_SIZE, as_text

WIDTH, HEIGHT, MARGIN = 8.27, 11.69, 0.45
#: Of the font's size: the height of a line, and the width of a letter at most on average.
_LINE, _LETTER = 1.3, 0.54


class _Printable(Figure):
    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Embed real fonts, so that the text can be searched and edited."""
        with plt.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none"}):
            super().savefig(*args, **{"dpi": 300, **kwargs})


class Sheet:
    """An A4 page; or, given axes, their place in another figure."""

    def __init__(self, ax: Axes | None) -> None:
        if ax is None:
            ax = plt.figure(figsize=(WIDTH, HEIGHT), FigureClass=_Printable).add_axes((0, 0, 1, 1))
        ax.set(xlim=(0, WIDTH), ylim=(HEIGHT, 0))
        ax.set_axis_off()
        self.ax, self.top = ax, MARGIN

    def panel(self, left: float, top: float, width: float, height: float) -> Axes:
        figure = self.ax.figure
        to_figure = self.ax.transData + figure.transSubfigure.inverted()
        corner, opposite = to_figure.transform([(left, top + height), (left + width, top)])
        return figure.add_axes((*corner, *(opposite - corner)))

    def text(
        self, left: float, top: float, text: str, size: float = SMALL_SIZE, **style: Any
    ) -> None:
        """Write a line on its baseline, so that letters of any height line up."""
        self.ax.text(
            left, top + size / 90, text, **{"linespacing": _LINE - 0.05, **as_text(size), **style}
        )

    def paragraph(self, text: str, size: float, **style: Any) -> None:
        lines = wrapped(text, size)
        self.text(MARGIN, self.top - size / 90, "\n".join(lines), size, va="top", **style)
        self.top += height_of(lines, size)


def wrapped(text: str, size: float) -> list[str]:
    n_letters = (WIDTH - 2 * MARGIN) * 72 / (size * _LETTER)
    wide = sum(east_asian_width(letter) in "WF" for letter in text)
    return textwrap.wrap(text, int(n_letters / (1 + min(1, 4 * wide / len(text)))))


def height_of(lines: Sequence[str], size: float) -> float:
    return len(lines) * size * _LINE / 72 + 0.08
