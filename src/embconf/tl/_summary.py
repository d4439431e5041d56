from __future__ import annotations

import html
import textwrap
from typing import TYPE_CHECKING

import pandas as pd

from embconf.io import log
from embconf.io.columns import read_labels
from embconf.io.results import has_results, read_results
from embconf.report.findings import Findings
from embconf.report.words.methods import methods
from embconf.report.words.verdict import verdict
from embconf.tl._confidence import confidence

if TYPE_CHECKING:
    from anndata import AnnData


class Summary(pd.DataFrame):
    """A table that shows its verdict above it. Whatever is derived from it is a plain one."""

    def __repr__(self) -> str:
        table = self.round(2).to_string(max_rows=60, line_width=100, na_rep="")
        return f"{textwrap.fill(self.attrs.get('verdict', ''), 100)}\n\n{table}"

    def _repr_html_(self) -> str:
        # Without the class, a notebook would read text between dollar signs as a formula.
        text = html.escape(self.attrs.get("verdict", ""))
        table = self.round(2)._repr_html_()
        return f'<div class="tex2jax_ignore mathjax_ignore"><p>{text}</p>{table}</div>'


def summary(
    adata: AnnData,
    groupby: str | None = None,
    *,
    batch_key: str | None = None,
    key: str = "confidence",
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Say whether the map is sound, what on it to distrust and why, and what to do next.

    It runs `tl.confidence` if the map has no scores yet, then `tl.islands` and `tl.distortion`,
    and stores their results. It includes those of `tl.stability` where they are stored.

    Parameters
    ----------
    adata
        Annotated data with a map in `obsm`.
    groupby
        A column of `obs` with cell types or clusters. By default the labels that the cells were
        scored with, else the map's islands.
    batch_key
        A column of `obs` with batches, samples or donors.
    key
        The `key_added` of the scores.
    n_jobs
        Number of threads. `None` uses every core.

    Returns
    -------
    A row for each group, the least trusted first. It shows `attrs["verdict"]` above it, and
    `attrs["methods"]` is a paragraph for a paper.

    `n_cells`, `confidence`
        Its size, and its mean confidence.
    `doubtful`, `misplaced`, `mixed`
        The share of its cells in doubt for any reason, and for each of these two.
    `island`, `island_verdict`, `batch`
        The island that holds most of it, and what `tl.islands` says of that.
    `size_ratio`, `nearest_in_data`, `nearest_on_map`, `concern`
        As in `tl.distortion`.
    `stability`, `novel`
        Its mean stability, where that is stored; of a query, its share of novel cells.

    Examples
    --------
    >>> table = embconf.tl.summary(adata, "bulk_labels")
    >>> print(table.attrs["verdict"])
    The UMAP is sound: it misplaces ...
    """
    for column in filter(None, (groupby, batch_key)):
        read_labels(adata, column)  # A mistake must show before anything is written.
    if not has_results(adata, key):
        confidence(adata, groupby, key_added=key, n_jobs=n_jobs)
    results = read_results(adata, key)
    with log.running(n_jobs):
        findings = Findings(results, groupby, batch_key, genes=True)
        table = Summary(findings.table)
        table.attrs = {"verdict": " ".join(verdict(findings)), "methods": methods(findings)}
    # After a filter, the stored islands are the only true ones, and must not be numbered anew.
    if not results.was_filtered:
        found = {"islands": findings.islands, "distortion": findings.distortion}
        findings.shapes.store({tool: each for tool, each in found.items() if each is not None})
    return table
