"""The scores of `tl.confidence` in an AnnData."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.cells.fields import COLUMNS
from embconf.cells.filter_cap import Cap, guarded_groups, worst_first
from embconf.cells.scores import Scores
from embconf.io import log, version_1
from embconf.io.columns import read_labels
from embconf.io.cuts import cut_record, was_cut
from embconf.io.inputs import Inputs
from embconf.io.maps import is_same_map, read_map
from embconf.io.modalities import all_obsm, home_of
from embconf.io.source import Source
from embconf.io.source.matrices import exists
from embconf.io.store import BOOKKEEPING, SCORES, Slot, Store, record_of
from embconf.neighbors.label_shares import label_sizes

if TYPE_CHECKING:
    from anndata import AnnData

DATA_CHANGED = "The data has changed since it was scored; the scores are of the earlier data"
_OBSERVED = {"observed", "observed_data", "erroneous"}
#: The tools that add to a result, each with its field. Its tables are stored under its name.
FIELDS = {
    "islands": "island",
    "cluster_links": "link_group",
    "distortion": "stretch",
    "stability": "stability",
}


def column_name(key: str, field: str) -> str:
    return key if field == "confidence" else f"{key}_{field}"


def slots(key: str) -> list[Slot]:
    """List every attribute and name that a result may occupy."""
    return [
        *(("obs", column_name(key, field)) for field in COLUMNS),
        *((slot, f"{key}_{part}") for slot, parts in BOOKKEEPING.items() for part in parts),
        ("uns", key),
    ]


def all_slots(key: str) -> list[Slot]:
    """List those of `slots`, and those that other tools may add."""
    return [
        *slots(key),
        *(("obs", column_name(key, field)) for field in [*FIELDS.values(), "novelty"]),
    ]


def has_results(adata: AnnData, key: str) -> bool:
    return record_of(adata, key, SCORES) is not None


def write_results(
    store: Store, inputs: Inputs, scores: Scores, asked: Mapping[str, Any], copy: bool
) -> AnnData | None:
    key, ((basis, coordinates),) = store.key, inputs.coordinates.items()
    codes = np.full(len(coordinates), -1) if inputs.labels is None else inputs.labels.codes
    order = worst_first(scores.confidence, scores.npr, store.adata.obs_names)
    groups = guarded_groups(np.where(inputs.cells, codes, 0), scores.data_neighbors)
    cap = Cap.of(order, groups, np.asarray(scores.reason == "rare"))
    entries = {("obs", column_name(key, name)): v for name, v in scores.columns.items()} | {
        ("obsm", f"{key}_features"): scores.features,
        ("obsm", f"{key}_basis"): coordinates,
        ("obsm", f"{key}_cap"): stored_form(cap),
        ("obsp", f"{key}_data_neighbors"): scores.data_neighbors,
        ("obsp", f"{key}_map_neighbors"): scores.map_neighbors,
    }
    record = {
        "params": {"basis": basis, **inputs.params},
        "asked": dict(asked),
        "feature_names": np.array(scores.feature_names, dtype=object),
        "in_sample": scores.in_sample,
        "verdict": scores.verdict,
        "cut": cut_record(scores.confidence, was_cut=_was_cut_before(store)),
    }
    return store.write(entries, record, inputs.stamps, copy)


def _was_cut_before(store: Store) -> bool:
    earlier = store.adata.obs[store.key] if store.key in store.adata.obs.columns else []
    return store.record is not None and was_cut(store.record, np.asarray(earlier, dtype=float))


def stored_form(cap: Cap) -> np.ndarray:
    return np.column_stack([cap.groups, cap.standing]).astype(np.float32)


@dataclass(frozen=True)
class Results:
    """What `tl.confidence` stored under `key`, for the cells that `adata` holds now."""

    store: Store
    adata: AnnData
    key: str
    params: Mapping[str, Any]
    in_sample: bool
    #: The map that was scored, with a row for every cell.
    coordinates: np.ndarray

    @property
    def label_key(self) -> str | None:
        return self.params.get("label_key")

    @property
    def label_key_if_there(self) -> str | None:
        return self.label_key if self.label_key in self.adata.obs.columns else None

    @cached_property
    def was_filtered(self) -> bool:
        return was_cut(self.adata.uns[self.key], self.values("confidence"))

    @property
    def explained(self) -> bool:
        return bool(self.params.get("explained", True))

    @property
    def verdict(self) -> str | None:
        """Results of format version 1 have none."""
        return self.adata.uns[self.key].get("verdict")

    @property
    def reference(self) -> Mapping[str, Any] | None:
        """Of a query: its reference's `points`, any `label_key`, and its `offset` from it."""
        return self.adata.uns[self.key].get("reference")

    @property
    def is_foreign(self) -> bool:
        """Whether this is a query that is flawed for being mostly unlike its reference."""
        return self.verdict == "flawed" and bool((self.reference or {}).get("foreign"))

    @cached_property
    def scored(self) -> np.ndarray:
        return ~np.isnan(self.values("confidence"))

    @cached_property
    def data_changed(self) -> bool:
        unstamped = self.store.stamps is None
        return version_1.data_changed(self) if unstamped else self.store.data_changed(self.params)

    @property
    def home(self) -> AnnData:
        """Where the data is: the AnnData itself, or a MuData's modality."""
        return home_of(self.adata, [f"{self.params.get('modality')}:"])

    @property
    def source(self) -> Source:
        return Source.from_params(self.params)

    @property
    def matrix(self) -> Source | None:
        """The matrix that the map was compared with, if it is still there as it was."""
        source = self.source
        usable = source.graph is None and exists(self.home, source) and not self.data_changed
        return source if usable else None

    @cached_property
    def labels_changed(self) -> bool:
        if self.store.stamps is None:
            return version_1.labels_changed(self)
        return self.store.labels_changed(self.params)

    def column(self, field: str) -> pd.Series:
        """Return `"confidence"`, `"npr"` or another per-cell field."""
        if field == "placement" and self.verdict is None:
            raise ValueError(
                "These scores are from before embconf had a placement. "
                "Run `embconf.tl.confidence` again."
            )
        if self.reference is not None and field in {*COLUMNS, "novelty"} - _OBSERVED:
            # A reference in the same AnnData keeps its own scores, and has no novelty.
            of_query = self.store.column(column_name(self.key, "novelty")).notna()
            return self.store.column(column_name(self.key, field)).where(of_query)
        if field == "novelty":
            raise ValueError("Only a query has a novelty. Run `embconf.tl.query`.")
        if COLUMNS[field].needs_labels or (field == "reason" and self.label_key is not None):
            self._check_labels()
        return self.store.column(column_name(self.key, field))

    def values(self, field: str) -> np.ndarray:
        """Return a numeric field as floats, NaN where it is missing."""
        return self.column(field).to_numpy(dtype=np.float64, na_value=np.nan)

    def labels(self) -> pd.Categorical:
        """Return the labels that the cells were scored with."""
        return read_labels(self.adata, self._check_labels())

    def of_scored(self, labels: pd.Categorical) -> pd.Categorical:
        """Drop all that a column says of the cells that were not scored."""
        codes = np.where(self.scored, labels.codes, -1)
        return pd.Categorical.from_codes(codes, labels.categories).remove_unused_categories()

    def judged(self, min_label_size: int) -> np.ndarray:
        """Return which cells have an observed share, and a label with that many scored cells."""
        sizes = label_sizes(np.where(self.scored, self.labels().codes, -1))
        judged = ~np.isnan(self.values("observed")) & (sizes >= min_label_size)
        if not judged.any():
            raise ValueError(
                f"No scored cell has a label of {min_label_size} cells or more. "
                "Lower `min_label_size`, or use coarser labels."
            )
        return judged

    def graph(self, side: str) -> sparse.csr_array:
        """Return the `"data"` or `"map"` neighbours. After subsetting, rows may be short."""
        self.check_not_query()
        name = f"{self.key}_{side}_neighbors"
        if name not in self.adata.obsp:
            raise ValueError(f"`obsp[{name!r}]` was removed. Run `embconf.tl.confidence` again.")
        graph = self.adata.obsp[name]
        if hasattr(graph, "to_memory"):
            graph = graph.to_memory()
        return sparse.csr_array(graph.compute() if hasattr(graph, "compute") else graph)

    @cached_property
    def order(self) -> np.ndarray:
        """The scored cells, from the lowest score up."""
        return worst_first(self.values("confidence"), self.values("npr"), self.adata.obs_names)

    def cap(self, max_loss: float) -> Cap:
        rare = np.asarray(self.column("reason") == "rare")
        if (stored := self.adata.obsm.get(f"{self.key}_cap")) is not None:
            groups, earlier = np.nan_to_num(np.asarray(stored)).T
            return Cap.of(self.order, groups, rare, earlier)
        codes = np.full(len(rare), -1) if self.label_key is None else self.labels().codes
        codes = np.where(self.scored & (max_loss < 1), codes, 0)
        return Cap.of(
            self.order,
            codes if (codes >= 0).all() else guarded_groups(codes, self.graph("data")),
            rare,
        )

    def check_not_query(self) -> None:
        if self.reference is not None:
            raise ValueError(
                "These scores are of a query, whose neighbours are in its reference. For this, "
                "score a map of its own, or of both, with `embconf.tl.confidence`."
            )

    def _check_labels(self) -> str:
        self.check_not_query()
        if self.label_key is None:
            raise ValueError(
                "This needs labels, and the cells were scored without. "
                "Run `embconf.tl.confidence(adata, label_key)` with a column of cell types."
            )
        if self.labels_changed:
            raise ValueError(
                f"`obs[{self.label_key!r}]` has changed since the cells were scored with it, so "
                f"the results under {self.key!r} are not of these labels. "
                "Run `embconf.tl.confidence` again."
            )
        return self.label_key


def read_results(adata: AnnData, key: str = "confidence") -> Results:
    """Return the stored results, unless they are of a map that has since been recomputed."""
    store = Store(adata, key, SCORES)
    record = store.record
    if record is None or key not in adata.obs or f"{key}_basis" not in adata.obsm:
        raise ValueError(f"There are no scores under {key!r}. Run `embconf.tl.confidence` first.")
    store.column(key)
    coordinates, basis = read_map(adata, f"{key}_basis"), record["params"]["basis"]
    if basis in all_obsm(adata) and not is_same_map(read_map(adata, basis), coordinates):
        raise ValueError(
            f"`obsm[{basis!r}]` has changed since it was scored, so the scores under {key!r} are "
            "not of this map. Run `embconf.tl.confidence` again."
        )
    results = Results(store, adata, key, record["params"], bool(record["in_sample"]), coordinates)
    if results.data_changed:
        log.warning(f"{DATA_CHANGED}, {record['params']['source']}.")
    return results
