from __future__ import annotations

from dataclasses import replace
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np

from embconf.cells.filter_cap import MAX_LOSS, standing
from embconf.io.columns import read_labels
from embconf.io.modalities import modalities
from embconf.io.results import read_results, stored_form
from embconf.pp._filter_report import cut_report, log_report

if TYPE_CHECKING:
    from anndata import AnnData


def filter_cells(
    adata: AnnData,
    *,
    min_confidence: float | None = None,
    drop_fraction: float | None = None,
    groupby: str | None = None,
    max_loss: float = MAX_LOSS,
    key: str = "confidence",
    inplace: bool = True,
) -> np.ndarray | None:
    """Remove the cells whose place on the map is least certain, and report what that costs.

    Use it for a figure, not ahead of clustering, trajectories or abundance tests: the lowest
    cells are often the bridges between populations. Cells without a score always stay. Equal
    scores are ranked by NPR, then by cell name.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored.
    min_confidence
        Remove the cells that score below this. Pass either this or `drop_fraction`.
    drop_fraction
        Remove this share of the scored cells: the lowest that `max_loss` allows.
    groupby
        A column of `obs`, such as a sample or a cell type. `drop_fraction` is taken within each
        group, and the loss is reported for each.
    max_loss
        No label loses more than this share of its scored cells, even over several cuts; it keeps
        its better ones, and `rare` cells stay. Where there are no labels, this holds for each
        small group of most alike cells in the data, and for the groups of `groupby`.
        1 gives a plain cut.
    key
        The `key_added` of the scores.
    inplace
        Subset `adata`. If `False`, leave it as it is and return a mask.

    Returns
    -------
    With `inplace=False`, the mask of the cells kept. Otherwise `None`; `adata` is subset, and
    the report, which is also logged, is in `uns["confidence"]["filter"]`:

    `params`, `n_cells`, `n_removed`, `n_spared`
        The arguments, the cells before the cut, those removed, and those that `max_loss` saved.
    `labels`, `groups`
        The loss of each label, and of each group of `groupby`.
    `links`
        The share of data neighbour links lost between two labels, the most thinned first.
        Without labels, between the groups, or else between the map's islands.
    `depth`
        Whether the cut follows sequencing depth, if a usual column of `obs` or counts are there.

    Examples
    --------
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> embconf.pp.filter_cells(adata, drop_fraction=0.1)
    >>> adata.n_obs
    630
    """
    criteria = {"min_confidence": min_confidence, "drop_fraction": drop_fraction}
    params = {name: value for name, value in criteria.items() if value is not None}
    if len(params) != 1:
        raise ValueError("Pass exactly one of `min_confidence` and `drop_fraction`.")
    (level,) = params.values()
    params["max_loss"] = max_loss
    for name, value in params.items():
        if not isinstance(value, Real) or not 0 <= float(value) <= 1:
            raise ValueError(f"`{name}` is {value!r}. Pass a number from 0 to 1.")
    results = read_results(adata, key)
    if inplace and (adata.isbacked or modalities(adata)):
        raise ValueError(
            "A backed AnnData or a MuData cannot be subset in place. Get the mask with "
            "`inplace=False`, and take `adata[mask]`."
        )
    groups = None if groupby is None else read_labels(adata, groupby)
    within, cap = (
        np.full(adata.n_obs, -1) if groups is None else groups.codes,
        results.cap(max_loss),
    )
    in_groups = standing(
        cap.order, within if results.label_key is None else np.full(adata.n_obs, -1)
    )
    if min_confidence is None:
        removed, plain = (cap.lowest(level, limit, within) for limit in (max_loss, 1))
        # Within a group a fraction is its loss, so only a large one can pass the group's cap.
        removed &= (in_groups <= np.float32(max_loss)) | (level < max_loss)
    else:
        cap = replace(cap, standing=np.maximum(cap.standing, in_groups))
        # In float32, as `obs["confidence"] < min_confidence` compares them.
        plain = results.values("confidence").astype(np.float32) < np.float32(level)
        removed = plain & cap.allows(max_loss)
    if inplace and removed.all():
        raise ValueError(
            f"This cut would remove all {adata.n_obs} cells, whose highest score is "
            f"{results.values('confidence').max(initial=0):.2f}. Choose a milder one."
        )
    report = cut_report(results, groups, removed)
    report["n_spared"] = int((plain & ~removed).sum())
    report["params"] = {name: float(value) for name, value in params.items()}
    if groupby is not None:
        report["params"]["groupby"] = groupby
    log_report(report, falls_short=removed.sum() < plain.sum())
    if not inplace:
        return ~removed
    # anndata has no public way to subset in place; scanpy's own filters call this one.
    adata._inplace_subset_obs(~removed)
    if max_loss < 1:
        adata.obsm[f"{key}_cap"] = stored_form(cap)[~removed]
    adata.uns[key] = {**adata.uns[key], "filter": report}
    return None
