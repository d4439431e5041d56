from __future__ import annotations

import os
from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING

import numpy as np

from embconf.io import log
from embconf.io.results import read_results
from embconf.pl._page.content import page_content
from embconf.pl._page.document import Page, build_page
from embconf.report.findings import Findings
from embconf.report.words.phrases import map_name

if TYPE_CHECKING:
    from anndata import AnnData


_MAX_CELLS = 100_000


def explore(
    adata: AnnData,
    *,
    color: str | Sequence[str] = (),
    batch_key: str | None = None,
    key: str = "confidence",
    title: str | None = None,
    max_cells: int = _MAX_CELLS,
    rng: int | np.random.Generator | None = 0,
    save: str | os.PathLike[str] | None = None,
) -> Page | None:
    """Make an interactive page that gives the verdict on a map, and the evidence cell by cell.

    The page is one HTML file that needs no network. It holds the map and any redrawn one, the
    cells' names, scores, labels and neighbours, and the columns in `color`;
    no other column, and no expression value.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` or `tl.query` scored.
    color
        Columns of `obs` to offer as colours, besides embconf's own and the label.
    batch_key
        As in `tl.summary`.
    key
        The `key_added` of the scores.
    title
        The page's heading.
    max_cells
        With more cells, draw a sample of this size that keeps the rare types and the doubtful
        cells. The summary and the slider still count all cells.
    rng
        Seeds that sample.
    save
        Write the page to this file, in place of returning it.

    Returns
    -------
    `None` with `save`. Otherwise the page, which a notebook shows when it is the last value of
    a cell. It has the text as `.html`, and `.save(path)`.

    Examples
    --------
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> embconf.pl.explore(adata, color=["phase", "n_genes"], save="report.html")
    """
    if not isinstance(max_cells, Integral) or max_cells < 1:
        raise ValueError(f"`max_cells` is {max_cells!r}. Pass a whole number above 0.")
    if save is not None and not isinstance(save, str | os.PathLike):
        raise TypeError(f"`save` is {save!r}. Pass a file's path, such as 'report.html'.")
    results = read_results(adata, key)
    columns = [color] if isinstance(color, str) else list(color)
    with log.running(None):
        page = page_of(Findings(results, None, batch_key), columns, title, int(max_cells), rng)
    if save is None:
        return page
    page.save(save)
    return None


def page_of(
    findings: Findings,
    columns: Sequence[str] = (),
    title: str | None = None,
    max_cells: int = _MAX_CELLS,
    rng: int | np.random.Generator | None = 0,
) -> Page:
    content = page_content(findings, columns, max_cells, np.random.default_rng(rng))
    return build_page(title or f"How far to trust this {map_name(findings.results)}", content)
