"""A source: a matrix or graph in an AnnData, and what is done to it before a map is compared."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from embconf.arrays.checks import check_values
from embconf.arrays.matrix import (
    MAX_NARROW_COLUMNS,
    Matrix,
    Streamed,
    as_matrix,
    blocks,
    dense,
    keep_columns,
    keep_rows,
)
from embconf.arrays.pca import N_PCS, principal_components
from embconf.arrays.transforms import for_metric, log_normalised
from embconf.io.columns import not_found
from embconf.io.maps import as_numbers, width
from embconf.io.source.map_columns import map_columns
from embconf.neighbors.graph import StoredGraph

if TYPE_CHECKING:
    from anndata import AnnData


@dataclass(frozen=True)
class Source:
    """`use_rep` is `"X"` or an `obsm` key. The other steps apply in the order of the fields."""

    use_rep: str = "X"
    layer: str | None = None
    log_normalised: bool = False
    computed_pca: bool = False
    n_pcs: int | None = None
    metric: str = "euclidean"
    #: A key of `obsp`, in place of all the above.
    graph: str | None = None

    def __str__(self) -> str:
        if self.graph is not None:
            return f"the graph obsp[{self.graph!r}]"
        text = "X" if self.use_rep == "X" else f"obsm[{self.use_rep!r}]"
        text = text if self.layer is None else f"layers[{self.layer!r}]"
        text = f"log-normalised {text}" if self.log_normalised else text
        text = f"principal components of {text}" if self.computed_pca else text
        text = text if self.n_pcs is None else f"the first {self.n_pcs} columns of {text}"
        return text if self.metric == "euclidean" else f"{text}, by {self.metric} distance"

    @property
    def stored(self) -> Source:
        """As the AnnData holds it."""
        return Source(self.use_rep, self.layer, graph=self.graph)

    @property
    def whole(self) -> Source:
        return replace(self, n_pcs=None, metric="euclidean")

    @property
    def has_components(self) -> bool:
        """Whether leading columns mean anything. Genes have none."""
        return self.use_rep != "X" or self.computed_pca

    def as_params(self) -> dict[str, Any]:
        """Return the fields that are set, since `uns` cannot always store `None`."""
        given = vars(self) if self.graph is None else {"graph": self.graph}
        return {name: value for name, value in given.items() if value not in {None, False}}

    def as_recorded(self) -> dict[str, Any]:
        """Return the fields in scanpy's terms, in which `use_rep="X"` would rule out PCs."""
        fields = self.as_params()
        return {k: v for k, v in fields.items() if k != "use_rep" or not self.computed_pca}

    @classmethod
    def from_params(cls, params: Mapping[str, Any]) -> Source:
        return cls(**{f.name: params[f.name] for f in fields(cls) if f.name in params})


class Matrices:
    """Reads sources for the cells of a mask, each costly step once."""

    def __init__(self, adata: AnnData, cells: np.ndarray) -> None:
        self.adata, self.rows = adata, np.flatnonzero(cells)
        self._cache: dict[Source, Any] = {}
        #: For each stored matrix, its columns that hold a map and were left out.
        self.left_out: dict[Source, np.ndarray] = {}

    def __getitem__(self, wanted: Source) -> Matrix:
        if wanted.whole not in self._cache:
            self._cache[wanted.whole] = self._compute(wanted.whole)
        matrix = self._cache[wanted.whole]
        if wanted.n_pcs is not None:
            if wanted.n_pcs > matrix.shape[1]:
                raise ValueError(
                    f"`n_pcs` is {wanted.n_pcs}, but {wanted.whole} has {matrix.shape[1]} columns. "
                    "Pass at most that many."
                )
            matrix = keep_columns(matrix, slice(wanted.n_pcs))
        return for_metric(matrix, wanted.metric)

    def graph(self, wanted: Source) -> StoredGraph:
        if wanted not in self._cache:
            key = str(wanted.graph)
            # The names that scanpy, bbknn, muon and scVelo give to a graph's two matrices.
            distances = key.replace("connectivities", "distances")
            has_distances = "dist" in distances.lower() and distances in self.adata.obsp
            self._cache[wanted] = StoredGraph.of(
                None if "dist" in key.lower() else self._links(key),
                self._links(distances) if has_distances else None,
            )
        return self._cache[wanted]

    def as_stored(self, wanted: Source) -> Matrix:
        value = self._entry(wanted)
        if isinstance(value, np.ndarray) or sparse.issparse(value):
            return as_matrix(keep_rows(value, self.rows))
        matrix = keep_rows(as_matrix(value), self.rows)
        if isinstance(matrix, Streamed) and matrix.shape[0] <= matrix.block_rows:
            return matrix.read(np.arange(matrix.shape[0]))  # One block need be read only once.
        return matrix

    def release_all_but(self, kept: Source) -> None:
        """Free the candidates that were tried, some of which are copies."""
        needed = {kept.whole, kept.stored, replace(kept.whole, computed_pca=False)}
        self._cache = {source: value for source, value in self._cache.items() if source in needed}

    def _compute(self, wanted: Source) -> Matrix:
        if wanted.computed_pca:
            var = self.adata.var
            marks = np.asarray(var["highly_variable"] if "highly_variable" in var.columns else [])
            genes = self[replace(wanted, computed_pca=False)]
            # After `anndata.concat`, or from R, the column may hold gaps or text.
            variable = pd.Series(marks, dtype=object).isin([True, "True", "TRUE"]).to_numpy()
            if variable.any() and not variable.all():
                variable = np.delete(variable, self.left_out[wanted.stored])
                genes = keep_columns(genes, np.flatnonzero(variable))
            return principal_components(genes)
        if wanted.log_normalised:
            return log_normalised(self[wanted.stored])
        matrix = self.as_stored(wanted)
        if matrix.shape[1] <= (N_PCS if wanted.use_rep == "X" else MAX_NARROW_COLUMNS):
            matrix = dense(matrix)
        check_values(matrix, f"`{wanted}`", self.adata.obs_names[self.rows])
        self.left_out[wanted] = found = map_columns(self.adata, wanted.use_rep, matrix, self.rows)
        return keep_columns(
            matrix, np.delete(np.arange(matrix.shape[1]), found) if len(found) else None
        )

    def _links(self, key: str) -> sparse.csr_array:
        stored = self.as_stored(Source(graph=key))
        links = sparse.vstack([sparse.csr_array(block) for _, block in blocks(stored)], "csr")
        if not (np.isfinite(links.data).all() and (links.data > 0).all()):
            raise ValueError(
                f"`obsp[{key!r}]` has negative, NaN or infinite values, so it is no neighbour "
                "graph. Name another with `neighbors_key`, or a matrix with `use_rep`."
            )
        return links if len(self.rows) == self.adata.n_obs else links[:, self.rows]

    def _entry(self, wanted: Source) -> Any:
        adata = self.adata
        if wanted.graph is not None:
            return adata.obsp[wanted.graph]
        if wanted.layer is not None:
            if wanted.layer not in adata.layers:
                raise not_found(wanted.layer, "`adata.layers`", filter(None, adata.layers))
            return adata.layers[wanted.layer]
        if wanted.use_rep == "X":
            if not has_x(adata):
                raise ValueError(
                    f"`adata.X` is empty. Name the data that the map was made from with `use_rep` "
                    f"or `layer`; `obsm` has {list(adata.obsm)}."
                )
            return adata.X
        if wanted.use_rep not in adata.obsm:
            raise not_found(wanted.use_rep, "`adata.obsm`", adata.obsm)
        if width(adata.obsm[wanted.use_rep]) == 0:
            raise ValueError(f"`{wanted}` is not a numeric matrix. Pass another `use_rep`.")
        return as_numbers(adata.obsm[wanted.use_rep])


def has_x(adata: AnnData) -> bool:
    if adata.isbacked and not adata.file.is_open:  # As `adata.X` would, without reading it.
        adata.file.open()
    return adata.n_vars > 0 and ("X" in adata.file if adata.isbacked else adata.X is not None)


def exists(adata: AnnData, source: Source) -> bool:
    if source.graph is not None:
        return source.graph in adata.obsp
    if source.layer is not None:
        return source.layer in adata.layers
    if source.use_rep == "X":
        return has_x(adata) and (source.n_pcs or 0) <= N_PCS
    return width(adata.obsm.get(source.use_rep)) >= (source.n_pcs or 1)
