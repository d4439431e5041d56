"""The scores and the errors that a figure of accuracy compares."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embconf.io.other_scores import OtherScores
from embconf.io.results import Results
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
    scores = OtherScores.of(results, others)
    return _named(scores, scores.values), _notes(scores)


def read_judged(results: Results, others: Sequence[str], min_label_size: int) -> Judged:
    flags, scores = results.values("erroneous"), OtherScores.of(results, others)
    notes, judged = _notes(scores), results.judged(min_label_size)
    if left_out := np.count_nonzero(~np.isnan(flags) & ~judged):
        notes.append(f"Without {left_out:,} cells of labels under {min_label_size} cells")
    return Judged(_named(scores, scores.of_judged(judged)), flags[judged] == 1, notes)


def _named(scores: OtherScores, values: dict[str, np.ndarray]) -> list[tuple[str, np.ndarray]]:
    models = {key: f" ({each.params['model']})" for key, each in scores.results.items()}
    names = [shorten(key + models.get(key, "")) for key in values]
    return list(zip([*names[:-1], "NPR"], values.values(), strict=True))


def _notes(scores: OtherScores) -> list[str]:
    first, *others = scores.results.values()
    for other in others:
        if not np.array_equal(other.coordinates, first.coordinates, equal_nan=True):
            raise ValueError(
                f"The scores under {other.key!r} and {first.key!r} are of different maps. "
                "Draw one figure for each."
            )
    return in_sample_notes(scores.results.values()) + result_notes(first)
