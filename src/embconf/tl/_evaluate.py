from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from embconf.io import log
from embconf.io.other_scores import OtherScores
from embconf.io.results import read_results
from embconf.models.accuracy import detection
from embconf.neighbors.label_shares import MIN_LABEL_SIZE

if TYPE_CHECKING:
    from anndata import AnnData


def evaluate(
    adata: AnnData,
    *,
    min_label_size: int = MIN_LABEL_SIZE,
    key: str = "confidence",
    others: Sequence[str] = (),
) -> pd.DataFrame:
    """Measure how well the model and NPR find the erroneous cells.

    Parameters
    ----------
    adata
        Annotated data that `tl.confidence` scored with labels. Cells that the model was trained
        on are refused, since their scores look far better than they are.
    min_label_size
        Cells of smaller labels are not judged: they are erroneous however well they are placed.
        Ozgode Yigin and Saygili judge every cell, which is 0.
    key
        The `key_added` of the scores.
    others
        More columns of `obs` to judge on the same cells. A low value must mean doubt.

    Returns
    -------
    One row for each score, named as in `obs`, with the columns

    `n_cells`, `n_errors`
        The cells judged, and how many of them are erroneous.
    `errors_lowest_100`, `errors_lowest_50`, `errors_lowest_10`
        Errors among the lowest scores. Ties are shared out, so these need not be whole.
    `auroc`, `average_precision`
        For finding the erroneous cells; NaN if there are none.
    `mae`, `r2`
        Against the observed share.

    Examples
    --------
    >>> embconf.tl.confidence(adata, "bulk_labels")
    >>> list(embconf.tl.evaluate(adata).index)
    ['confidence', 'confidence_npr']
    """
    results = read_results(adata, key)
    observed = results.values("observed")
    scores = OtherScores.of(results, others)
    for checked in scores.results.values():
        if checked.in_sample:
            raise ValueError(
                f"The model {checked.params['model']!r} was trained on these cells, so this would "
                "not measure its accuracy. Evaluate it on other data, or see its card."
            )
    judged = results.judged(min_label_size)
    values, npr = scores.of_judged(judged), f"{key}_npr"
    rows = {
        name: detection(values[name], observed[judged])
        for name in dict.fromkeys([key, npr, *values])
    }
    if rows[key]["n_errors"] == 0:
        log.warning("No judged cell is erroneous, so there is nothing to find.")
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("score")
