"""The columns that the map can be coloured by."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import is_color_like, to_hex, to_rgb

from embconf.io.columns import obs_column, read_labels
from embconf.io.results import Results
from embconf.io.spreadsheet import as_text
from embconf.pl import _canvas as canvas
from embconf.pl._islands import ISLAND_COLOURS
from embconf.pl._page.points import Points
from embconf.pl._reasons import REASON_STYLES
from embconf.report.findings import Findings
from embconf.report.words.cells import REASONS, TERMS

#: Viridis, without the yellow end that is lost on white.
_RAMP = mpl.colormaps["viridis"](np.linspace(0, 0.9, 17))
_DIVERGING = mpl.colormaps["coolwarm"](np.linspace(0, 1, 17))
#: Each further round through the palette is darker or paler.
_SHADES = (1.0, 0.6, 1.25)


def colorings(findings: Findings, points: Points, columns: Sequence[str]) -> dict[str, Any]:
    """Return the score, NPR and reason, in that order, then whatever else there is."""
    results, drawn, rows = findings.results, points.drawn, points.rows
    share = {"low": 0, "high": 1, "on_top": "lowest"}
    reasons = findings.reasons.set_categories(list(REASONS))
    found = [
        _numbers("score", results.values("confidence")[drawn]) | share,
        _numbers("NPR", results.values("npr")[drawn]) | share | {"column": "npr"},
        _categories("reason", reasons[rows], [REASON_STYLES[name][0] for name in REASONS]),
    ]
    if (islands := findings.islands) is not None:
        verdicts = islands.table["verdict"].reindex(np.asarray(islands.field)[rows]).array
        colors = [ISLAND_COLOURS[name] for name in verdicts.categories]
        found.append(_categories("island", verdicts, colors) | {"column": "island_verdict"})
    if (distortion := findings.distortion) is not None:
        scale = {"low": 0.25, "high": 4, "log": True, "colors": _hex(_DIVERGING)}
        found.append(_numbers("stretch", distortion.field[drawn]) | scale)
    if (stability := findings.stability) is not None:
        found.append(_numbers("stability", np.asarray(stability.field)[drawn]) | share)
    if results.reference is not None:
        found.append(
            _numbers("novelty", results.values("novelty")[drawn]) | share | {"on_top": "highest"}
        )
    found = [each | {"about": TERMS[each["name"]], "role": each["name"]} for each in found]
    if (label_key := findings.groupby) is not None:
        groups = _obs_categories(results, label_key, rows) | {"column": "label"}
        found.append(groups | {"role": "label"})
    else:
        palette = map(_default_color, range(len(findings.groups.categories)))
        groups = _categories("group", findings.groups[rows], palette)
        found += [groups] if "label_key" in (results.reference or ()) else []
    for name in dict.fromkeys(name for name in columns if name != label_key):
        column = obs_column(results.adata, name)
        if column.dtype.kind in "iuf":
            found.append(_numbers(name, column.to_numpy(dtype=np.float64, na_value=np.nan)[drawn]))
        else:
            canvas.check_legible(column[results.scored].nunique(), name)
            found.append(_obs_categories(results, name, rows))
    for each in found:
        each["column"] = as_text(each.get("column", each["name"]))
    return {
        "colorings": found,
        "groups": groups,
        "missing_color": "#b8bec8",
        "neighbor_color": "#e8177d",
    }


def _numbers(name: str, values: np.ndarray) -> dict[str, Any]:
    values = np.where(np.isfinite(values), values, np.nan).astype(np.float32)
    low, high = (float(np.nan_to_num(end.reduce(values))) for end in (np.fmin, np.fmax))
    return {"name": name, "values": values, "low": low, "high": high, "colors": _hex(_RAMP)}


def _obs_categories(results: Results, name: str, rows: np.ndarray) -> dict[str, Any]:
    """Colour a column as the user's scanpy plots do, if they have drawn it."""
    labels = results.of_scored(read_labels(results.adata, name))
    stored = results.adata.uns.get(f"{name}_colors", ())
    categories = pd.Categorical(obs_column(results.adata, name)).categories
    theirs = {str(c): rgb for c, rgb in zip(categories, stored, strict=False) if is_color_like(rgb)}
    colors = [theirs.get(label, _default_color(i)) for i, label in enumerate(labels.categories)]
    return _categories(name, labels[rows], colors)


def _default_color(number: int) -> np.ndarray:
    rounds, place = divmod(number, len(canvas.PALETTE))
    return (np.array(to_rgb(canvas.PALETTE[place])) * _SHADES[rounds % len(_SHADES)]).clip(0, 1)


def _categories(name: str, values: pd.Categorical, colors: Iterable[Any]) -> dict[str, Any]:
    return {
        "name": name,
        "codes": values.codes.astype(np.int32),
        "names": list(values.categories),
        "guarded": needs_guard(values.categories),
        "colors": _hex(colors),
    }


def needs_guard(texts: Iterable[str]) -> np.ndarray:
    """Mark the texts that need an apostrophe in a CSV file."""
    return np.array([as_text(text) != text for text in texts], dtype=np.uint8)


def _hex(colors: Iterable[Any]) -> list[str]:
    return [to_hex(color) for color in colors]
