"""Several scores of one map, to set side by side."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embconf.io.columns import obs_column
from embconf.io.results import Results, has_results, read_results


@dataclass(frozen=True)
class OtherScores:
    """By their column of `obs`: the model's score, those of `others`, and NPR."""

    values: dict[str, np.ndarray]
    #: Those that are embconf's.
    results: dict[str, Results]

    @classmethod
    def of(cls, results: Results, others: Sequence[str]) -> OtherScores:
        adata, keys = results.adata, [others] if isinstance(others, str) else list(others)
        ours = {key: read_results(adata, key) for key in keys if has_results(adata, key)}
        values = {
            key: obs_column(adata, key).to_numpy(np.float64, na_value=np.nan)
            for key in (results.key, *keys)
        }
        npr = {f"{results.key}_npr": results.values("npr")}
        return cls(
            {k: v for k, v in values.items() if k not in npr} | npr, {results.key: results} | ours
        )

    def of_judged(self, judged: np.ndarray) -> dict[str, np.ndarray]:
        for name, values in self.values.items():
            if np.isnan(values[judged]).any():
                raise ValueError(
                    f"`obs[{name!r}]` is missing for some judged cells. Score them too."
                )
        return {name: values[judged] for name, values in self.values.items()}
