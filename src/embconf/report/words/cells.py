"""Sentences on single cells, and on how many have each fault."""

from __future__ import annotations

import numpy as np
import pandas as pd

from embconf.report.words.phrases import N_NAMED, share_of_cells

#: For each reason, a few words for a count and a sentence for one cell.
REASONS = {
    "novel": (
        "new to the reference",
        "the reference has nothing like it, so its place says little.",
    ),
    "misplaced": (
        "the map is at fault",
        "it does not lie where the data puts it, so the map is at fault.",
    ),
    "label_conflict": (
        "the label may be wrong",
        "it lies wholly among one other type, in the data too, so its label may be wrong.",
    ),
    "mixed": (
        "unclear in the data too",
        "it lies between groups in the data too, wherever the map put it.",
    ),
    "borderline": ("too close to call", "whether it is well placed is too close to call."),
    "rare": (
        "few of their kind",
        "its label has too few cells to fill a neighbourhood, so its score says little.",
    ),
    "ok": ("no fault found", "no fault was found with its place on the map."),
}
#: What each per-cell number means.
TERMS = {
    "score": "From 0 to 1: high where the cells around it on the map are likely of its own kind.",
    "NPR": "The share of its most similar cells that are also its neighbours on the map.",
    "reason": "Why a cell is in doubt.",
    "island": "Cells with empty space around them, coloured by whether the data has a gap there.",
    "stretch": "How far the map spreads the cells here, against the data. 1 is usual for this map.",
    "stability": "The share of its neighbours that stay near it when the map is drawn again.",
    "novelty": "From 0.5 up, the reference has nothing like the cell.",
}
_NEARLY_ALL = 0.8
_SENTENCES = {
    "misplaced": "the map misplaced {cells}",
    "mixed": "{cells} lie between groups in the data too, so no map could place them better",
    "label_conflict": "{cells} lie wholly among one other type, so their label may be wrong",
}
FOREIGN = "The reference is unlike most of these cells, so their places say little"
OFFSETS = {
    "shifted": "The whole query is shifted, as a batch is; cells were judged without that shift",
    "unlike": "The whole query is unlike the reference, so no cell is ok: integrate the two first",
}


def describe_reasons(reason: pd.Categorical, labels: pd.Categorical | None) -> list[str]:
    """Say how many cells have each plain fault, and which types have the largest shares."""
    scored, lines = reason.codes >= 0, []
    for name, sentence in _SENTENCES.items():
        affected = np.asarray(reason == name)[scored]
        if name == "label_conflict" and labels is None:
            continue
        lines.append(sentence.format(cells=share_of_cells(affected.sum(), len(affected))))
        if labels is not None and affected.any():
            by_type = pd.Series(affected).groupby(labels[scored], observed=True)
            counts = by_type.agg(["sum", "size", "mean"]).nlargest(N_NAMED, ["mean", "sum"])
            types = [f"{t!r} ({n} of {size})" for t, n, size, _ in counts.itertuples() if n]
            lines += [f"    most affected: {', '.join(types)}"] if types else []
    return lines


def describe_novel(reason: pd.Categorical) -> str:
    n_novel, n_cells = np.sum(reason == "novel"), np.sum(~reason.isna())
    sentence = f"The reference has nothing like {share_of_cells(n_novel, n_cells)}"
    if n_novel > _NEARLY_ALL * n_cells:
        sentence += ": with so few kinds of cell, a new type cannot be told from a batch effect"
    return f"{sentence}."
