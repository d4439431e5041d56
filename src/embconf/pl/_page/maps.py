"""The maps that the page can show: the one that was scored, and any redrawn."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from embconf.io.maps import read_map, technique_name
from embconf.io.redrawn import redrawn_keys
from embconf.io.results import Results
from embconf.pl._map import drawing_order, middles, plane
from embconf.pl._page.points import Points
from embconf.report.words.phrases import map_name

#: A group with a smaller share of the cells would be hidden under its name.
_SMALL_BELOW = 0.03
_MAX_NAMED = 200


def page_maps(
    results: Results, points: Points, named: dict[str, pd.Categorical]
) -> list[dict[str, Any]]:
    """`named` holds the kinds of group whose names can stand on a map."""
    adata, maps = results.adata, {map_name(results): plane(results.coordinates)}
    under = np.empty((0, 2))
    if results.reference is not None:
        under = plane(results.reference["points"])
        under = under[drawing_order(under)]
    for key in () if results.reference else redrawn_keys(adata):
        xy, name = read_map(adata, key), technique_name(adata.uns[key]["params"]["technique"])
        if key != results.params["basis"] and np.isfinite(xy[points.rows]).all():
            maps[f"redrawn {name}" + f" ({key})" * (f"redrawn {name}" in maps)] = xy
    return [_map(name, xy, under, points, named) for name, xy in maps.items()]


def _map(
    name: str, xy: np.ndarray, under: np.ndarray, points: Points, named: dict[str, pd.Categorical]
) -> dict[str, Any]:
    """Centre and scale a map, so that float32 loses nothing visible."""
    shown = np.vstack([xy[points.rows], under])
    low, high = shown.min(axis=0), shown.max(axis=0)
    shown = ((shown - (low + high) / 2) / ((high - low).max() or 1)).astype(np.float32)
    own, under = np.split(shown, [len(points.rows)])
    drawn = own[: len(points.drawn)]
    return {
        "name": name,
        "x": own[:, 0],
        "y": own[:, 1],
        "reference": {"x": under[:, 0], "y": under[:, 1]},
        "extent": np.ptp(shown, axis=0).clip(0.01).tolist(),
        "places": {kind: _places(drawn, groups[points.drawn]) for kind, groups in named.items()},
    }


def _places(xy: np.ndarray, groups: pd.Categorical) -> list[dict[str, Any]]:
    """Return where to write each group's name, the largest group first."""
    codes, names = groups.codes, groups.categories
    at = middles(xy, codes, len(names)).tolist()
    shares = np.bincount(codes[codes >= 0], minlength=len(names)) / len(codes)
    return [
        {"name": names[code], "at": at[code], "small": bool(shares[code] < _SMALL_BELOW)}
        for code in np.argsort(-shares, kind="stable")[:_MAX_NAMED]
        if shares[code]
    ]
