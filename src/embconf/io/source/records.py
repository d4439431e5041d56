"""What scanpy, bbknn, muon and scVelo record about how a map or a graph was made."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from embconf.arrays.pca import N_PCS
from embconf.arrays.transforms import METRICS
from embconf.io.maps import MIN_DATA_COLUMNS, numeric_entries, plain_name
from embconf.io.source.matrices import Source, exists, has_x

if TYPE_CHECKING:
    from anndata import AnnData

_EUCLIDEAN = {"l2", "sqeuclidean", "minkowski"}
_READ = ("use_rep", "layer", "computed_pca", "n_pcs", "metric", "n_neighbors", "method")
_OTHER_MAPS = re.compile(r"tsne|umap|diff_?map|draw_graph|phate|pacmap|trimap|mde$|^dm_")
#: Wider entries of `obsm` are raw data, such as SnapATAC2's column for each genome position.
_MAX_SPACE_COLUMNS = 10_000


def spaces(adata: AnnData) -> list[str]:
    """List the entries of `obsm` that a map may have been made from."""
    return [
        key
        for key, n_columns in numeric_entries(adata).items()
        if MIN_DATA_COLUMNS <= n_columns <= _MAX_SPACE_COLUMNS
        and not _OTHER_MAPS.search(plain_name(key))
    ]


def pca_key(adata: AnnData) -> str | None:
    keys = [key for key in spaces(adata) if plain_name(key) == "pca" and ":" not in key]
    return min(keys, key=lambda key: key != "X_pca", default=None)


def scanpy_default(adata: AnnData) -> Source:
    if adata.n_vars <= N_PCS and has_x(adata):
        return Source()
    key = pca_key(adata)
    return Source(computed_pca=True) if key is None else Source(key)


def map_record(adata: AnnData, basis: str) -> tuple[dict[str, Any], bool]:
    """Return the parameters stored with a map, and whether they can only be this map's."""
    key = "tsne" if basis == "X_tsne" and basis not in adata.uns else basis
    # `sc.tl.tsne` writes `uns["tsne"]` both for `obsm["X_tsne"]` and for `obsm["tsne"]`.
    shared = key == "tsne" and "tsne" in adata.obsm and "X_tsne" in adata.obsm
    return _params(adata.uns.get(key)), not shared


def graph_records(adata: AnnData) -> dict[str, dict[str, Any]]:
    """Return the parameters of each recorded graph by its key in `obsp`, scanpy's default first."""
    return {
        graph_key(adata, key): params
        for key in sorted(adata.uns, key=lambda key: key != "neighbors")
        if {"n_neighbors", "method"} <= set(params := _params(adata.uns[key]))
    }


def graph_key(adata: AnnData, neighbors_key: str) -> str:
    """Return the key in `obsp` for a key of `uns`, as scanpy takes it, or of `obsp` itself."""
    record = adata.uns.get(neighbors_key)
    if not isinstance(record, Mapping):
        return neighbors_key
    usual = "connectivities" if neighbors_key == "neighbors" else f"{neighbors_key}_connectivities"
    return str(_single(record.get("connectivities_key")) or usual)


def as_recorded(adata: AnnData, record: Mapping[str, Any]) -> Source:
    if "layer" in record:
        source = Source(layer=record["layer"], computed_pca="computed_pca" in record)
    elif "use_rep" in record or record.get("n_pcs") == 0:
        source = Source(str(record.get("use_rep", "X")))
    else:
        source = scanpy_default(adata)
    # scanpy cuts principal components and `obsm` entries to `n_pcs`, but never `X`.
    n_pcs = int(record.get("n_pcs", 0)) if source.has_components else 0
    metric = str(record.get("metric", "euclidean"))
    metric = "euclidean" if metric in _EUCLIDEAN else metric
    return replace(source, n_pcs=n_pcs if n_pcs > 0 else None, metric=metric)


def behind_graph(adata: AnnData, record: Mapping[str, Any]) -> Source | None:
    """Return the matrix whose plain neighbours a graph is said to hold, if it can be had."""
    source = as_recorded(adata, record)
    is_data = source.use_rep == "X" or source.use_rep in spaces(adata)
    usable = is_data and source.metric in METRICS and exists(adata, source)
    return source if usable and not record["is_blend"] else None


def params_of(entry: object, names: Iterable[str]) -> dict[str, Any]:
    """Return those of an entry's parameters that are there as single values."""
    params = _stored_params(entry)
    return {name: value for name in names if (value := _single(params.get(name))) is not None}


def _params(entry: object) -> dict[str, Any]:
    if not (params := _stored_params(entry)):
        return {}
    # bbknn takes neighbours from each batch, and muon from a space for each modality.
    is_blend = "bbknn" in params or isinstance(params.get("use_rep"), Mapping)
    return params_of(entry, _READ) | {"is_blend": is_blend}


def _stored_params(entry: object) -> Mapping[str, Any]:
    params = entry.get("params") if isinstance(entry, Mapping) else None
    return params if isinstance(params, Mapping) else {}


def _single(value: Any) -> Any:
    """Old versions of anndata, and writers in R, store single values as arrays."""
    values = [] if isinstance(value, Mapping) else np.asarray(value).ravel().tolist()
    if len(values) != 1:
        return None
    return values[0].decode() if isinstance(values[0], bytes) else values[0]
