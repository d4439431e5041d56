"""A redrawn map in an AnnData, with the map that it was turned to match."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from embconf.io.inputs import Inputs
from embconf.io.maps import drawn_by, map_keys, read_map
from embconf.io.modalities import modality_of
from embconf.io.store import REDRAWN, Slot, Store, record_of

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class Redrawn:
    key: str
    params: Mapping[str, Any]
    #: A row for each measure; the columns `after` and, where there was a map, `before`.
    measures: pd.DataFrame
    after: np.ndarray
    #: NaN where there was no map.
    before: np.ndarray


def redrawn_slots(key: str) -> list[Slot]:
    return [("obsm", key), ("obsm", f"{key}_basis")]


def redrawn_keys(adata: AnnData) -> list[str]:
    return [key for key in adata.obsm if record_of(adata, key, REDRAWN)]


def earlier_map(adata: AnnData, technique: str) -> str | None:
    """Return the user's map by this technique, else by the other: the usual name first."""
    maps = [key for key in map_keys(adata) if f"{key}_basis" not in adata.obsm]
    maps.sort(key=lambda key: modality_of(adata, key) is not None)
    return next(iter(drawn_by((technique, "tsne", "umap"), maps)), None)


def write_redrawn(store: Store, redrawn: Redrawn, inputs: Inputs, copy: bool) -> AnnData | None:
    source = inputs.source.as_recorded()
    if inputs.source.has_components:  # Unrecorded, it would be guessed.
        source["n_pcs"] = inputs.n_columns
    if "modality" in inputs.params:
        source["use_rep"] = f"{inputs.params['modality']}:{inputs.source.use_rep}"
    record = {"params": {**redrawn.params, **source}, "measures": redrawn.measures}
    maps = dict(zip(redrawn_slots(store.key), (redrawn.after, redrawn.before), strict=True))
    return store.write(maps, record, inputs.stamps, copy)


def read_redrawn(adata: AnnData, key: str | None) -> Redrawn:
    keys = redrawn_keys(adata)
    if key not in keys and (key is not None or len(keys) != 1):
        remedy = f"Pass one of {keys} as `key`" if keys else "Run `embconf.tl.redraw` first"
        what = "no such redrawn map" if key or not keys else "more than one redrawn map"
        raise ValueError(f"There is {what}. {remedy}.")
    store = Store(adata, key := key or keys[0], REDRAWN)
    if store.record is None or f"{key}_basis" not in adata.obsm or not store.owns("obsm", key):
        raise ValueError(f"`obsm[{key!r}]` has changed. Run `embconf.tl.redraw` again.")
    maps = (read_map(adata, name) for _, name in redrawn_slots(key))
    return Redrawn(key, store.record["params"], store.record["measures"], *maps)
