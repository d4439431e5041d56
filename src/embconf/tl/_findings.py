"""What the tools found, in words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from embconf.io.maps import technique_name
from embconf.neighbors.label_shares import MIN_LABEL_SIZE

_N_TYPES = 3
#: Sizes may be read up to this factor between groups, and distances from this correlation.
_TRUE_SIZES, _TRUE_DISTANCES = 1.5, 0.85
_ISLANDS = {
    "unsupported": "No gap in the data sets apart {}.",
    "unclear": "There are too few cells to tell for {}.",
}
#: Those by which a redrawn map is judged. Confidence would favour it.
MEASURES = {
    "global_correlation": "correlation of distances",
    "trustworthiness": "trustworthiness",
    "continuity": "continuity",
    "npr": "share of neighbours kept",
    "false_splits": "false splits",
    "false_contacts": "false contacts",
}
OFFSETS = {
    "shifted": "The whole query is shifted, as a batch is; cells were judged without that shift",
    "unlike": "The whole query is unlike the reference, so no cell is ok: integrate the two first",
}
_CONCERNS = {
    "too_large": "{name} is drawn too large.",
    "too_small": "{name} is drawn too small.",
    "false_neighbor": "{name} lies beside {nearest_on_map}, but is most like {nearest_in_data}.",
}
_SENTENCES = {
    "misplaced": "the map misplaced {cells}",
    "mixed": "{cells} lie between groups in the data too, so no map could place them better",
    "label_conflict": "{cells} lie wholly among one other type, so their label may be wrong",
}


def describe_reasons(reason: pd.Categorical, labels: pd.Categorical | None) -> list[str]:
    """Say how many cells have each plain fault, and which types have the largest shares."""
    scored, lines = reason.codes >= 0, []
    for name, sentence in _SENTENCES.items():
        affected = np.asarray(reason == name)[scored]
        if name == "label_conflict" and labels is None:
            continue
        lines.append(sentence.format(cells=_cells(affected.sum(), len(affected))))
        if labels is not None and affected.any():
            by_type = pd.Series(affected).groupby(labels[scored], observed=True)
            counts = by_type.agg(["sum", "size", "mean"]).nlargest(_N_TYPES, ["mean", "sum"])
            types = [f"{t!r} ({n} of {size})" for t, n, size, _ in counts.itertuples() if n]
            lines += [f"    most affected: {', '.join(types)}"] if types else []
    return lines


def listed(names: Iterable[object], most: int = _N_TYPES) -> str:
    """Return `a, b and c`, or `a, b, c and 4 more`."""
    first, *rest = map(str, names)
    words = [first, *rest[: most - 1], *([f"{len(rest) + 1 - most:,} more"] * (len(rest) >= most))]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def island_names(table: pd.DataFrame) -> list[str]:
    """Name islands of `tl.islands` with their size, and their label where they have one."""
    labels = table["label"].where(table["label_share"] > 0.5) if "label" in table else None
    kinds = [""] * len(table) if labels is None else ["" if pd.isna(x) else f"{x} " for x in labels]
    rows = zip(table.index, table["n_cells"], kinds, strict=True)
    return [f"{name} ({n_cells:,} {kind}cells)" for name, n_cells, kind in rows]


def describe_islands(table: pd.DataFrame) -> list[str]:
    if len(table) == 1:
        return ["The map is one island, so it shows no gap to test."]
    distinct = table["verdict"] == "distinct"
    sentences = [
        f"The data has a gap around {distinct.sum():,} of the map's {len(table):,} islands."
    ]
    groups = {sentence: table["verdict"] == name for name, sentence in _ISLANDS.items()}
    if "batch" in table:
        groups["One batch's share of a type that lies elsewhere too: {}."] = table["batch"].notna()
    return sentences + [
        sentence.format(listed(island_names(table[rows])))
        for sentence, rows in groups.items()
        if rows.any()
    ]


def describe_test(row: pd.Series) -> str:
    """Give the figures of one island's test."""
    if np.isnan(row["gap"]):
        return "Its cells, or those of its nearest, are all alike, so there is nothing to test."
    chance = "" if np.isnan(row["p_value"]) else f"p = {row['p_value']:.2g}"
    chance = "p < 0.001" if row["p_value"] < 0.001 else chance
    return ", ".join(filter(None, [f"Gap to {row['nearest']}: {row['gap']:.2f}", chance]))


def describe_concerns(table: pd.DataFrame) -> list[str]:
    """Name the most distorted groups of `tl.distortion`."""
    return [
        _CONCERNS[row["concern"]].format(name=name, **row)
        for name, row in table.dropna(subset="concern").head(_N_TYPES).iterrows()
    ]


def describe_sizes(table: pd.DataFrame, stretch: np.ndarray) -> str:
    ratios = table.loc[table["n_cells"] >= MIN_LABEL_SIZE, "size_ratio"].dropna()
    if len(ratios) > 1:
        factor = ratios.max() / ratios.min()
        what = f"{ratios.idxmax()} is drawn {factor:.1f} times as wide as {ratios.idxmin()}"
    else:
        factor = np.divide(*np.quantile(stretch, (0.9, 0.1)))
        what = f"some regions are drawn {factor:.1f} times as wide as others"
    if factor <= _TRUE_SIZES:
        return f"Sizes may be read: they follow the data's spread within a factor of {factor:.1f}."
    return f"Sizes may not be read: for the same spread in the data, {what}."


def describe_distances(table: pd.DataFrame, correlation: float) -> str:
    facts = f"they correlate at {correlation:.2f} with those in the data"
    if len(table) > 2:
        kept = (table["nearest_in_data"] == table["nearest_on_map"]).sum()
        facts += f", and {kept:,} of {len(table):,} groups lie beside their nearest"
    if correlation < _TRUE_DISTANCES or (table["concern"] == "false_neighbor").any():
        return f"Distances may not be read: {facts}."
    return f"Distances may be read, roughly: {facts}."


def describe_settings(technique: str, settings: Mapping[str, Any]) -> str:
    values = {n: f"{v:.3g}" if isinstance(v, float) else v for n, v in settings.items()}
    words = ", ".join(f"{name} {value}" for name, value in values.items())
    return technique_name(technique) + (f" ({words})" if words else "")


def describe_stability(table: pd.DataFrame, n_maps: int) -> str:
    fickle = table[table["comes_back"] < 0.5]
    if len(table) == 1:
        share = table["stability"].iloc[0]
        return f"On {n_maps} more maps, cells keep {share:.0%} of their neighbours near them."
    if fickle.empty:
        return f"Every island comes back on at least half of {n_maps} more maps."
    return f"On most of {n_maps} more maps, these do not lie apart: {listed(island_names(fickle))}."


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


def describe_novel(reason: pd.Categorical) -> str:
    n_novel, n_cells = np.sum(reason == "novel"), np.sum(~reason.isna())
    return f"The reference has nothing like {_cells(n_novel, n_cells)}."


def _cells(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} cells ({part / whole:.1%})"
