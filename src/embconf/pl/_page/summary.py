"""The page's counts, islands and links. They cover all cells, drawn or not."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from embconf.groups.island_table import evidence
from embconf.pl import _canvas as canvas
from embconf.pl._islands import ISLAND_COLOURS
from embconf.pl._page.points import Points
from embconf.report.findings import Findings
from embconf.report.words.cells import REASONS
from embconf.report.words.shapes import ISLANDS, describe_link, describe_test, island_names

_LINK_COLORS = {"false_split": "#7b3294", "false_contact": canvas.VERMILION}
#: A shattered map has thousands, and a few make the point.
_MAX_LINKS = 100


def reason_counts(reasons: pd.Categorical) -> list[dict[str, Any]]:
    counts = reasons.set_categories(list(REASONS)).value_counts()
    return [
        {"code": code, "cells": int(counts[name]), "gist": gist}
        for code, (name, (gist, _)) in enumerate(REASONS.items())
        if name not in {"novel", "rare", "label_conflict"} or counts[name]
    ]


def group_table(findings: Findings) -> list[dict[str, Any]]:
    counted = {name: findings.reasons == name for name in ("misplaced", "mixed", "borderline")}
    scores = findings.results.values("confidence")
    by_group = (
        pd.DataFrame({"score": scores, **counted})
        .assign(code=findings.groups.codes, cells=1)
        .dropna()
        .groupby("code")
    )
    return by_group.sum().assign(score=by_group["score"].mean()).reset_index().to_dict("records")


def islands(findings: Findings, points: Points) -> dict[str, Any]:
    """Return each island with its test, and each point's island."""
    if (found := findings.islands) is None:
        return {"islands": [], "island": None}
    table = found.table
    codes = pd.Categorical(found.field).set_categories(table.index).codes
    rows = zip(table.iterrows(), island_names(table), found.record["evidence"], strict=True)
    return {
        "island": codes[points.rows].astype(np.int32),
        "islands": [
            {
                "name": name,
                "title": title,
                "verdict": row["verdict"],
                "color": ISLAND_COLOURS[row["verdict"]],
                "meaning": ISLANDS[row["verdict"]].format("it") if len(table) > 1 else "",
                "test": describe_test(row) if len(table) > 1 else "There is no other island.",
                "nearest": int(table.index.get_indexer([row["nearest"]])[0]),
                "evidence": counts.ravel(),
            }
            for (name, row), title, counts in rows
        ],
    }


def suspect_links(findings: Findings, points: Points) -> dict[str, Any]:
    """Return each link with its two groups, the smaller first, and each point's group."""
    if (links := findings.links) is None:
        return {"links": [], "n_links": 0}
    codes, sizes = links.groups.codes, links.groups.value_counts()
    whole = findings.groups.value_counts()

    def size(name: str) -> str:
        owner = findings.groups[np.argmax(links.groups == name)]
        part = "" if whole[owner] == sizes[name] else f" of the {whole[owner]:,} in {owner}"
        return f"{sizes[name]:,} cells{part}"

    def described(link: Any) -> dict[str, Any]:
        names, gap = [link.group_a, link.group_b], links.gaps[link.Index]
        if link.n_cells_a > link.n_cells_b:
            names, gap = names[::-1], gap.reversed()
        return {
            "names": names,
            "sizes": [size(name) for name in names],
            "codes": links.groups.categories.get_indexer(names).tolist(),
            "name": f"{link.group_a} and {link.group_b}",
            "verdict": str(link.verdict).replace("_", " "),
            "meaning": describe_link(link),
            "color": _LINK_COLORS[str(link.verdict)],
            "evidence": evidence(gap).ravel(),
        }

    return {
        "link_group": codes[points.rows].astype(np.int32),
        "links": [described(link) for link in links.suspect.head(_MAX_LINKS).itertuples()],
        "n_links": len(links.suspect),
    }
