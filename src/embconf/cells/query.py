"""The fields of new cells that were projected onto a reference's map."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.arrays.matrix import Matrix
from embconf.arrays.order import content_order
from embconf.cells import fields, reasons
from embconf.cells.novelty import NOVEL_FROM, novelty
from embconf.cells.verdict import verdict_of
from embconf.core import ScoredMap
from embconf.core.chance import unrelated
from embconf.core.joined import joined
from embconf.models import Model
from embconf.neighbors import search

REASONS = (*reasons.REASONS, "novel")
#: A query that is unlike its reference as a whole keeps this share of its confidence.
_IF_UNLIKE = 0.5


class QueryScores(NamedTuple):
    """In the caller's order."""

    columns: dict[str, Any]
    features: np.ndarray
    #: Each cell's nearest among the query's own.
    nearest: sparse.csr_array
    verdict: str
    offset: str
    #: Whether the reference is unlike most of the cells.
    foreign: bool


def score_query(
    base: ScoredMap,
    values: Matrix,
    coordinates: np.ndarray,
    model: Model,
    labels: pd.Categorical | None,
) -> QueryScores:
    """`values` have the reference's columns, and `labels` are those of its cells."""
    cells = base.reference.narrowed(values)
    order = content_order(cells)
    found = novelty(base.reference.narrow, cells[order])
    both = joined(base, found.cells, coordinates[order], model, labels)
    rows, novel_share = len(base.points) + np.argsort(order), found.novelty[np.argsort(order)]
    novel = novel_share >= NOVEL_FROM

    # The reference's own cells would hide it if the projection as a whole were random.
    ranks = both.map_ranks[rows][~novel]
    placement = fields.placement(both)[rows] * np.float32(1 - unrelated(ranks) if len(ranks) else 1)
    familiar = np.interp(novel_share, (0.3, NOVEL_FROM, 1), (1, 0.2, 0))
    familiar *= _IF_UNLIKE if found.offset == "unlike" else 1
    confidence = np.minimum(fields.confidence(both)[rows], placement) * familiar.astype(np.float32)
    ok = confidence >= np.float64(reasons.threshold(model))
    codes = reasons.reasons(ok, placement, reasons.purity(both.reference.view.partitions)[rows])
    columns = {
        "confidence": confidence,
        "npr": fields.npr(both)[rows],
        "reason": pd.Categorical.from_codes(
            np.where(novel, len(REASONS) - 1, codes), pd.Index(REASONS, object)
        ),
        "placement": placement,
        "novelty": novel_share,
    }
    if labels is not None:
        columns["resembles"] = fields.resembles(both)[rows]
        columns["resembles"][novel] = np.nan
    nearest = sparse.csr_array((len(cells), len(cells)))
    if len(cells) > 1:
        nearest = sparse.csr_array(search(cells[order], 1).to_graph(order, len(cells)))
    verdict = verdict_of(ranks, placement[~novel]) if len(ranks) else "sound"
    foreign = bool(found.offset == "unlike" or novel.mean() > 0.5)
    verdict = "flawed" if foreign and verdict == "sound" else verdict
    features = fields.features(both)[rows]
    return QueryScores(columns, features, nearest, verdict, found.offset, foreign)
