"""The one reader: any number of maps, the cells on all of them, their data and their labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from embconf import constants
from embconf.arrays.checks import check_size, placed_cells
from embconf.cells.reasons import threshold
from embconf.core import Reference, ScoredMap
from embconf.io import log
from embconf.io.columns import read_labels, read_mask
from embconf.io.maps import find_basis, map_keys, read_map
from embconf.io.modalities import home_of, modality_of
from embconf.io.source import Matrices, Request, Source
from embconf.io.source.common import common_source
from embconf.io.source.genes import for_forests
from embconf.io.source.graphs import MIN_DEGREE
from embconf.io.source.search import Found
from embconf.io.stamps import origin_stamps
from embconf.io.sweeps import read_sweep
from embconf.models import Model
from embconf.models.fingerprint import cell_hashes, matches

if TYPE_CHECKING:
    from anndata import AnnData

UNEXPLAINED = "Nothing stored explains this map, so the scores may mislead"


@dataclass(frozen=True)
class Inputs:
    """`coordinates`, `labels` and `stamps` have a row for every cell; `cells` masks the judged."""

    coordinates: dict[str, np.ndarray]
    cells: np.ndarray
    names: pd.Index
    labels: pd.Categorical | None
    source: Source
    reference: Reference
    model: Model | None
    #: What a result records of all this: in words and numbers, and cell by cell.
    params: dict[str, Any]
    stamps: np.ndarray

    def scored(self, points: np.ndarray) -> ScoredMap:
        """Return a map of the reference, from its coordinates for every cell."""
        labels = None if self.labels is None else self.labels[self.cells]
        return ScoredMap(self.reference, points[self.cells], self.model, labels)

    @property
    def n_columns(self) -> int:
        """Of the source. For cosine and correlation distance, the reference has one more."""
        return self.reference.values.shape[1] - (self.source.metric != "euclidean")

    @property
    def in_sample(self) -> bool:
        known = () if self.model is None else self.model.fingerprints
        return matches(known, cell_hashes(self.reference, self.names))


def find_maps(adata: AnnData, bases: str | Sequence[str] | None, sweep: str | None) -> list[str]:
    """Return the keys of the maps named. With none named and no sweep, those of every map."""
    if bases is None:
        bases = map_keys(adata) if sweep is None else []
    if len(bases) == 0 and sweep is None:
        raise ValueError(
            f"There is no map to judge; `adata.obsm` has {list(adata.obsm)}. Make one with "
            "`embconf.tl.embed` or `sc.tl.umap`, or name yours with `bases`."
        )
    return [find_basis(adata, basis) for basis in ([bases] if isinstance(bases, str) else bases)]


def read_maps(adata: AnnData, bases: Sequence[str], sweep: str | None) -> dict[str, np.ndarray]:
    swept = {} if sweep is None else read_sweep(adata, sweep).maps
    return {basis: read_map(adata, basis) for basis in bases} | swept


def cells_on_all(coordinates: dict[str, np.ndarray], wanted: np.ndarray) -> np.ndarray:
    placed = {n: placed_cells(p, f"The map {n!r}") & wanted for n, p in coordinates.items()}
    cells = np.logical_and.reduce([wanted, *placed.values()])
    if any((own != cells).any() for own in placed.values()):
        sizes = {name: int(own.sum()) for name, own in placed.items()}
        log.warning(f"The maps hold different cells, {sizes}. The {cells.sum()} on all are judged.")
    return cells


def read_inputs(
    adata: AnnData,
    bases: Sequence[str],
    request: Request,
    model: Model | None,
    *,
    kind: str | None = None,
    sweep: str | None = None,
    label_key: str | None = None,
    mask_obs: str | np.ndarray | None = None,
    n_neighbors: int = constants.K,
    seed: int,
) -> Inputs:
    """Read for a model, or for one of `kind` yet to be trained. Call it within `log.running`."""
    labels = None if label_key is None else read_labels(adata, label_key)
    coordinates = read_maps(adata, bases, sweep)
    cells = cells_on_all(coordinates, read_mask(adata, mask_obs))
    check_size(int(cells.sum()), n_neighbors)
    data = Matrices(home_of(adata, bases), cells)
    modality = modality_of(adata, bases[0]) if bases and data.adata.n_vars else None
    prefix = "" if modality is None else f"{modality}:"
    request = replace(request, use_rep=request.use_rep and request.use_rep.removeprefix(prefix))
    maps = {basis.removeprefix(prefix): coordinates[basis][cells] for basis in bases}
    if sweep is not None and not maps and not request.given:
        found = Found(read_sweep(adata, sweep).source, "recorded with the sweep")
    else:
        if sweep is not None:  # Its best map stands for all, and has their source on record.
            maps[sweep] = coordinates[read_sweep(adata, sweep).best][cells]
        found = common_source(data, maps, request, seed)
    source = seen = found.source
    data.release_all_but(source)
    if coordinates:
        log.info(f"    comparing {', '.join(map(repr, coordinates))} with {source} ({found.why})")
    if not found.explained:
        log.warning(
            f"{UNEXPLAINED}: it hardly preserves {source}, or was made from data that is not here. "
            "Name its source with `use_rep` or `neighbors_key`."
        )
    if (kind or getattr(model, "kind", None)) == "forest":
        seen = for_forests(data, source, named=request.named(data.adata) is not None)
    if kind or model:
        log.info(f"    the model reads {seen}")

    if source.graph is None:
        reference = Reference.of(data[source], n_neighbors=n_neighbors, seed=seed)
    else:
        reference, cells = _graph_reference(data, source, cells, n_neighbors, seed)
    if seen != source:
        reference = replace(reference, genes=Reference.of(data[seen], seed=seed))
    params = {
        **source.as_params(),
        "source": f"{source}{_without(data, source)}" + (f" of {modality!r}" if modality else ""),
        "explained": found.explained,
        "model": model and model.name,
        "model_reads": f"{seen}{_without(data, seen)}" + (f" of {modality!r}" if modality else ""),
        "threshold": model and threshold(model),
        "n_neighbors": int(n_neighbors),
        "label_key": label_key,
        "modality": modality,
    }
    params = {name: value for name, value in params.items() if value is not None}
    stamps = origin_stamps(Matrices(data.adata, cells), source, labels)
    names = adata.obs_names[cells]
    return Inputs(coordinates, cells, names, labels, source, reference, model, params, stamps)


def _graph_reference(
    data: Matrices, source: Source, cells: np.ndarray, n_neighbors: int, seed: int
) -> tuple[Reference, np.ndarray]:
    graph, cells = data.graph(source), cells.copy()
    if graph.degree < MIN_DEGREE:
        raise ValueError(
            f"In {source}, a cell has only {graph.degree} neighbours among these cells. "
            "Make the graph anew, or score all cells before you take a subset."
        )
    cells[data.rows] = joined = graph.joined()
    if not joined.all():
        log.warning(f"{np.sum(~joined)} cell(s) have next to no neighbours in {source}: unscored.")
    check_size(int(cells.sum()), n_neighbors)
    return Reference.of_graph(graph[joined], n_neighbors=int(n_neighbors), seed=seed), cells


def _without(data: Matrices, source: Source) -> str:
    n_columns = len(data.left_out.get(source.stored, ()))
    return f", without {n_columns} columns that hold a map" if n_columns else ""
