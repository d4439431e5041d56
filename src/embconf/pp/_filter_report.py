"""What a cut costs, as plain data for `uns` and in words for the log."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from embconf.io import log
from embconf.io.results import Results
from embconf.io.shapes import Shapes
from embconf.pp._cut_costs import depth_bias, losses, thinned_links
from embconf.pp._depth import read_depth

_MAX_LOGGED_GROUPS, _MAX_LOGGED_LINKS = 30, 3


def cut_report(
    results: Results, groups: pd.Categorical | None, removed: np.ndarray
) -> dict[str, Any]:
    report: dict[str, Any] = {"n_cells": len(removed), "n_removed": int(removed.sum())}
    labels = None if results.label_key is None else results.labels()
    for name, values in {"labels": labels, "groups": groups}.items():
        if values is not None:
            report[name] = losses(values, removed)
    # People drop `obsp` to save space, and the cut itself does not need it.
    if all(f"{results.key}_{side}_neighbors" in results.adata.obsp for side in ("data", "map")):
        linked = next((values for values in (labels, groups) if values is not None), None)
        if linked is None:
            shapes = Shapes(results)
            linked = shapes.of_all(shapes.named_islands())
        report["links"] = thinned_links(results.graph("data"), linked, removed)
    if found := read_depth(results.adata):
        source, depth = found
        scored = results.scored
        if bias := depth_bias(depth[scored], removed[scored]):
            report["depth"] = {"source": source, **bias}
    return report


def log_report(report: dict[str, Any], *, falls_short: bool) -> None:
    log.info(f"the cut takes {report['n_removed']:,} of {report['n_cells']:,} cells")
    if report["n_spared"]:
        (log.warning if falls_short else log.info)(
            f"{report['n_spared']:,} low-scoring cell(s) kept, since they are rare or their "
            f"group would lose more than {report['params']['max_loss']:.0%}. "
            "`max_loss=1` lifts that cap."
        )
    for name, what in {"labels": "label", "groups": "group"}.items():
        if name in report:
            log.info(f"    loss per {what}, the hardest hit first:")
            for row in report[name].head(_MAX_LOGGED_GROUPS).itertuples():
                log.info(f"        {row.Index}: {row.n_removed} of {row.n_cells} ({row.loss:.0%})")
    if "links" in report:
        for link in report["links"].query("loss > 0").head(_MAX_LOGGED_LINKS).itertuples():
            log.info(
                f"    it thins the link between {link.group_a!r} and {link.group_b!r} "
                f"by {link.loss:.0%} ({link.n_removed} of {link.n_links} neighbour links)"
            )
    if "depth" in report:
        _log_depth(report["depth"])
    elif report["n_removed"]:
        log.info("    sequencing depth was not checked; `obs['total_counts']` would allow it")


def _log_depth(depth: dict[str, Any]) -> None:
    medians = (
        f"the median of {depth['source']} is {depth['median_removed']:,.6g} in removed cells "
        f"and {depth['median_kept']:,.6g} in kept ones"
    )
    if depth["follows_depth"]:
        log.warning(f"The cut follows sequencing depth: {medians}.")
    else:
        log.info(f"    it does not clearly follow sequencing depth: {medians}")
