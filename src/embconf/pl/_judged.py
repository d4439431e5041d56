"""The scores and the errors that a figure of accuracy compares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embconf.io.columns import obs_column
from embconf.io.results import Results, has_results, read_results
from embconf.report.words.notes import in_sample_notes, result_notes
from embconf.report.words.phrases import shorten


@dataclass(frozen=True)
class Judged:
    """Named scores of the judged cells, which of those are erroneous, and notes for the reader."""

    scores: list[tuple[str, np.ndarray]]
    erroneous: np.ndarray
    notes: list[str]


def named_scores(
    results: Results, others: Sequence[str]
) -> tuple[list[tuple[str, np.ndarray]], list[str]]:
    """Return the model's score, those in the columns `others` and NPR, and the notes on them."""
    adata = results.adata
    keys = [results.key, *([others] if isinstance(others, str) else others)]
    ours = {key: read_results(adata, key) for key in keys[1:] if has_results(adata, key)}
    for key, other in ours.items():
        if not np.array_equal(other.coordinates, results.coordinates, equal_nan=True):
            raise ValueError(
                f"The scores under {key!r} and {results.key!r} are of different maps. "
                "Draw one figure for each."
            )
    ours = {results.key: results, **ours}
    scores = []
    for key in keys:
        name = f"{key} ({ours[key].params['model']})" if key in ours else key
        scores.append((shorten(name), obs_column(adata, key).to_numpy(float, na_value=np.nan)))
    notes = in_sample_notes(ours.values()) + result_notes(results)
    return [*scores, ("NPR", results.values("npr"))], notes


def read_judged(results: Results, others: Sequence[str], min_label_size: int) -> Judged:
    flags = results.values("erroneous")
    scores, notes = named_scores(results, others)
    judged = results.judged(min_label_size)
    for name, values in scores:
        if np.isnan(values[judged]).any():
            raise ValueError(f"{name!r} is missing for some judged cells. Score them too.")
    if left_out := np.count_nonzero(~np.isnan(flags) & ~judged):
        notes.append(f"Without {left_out:,} cells of labels under {min_label_size} cells")
    return Judged([(name, values[judged]) for name, values in scores], flags[judged] == 1, notes)
