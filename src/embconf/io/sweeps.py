"""Storing the maps and the curve of a sweep, and reading them back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from embconf.io.maps import taken_apart
from embconf.io.source import Source
from embconf.io.store import SWEEP, Slot, Store

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class Sweep:
    """`curve` has a row for each of `maps`: the values of `settings`, then its figures."""

    maps: dict[str, np.ndarray]
    curve: pd.DataFrame
    settings: list[str]
    by: str
    source: Source

    @property
    def best(self) -> str:
        return self.curve[self.by].idxmax()


def sweep_slots(key: str) -> list[Slot]:
    return [("obsm", key), ("obsm", f"{key}_sweep_basis")]


def write_sweep(
    store: Store, sweep: Sweep, params: Mapping[str, Any], stamps: np.ndarray, copy: bool
) -> AnnData | None:
    maps = sweep.maps[sweep.best], np.hstack(list(sweep.maps.values()))
    record = {
        "params": {**params, **sweep.source.as_recorded(), "by": sweep.by},
        "source": sweep.source.as_params(),
        "curve": sweep.curve,
        "n_settings": len(sweep.settings),
    }
    return store.write(dict(zip(sweep_slots(store.key), maps, strict=True)), record, stamps, copy)


def read_sweep(adata: AnnData, key: str) -> Sweep:
    record = Store(adata, key, SWEEP).record
    if record is None or f"{key}_sweep_basis" not in adata.obsm:
        stored = [name for name in adata.uns if f"{name}_sweep_basis" in adata.obsm]
        raise ValueError(
            f"There is no sweep under {key!r}. Pass one of {stored}, or run `embconf.tl.embed`."
        )
    curve, params = record["curve"], record["params"]
    return Sweep(
        taken_apart(
            adata, f"{key}_sweep_basis", dict.fromkeys(curve.index, params["n_components"])
        ),
        curve,
        list(curve.columns[: record["n_settings"]]),
        params["by"],
        Source.from_params(record["source"]),
    )
