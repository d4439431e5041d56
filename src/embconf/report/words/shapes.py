"""Sentences on islands, links, distortion and stability."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from embconf.arrays.labels import is_cluster_number
from embconf.neighbors.label_shares import MIN_LABEL_SIZE
from embconf.report.words.phrases import N_NAMED, group_name, listed

#: Sizes may be read up to this factor between groups, and distances from this correlation.
_TRUE_SIZES, _TRUE_DISTANCES = 1.5, 0.85
_NEARLY_ALL = 0.9
ISLANDS = {
    "distinct": "The data has a gap around {}.",
    "unsupported": "No gap in the data was found around {}.",
    "unclear": "The evidence is too weak to tell whether the data has a gap around {}.",
}
LINKS = {
    "false_split": "are drawn apart, but no gap was found between them in the data",
    "false_contact": "touch on the map, but next to no cells lie between them in the data",
}
_CONCERNS = {
    "too_large": "{} is drawn too large.",
    "too_small": "{} is drawn too small.",
    "false_neighbor": "{} lies beside {}, but is most like {}.",
}


def island_names(table: pd.DataFrame) -> list[str]:
    """Name islands of `tl.islands` with their size, and their label where they have one."""

    def cells(row: Any) -> str:
        share = getattr(row, "label_share", 0)
        if share >= _NEARLY_ALL:
            name = group_name(row.label)
            return f"cells of {name}" if is_cluster_number(row.label) else f"{name} cells"
        return f"cells, mostly {group_name(row.label)}" if share > 0.5 else "cells"

    return [f"{row.Index} ({row.n_cells:,} {cells(row)})" for row in table.itertuples()]


def describe_islands(table: pd.DataFrame) -> list[str]:
    if len(table) == 1:
        return ["The map is one island: it shows no gap, as for one population or a continuum."]
    counts = table["verdict"].value_counts()
    first = f"The data has a gap around {counts['distinct']:,} of the map's {len(table):,} islands"
    unclear = f", and for {counts['unclear']:,} the evidence is too weak to tell"
    groups = {ISLANDS["unsupported"]: table["verdict"] == "unsupported"}
    if "batch" in table:
        groups["One batch's share of a type that lies elsewhere too: {}."] = table["batch"].notna()
    return [f"{first}{unclear if counts['unclear'] else ''}."] + [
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
        _CONCERNS[row["concern"]].format(
            *map(group_name, (name, row["nearest_on_map"], row["nearest_in_data"]))
        )
        for name, row in table.dropna(subset="concern").head(N_NAMED).iterrows()
    ]


def describe_sizes(table: pd.DataFrame, stretch: np.ndarray) -> str:
    large = table[table["n_cells"] >= MIN_LABEL_SIZE].dropna(subset="size_ratio")
    ratios = large["size_ratio"]
    if len(large) > 1 and 2 * large["n_cells"].sum() > table["n_cells"].sum():
        factor = ratios.max() / ratios.min()
        widest, narrowest = group_name(ratios.idxmax()), group_name(ratios.idxmin())
        what = f"{widest} is drawn {factor:.1f} times as wide as {narrowest}"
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


def describe_stability(table: pd.DataFrame, n_maps: int) -> str:
    fickle = table[table["comes_back"] < 0.5]
    if len(table) == 1:
        share = table["stability"].iloc[0]
        return f"On {n_maps} more maps, cells keep {share:.0%} of their neighbours near them."
    if fickle.empty:
        return f"Every island comes back on at least half of {n_maps} more maps."
    return f"On most of {n_maps} more maps, these do not lie apart: {listed(island_names(fickle))}."


def describe_link(link: Any) -> str:
    return f"{group_name(link.group_a)} and {group_name(link.group_b)} {LINKS[str(link.verdict)]}."
