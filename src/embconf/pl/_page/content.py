"""Everything that the page shows, and nothing else of the AnnData."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from embconf.cells.reasons import DOUBTFUL, MISPLACED_BELOW, WHOLLY
from embconf.pl._islands import SIDE_COLOURS
from embconf.pl._map import MAX_ON_TOP, REFERENCE
from embconf.pl._page import colorings, summary, wording
from embconf.pl._page.cuts import FRACTIONS, cuts
from embconf.pl._page.maps import page_maps
from embconf.pl._page.points import Points
from embconf.pl._page.sample import sample_weights
from embconf.report.findings import Findings
from embconf.report.words.cells import REASONS
from embconf.report.words.methods import methods
from embconf.report.words.verdict import verdict


def page_content(
    findings: Findings, columns: Sequence[str], max_cells: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Return what the scripts know as `data`.

    Positions, and whatever cells can be selected by, are given for every point; the rest, for
    the drawn cells.
    """
    results, groups = findings.results, findings.groups
    # The doubtful cells come first, by reason and then by score.
    doubt = pd.Index(DOUBTFUL).get_indexer(findings.reasons[results.order]) % (len(DOUBTFUL) + 1)
    order, n_doubtful = (
        results.order[np.argsort(doubt, kind="stable")],
        (doubt < len(DOUBTFUL)).sum(),
    )
    weights = np.zeros(len(groups), dtype=np.float32)
    weights[order] = sample_weights(np.arange(n_doubtful), groups.codes[order], max_cells, rng)
    points = Points.of(results, np.flatnonzero(weights))
    drawn, is_drawn = points.drawn, weights[order] > 0
    doubtful = points.numbers[results.order[doubt < len(DOUBTFUL)]]
    names = [str(name) for name in results.adata.obs_names[drawn]]
    named = {"groups": groups}
    named |= {} if findings.islands is None else {"islands": pd.Categorical(findings.islands.field)}
    named |= {} if findings.links is None else {"links": findings.links.groups}
    return {
        "n_scored": len(order),
        "compared": wording.compared(results, len(order)),
        "verdict": verdict(findings),
        "methods": methods(findings),
        "notes": wording.notes(results, is_drawn, n_doubtful),
        "reason_counts": summary.reason_counts(findings.reasons),
        "reason_meanings": [meaning for _, meaning in REASONS.values()],
        "wholly": WHOLLY,
        "low_score": MISPLACED_BELOW,
        "names": names,
        "guarded_names": colorings.needs_guard(names),
        "rows": drawn.astype(np.int32),
        "worst_first": points.numbers[order[is_drawn]],
        "doubtful": doubtful[(doubtful >= 0) & (doubtful < len(drawn))],
        "max_on_top": MAX_ON_TOP,
        "weights": None if is_drawn.all() else weights[drawn],
        "fractions": FRACTIONS,
        "cuts": cuts(results, points.rows, groups.codes),
        "maps": page_maps(results, points, named),
        "reference_color": REFERENCE,
        "side_colors": SIDE_COLOURS[:2],
        "is_query": results.reference is not None,
        "table": summary.group_table(findings),
        **points.neighbors(),
        **summary.islands(findings, points),
        **summary.suspect_links(findings, points),
        **colorings.colorings(findings, points, columns),
    }
