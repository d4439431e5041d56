"""What `tl.redraw` changed."""

from __future__ import annotations

import pandas as pd

#: Those by which a redrawn map is judged. Confidence would favour it.
MEASURES = {
    "global_correlation": "correlation of distances",
    "trustworthiness": "trustworthiness",
    "continuity": "continuity",
    "npr": "share of neighbours kept",
    "false_splits": "false splits",
    "false_contacts": "false contacts",
}


def describe_change(measures: pd.DataFrame) -> list[str]:
    """Say what `tl.redraw` made better and what worse."""
    if "before" not in measures:
        return [", ".join(f"{MEASURES[n]} {v:.3g}" for n, v in measures["after"].items()) + "."]
    sides: dict[str, list[str]] = {"Better": [], "Worse": [], "The same": []}
    for name, before, after in measures[["before", "after"]].round(3).itertuples():
        gain = before - after if name.startswith("false") else after - before
        side = "Better" if gain > 0 else "Worse" if gain < 0 else "The same"
        sides[side].append(f"{MEASURES[name]} {before:g} to {after:g}")
    return [f"{side}: {'; '.join(found)}." for side, found in sides.items() if found]
