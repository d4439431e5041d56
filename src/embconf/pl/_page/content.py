"""Everything that the page shows, and nothing else of the AnnData."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from embconf.io.results import Results
from embconf.io.shapes import Shapes
from embconf.io.spreadsheet import as_text
from embconf.pl._map import MAX_ON_TOP
from embconf.pl._page import colorings, summary, wording
from embconf.pl._page.cuts import THRESHOLDS, cuts
from embconf.pl._page.points import Points
from embconf.pl._page.sample import sample_weights

_DOUBTFUL = ("misplaced", "label_conflict", "mixed", "borderline")


def page_content(
    results: Results, columns: Sequence[str], max_cells: int, rng: np.random.Generator
) -> dict[str, Any]:
    """Return what the scripts know as `data`.

    Positions, and whatever cells can be selected by, are given for every point; the rest, for
    the drawn cells.
    """
    scores, names = results.values("confidence"), results.adata.obs_names
    order = results.order
    if len(order) == 0:
        raise ValueError("None of these cells has a score. Pass cells that were scored.")
    reasons = pd.Categorical(results.column("reason")).set_categories(list(wording.REASONS))
    labels = None if results.label_key is None else results.of_scored(results.labels())
    links = Shapes(results).links(results.label_key)

    # From here on, the doubtful cells come first, by reason and then by score.
    doubt = pd.Index(_DOUBTFUL).get_indexer(reasons[order]) % (len(_DOUBTFUL) + 1)
    order, n_doubtful = order[np.argsort(doubt, kind="stable")], (doubt < len(_DOUBTFUL)).sum()
    types = (links.groups if labels is None else labels).codes
    weights = np.zeros(len(scores), dtype=np.float32)
    weights[order] = sample_weights(np.arange(n_doubtful), types[order], max_cells, rng)
    points = Points.of(results, np.flatnonzero(weights))
    drawn, is_drawn = points.drawn, weights[order] > 0

    content = {
        "n_total": len(scores),
        "n_scored": len(order),
        "compared": wording.compared(results, len(order)),
        "methods": wording.methods(results),
        "notes": wording.notes(results, is_drawn, n_doubtful),
        "reason_counts": summary.reason_counts(reasons),
        "reason_meanings": [meaning for _, meaning in wording.REASONS.values()],
        "names": [str(name) for name in names[drawn]],
        "rows": drawn.astype(np.int32),
        "worst_first": points.numbers[order[is_drawn]],
        "max_on_top": MAX_ON_TOP,
        "weights": None if is_drawn.all() else weights[drawn],
        "thresholds": THRESHOLDS,
        "cuts": cuts(results, points.rows),
        "label_places": [] if labels is None else points.places(labels),
        "table": [] if labels is None else summary.label_table(labels, scores, reasons),
    }
    content |= (
        points.positions()
        | points.neighbors()
        | summary.suspect_links(links, points)
        | colorings.colorings(results, points, reasons, columns)
    )
    return content | _for_export(content)


def _for_export(content: dict[str, Any]) -> dict[str, Any]:
    """Mark the cells' names and the labels that need an apostrophe in a CSV file."""
    labels = [
        name for each in content["colorings"] if each.get("is_label") for name in each["names"]
    ]
    return {
        f"guarded_{what}": np.array([as_text(text) != text for text in texts], dtype=np.uint8)
        for what, texts in [("names", content["names"]), ("labels", labels)]
    }
