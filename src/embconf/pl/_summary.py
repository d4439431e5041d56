from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from embconf.io import log
from embconf.io.results import read_results
from embconf.pl import _canvas as canvas
from embconf.pl import _map as maps
from embconf.pl._distortion import STRETCH_TICKS, draw_stretch
from embconf.pl._islands import draw_verdicts
from embconf.pl._labels import draw_labels, label_colours, tags_and_names
from embconf.pl._reasons import REASON_STYLES, draw_reasons
from embconf.pl._sheet import HEIGHT, MARGIN, WIDTH, Sheet, height_of, wrapped
from embconf.report.findings import Findings
from embconf.report.shapes import earlier_column
from embconf.report.words.cells import TERMS
from embconf.report.words.methods import methods
from embconf.report.words.phrases import map_name, shorten
from embconf.report.words.verdict import verdict
from embconf.runtime import atomic_path

if TYPE_CHECKING:
    from anndata import AnnData

_MAX_ROWS, _ROW, _MAX_ISLANDS = 25, 0.115, 25
#: A map's least and greatest side, and the room for its title above and its legend below.
_SIDES, _ABOVE, _BELOW = (1.8, 2.25), 0.2, 0.5
_CAPTION_SIZE = 6
#: For each column: its heading, where it starts or for numbers ends, and its format.
_COLUMNS = {
    "n_cells": ("Cells", 2.95, "{:,}"),
    "confidence": ("Score", 3.35, "{:.2f}"),
    "doubtful": ("Doubtful", 3.9, "{:.0%}"),
    "misplaced": ("Misplaced", 4.5, "{:.0%}"),
    "mixed": ("Mixed", 4.9, "{:.0%}"),
    "size_ratio": ("Size", 5.22, "{:.2f}"),
    "novel": ("Novel", 5.35, "{:.0%}"),
    "island": ("Main island", 5.35, ""),
    "nearest_in_data": ("Most like", 6.55, ""),
}


def summary(
    adata: AnnData,
    groupby: str | None = None,
    *,
    batch_key: str | None = None,
    key: str = "confidence",
    save: str | os.PathLike[str] | None = None,
    ax: Axes | None = None,
    show: bool | None = None,
) -> Any:
    """Draw one A4 page for a supplement: the verdict, the maps, the table and a caption.

    The table lists the least trusted groups, up to 25. `adata` is not changed.

    Parameters
    ----------
    adata
        Annotated data that `tl.summary`, `tl.confidence` or `tl.query` scored.
    groupby, batch_key
        As in `tl.summary`. By default those of its last call, or of `tl.islands`.
    key
        The `key_added` of the scores.
    save
        Write the page to this file, such as `"report.pdf"`.
    ax
        Axes whose place the page takes. By default, a new figure.
    show
        Whether to show the figure. By default as scanpy does, unless `ax` or `save` is given.

    Returns
    -------
    The figure.

    Examples
    --------
    >>> table = embconf.tl.summary(adata, "bulk_labels")
    >>> figure = embconf.pl.summary(adata, save="report.pdf")
    """
    results = read_results(adata, key)
    groupby = groupby or earlier_column(results, "label_key")
    with log.running(None):
        figure = draw_sheet(Findings(results, groupby, batch_key), ax)
    if save is not None:
        with atomic_path(save) as scratch:
            figure.savefig(scratch, format=Path(save).suffix[1:] or "pdf")
    canvas.finish(show, ax or save)
    return figure


def draw_sheet(findings: Findings, ax: Axes | None = None) -> Any:
    sentences, table, paragraph = verdict(findings), findings.table, methods(findings)
    sheet = Sheet(ax)
    sheet.paragraph(f"How far to trust this {map_name(findings.results)}", 12, weight="bold")
    sheet.paragraph(" ".join(sentences), 7)
    panels = _panels(findings)
    caption = f"{_caption(findings, panels)} Methods: {paragraph}"
    n_rows_of_maps = -(-len(panels) // 3)
    room = HEIGHT - MARGIN - sheet.top - n_rows_of_maps * (_ABOVE + _BELOW) - 3 * _ROW
    room -= height_of(wrapped(caption, _CAPTION_SIZE), _CAPTION_SIZE)
    side = np.clip((room - min(len(table), _MAX_ROWS) * _ROW) / n_rows_of_maps, *_SIDES)
    shown = table.head(int(np.clip((room - n_rows_of_maps * side) / _ROW + 0.01, 3, _MAX_ROWS)))
    groups = findings.groups.reorder_categories(table.index.rename(None))
    _draw_maps(sheet, findings, panels, side, groups, len(shown))
    sheet.top += n_rows_of_maps * (_ABOVE + side + _BELOW)
    _draw_table(sheet, shown, groups)
    sheet.paragraph(caption, _CAPTION_SIZE)
    return sheet.ax.figure


def _panels(findings: Findings) -> list[str]:
    there = {
        "groups": True,
        "score": True,
        "reason": True,
        "island": findings.islands is not None,
        "stretch": findings.distortion is not None,
        "stability": findings.stability is not None,
        "novelty": findings.results.reference is not None,
    }
    return [name for name, is_there in there.items() if is_there]


def _caption(findings: Findings, panels: list[str]) -> str:
    terms = TERMS | {"groups": "Numbered as in the table."}
    parts = [f"({'abcdef'[n]}) {name.title()}. {terms[name]}" for n, name in enumerate(panels)]
    size = "Size is a group's width as drawn over its spread in the data; 1 is usual for this map."
    return " ".join([*parts, *[size] * (findings.distortion is not None)])


def _draw_maps(
    sheet: Sheet,
    findings: Findings,
    panels: list[str],
    side: float,
    groups: pd.Categorical,
    n_tags: int,
) -> None:
    results, step = findings.results, (WIDTH - 2 * MARGIN - max(_SIDES)) / 2
    points = np.where(results.scored[:, None], maps.plane(results.coordinates), np.nan)
    scale = (side / maps.MAP_SIZE[0]) ** 1.5
    size = scale * maps.point_size(int(results.scored.sum()))
    for number, name in enumerate(panels):
        left = MARGIN + number % 3 * step
        top = sheet.top + number // 3 * (_ABOVE + side + _BELOW) + _ABOVE
        ax = sheet.panel(left, top, side, side)
        sheet.text(left, top - 0.15, f"{'abcdef'[number]}  {name.title()}", 8, weight="bold")
        if name == "groups":
            draw_labels(ax, points, groups, size, max_tags=n_tags)
        elif name == "reason":
            why = findings.reasons.set_categories(list(REASON_STYLES))
            canvas.legend_below(ax, *draw_reasons(ax, results, points, why, size), 2, below=-0.01)
        elif name == "island" and (islands := findings.islands) is not None:
            legend = draw_verdicts(ax, points, islands.table, islands.field, size, _MAX_ISLANDS)
            canvas.legend_below(ax, *legend, 2, below=-0.01)
        else:
            bar = sheet.panel(left + 0.4, top + side + 0.06, side - 0.8, 0.07)
            _draw_numbers(ax, bar, findings, name, points, size)
        maps.frame_scored(ax, results, scale=scale)
        ax.set(xlabel="", ylabel="")


def _draw_numbers(
    ax: Axes, bar: Axes, findings: Findings, name: str, points: np.ndarray, size: float
) -> None:
    if name == "stretch" and findings.distortion is not None:
        drawn, ticks = draw_stretch(ax, points, findings.distortion.field, size), STRETCH_TICKS
    else:
        if name == "stability" and findings.stability is not None:
            values = np.asarray(findings.stability.field, dtype=float)
        else:
            values = findings.results.values("confidence" if name == "score" else name)
        drawn, ticks = (
            maps.draw_scores(ax, points, values, size=size, lowest_on_top=name != "novelty"),
            {},
        )
    bar.figure.colorbar(drawn, cax=bar, orientation="horizontal", **ticks).minorticks_off()
    bar.tick_params(labelsize=_CAPTION_SIZE, length=2, pad=1)


def _draw_table(sheet: Sheet, table: pd.DataFrame, groups: pd.Categorical) -> None:
    if "island" in table:
        table = table.assign(
            island=table["island"].str[7:] + ", " + table["island_verdict"].astype(str)
        )
    tops, size = sheet.top + _ROW * np.arange(len(table) + 2), _CAPTION_SIZE
    tags, colours = tags_and_names(groups)[0], label_colours(groups)[: len(table)]
    sheet.ax.scatter(np.full(len(table), MARGIN + 0.03), tops[1:-1] + 0.04, s=14, c=colours, lw=0)
    sheet.text(MARGIN + 0.35, tops[0], "Group", size, weight="bold")
    for top, tag, name in zip(tops[1:-1], tags, table.index, strict=False):
        sheet.text(MARGIN + 0.1, top, tag * (tag != name), size)
        sheet.text(MARGIN + 0.35, top, shorten(name, 32), size)
    for column, (heading, edge, form) in _COLUMNS.items():
        if column in table:
            align = "right" if form else "left"
            sheet.text(edge, tops[0], heading, size, weight="bold", ha=align)
            for top, value in zip(tops[1:], table[column], strict=False):
                text = form.format(value) if form else shorten(value, 24)
                sheet.text(edge, top, "" if pd.isna(value) else text, size, ha=align)
    sheet.ax.plot((MARGIN, WIDTH - MARGIN), [tops[1] - 0.02] * 2, color=canvas.GREY, lw=0.5)
    if n_more := len(groups.categories) - len(table):
        sheet.text(MARGIN + 0.35, tops[-1], f"and {n_more:,} more groups, with less doubt", size)
    sheet.top = tops[-1] + _ROW * (1 + bool(n_more))
