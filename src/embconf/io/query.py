"""A query and its reference: reading both in one space, and storing the query's scores."""

from __future__ import annotations

import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from embconf.arrays.checks import placed_cells
from embconf.arrays.matrix import Matrix, dense, keep_columns, spread, spread_column, take
from embconf.arrays.order import row_hashes
from embconf.arrays.transforms import for_metric, holds_counts
from embconf.cells.filter_cap import Cap, guarded_groups, worst_first
from embconf.cells.query import QueryScores
from embconf.core import ScoredMap
from embconf.io.columns import read_mask
from embconf.io.inputs import Inputs, read_inputs
from embconf.io.maps import find_basis, read_map
from embconf.io.results import column_name, slots, stored_form
from embconf.io.source import Matrices, Request
from embconf.io.source.matrices import exists
from embconf.io.stamps import origin_stamps
from embconf.io.store import Slot, Store
from embconf.models import Model

HOW_TO_PROJECT = (
    "Put the query on the reference's own PCs and map, with `sc.tl.ingest` or the `transform` of "
    "openTSNE or umap-learn; or integrate the two and draw one map of both"
)
#: The reference that was last fitted, for as long as its AnnData lives.
_FITTED: dict[int, ScoredMap] = {}


@dataclass(frozen=True)
class Query:
    #: The reference's.
    inputs: Inputs
    base: ScoredMap
    #: For every cell of the query's AnnData; `cells` masks those that are scored.
    coordinates: np.ndarray
    cells: np.ndarray
    #: Those that are the reference, if it is in the same AnnData.
    of_reference: np.ndarray
    values: Matrix
    stamps: np.ndarray


def read_query(
    adata: AnnData,
    reference: AnnData | str | np.ndarray,
    basis: str | None,
    request: Request,
    model: Model,
    label_key: str | None,
    seed: int,
) -> Query:
    apart = isinstance(reference, AnnData)
    home: AnnData = reference if apart else adata
    if not isinstance(adata, AnnData) or hasattr(reference, "mod"):
        raise TypeError("Pass one modality of a MuData, as in `mdata['rna']`.")
    of_reference = (
        np.zeros(adata.n_obs, bool) if apart else read_mask(adata, reference, "reference")
    )
    basis = _shared_basis(adata, home, basis)
    mask = None if apart else of_reference

    def read(request: Request) -> Inputs:
        return read_inputs(
            home, [basis], request, model, label_key=label_key, mask_obs=mask, seed=seed
        )

    inputs = read(request)
    if (source := inputs.source).graph is not None:
        raise ValueError(
            f"The reference's map was made from {source}, which holds no new cells. Name the "
            "space that both share with `use_rep`."
        )
    if source.log_normalised:
        raise ValueError(
            f"The reference's map was made from {source}, and it holds only counts. Normalise the "
            "reference and the query alike first."
        )
    if source.computed_pca:  # The query would get axes of its own.
        inputs = read(Request(source.use_rep, source.layer, metric=source.metric))
    coordinates = read_map(adata, basis)
    cells = placed_cells(coordinates, f"The map {basis!r}") & ~of_reference
    if not cells.any() or coordinates.shape[1] != inputs.coordinates[basis].shape[1]:
        raise ValueError(f"No query cell lies on the reference's {basis!r}. {HOW_TO_PROJECT}.")
    data = Matrices(adata, cells)
    values = _in_same_space(data, home, inputs)
    stamps = origin_stamps(data, inputs.source, None)
    return Query(
        inputs, _fitted(home, inputs, basis), coordinates, cells, of_reference, values, stamps
    )


def _shared_basis(adata: AnnData, reference: AnnData, basis: str | None) -> str:
    shared = {key: adata.obsm[key] for key in adata.obsm if key in reference.obsm}
    try:
        return find_basis(AnnData(obs=adata.obs[[]], obsm=shared), basis)
    except (ValueError, KeyError) as error:
        raise ValueError(
            f"The query and the reference share no such map; both have {list(shared)} in `obsm`. "
            f"{HOW_TO_PROJECT}, or name the map with `basis`."
        ) from error


def _in_same_space(data: Matrices, reference: AnnData, inputs: Inputs) -> Matrix:
    """Return the query's values in the columns of the reference's."""
    source, query = inputs.source, data.adata

    def refusal(why: str) -> ValueError:
        return ValueError(f"The query and the reference share no space: {why}. {HOW_TO_PROJECT}.")

    if not exists(query, source):
        raise refusal(f"the query lacks {source}")
    if source.use_rep == "X" and not query.var_names.equals(reference.var_names):
        if n_missing := len(reference.var_names.difference(query.var_names)):
            raise refusal(f"the query lacks {n_missing:,} of the reference's genes")
        if query.var_names.has_duplicates:
            raise refusal("the query's genes share names")
        columns = query.var_names.get_indexer(reference.var_names)
        values = for_metric(keep_columns(data[source.stored], columns), source.metric)
    else:
        values = data[source]
    own, theirs = (
        dense(take(matrix, np.arange(min(matrix.shape[0], 256))))
        for matrix in (values, inputs.reference.values)
    )
    if own.shape[1] != theirs.shape[1]:
        raise refusal(
            f"{source} has {own.shape[1]:,} columns in one and {theirs.shape[1]:,} in the other"
        )
    if holds_counts(own) != holds_counts(theirs):
        raise refusal(f"{source} holds counts in only one of them, so normalise both alike")
    if source.use_rep != "X" and query is not reference and _is_own_pca(data[source.whole], inputs):
        raise refusal(f"the query's {source.stored} holds principal components of its own")
    return values


def _is_own_pca(values: Matrix, inputs: Inputs) -> bool:
    """Only the cells that axes were fitted to are uncorrelated on them beyond all chance."""
    leading = dense(keep_columns(values, slice(10))).astype(np.float64)
    n_cells, n_columns = leading.shape
    if n_columns < 3 or n_cells < 3 or (leading.std(axis=0) == 0).any():
        return False
    correlations = np.asarray(np.corrcoef(leading.T))[np.triu_indices(n_columns, 1)]
    is_the_reference = np.isin(row_hashes(values), inputs.reference.hashes).all()
    return np.abs(correlations).mean() < 0.05 / np.sqrt(n_cells) and not is_the_reference


def _fitted(owner: AnnData, inputs: Inputs, basis: str) -> ScoredMap:
    new, old = inputs.scored(inputs.coordinates[basis]), _FITTED.get(id(owner))
    if (
        old is not None
        and old.reference.seed == new.reference.seed
        and np.array_equal(old.reference.hashes, new.reference.hashes)
        and np.array_equal(old.embedding, new.embedding)
    ):
        return old
    _FITTED.clear()
    _FITTED[id(owner)] = new
    weakref.finalize(owner, _FITTED.pop, id(owner), None)
    return new


def write_query(
    store: Store, query: Query, scores: QueryScores, asked: Mapping[str, Any], copy: bool
) -> AnnData | None:
    adata, key, inputs = store.adata, store.key, query.inputs
    columns = {name: spread_column(v, query.cells) for name, v in scores.columns.items()}
    order = worst_first(columns["confidence"], columns["npr"], adata.obs_names)
    groups = guarded_groups(np.full(len(scores.features), -1), scores.nearest)
    cap = Cap.of(order, spread(groups, query.cells, 0), np.zeros(adata.n_obs, dtype=bool))
    entries: dict[Slot, Any] = {("obs", column_name(key, name)): v for name, v in columns.items()}
    entries |= _kept_for(store, entries, query.of_reference) | {
        ("obsm", f"{key}_features"): spread(scores.features, query.cells),
        ("obsm", f"{key}_basis"): query.coordinates,
        ("obsm", f"{key}_cap"): stored_form(cap),
    }
    params = {"basis": next(iter(inputs.coordinates)), **inputs.params}
    reference = {
        "points": query.base.embedding.astype(np.float32),
        "offset": scores.offset,
        "foreign": scores.foreign,
    }
    reference |= {"label_key": params.pop("label_key")} if "label_key" in params else {}
    record = {
        "params": params,
        "asked": dict(asked),
        "feature_names": np.array(query.base.model.feature_names, dtype=object),
        "in_sample": False,
        "verdict": scores.verdict,
        "reference": reference,
    }
    return store.write(entries, record, query.stamps, copy)


def _kept_for(store: Store, entries: Mapping[Slot, Any], cells: np.ndarray) -> dict[Slot, Any]:
    """Return the columns under the key with the values that the reference's `cells` had."""
    kept, obs = {}, store.adata.obs
    for slot in slots(store.key) if cells.any() else ():
        if slot[0] == "obs" and slot[1] in obs and store.owns(*slot):
            old = obs[slot[1]].where(cells)
            new = pd.Series(entries.get(slot, old), obs.index)
            if isinstance(new.dtype, pd.CategoricalDtype):
                names = new.cat.categories.union(old.cat.categories, sort=False)
                old, new = old.cat.set_categories(names), new.cat.set_categories(names)
            kept[slot] = new.where(~cells, old).values
    return kept
